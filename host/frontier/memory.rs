//! The frontier of a crawl that is no job: it lives and dies with the process.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::Bytes;
use foldhash::HashMap;
use parking_lot::Mutex;
use serde_json::Value;

use super::earlier::{Earlier, Outcome, PageId};
use super::scheduler::{HostId, Scheduler};
use super::seen::Seen;
use super::{
    Closing, Commit, Frontier, Offer, Order, Pace, Plan, StartTurn, Ticket, Totals, Watcher, counter,
    keys_from, unique,
};
use crate::Result;
use crate::error::Explain;
use crate::feed::{Destination, Feeds, Replacing};
use crate::job::Wishes;
use crate::model::{Fingerprint, Name, Request, RequestDetails, Stats, host_key};

/// What a queued request costs besides its URL and details: its entry, its mark, and the slack of both.
const ENTRY_OVERHEAD: usize = 120;

/// A request at rest. The links of one page share their encoded details.
struct Packed {
    url: Box<str>,
    details: Arc<[u8]>,
}

impl Packed {
    /// Shared details are counted once: for the first request in and the last one out.
    fn memory(&self) -> u64 {
        let details = if Arc::strong_count(&self.details) == 1 { self.details.len() } else { 0 };
        (ENTRY_OVERHEAD + self.url.len() + details) as u64
    }
}

/// A packed request, with what the scheduler must know of it.
struct Arrival {
    host: Name,
    priority: i32,
    delay: Duration,
    memory: u64,
    request: Packed,
}

struct Queue {
    scheduler: Scheduler<Packed>,
    memory: u64,
    start_ended: bool,
}

/// Keeps everything in memory.
pub struct MemoryFrontier {
    queue: Mutex<Queue>,
    seen: Seen,
    stats: Mutex<Stats>,
    /// A watched space is `None`: its watcher has the only copy that is needed.
    spaces: Mutex<HashMap<Name, Option<BTreeMap<String, Bytes>>>>,
    feeds: OnceLock<Feeds>,
    wishes: Wishes,
    earlier: Option<Earlier>,
}

impl Default for MemoryFrontier {
    fn default() -> Self {
        let pace = Pace::UNPLANNED;
        let queue =
            Queue { scheduler: Scheduler::new(Order::default(), pace), memory: 0, start_ended: false };
        let (seen, stats, spaces, feeds) = Default::default();
        let wishes = Wishes::new(&Default::default(), "crawlbox");
        Self { queue: queue.into(), seen, stats, spaces, feeds, wishes, earlier: None }
    }
}

impl MemoryFrontier {
    /// With the URL of a Redis, it also skips what that one's set has.
    pub(crate) fn open(wishes: Wishes, set_url: Option<&str>) -> Result<Self> {
        let earlier = set_url.map(|url| Earlier::open(url, &wishes.redis)).transpose()?;
        Ok(Self { wishes, earlier, ..Self::default() })
    }

    /// Takes over those of some marks that earlier crawls have set.
    async fn learn(&self, earlier: &Earlier, mut marks: Vec<Fingerprint>) -> Result<()> {
        marks.retain(|mark| !self.seen.contains(*mark));
        earlier.known(&marks).await?.into_iter().for_each(|mark| _ = self.seen.insert(mark));
        Ok(())
    }

    fn write(&self, commit: &mut Commit) {
        for write in commit.writes.drain(..) {
            if let Some(space) =
                self.spaces.lock().entry(write.space).or_insert_with(|| Some(BTreeMap::new()))
            {
                match write.value {
                    Some(value) => space.insert(write.key, value),
                    None => space.remove(&write.key),
                };
            }
        }
    }

    /// Drops the duplicates and packs the rest, all outside the queue's lock.
    fn pack(&self, commit: &mut Commit, page: Option<PageId>) -> Result<Vec<Arrival>> {
        let offered = commit.requests.len();
        let mut packed: Vec<Arrival> = Vec::new();
        let mut encoded = Vec::new();
        for request in commit.requests.drain(..) {
            if request.mark_when_queued().is_some_and(|mark| !self.seen.insert(mark)) {
                continue;
            }
            self.earlier.iter().for_each(|earlier| earlier.note_queued(&request, page));
            let (url, details) = request.into_parts();
            encoded.clear();
            postcard::to_extend(&details, &mut encoded).or_failed(|| format!("queueing {url}"))?;
            let shared =
                packed.last().map(|last| &last.request.details).filter(|last| last[..] == encoded[..]);
            let request = Packed {
                url: url.as_str().into(),
                details: shared.cloned().unwrap_or_else(|| encoded[..].into()),
            };
            let (host, memory) = (host_key(&url).into(), request.memory());
            packed.push(Arrival { host, priority: details.priority, delay: details.delay, memory, request });
        }
        commit.counts.add(counter::FILTERED, offered - packed.len());
        commit.counts.add(counter::ENQUEUED, packed.len());
        Ok(packed)
    }
}

#[async_trait]
impl Frontier for MemoryFrontier {
    async fn begin(&self, plan: Plan) -> Result<()> {
        let feeds = Feeds::open(Destination::of_all(&plan.feeds, &self.wishes.redis)?, false)?;
        self.feeds.get_or_init(|| feeds);
        self.queue.lock().scheduler = Scheduler::new(plan.order, plan.first_pace);
        Ok(())
    }

    async fn take_start(&self) -> Result<StartTurn> {
        Ok(if self.queue.lock().start_ended { StartTurn::Ended } else { StartTurn::Mine(0) })
    }

