//! What a job in a folder has in memory: the order of its queue, and the commits that are not yet on disk.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use foldhash::HashMap;
use redb::{ReadableTable, ReadableTableMetadata};

use super::disk::Batch;
use super::store::{self, Heading, Progress, Snapshot, Stored};
use crate::error::Explain;
use crate::frontier::scheduler::{HostId, Scheduler};
use crate::frontier::seen::{Seen, SeenLately};
use crate::frontier::{Order, Pace, StartProgress, Ticket, Totals, own_mark};
use crate::model::{Fingerprint, Request, Stats};
use crate::{Error, Result};

/// The marks that can be told without the disk.
#[derive(Default)]
pub struct Marks {
    /// All that the set on disk does not have yet.
    pub new: Seen,
    pub looked_up: SeenLately,
}

pub struct Lease {
    pub host: HostId,
    pub row: Bytes,
    pub identity: Option<Fingerprint>,
    /// The mark that it set on arrival, which is kept only with its commit.
    pub claimed: Option<Fingerprint>,
}

/// Requests with consecutive numbers, one host and one priority, such as the links of a page. The scheduler
/// holds 16 bytes for all of them.
pub struct Run {
    host: HostId,
    priority: i32,
    first: u64,
    count: u32,
}

pub struct State {
    pub scheduler: Scheduler<u32>,
    /// Queued requests, which the scheduler knows only as runs.
    pub queued: u64,
    pub last_number: u64,
    pub leases: HashMap<u64, Lease>,
    pub start: StartProgress,
    pub stats: Stats,
    /// The counters of earlier crawls, which the totals leave out.
    pub earlier: Totals,
    pub batch: Batch,
    /// The batch on its way to the disk, and how many were taken in all.
    pub writing: Arc<Batch>,
    pub taken: u64,
    pub snapshot: Option<Snapshot>,
    /// Why the job's thread has stopped, if it failed.
    pub error: Option<Error>,
    /// Whether the job was finished before this crawl began.
    pub is_over: bool,
}

impl State {
    pub fn new(progress: &Progress, snapshot: Option<Snapshot>, order: Order, first_pace: Pace) -> Self {
        let (leases, batch, writing) = Default::default();
        Self {
            scheduler: Scheduler::new(order, first_pace),
            queued: 0,
            last_number: progress.requests,
            start: progress.start,
            stats: progress.stats.clone(),
            earlier: Totals::of(&progress.stats),
            leases,
            batch,
            writing,
            taken: 0,
            snapshot,
            error: None,
            is_over: false,
        }
    }

    /// Reads the order of the queue, and the newest marks.
    pub fn load(&mut self, marks: &Marks) -> Stored<()> {
        let Some(snapshot) = self.snapshot.take() else { return Ok(()) };
        let mut run = None;
        for row in snapshot.queue.iter()? {
            let (number, row) = row?;
            self.schedule(&mut run, number.value(), row.value())?;
        }
        self.end_run(run);
        for row in snapshot.new_marks.iter()? {
            store::marks_in(row?.1.value()).for_each(|mark| _ = marks.new.insert(mark));
        }
        self.snapshot = Some(snapshot);
        Ok(())
    }

    /// Queues a row. It is not leased until its run is ended.
    pub fn push(&mut self, run: &mut Option<Run>, row: Bytes) -> Result<()> {
        self.last_number += 1;
        self.schedule(run, self.last_number, &row)?;
        self.batch.weight += row.len();
        self.batch.added.insert(self.last_number, row);
        Ok(())
    }

    fn schedule(&mut self, run: &mut Option<Run>, number: u64, row: &[u8]) -> Result<()> {
        let Heading { host, priority, due } = Heading::split(row)?.0;
        let host = self.scheduler.host(host);
        let delay = Duration::from_millis(if due == 0 { 0 } else { (due + 1).saturating_sub(store::now()) });
        self.queued += 1;
        match run {
            _ if !delay.is_zero() => {
                self.scheduler.push_numbered(host, priority, number..=number, delay, 1, Instant::now())
            }
            Some(run)
                if (run.host, run.priority, run.first + u64::from(run.count)) == (host, priority, number)
                    && run.count < u32::MAX =>
            {
                run.count += 1;
            }
            _ => self.end_run(run.replace(Run { host, priority, first: number, count: 1 })),
        }
        Ok(())
    }

