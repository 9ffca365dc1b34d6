//! The flags that say where a crawl's items and state go.

use std::path::PathBuf;

use clap::Args;

use crate::feed::Feed;
use crate::{Crawl, Result};

#[derive(Args, Default)]
#[command(next_help_heading = "Feeds and jobs")]
pub struct JobFlags {
    /// Add the items to this file [default: JSON Lines on stdout]
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    append: Vec<PathBuf>,
    /// Replace this file with the items when the crawl ends
    #[arg(short = 'O', long = "overwrite-output", value_name = "FILE")]
    replace: Vec<PathBuf>,
}

impl JobFlags {
    pub fn apply(self, crawl: &mut Crawl) -> Result<()> {
        crawl.feeds.extend(
            self.append.into_iter().map(Feed::Append).chain(self.replace.into_iter().map(Feed::Replace)),
        );
        if crawl.feeds.is_empty() {
            crawl.feeds.push(Feed::Stdout);
        }
        Ok(())
    }
}
