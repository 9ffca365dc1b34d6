//! Writing a job in a folder, a batch at a time.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufRead;
use std::os::unix::fs::FileExt;

use bytes::Bytes;
use redb::{Database, ReadableTable, WriteTransaction};

use super::directory::{Directory, LOG};
use super::store::{
    self, FAILED, Heading, KEPT_MARKS, MARKS, NEW_MARKS, PROGRESS, Progress, QUEUE, Snapshot, Stored, VALUES,
};
use crate::feed::files::Stretch;
use crate::frontier::{StartProgress, unique};
use crate::model::{Fingerprint, Name, Stats};
use crate::{Error, Result};

/// How many marks wait in memory before they are sorted into the set on disk.
const MAX_NEW_MARKS: usize = if cfg!(test) { 500 } else { 1_500_000 };

/// Commits that become durable together.
#[derive(Default)]
pub struct Batch {
    /// Rows for the queue. A request that is finished within its batch never reaches the disk.
    pub added: BTreeMap<u64, Bytes>,
    pub finished: Vec<u64>,
    pub failed: Vec<(u64, String, Bytes)>,
    pub retried: Vec<u64>,
    pub marks: Vec<[u8; 20]>,
    pub kept_marks: Vec<[u8; 20]>,
    pub values: BTreeMap<(Name, String), Option<Bytes>>,
    pub lines: Vec<u8>,
    /// Roughly its size. It is 0 only if there was no commit.
    pub weight: usize,
}

/// A job that is open for writing.
pub struct Disk {
    pub progress: Progress,
    pub log: File,
    new_marks: usize,
    name: String,
    database: Database,
}

impl Disk {
    /// With no progress, any old job in the folder gives way to an empty one.
    pub fn open(directory: &Directory, progress: Option<Progress>) -> Result<Self> {
        let database =
            if progress.is_some() { store::open_for_writing(directory) } else { store::create(directory) }?;
        let progress = progress.unwrap_or_default();
        let log = directory.check(Directory::file_options().open(directory.path.join(LOG)))?;
        directory.check(log.set_len(progress.log.length))?;
        let mut disk = Self { progress, log, new_marks: 0, name: directory.name.clone(), database };
        disk.new_marks = disk.change(|writing, _| {
            drop((writing.open_table(QUEUE)?, writing.open_table(FAILED)?, writing.open_table(MARKS)?));
            drop(writing.open_table(VALUES)?);
            let rows = writing.open_table(NEW_MARKS)?;
            rows.iter()?.map(|row| Ok(store::marks_in(row?.1.value()).count())).sum()
        })?;
        Ok(disk)
    }

    /// One transaction, which also writes the progress.
    fn change<T>(&mut self, change: impl FnOnce(&WriteTransaction, &mut Progress) -> Stored<T>) -> Result<T> {
        let transact = || {
            let writing = self.database.begin_write()?;
            let changed = change(&writing, &mut self.progress)?;
            writing.open_table(PROGRESS)?.insert((), &serde_json::to_vec(&self.progress)?[..])?;
            writing.commit()?;
            Ok(changed)
        };
        let changed = transact();
        self.check(changed)
    }

    pub fn check<T>(&self, result: Stored<T>) -> Result<T> {
        result.map_err(|cause| {
            Error::Failed(format!(
                "writing {}: {cause:#}; once that is mended, the same command resumes it",
                self.name
            ))
        })
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        self.check(Snapshot::of(&self.database))
    }

    pub fn save_progress(&mut self) -> Result<()> {
        self.change(|_, _| Ok(()))
    }