    pub fn end_run(&mut self, run: Option<Run>) {
        if let Some(Run { host, priority, first, count }) = run {
            let numbers = first..=first + u64::from(count) - 1;
            self.scheduler.push_numbered(host, priority, numbers, Duration::ZERO, count, Instant::now());
        }
    }

    /// Leases the next request.
    pub fn pop(&mut self, now: Instant) -> Result<Option<(Ticket, Request)>> {
        let Some((host, rank, count)) = self.scheduler.pop(now) else { return Ok(None) };
        if count > 1 {
            self.scheduler.push_rest(host, rank, count - 1, now);
        }
        let number = rank.number();
        let row = match self.batch.added.get(&number).or_else(|| self.writing.added.get(&number)) {
            Some(row) => row.clone(),
            None => {
                let row = self.on_disk(|disk| {
                    Ok(disk.queue.get(number)?.map(|row| Bytes::copy_from_slice(row.value())))
                })?;
                row.ok_or_else(|| Error::Failed(format!("the job is damaged: request {number} is missing")))?
            }
        };
        self.queued -= 1;
        let request = Heading::request_in(&row)?;
        self.leases.insert(number, Lease { host, row, identity: own_mark(&request), claimed: None });
        Ok(Some((Ticket(number), request)))
    }

    pub fn has_mark(&self, marks: &Marks, mark: Fingerprint) -> Result<bool> {
        if marks.new.contains(mark) {
            return Ok(true);
        }
        let is_on_disk = self
            .on_disk(|disk| Ok(!disk.marks.is_empty()? && disk.marks.get(store::key_of(mark))?.is_some()))?;
        if is_on_disk {
            marks.looked_up.insert(mark);
        }
        Ok(is_on_disk)
    }

    /// Sets a mark that is not on disk, as part of the batch. False if it was set before.
    pub fn add_mark(&mut self, marks: &Marks, mark: Fingerprint) -> bool {
        let is_new = marks.new.insert(mark);
        self.batch.marks.extend(is_new.then_some(mark.0));
        is_new
    }

    pub fn value(&self, space: &str, key: &str) -> Result<Option<Bytes>> {
        let whole_key = (space.into(), key.into());
        match self.batch.values.get(&whole_key).or_else(|| self.writing.values.get(&whole_key)) {
            Some(value) => Ok(value.clone()),
            None => self.on_disk(|disk| disk.value(space, key)),
        }
    }

    /// Up to `limit` entries of a space, from a key on and while they have a prefix.
    pub fn entries(
        &self,
        space: &str,
        from: Bound<&str>,
        prefix: &str,
        limit: usize,
    ) -> Result<Vec<(String, Bytes)>> {
        let range = (from.map(|key| (space.into(), key.into())), Bound::Unbounded);
        let unwritten: BTreeMap<_, _> = [&*self.writing, &self.batch]
            .into_iter()
            .flat_map(|batch| {
                batch
                    .values
                    .range(range.clone())
                    .take_while(|((held, key), _)| held == space && key.starts_with(prefix))
            })
            .map(|((_, key), value)| (key, value))
            .collect();
        let mut entries =
            self.on_disk(|disk| disk.entries(space, from, prefix, limit.saturating_add(unwritten.len())))?;
        for (key, value) in unwritten {
            match value {
                Some(value) => entries.insert(key.clone(), value.clone()),
                None => entries.remove(key),
            };
        }
        Ok(entries.into_iter().take(limit).collect())
    }

    fn on_disk<T: Default>(&self, read: impl FnOnce(&Snapshot) -> Stored<T>) -> Result<T> {
        self.snapshot.as_ref().map_or_else(|| Ok(T::default()), read).or_failed(|| "reading the job".into())
    }

    pub fn totals(&self) -> Totals {
        let (now, earlier) = (Totals::of(&self.stats), self.earlier);
        Totals {
            queued: self.queued,
            queue_memory: 0,
            is_shared: false,
            pages: now.pages.saturating_sub(earlier.pages),
            items: now.items.saturating_sub(earlier.items),
            bytes: now.bytes.saturating_sub(earlier.bytes),
            losses: now.losses.saturating_sub(earlier.losses),
        }
    }
}
