//! The frontier of a job in a folder. A commit takes effect in memory at once, and reaches the disk whole and
//! in order with the next batch. A kill therefore takes the job back a moment, to a state that it was really in.

mod admin;
mod directory;
mod disk;
mod keeper;
mod state;
mod store;

use std::ops::Bound;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;

use super::{
    Closing, Commit, Frontier, Offer, Order, Pace, Plan, StartTurn, Ticket, Totals, Watcher, counter,
    keys_from, unique,
};
use crate::engine::off_the_runtime;
use crate::feed::push_lines;
use crate::job::{Identity, Wishes};
use crate::model::{Fingerprint, Stats, shortened};
use crate::{Error, Result};
pub use admin::FolderJob;
use directory::Directory;
use keeper::{Opening, Shared};
use state::State;
use store::{Heading, Inspected, Progress};

/// With a batch this heavy, commits wait for the disk and the feeds.
const BACKLOG: usize = 4 << 20;
/// What any commit adds to the weight of its batch.
const COMMIT_WEIGHT: usize = 64;

pub struct FolderFrontier {
    shared: Arc<Shared>,
    opening: Mutex<Option<Opening>>,
    written: OnceLock<watch::Receiver<u64>>,
    unique: Option<String>,
}

impl FolderFrontier {
    pub fn open(path: PathBuf, identity: Identity, wishes: Wishes) -> Result<Self> {
        let mut directory = Directory::new(path);
        let record = if directory.lock()? && !wishes.fresh { directory.record()? } else { None };
        record
            .iter()
            .try_for_each(|record| record.check(&identity, &directory.name, "name another folder"))?;
        let found = record.map(|_| Inspected::open(&directory)).transpose()?;
        let unique = wishes.unique.clone();
        let opening = Opening { directory, found, identity, wishes };
        let snapshot = opening.found.as_ref().map(Inspected::another_snapshot).transpose()?;
        let mut state = State::new(&Progress::default(), snapshot, Order::default(), Pace::UNPLANNED);
        if let Some(found) = opening.found.as_ref().filter(|_| !opening.starts_again()) {
            (state.stats, state.earlier) = (found.progress.stats.clone(), Totals::of(&found.progress.stats));
        }
        let (marks, closing, wake) = Default::default();
        let shared = Arc::new(Shared { state: state.into(), marks, closing, wake });
        Ok(Self { shared, opening: Some(opening).into(), written: OnceLock::new(), unique })
    }

    /// Applies a commit. Says which batch to wait for, if the disk or the feeds are behind.
    fn apply(&self, ticket: Option<Ticket>, commit: &mut Commit) -> Result<(Totals, Option<u64>)> {
        let (is_leaf, is_final) = (commit.is_leaf(), unique::is_final(commit));
        let values = unique::marks(self.unique.as_deref(), commit);
        let marks = &self.shared.marks;
        let offered = commit.requests.len();
        let mut rows = Vec::with_capacity(offered);
        for request in commit.requests.drain(..) {
            let mark = request.mark_when_queued();
            if !mark.is_some_and(|mark| self.has_seen(mark)) {
                rows.push((mark, Heading::row_of(&request)?));
            }
        }

        let state = &mut *self.shared.state.lock();
        state.error.clone().map_or(Ok(()), Err)?;
        if state.is_over {
            return Ok((state.totals(), None));
        }
        // Whatever can fail comes first, so that no half of a commit gets into the batch.
        rows = rows.into_iter().try_fold(Vec::new(), |mut new, (mark, row)| {
            if !mark.map_or(Ok(false), |mark| state.has_mark(marks, mark))? {
                new.push((mark, row));
            }
            Ok::<_, Error>(new)
        })?;
        let repeats = values
            .iter()
            .flatten()
            .filter_map(|value| state.has_mark(marks, *value).map(|has| has.then_some(*value)).transpose());
        let repeats = repeats.collect::<Result<foldhash::HashSet<_>>>()?;

        let (mut run, mut queued) = (None, 0);
        for (mark, row) in rows {
            if mark.is_none_or(|mark| state.add_mark(marks, mark)) {
                state.push(&mut run, row)?;
                queued += 1;
            }
        }
        state.end_run(run);
        unique::retain(commit, &values, |value| {
            let is_new = !repeats.contains(&value) && (!is_final || state.add_mark(marks, value));
            state.batch.kept_marks.extend((is_new && is_final).then_some(value.0));
            is_new
        });
        if let Some((number, lease)) = ticket.and_then(|Ticket(number)| state.leases.remove_entry(&number)) {
            state.scheduler.release(lease.host, Instant::now());
            let batch = &mut state.batch;
            if batch.added.remove(&number).is_none() {
                batch.finished.push(number);
            }
            batch.marks.extend(lease.claimed.map(|mark| mark.0));
            batch.kept_marks.extend(lease.identity.filter(|_| is_leaf).map(|mark| mark.0));
            batch
                .failed
                .extend(commit.failure.take().map(|reason| (number, shortened(&reason).into(), lease.row)));
            commit.counts.add(counter::DEQUEUED, 1);
        }
        let (lines, batch) = (state.batch.lines.len(), &mut state.batch);
        push_lines(&mut batch.lines, &commit.items);
        batch.weight += COMMIT_WEIGHT + batch.lines.len() - lines;
        for write in commit.writes.drain(..) {
            batch.weight += write.key.len() + write.value.as_ref().map_or_default(Bytes::len);
            batch.values.insert((write.space, write.key), write.value);
        }
        commit.counts.add(counter::FILTERED, offered - queued);
        commit.counts.add(counter::ENQUEUED, queued);
        state.stats.apply(&commit.counts);
        state.start = commit.start.unwrap_or(state.start);
        Ok((state.totals(), (state.batch.weight >= BACKLOG).then_some(state.taken)))
    }

