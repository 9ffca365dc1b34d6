//! The thread that makes a job's commits durable, in order, and only then gives their items to the feeds.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use redb::ReadableTableMetadata;
use tokio::sync::watch;

use super::directory::Directory;
use super::disk::Disk;
use super::state::{Marks, State};
use super::store::Inspected;
use crate::error::Explain;
use crate::feed::files::Stretch;
use crate::feed::{Destination, History, Ledger, Replacing};
use crate::frontier::{Closing, Plan, counter};
use crate::job::{Identity, Record, Wishes, say_finished};
use crate::{Error, Result};

/// The work that a kill can make a job repeat, and how late an item can be.
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Shared {
    pub state: Mutex<State>,
    pub marks: Marks,
    pub closing: Mutex<Option<Closing>>,
    pub wake: Condvar,
}

/// A job that has been looked at and not yet changed.
pub struct Opening {
    pub directory: Directory,
    pub found: Option<Inspected>,
    pub identity: Identity,
    pub wishes: Wishes,
}

pub struct Keeper {
    shared: Arc<Shared>,
    ledger: Ledger,
    disk: Disk,
    _directory: Directory,
}

impl Opening {
    /// Whether this crawl starts the job over. One that could fetch nothing at all is always worth that.
    pub fn starts_again(&self) -> bool {
        self.found.as_ref().is_some_and(|Inspected { progress, snapshot, .. }| {
            let is_drained = progress.start.ended && snapshot.queue.is_empty().unwrap_or(false);
            let was_in_vain =
                is_drained && !progress.is_finished && progress.stats.count(counter::PAGES) == 0;
            progress.is_finished && self.wishes.again
                || was_in_vain && progress.stats.count(counter::DEQUEUED) > 0
        })
    }

    pub fn begin(mut self, plan: &Plan, shared: Arc<Shared>) -> Result<Keeper> {
        let is_new_folder = self.directory.make()?;
        let ledger = self.open_feeds(plan).inspect_err(|_| {
            if is_new_folder {
                let _ = std::fs::remove_dir(&self.directory.path);
            }
        })?;
        let starts_again = self.starts_again();
        let mut state = shared.state.lock();
        state.snapshot = None;
        let progress = self.found.take().map(|found| found.progress);
        let is_new = progress.is_none();
        let mut disk = Disk::open(&self.directory, progress)?;
        if starts_again {
            disk.start_again()?;
        }
        disk.index_items(self.wishes.unique.as_deref())?;
        *state = State::new(&disk.progress, Some(disk.snapshot()?), plan.order, plan.first_pace);
        state.load(&shared.marks).map_err(|cause| self.directory.damaged(cause))?;
        state.is_over = disk.progress.is_finished && state.queued == 0;
        (disk.progress.is_finished, disk.progress.feeds) = (state.is_over, ledger.positions());
        disk.save_progress()?;
        if is_new {
            self.directory.write_record(&Record::new(&self.identity))?;
        } else if state.is_over {
            say_finished();
        } else if !starts_again {
            tracing::info!("resuming {}, with {} requests queued", self.directory.name, state.queued);
        }
        drop(state);
        Ok(Keeper { shared, ledger, disk, _directory: self.directory })
    }

    fn open_feeds(&self, plan: &Plan) -> Result<Ledger> {
        if self.found.is_none() && !self.wishes.fresh && self.directory.record()?.is_some() {
            return Err(Error::Usage(format!("another process has just made {}", self.directory.name)));
        }
        let destinations = Destination::of_all(&plan.feeds, &self.wishes.redis)?;
        let history = match &self.found {
            Some(Inspected { progress, log, .. }) => {
                let end = progress.log.length;
                let (start, positions) =
                    if self.starts_again() { (end, &[][..]) } else { (progress.round, &progress.feeds[..]) };
                History {
                    round: Some(Stretch(log, start..end)),
                    positions,
                    is_finished: progress.is_finished,
                }
            }
            None => History { round: None, positions: &[], is_finished: false },
        };
        Ledger::open(destinations, &history)
    }
}

impl Keeper {
    /// `written` counts the batches that are on disk and in the feeds, and closes when all is over.
    pub fn spawn(mut self, written: watch::Sender<u64>) -> Result<()> {
        let keep = move || {
            let shared = self.shared.clone();
            let run = std::panic::AssertUnwindSafe(|| self.run(&written));
            let outcome = std::panic::catch_unwind(run)
                .unwrap_or_else(|_| Err(Error::Failed("a bug in writing the job".into())));
            let mut state = shared.state.lock();
            (state.snapshot, state.error) = (None, outcome.err());
            drop((state, self));
            drop(written);
        };
        std::thread::Builder::new()
            .name("job".into())
            .spawn(keep)
            .map(drop)
            .or_failed(|| "starting the job".into())
    }

    fn run(&mut self, written: &watch::Sender<u64>) -> Result<()> {
        let closing = loop {
            let closing = {
                let mut closing = self.shared.closing.lock();
                if closing.is_none() && self.shared.state.lock().batch.weight < super::BACKLOG {
                    self.shared.wake.wait_for(&mut closing, INTERVAL);
                }
                *closing
            };
            let batch = self.write_batch()?;
            if let Err(error) = self.ledger.deliver(&self.disk.log, self.disk.progress.log.length) {
                return self.save_positions().and(Err(error));
            }
            written.send_replace(batch);
            if let Some(closing) = closing {
                break closing;
            }
        };
        let replacing = if closing == Closing::Failed { Replacing::Never } else { Replacing::Always };
        self.ledger.draft(&self.disk.log, self.disk.progress.log.length, replacing)?;
        self.save_positions()?;
        self.ledger.publish()?;
        self.disk.progress.is_finished |= closing == Closing::Finished;
        self.save_positions()
    }

    fn save_positions(&mut self) -> Result<()> {
        self.disk.progress.feeds = self.ledger.positions();
        self.disk.save_progress()
    }

    fn write_batch(&mut self) -> Result<u64> {
        let (progress, positions) = (&mut self.disk.progress, self.ledger.positions());
        let mut state = self.shared.state.lock();
        state.taken += 1;
        let number = state.taken;
        if state.batch.weight == 0 && positions == progress.feeds {
            return Ok(number);
        }
        let batch = Arc::new(std::mem::take(&mut state.batch));
        state.writing = batch.clone();
        (progress.requests, progress.start, progress.stats) =
            (state.last_number, state.start, state.stats.clone());
        drop(state);
        progress.feeds = positions;
        self.disk.write(&batch)?;
        let settled = self.disk.settle_marks()?;
        let snapshot = self.disk.snapshot()?;
        let old = {
            let mut state = self.shared.state.lock();
            (state.snapshot.replace(snapshot), std::mem::take(&mut state.writing))
        };
        drop(old);
        settled.into_iter().for_each(|mark| self.shared.marks.new.remove(mark));
        Ok(number)
    }
}
