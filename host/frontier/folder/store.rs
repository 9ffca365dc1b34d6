//! The tables of a job in a folder, and reading them.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Bound;

use bytes::Bytes;
use redb::{
    ConcurrencyMode, Database, DatabaseError, ReadOnlyTable, ReadableDatabase, ReadableTable, StorageError,
    TableDefinition,
};
use serde::{Deserialize, Serialize};

use super::directory::{Directory, LOG, STATE};
use crate::error::Explain;
use crate::feed::Position;
use crate::feed::files::{Checksum, Stretch};
use crate::frontier::{StartProgress, stored};
use crate::model::{Fingerprint, Request, Stats, host_key};
use crate::{Error, Result};

type Numbered = TableDefinition<'static, u64, &'static [u8]>;

/// [`Progress`] as JSON.
pub const PROGRESS: TableDefinition<(), &[u8]> = TableDefinition::new("progress");
/// Each unfinished request by its number: a [`Heading`], then the request.
pub const QUEUE: Numbered = TableDefinition::new("queue");
/// Each failed request by its number: the reason, and its row of the queue.
pub const FAILED: TableDefinition<u64, (&str, &[u8])> = TableDefinition::new("failed");
/// The dedupe set, but for its newest marks.
pub const MARKS: TableDefinition<u128, ()> = TableDefinition::new("marks");
/// The newest marks, a batch to a row. Put straight into the set, each would rewrite a page of its own.
pub const NEW_MARKS: Numbered = TableDefinition::new("new-marks");
/// The marks that outlast `--again`, a batch to a row.
pub const KEPT_MARKS: Numbered = TableDefinition::new("kept-marks");
/// The key-value state, by space and key.
pub const VALUES: TableDefinition<(&str, &str), &[u8]> = TableDefinition::new("values");

const CACHE: usize = 48 << 20;

/// Whatever can go wrong with the store.
pub type Stored<T> = anyhow::Result<T>;

/// The part of a job's state that is written whole with each batch.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    /// The number of the last request that was queued.
    pub requests: u64,
    pub start: StartProgress,
    pub stats: Stats,
    /// Set once a crawl has ended with nothing left and all items in its feeds.
    pub is_finished: bool,
    /// The committed part of the log of items.
    pub log: Checksum,
    /// Where in the log this round began.
    pub round: u64,
    /// The field whose values the dedupe set has for the whole log.
    pub unique: Option<String>,
    pub feeds: Vec<Position>,
}

/// What the scheduler needs to know of a row of the queue.
#[derive(Serialize, Deserialize)]
pub struct Heading<'a> {
    pub host: &'a str,
    pub priority: i32,
    /// Milliseconds since 1970, or 0 for at once.
    pub due: u64,
}

impl Heading<'_> {
    pub fn row_of(request: &Request) -> Result<Bytes> {
        let due =
            if request.delay.is_zero() { 0 } else { now().saturating_add(request.delay.as_millis() as u64) };
        let heading = Heading { host: host_key(request.url()), priority: request.priority, due };
        let mut row = Vec::with_capacity(256);
        postcard::to_extend(&heading, &mut row).expect("a heading is plain data");
        Ok(stored::encode(request, row)?.into())
    }

    pub fn split(row: &[u8]) -> Result<(Heading<'_>, &[u8])> {
        postcard::take_from_bytes(row).map_err(|cause| Error::Failed(format!("the job is damaged: {cause}")))
    }

    pub fn request_in(row: &[u8]) -> Result<Request> {
        stored::decode(Heading::split(row)?.1)
    }
}

pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or_default(|since| since.as_millis() as u64)
}

pub fn key_of(Fingerprint([key @ .., _, _, _, _]): Fingerprint) -> u128 {
    u128::from_be_bytes(key)
}

pub fn marks_in(row: &[u8]) -> impl Iterator<Item = Fingerprint> {
    row.as_chunks().0.iter().copied().map(Fingerprint)
}

fn builder() -> redb::Builder {
    let mut builder = Database::builder();
    // This mode lets `crawlbox job` look on, and never takes damage for a commit that was cut short.
    builder.set_cache_size(CACHE).set_concurrency_mode(ConcurrencyMode::SingleWriter);
    builder
}

pub fn open_for_writing(directory: &Directory) -> Result<Database> {
    builder().open(directory.path.join(STATE)).map_err(|cause| refusal(directory, cause))
}