    async fn lease(&self) -> Result<Offer> {
        let now = Instant::now();
        let mut queue = self.queue.lock();
        let Some((host, _, packed)) = queue.scheduler.pop(now) else {
            let is_drained = queue.start_ended && queue.scheduler.is_drained();
            return Ok(if is_drained { Offer::Drained } else { Offer::Wait(queue.scheduler.wait(now)) });
        };
        queue.memory = queue.memory.saturating_sub(packed.memory());
        let more = queue.scheduler.wait(now).is_some();
        let Packed { url, details } = packed;
        let unpacking = || format!("reading the queued request for {url}");
        // Decoded under the lock, so that the count of who shares the details stays exact.
        let decoded: RequestDetails = postcard::from_bytes(&details).or_failed(unpacking)?;
        drop((details, queue));
        let request = Request::with_details(url.parse().or_failed(unpacking)?, decoded, None);
        let page = self.earlier.as_ref().map_or_default(|earlier| earlier.id_of(&request));
        Ok(Offer::Lease { request, ticket: Ticket(u64::from(page) << 32 | u64::from(host)), more })
    }

    async fn commit(&self, ticket: Option<Ticket>, commit: &mut Commit) -> Result<Totals> {
        if let Some(earlier) = &self.earlier {
            self.learn(earlier, commit.requests.iter().filter_map(Request::mark_when_queued).collect())
                .await?;
        }
        if let Some(field) = &self.wishes.unique {
            let (values, is_final) = (unique::marks(Some(field), commit), unique::is_final(commit));
            unique::retain(commit, &values, |value| {
                if is_final { self.seen.insert(value) } else { !self.seen.contains(value) }
            });
        }
        if let Some(feeds) = self.feeds.get().filter(|_| !commit.items.is_empty()) {
            feeds.write(&commit.items).await?;
        }
        self.write(commit);
        let page = ticket.map(|Ticket(ticket)| (ticket >> 32) as PageId);
        if let Some((earlier, page)) = self.earlier.as_ref().zip(page) {
            earlier.note_finished(page, Outcome::of(commit));
        }
        let packed = self.pack(commit, page)?;
        commit.counts.add(counter::DEQUEUED, ticket.is_some().into());
        let totals = {
            let mut stats = self.stats.lock();
            stats.apply(&commit.counts);
            Totals::of(&stats)
        };
        let now = Instant::now();
        let mut queue = self.queue.lock();
        for Arrival { host, priority, delay, memory, request } in packed {
            let host = queue.scheduler.host(&host);
            queue.scheduler.push(host, priority, delay, request, now);
            queue.memory += memory;
        }
        if let Some(Ticket(host)) = ticket {
            queue.scheduler.release(host as HostId, now);
        }
        queue.start_ended |= commit.start.is_some_and(|start| start.ended);
        Ok(Totals { queued: queue.scheduler.queued(), queue_memory: queue.memory, ..totals })
    }

    async fn claim(&self, _: Ticket, mark: Fingerprint) -> Result<bool> {
        if let Some(earlier) = &self.earlier {
            self.learn(earlier, vec![mark]).await?;
        }
        Ok(self.seen.insert(mark))
    }

    fn has_seen(&self, mark: Fingerprint) -> bool {
        self.seen.contains(mark)
    }

    async fn set_pace(&self, host: &str, pace: Pace) -> Result<()> {
        self.queue.lock().scheduler.set_pace(host, pace, Instant::now());
        Ok(())
    }

    async fn pause(&self, host: &str, length: Duration) -> Result<()> {
        self.queue.lock().scheduler.pause(host, length, Instant::now());
        Ok(())
    }

    async fn read(&self, space: &str, key: &str) -> Result<Option<Bytes>> {
        Ok(self.spaces.lock().get(space).and_then(|space| space.as_ref()?.get(key).cloned()))
    }

    async fn keys(
        &self,
        space: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>> {
        let spaces = self.spaces.lock();
        let Some(Some(space)) = spaces.get(space) else { return Ok(Vec::new()) };
        let from = keys_from(prefix, after);
        let keys = space.range::<str, _>((from, Bound::Unbounded)).map(|(key, _)| key);
        Ok(keys.take_while(|key| key.starts_with(prefix)).take(limit).cloned().collect())
    }

    async fn watch(&self, space: &str, watcher: Watcher) -> Result<()> {
        let held = self.spaces.lock().insert(space.into(), None).flatten();
        held.iter().flatten().for_each(|(key, value)| watcher(key, Some(value)));
        Ok(())
    }

    fn totals(&self) -> Totals {
        let totals = Totals::of(&self.stats.lock());
        let queue = self.queue.lock();
        Totals { queued: queue.scheduler.queued(), queue_memory: queue.memory, ..totals }
    }

    fn stat(&self, name: &str) -> Option<Value> {
        self.stats.lock().get(name).cloned()
    }

    fn stats(&self) -> Stats {
        self.stats.lock().clone()
    }

    async fn close(&self, closing: Closing) -> Result<()> {
        let Some(feeds) = self.feeds.get() else { return Ok(()) };
        feeds.close(if closing == Closing::Failed { Replacing::Never } else { Replacing::Always }).await?;
        match self.earlier.as_ref().filter(|_| closing != Closing::Failed) {
            Some(earlier) => earlier.record().await,
            None => Ok(()),
        }
    }
}
