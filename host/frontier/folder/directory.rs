//! A job's folder: its lock, its record, and the names of its files.

use std::fs::{DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;
use std::time::Duration;

use crate::error::Explain;
use crate::feed::files::{beside_options, if_found};
use crate::job::Record;
use crate::{Error, Result};

const RECORD: &str = "job.json";
pub const STATE: &str = "state.redb";
pub const LOG: &str = "items.log";

/// `crawlbox job status` holds the lock for a moment, and must not turn a crawl away.
const LOCK_TRIES: usize = 10;
const LOCK_INTERVAL: Duration = Duration::from_millis(30);

pub struct Directory {
    pub path: PathBuf,
    /// What messages call the job.
    pub name: String,
    lock: Option<File>,
}

impl Directory {
    pub fn new(path: PathBuf) -> Self {
        Self { name: format!("the job in {}", path.display()), path, lock: None }
    }

    /// Keeps other processes out. False if there is no folder yet.
    pub fn lock(&mut self) -> Result<bool> {
        if self.lock.is_some() {
            return Ok(true);
        }
        let Some(folder) = self.check(if_found(File::open(&self.path)))? else { return Ok(false) };
        if !self.path.is_dir() {
            return Err(Error::Usage(format!("{} is a file, and a job needs a folder", self.path.display())));
        }
        for _ in 0..LOCK_TRIES {
            // Where folders cannot be locked, the store's own lock still holds.
            if !matches!(folder.try_lock(), Err(TryLockError::WouldBlock)) {
                self.lock = Some(folder);
                return Ok(true);
            }
            std::thread::sleep(LOCK_INTERVAL);
        }
        Err(Error::Usage(format!("{} is in use by another crawlbox process; wait for it to end", self.name)))
    }

    pub fn is_in_use(&self) -> bool {
        File::open(&self.path)
            .is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Makes the folder if need be, and locks it. True if it is new.
    pub fn make(&mut self) -> Result<bool> {
        let is_new = !self.path.exists();
        self.check(DirBuilder::new().recursive(true).mode(0o700).create(&self.path))?;
        // A folder with other things in it is not ours to close off. The job's own files are private anyway.
        if self.lock()? && self.check(self.path.read_dir())?.next().is_none() {
            let _ = std::fs::set_permissions(&self.path, Permissions::from_mode(0o700));
        }
        Ok(is_new)
    }

    /// The record is written last, so without it there is no job.
    pub fn record(&self) -> Result<Option<Record>> {
        match self.check(if_found(std::fs::read(self.path.join(RECORD))))? {
            Some(json) => Record::parse(&json, &self.name).map(Some),
            None if self.path.join(LOG).metadata().is_ok_and(|log| log.len() > 0) => {
                Err(self.damaged(format!("{RECORD} is missing")))
            }
            None => Ok(None),
        }
    }

    pub fn write_record(&self, record: &Record) -> Result<()> {
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(&self.path)?;
            writeln!(draft, "{}", record.to_json())?;
            draft.as_file().sync_data()?;
            draft.persist(self.path.join(RECORD))?;
            crate::feed::files::sync_folder_of(&self.path.join(RECORD));
            Ok(())
        };
        self.check(write())
    }

    /// Removes the job's own files and nothing else.
    pub fn forget(&self) -> Result<()> {
        let remove = |name| if_found(std::fs::remove_file(self.path.join(name))).map(drop);
        self.check([RECORD, LOG, STATE].into_iter().try_for_each(remove))
    }

    pub fn file_options() -> OpenOptions {
        let mut options = beside_options();
        options.write(true).mode(0o600);
        options
    }

    pub fn check<T>(&self, result: io::Result<T>) -> Result<T> {
        result.or_failed(|| self.name.clone())
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::Failed(format!(
            "{} is damaged ({cause}); restore it from a copy, or forget it with --fresh",
            self.name
        ))
    }
}
