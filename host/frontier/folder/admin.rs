//! `crawlbox job` for a folder. Looking needs no lock, and giving work does.

use std::path::PathBuf;

use redb::{ReadableTable, ReadableTableMetadata};

use super::directory::Directory;
use super::disk::Disk;
use super::state::{Marks, State};
use super::store::{Heading, Inspected};
use crate::frontier::{Order, Pace, counter, stored};
use crate::job::{Job, Record, Status};
use crate::model::{Counts, Request};
use crate::{Error, Result};

pub struct FolderJob {
    directory: Directory,
    record: Record,
}

impl FolderJob {
    pub fn open(path: PathBuf) -> Result<Self> {
        let directory = Directory::new(path);
        let no_job = || Error::Usage(format!("there is no job in {}", directory.path.display()));
        let record = if directory.path.is_dir() { directory.record()? } else { None }.ok_or_else(no_job)?;
        Ok(Self { directory, record })
    }

    fn each_failed(&self, mut visit: impl FnMut(u64, Request, &str) -> Result<()>) -> Result<()> {
        let found = Inspected::open(&self.directory)?;
        let damaged = |cause| self.directory.damaged(cause);
        for entry in found.snapshot.failed.iter().map_err(damaged)? {
            let (number, failure) = entry.map_err(damaged)?;
            let (reason, row) = failure.value();
            visit(number.value(), Heading::request_in(row)?, reason)?;
        }
        Ok(())
    }

    fn queue(&mut self, requests: Vec<Request>, retried: Vec<u64>) -> Result<u64> {
        let progress = Inspected::open(&self.directory)?.progress;
        let mut disk = Disk::open(&self.directory, Some(progress))?;
        let mut state = State::new(&disk.progress, Some(disk.snapshot()?), Order::default(), Pace::UNPLANNED);
        let marks = Marks::default();
        state.load(&marks).map_err(|cause| self.directory.damaged(cause))?;
        for request in requests {
            let mark = request.mark_when_queued();
            if mark.map_or(Ok(true), |mark| {
                state.has_mark(&marks, mark).map(|has| !has && state.add_mark(&marks, mark))
            })? {
                state.push(&mut None, Heading::row_of(&request)?)?;
            }
        }
        let (queued, mut counts) = (state.batch.added.len(), Counts::default());
        counts.add(counter::ENQUEUED, queued);
        disk.progress.stats.apply(&counts);
        (disk.progress.requests, state.batch.retried) = (state.last_number, retried);
        disk.write(&state.batch)?;
        Ok(queued as u64)
    }
}

impl Job for FolderJob {
    fn status(&mut self) -> Result<Status> {
        let workers = self.directory.is_in_use().into();
        let found = Inspected::open(&self.directory)?;
        let damaged = |cause| self.directory.damaged(cause);
        let (queued, failed) =
            (found.snapshot.queue.len().map_err(damaged)?, found.snapshot.failed.len().map_err(damaged)?);
        let finished = found.progress.is_finished && queued == 0;
        Ok(Status {
            finished,
            workers,
            queued,
            failed,
            stats: found.progress.stats.clone(),
            ..self.record.status()
        })
    }

    fn failed(&mut self, visit: &mut dyn FnMut(&Request, &str) -> Result<()>) -> Result<()> {
        self.each_failed(|_, request, reason| visit(&request, reason))
    }

    fn retry(&mut self) -> Result<u64> {
        self.directory.lock()?;
        let (mut numbers, mut requests) = (Vec::new(), Vec::new());
        self.each_failed(|number, request, _| {
            numbers.push(number);
            requests.push(stored::for_retry(request));
            Ok(())
        })?;
        self.queue(requests, numbers)
    }

    fn add(&mut self, urls: Vec<url::Url>) -> Result<u64> {
        self.directory.lock()?;
        let spider = self.record.status().spider;
        self.queue(urls.into_iter().map(|url| crate::job::seed(url, &spider)).collect(), Vec::new())
    }
}
