//! The flags for what a crawl writes besides its items.

use std::path::PathBuf;

use clap::Args;

use crate::config::table::output;
use crate::{Crawl, Error, Result};

#[derive(Args)]
#[command(next_help_heading = "Archives and files")]
pub struct OutputFlags {
    /// Add every request and response to this WARC archive, such as site.warc.gz
    #[arg(long, value_name = "FILE")]
    warc: Option<PathBuf>,
    /// Download the file_urls and image_urls of each item to this folder
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
}

impl OutputFlags {
    pub fn apply(self, crawl: &mut Crawl) -> Result<()> {
        for (setting, path) in [(output::WARC.0.name, self.warc), (output::FILES_STORE.0.name, self.files)] {
            if let Some(path) = path {
                let not_text =
                    || Error::Usage(format!("the path {} is not UTF-8; choose another", path.display()));
                crawl.settings.set(setting, path.to_str().ok_or_else(not_text)?)?;
            }
        }
        Ok(())
    }
}
