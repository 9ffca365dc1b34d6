//! A file that is written anew when the crawl ends, so that it is whole at every moment.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;

use super::Replacing;
use super::destination::FileFeed;
use super::files::{Draft, Stretch, if_found, locked};

pub struct Document {
    pub feed: FileFeed,
    pub draft: Draft,
    /// Held to keep away a crawl that would append to the old file.
    _old: Option<File>,
}

impl Document {
    /// Finds out now whatever would keep the file from being written at the end.
    pub fn open(feed: FileFeed) -> io::Result<Self> {
        let old = if_found(File::options().read(true).write(true).open(&feed.path))?;
        let draft = Draft::of(&feed.path)?;
        if let Some(old) = &old {
            locked(old.try_lock())?;
            if !feed.replaces {
                let checked = feed.layout.check(Stretch::whole(old)?);
                checked.map_err(|cause| {
                    io::Error::other(format!(
                        "cannot add to it ({cause}); name another file, or replace it with -O"
                    ))
                })?;
            }
        }
        Ok(Self { feed, draft, _old: old })
    }

    /// Whether the end of a crawl that has these lines writes the file.
    pub fn is_to_be_written(&self, lines: &Stretch, replacing: Replacing) -> bool {
        let has_items = !lines.1.is_empty();
        match replacing {
            Replacing::Always if self.feed.replaces || has_items => true,
            Replacing::Always => !self.feed.path.metadata().is_ok_and(|old| old.len() > 0),
            Replacing::IfThereAreItems => has_items,
            Replacing::Never => has_items && !self.feed.replaces,
        }
    }

    /// Fills the draft with what the file is to keep, and these lines.
    pub fn render(&self, lines: Stretch) -> io::Result<()> {
        let old = if_found(File::open(&self.feed.path))?;
        if let Some(old) = old.as_ref().map(File::metadata).transpose()? {
            // Only root may give a file away.
            let _ = std::os::unix::fs::fchown(&self.draft.file, Some(old.uid()), Some(old.gid()));
            let _ = self.draft.file.set_permissions(old.permissions());
        }
        let kept = old.as_ref().filter(|_| !self.feed.replaces).map(Stretch::whole).transpose()?;
        self.feed.layout.render(kept, &lines, &self.draft.file)?;
        self.draft.file.sync_data()
    }

    pub fn publish(&self) -> io::Result<()> {
        self.draft.publish(&self.feed.path)
    }
}