    fn ask_to_close(&self, closing: Closing) {
        self.shared.closing.lock().get_or_insert(closing);
        self.shared.wake.notify_one();
    }
}

impl Drop for FolderFrontier {
    fn drop(&mut self) {
        self.ask_to_close(Closing::Failed);
    }
}

#[async_trait]
impl Frontier for FolderFrontier {
    async fn begin(&self, plan: Plan) -> Result<()> {
        let Some(opening) = self.opening.lock().take() else { return Ok(()) };
        let (progress, written) = watch::channel(0);
        self.written.get_or_init(|| written);
        off_the_runtime(|| opening.begin(&plan, self.shared.clone()))?.spawn(progress)
    }

    async fn take_start(&self) -> Result<StartTurn> {
        let start = self.shared.state.lock().start;
        Ok(if start.ended { StartTurn::Ended } else { StartTurn::Mine(start.done) })
    }

    async fn lease(&self) -> Result<Offer> {
        let now = Instant::now();
        let mut state = self.shared.state.lock();
        state.error.clone().map_or(Ok(()), Err)?;
        let Some((ticket, request)) = state.pop(now)? else {
            return Ok(match state.start.ended && state.scheduler.is_drained() {
                true if state.is_over => Offer::Finished,
                true => Offer::Drained,
                false => Offer::Wait(state.scheduler.wait(now)),
            });
        };
        Ok(Offer::Lease { request, ticket, more: state.scheduler.wait(now).is_some() })
    }

    async fn commit(&self, ticket: Option<Ticket>, commit: &mut Commit) -> Result<Totals> {
        let (totals, last_taken) = self.apply(ticket, commit)?;
        if let Some((last_taken, written)) = last_taken.zip(self.written.get()) {
            self.shared.wake.notify_one();
            let _ = written.clone().wait_for(|written| *written >= last_taken).await;
        }
        Ok(totals)
    }

    async fn claim(&self, Ticket(number): Ticket, mark: Fingerprint) -> Result<bool> {
        let mut state = self.shared.state.lock();
        let is_new = !state.has_mark(&self.shared.marks, mark)? && self.shared.marks.new.insert(mark);
        if let Some(lease) = state.leases.get_mut(&number).filter(|_| is_new) {
            lease.claimed = Some(mark);
        }
        Ok(is_new)
    }

    fn has_seen(&self, mark: Fingerprint) -> bool {
        self.shared.marks.new.contains(mark) || self.shared.marks.looked_up.contains(mark)
    }

    async fn set_pace(&self, host: &str, pace: Pace) -> Result<()> {
        self.shared.state.lock().scheduler.set_pace(host, pace, Instant::now());
        Ok(())
    }

    async fn pause(&self, host: &str, length: Duration) -> Result<()> {
        self.shared.state.lock().scheduler.pause(host, length, Instant::now());
        Ok(())
    }

    async fn read(&self, space: &str, key: &str) -> Result<Option<Bytes>> {
        self.shared.state.lock().value(space, key)
    }

    async fn keys(
        &self,
        space: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>> {
        let entries = self.shared.state.lock().entries(space, keys_from(prefix, after), prefix, limit)?;
        Ok(entries.into_iter().map(|(key, _)| key).collect())
    }

    async fn watch(&self, space: &str, watcher: Watcher) -> Result<()> {
        let entries = self.shared.state.lock().entries(space, Bound::Included(""), "", usize::MAX)?;
        entries.iter().for_each(|(key, value)| watcher(key, Some(value)));
        Ok(())
    }

    fn totals(&self) -> Totals {
        self.shared.state.lock().totals()
    }

    fn stat(&self, name: &str) -> Option<Value> {
        self.shared.state.lock().stats.get(name).cloned()
    }

    fn stats(&self) -> Stats {
        self.shared.state.lock().stats.clone()
    }

    async fn close(&self, closing: Closing) -> Result<()> {
        let Some(written) = self.written.get() else { return Ok(()) };
        self.ask_to_close(closing);
        let _ = written.clone().wait_for(|_| false).await;
        self.shared.state.lock().error.clone().map_or(Ok(()), Err)
    }
}
