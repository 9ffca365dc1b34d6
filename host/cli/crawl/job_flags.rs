//! The flags that say where a crawl's items and state go.

use std::path::PathBuf;

use clap::Args;

use crate::config::table::job;
use crate::feed::Feed;
use crate::{Crawl, Result};

#[derive(Args, Default)]
#[command(next_help_heading = "Feeds and jobs")]
pub struct JobFlags {
    /// Add the items to this .jsonl, .json, .csv or .xml file (or .gz), or to redis://HOST [default: stdout]
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    append: Vec<PathBuf>,
    /// Replace this file with the items when the crawl ends
    #[arg(short = 'O', long = "overwrite-output", value_name = "FILE")]
    replace: Vec<PathBuf>,
    /// Drop items whose value of this field was emitted before
    #[arg(long, value_name = "FIELD")]
    unique: Option<String>,
    /// Keep the crawl's state in a folder, or share it through Redis; the same command resumes it
    #[arg(long, value_name = "DIR|redis://HOST")]
    job: Option<String>,
    /// The job's name in Redis [default: the spider's, or for URLs the first host]
    #[arg(long, value_name = "NAME")]
    job_name: Option<String>,
    /// Crawl a finished job again, except the pages that gave items and no requests
    #[arg(long, conflicts_with = "fresh")]
    again: bool,
    /// Forget the job and start it anew
    #[arg(long)]
    fresh: bool,
    /// When a job in Redis is done, wait for more URLs
    #[arg(long)]
    wait: bool,
}

impl JobFlags {
    pub fn apply(self, crawl: &mut Crawl) -> Result<()> {
        crawl.feeds.extend(
            self.append.into_iter().map(Feed::Append).chain(self.replace.into_iter().map(Feed::Replace)),
        );
        if crawl.feeds.is_empty() {
            crawl.feeds.push(Feed::Stdout);
        }
        let texts = [(job::UNIQUE, self.unique), (job::LOCATION, self.job), (job::NAME, self.job_name)];
        for (key, text) in texts {
            text.into_iter().try_for_each(|text| crawl.settings.set(key.0.name, text).map(drop))?;
        }
        for (key, is_on) in [(job::AGAIN, self.again), (job::FRESH, self.fresh), (job::WAIT, self.wait)] {
            if is_on {
                crawl.settings.set(key.0.name, true)?;
            }
        }
        Ok(())
    }
}