pub fn create(directory: &Directory) -> Result<Database> {
    directory.forget()?;
    for name in [LOG, STATE] {
        directory.check(Directory::file_options().create_new(true).open(directory.path.join(name)))?;
    }
    builder().create(directory.path.join(STATE)).map_err(|cause| refusal(directory, cause))
}

fn refusal(directory: &Directory, cause: DatabaseError) -> Error {
    use std::io::ErrorKind::{InvalidData, NotFound, UnexpectedEof};
    match cause {
        DatabaseError::DatabaseAlreadyOpen => {
            Error::Usage(format!("{} is in use by another process", directory.name))
        }
        DatabaseError::Storage(StorageError::Io(cause))
            if !matches!(cause.kind(), InvalidData | NotFound | UnexpectedEof) =>
        {
            Error::Failed(format!("{}: {cause}", directory.name))
        }
        cause => directory.damaged(format!("{STATE}: {cause}")),
    }
}

/// The tables as one batch left them.
pub struct Snapshot {
    pub queue: ReadOnlyTable<u64, &'static [u8]>,
    pub failed: ReadOnlyTable<u64, (&'static str, &'static [u8])>,
    pub marks: ReadOnlyTable<u128, ()>,
    pub new_marks: ReadOnlyTable<u64, &'static [u8]>,
    values: ReadOnlyTable<(&'static str, &'static str), &'static [u8]>,
    progress: ReadOnlyTable<(), &'static [u8]>,
}

impl Snapshot {
    pub fn of(database: &impl ReadableDatabase) -> Stored<Self> {
        let reading = database.begin_read()?;
        Ok(Self {
            queue: reading.open_table(QUEUE)?,
            failed: reading.open_table(FAILED)?,
            marks: reading.open_table(MARKS)?,
            new_marks: reading.open_table(NEW_MARKS)?,
            values: reading.open_table(VALUES)?,
            progress: reading.open_table(PROGRESS)?,
        })
    }

    /// Up to `limit` entries of a space, from a key on and while they have a prefix.
    pub fn entries(
        &self,
        space: &str,
        from: Bound<&str>,
        prefix: &str,
        limit: usize,
    ) -> Stored<BTreeMap<String, Bytes>> {
        let mut entries = BTreeMap::new();
        for entry in self.values.range((from.map(|key| (space, key)), Bound::Unbounded))?.take(limit) {
            let (key, value) = entry?;
            match key.value() {
                (held, key) if held == space && key.starts_with(prefix) => {
                    entries.insert(key.into(), Bytes::copy_from_slice(value.value()))
                }
                _ => break,
            };
        }
        Ok(entries)
    }

    pub fn value(&self, space: &str, key: &str) -> Stored<Option<Bytes>> {
        Ok(self.values.get((space, key))?.map(|value| Bytes::copy_from_slice(value.value())))
    }

    fn progress(&self) -> Stored<Progress> {
        Ok(serde_json::from_slice(self.progress.get(())?.ok_or(anyhow::anyhow!("no progress"))?.value())?)
    }
}

/// A job that has been checked for damage, and is open only for reading.
pub struct Inspected {
    pub snapshot: Snapshot,
    pub progress: Progress,
    pub log: File,
    database: redb::ReadOnlyDatabase,
}

impl Inspected {
    pub fn open(directory: &Directory) -> Result<Self> {
        let (mut builder, path) = (builder(), directory.path.join(STATE));
        builder.set_check_integrity_on_open(true);
        let database = match builder.open_read_only(&path) {
            // After a kill, the store must first work out which of its pages are free.
            Err(DatabaseError::RepairAborted) => {
                builder.open(&path).and_then(Database::close).and_then(|()| builder.open_read_only(&path))
            }
            other => other,
        };
        let database = database.map_err(|cause| refusal(directory, cause))?;
        let snapshot = Snapshot::of(&database).map_err(|cause| directory.damaged(cause))?;
        let progress = snapshot.progress().map_err(|cause| directory.damaged(cause))?;
        let bad_log = |cause| directory.damaged(format!("{LOG}: {cause}"));
        let log = File::open(directory.path.join(LOG)).map_err(bad_log)?;
        let mut found = Checksum::default();
        found.add_all(Stretch(&log, 0..progress.log.length)).map_err(bad_log)?;
        if found != progress.log {
            return Err(bad_log(std::io::Error::other("its checksum is wrong")));
        }
        Ok(Self { snapshot, progress, log, database })
    }

    pub fn another_snapshot(&self) -> Result<Snapshot> {
        Snapshot::of(&self.database).or_failed(|| "reading the job".into())
    }
}