    /// The items reach the disk first. Until the transaction says so, they are no part of the log.
    pub fn write(&mut self, batch: &Batch) -> Result<()> {
        if !batch.lines.is_empty() {
            let written = self
                .log
                .write_all_at(&batch.lines, self.progress.log.length)
                .and_then(|()| self.log.sync_data());
            self.check(written.map_err(Into::into))?;
        }
        self.new_marks += batch.marks.len();
        self.change(|writing, progress| {
            progress.log.add(&batch.lines);
            let mut queue = writing.open_table(QUEUE)?;
            for number in &batch.finished {
                queue.remove(number)?;
            }
            let mut end = queue.upper_bound_mut(std::ops::Bound::<u64>::Unbounded)?;
            for (number, row) in &batch.added {
                end.insert_before(number, &row[..])?;
            }
            end.close()?;
            let mut failed = writing.open_table(FAILED)?;
            for (number, reason, row) in &batch.failed {
                failed.insert(number, (reason.as_str(), &row[..]))?;
            }
            for number in &batch.retried {
                failed.remove(number)?;
            }
            let mut values = writing.open_table(VALUES)?;
            for ((space, key), value) in &batch.values {
                match value {
                    Some(value) => values.insert((space.as_str(), key.as_str()), &value[..])?,
                    None => values.remove((space.as_str(), key.as_str()))?,
                };
            }
            push_marks(writing, NEW_MARKS, &batch.marks)?;
            push_marks(writing, KEPT_MARKS, &batch.kept_marks)
        })
    }

    /// Sorts the new marks into the set if there are many, and returns those that it moved.
    pub fn settle_marks(&mut self) -> Result<Vec<Fingerprint>> {
        if self.new_marks < MAX_NEW_MARKS {
            return Ok(Vec::new());
        }
        self.new_marks = 0;
        self.change(|writing, _| {
            let mut marks = Vec::new();
            for row in writing.open_table(NEW_MARKS)?.iter()? {
                marks.extend(store::marks_in(row?.1.value()));
            }
            writing.open_table(NEW_MARKS)?.retain(|_, _| false)?;
            insert_marks(writing, &mut marks)?;
            Ok(marks)
        })
    }

    /// Starts the job over, but for the marks that are kept and the key-value state.
    pub fn start_again(&mut self) -> Result<()> {
        self.new_marks = 0;
        self.change(|writing, progress| {
            (progress.start, progress.stats) = (StartProgress::default(), Stats::default());
            (progress.is_finished, progress.round, progress.feeds) = (false, progress.log.length, Vec::new());
            writing.delete_table(MARKS)?;
            writing.open_table(NEW_MARKS)?.retain(|_, _| false)?;
            writing.open_table(FAILED)?.retain(|_, _| false)?;
            let mut marks = Vec::new();
            for row in writing.open_table(QUEUE)?.iter()? {
                marks.push(Heading::request_in(row?.1.value())?.identity());
            }
            for row in writing.open_table(KEPT_MARKS)?.iter()? {
                marks.extend(store::marks_in(row?.1.value()));
                if marks.len() >= MAX_NEW_MARKS {
                    insert_marks(writing, &mut std::mem::take(&mut marks))?;
                }
            }
            insert_marks(writing, &mut marks)
        })
    }

    /// Makes sure that the set has the values of a field, also from the crawls that did not ask for it.
    pub fn index_items(&mut self, field: Option<&str>) -> Result<()> {
        let indexed = std::mem::replace(&mut self.progress.unique, field.map(Into::into));
        let Some(field) = field.filter(|field| indexed.as_deref() != Some(field)) else { return Ok(()) };
        let log = self.check(self.log.try_clone().map_err(Into::into))?;
        self.change(|writing, progress| {
            let mut lines = Stretch(&log, 0..progress.log.length).reader().lines().peekable();
            while lines.peek().is_some() {
                let mut marks = Vec::new();
                for line in lines.by_ref().take(MAX_NEW_MARKS) {
                    marks.extend(unique::mark(field, &line?));
                }
                push_marks(writing, KEPT_MARKS, &marks.iter().map(|mark| mark.0).collect::<Vec<_>>())?;
                insert_marks(writing, &mut marks)?;
            }
            Ok(())
        })
    }
}

fn push_marks(
    writing: &WriteTransaction,
    table: redb::TableDefinition<u64, &[u8]>,
    marks: &[[u8; 20]],
) -> Stored<()> {
    let mut rows = writing.open_table(table)?;
    let next = rows.last()?.map_or_default(|(last, _)| last.value() + 1);
    if !marks.is_empty() {
        rows.insert(next, marks.as_flattened())?;
    }
    Ok(())
}

fn insert_marks(writing: &WriteTransaction, marks: &mut [Fingerprint]) -> Stored<()> {
    marks.sort_unstable();
    let mut set = writing.open_table(MARKS)?;
    marks.iter().try_for_each(|mark| Ok(set.insert(store::key_of(*mark), ()).map(drop)?))
}
