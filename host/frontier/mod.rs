//! The scheduler and the dedupe store, behind one trait. A frontier also keeps whatever else must commit
//! with a request: its items, store writes and counters.

mod earlier;
pub(crate) mod folder;
mod memory;
mod scheduler;
mod seen;
pub(crate) mod shared;
pub(crate) mod stored;
mod unique;

use std::ops::Bound;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;
use crate::feed::Feed;
use crate::model::{Counts, Failure, Fingerprint, Item, Name, Request, Stats, secrets};
pub use memory::MemoryFrontier;

/// The names of the counters that the engine's own decisions rest on.
pub mod counter {
    /// Responses that came through the downloader chain.
    pub const PAGES: &str = "response_received_count";
    /// Items that came through the pipelines.
    pub const ITEMS: &str = "item_scraped_count";
    /// Bytes that came from the network.
    pub const BYTES: &str = "downloader/response_bytes";
    /// Plugin errors, and requests given up that no errback took.
    pub const LOSSES: &str = "loss_count";
    /// Requests that were queued.
    pub const ENQUEUED: &str = "scheduler/enqueued";
    /// Requests that were leased and finished.
    pub const DEQUEUED: &str = "scheduler/dequeued";
    /// Requests and links that were duplicates.
    pub const FILTERED: &str = "dupefilter/filtered";
    /// Items that `--unique` dropped.
    pub const REPEATS: &str = "item_dropped_reasons_count/unique";
}

/// Which ready request goes next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// Highest priority first, oldest among equals.
    #[default]
    Priority,
    /// Oldest first.
    Bfs,
    /// Newest first.
    Dfs,
}

/// How hard one host may be pressed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pace {
    /// Leases at once.
    pub concurrency: u32,
    /// The least time between two leases.
    pub delay: Duration,
    /// Whether up to half of the delay is added at random.
    pub jitter: bool,
}

impl Pace {
    /// Stands in until a frontier has its plan.
    const UNPLANNED: Self = Self { concurrency: 1, delay: Duration::ZERO, jitter: false };

    /// The wait after a lease.
    pub fn gap(&self) -> Duration {
        if self.jitter { self.delay.mul_f64(1.0 + fastrand::f64() / 2.0) } else { self.delay }
    }
}

/// What a frontier learns only once the spider has given its settings.
#[derive(Debug, Clone)]
pub struct Plan {
    /// Which ready request goes next.
    pub order: Order,
    /// The pace of a host until [`Frontier::set_pace`] gives another.
    pub first_pace: Pace,
    /// Where the items go.
    pub feeds: Vec<Feed>,
}

/// Stands for a lease. Only the frontier that gave it knows what the number means.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ticket(pub u64);

/// The answer to [`Frontier::lease`].
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "nearly every offer is a lease")]
pub enum Offer {
    /// A request whose host is ready.
    Lease {
        /// What to fetch.
        request: Request,
        /// What to finish it with.
        ticket: Ticket,
        /// Whether another request is ready, or will be without any commit.
        more: bool,
    },
    /// Nothing is ready. Ask again after this time, or after any commit or change of pace.
    Wait(Option<Duration>),
    /// `start` has ended, and nothing is queued, delayed or leased.
    Drained,
    /// The job was finished before this crawl began, so not even the spider is asked for more.
    Finished,
}

/// Whether this process is to run the spider's `start`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartTurn {
    /// Yes, skipping this many of its outputs.
    Mine(u64),
    /// Another worker is at it. Ask again later.
    Elsewhere,
    /// It has ended.
    Ended,
}

/// How far `start` has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StartProgress {
    /// The requests and items that it has put out.
    pub done: u64,
    /// Whether that was all.
    pub ended: bool,
}

/// A change to the job's key-value state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Write {
    /// Whose it is: `store/PLUGIN`, or a space of the host's such as `cookies`.
    pub space: Name,
    /// The key in that space.
    pub key: String,
    /// `None` deletes.
    pub value: Option<Bytes>,
    /// Its place among the writes of this process.
    #[serde(skip)]
    pub number: u64,
}

/// Everything that came of one request. It is kept whole or not at all.
#[derive(Debug, Default)]
pub struct Commit {
    /// To dedupe and queue, in this order.
    pub requests: Vec<Request>,
    /// For the feeds.
    pub items: Vec<Item>,
    /// For the key-value state.
    pub writes: Vec<Write>,
    /// For the counters.
    pub counts: Counts,
    /// Why the leased request was given up, if it was and may be worth another try.
    pub failure: Option<String>,
    /// How far `start` has come, if this is a batch of it.
    pub start: Option<StartProgress>,
}

impl Commit {
    fn has_counted(&self, name: &str) -> bool {
        self.counts.0.iter().any(|(counted, _)| counted == name)
    }

    /// Whether its page gave items and no requests, not even duplicates. `--again` skips such pages.
    fn is_leaf(&self) -> bool {
        !self.items.is_empty()
            && self.requests.is_empty()
            && self.failure.is_none()
            && !self.has_counted(counter::FILTERED)
    }

    /// Notes that the leased request is given up.
    pub fn give_up(&mut self, failure: &Failure) {
        self.failure = Some(secrets::masked(&failure.message).into());
    }

    /// Empties it and keeps its allocations.
    pub fn clear(&mut self) {
        self.requests.clear();
        self.items.clear();
        self.writes.clear();
        self.counts.0.clear();
        (self.failure, self.start) = (None, None);
    }
}

/// What budgets and progress are measured by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Totals {
    /// Requests that are queued or delayed.
    pub queued: u64,
    /// The memory that they take.
    pub queue_memory: u64,
    /// See [`counter::PAGES`].
    pub pages: u64,
    /// See [`counter::ITEMS`].
    pub items: u64,
    /// See [`counter::BYTES`].
    pub bytes: u64,
    /// See [`counter::LOSSES`].
    pub losses: u64,
    /// Whether these are the totals of all workers of a job, and not of this run alone.
    pub is_shared: bool,
}

impl Totals {
    /// The totals that are counters, with an empty queue.
    pub fn of(stats: &Stats) -> Self {
        let [pages, items, bytes, losses] =
            [counter::PAGES, counter::ITEMS, counter::BYTES, counter::LOSSES].map(|name| stats.count(name));
        Self { pages, items, bytes, losses, ..Self::default() }
    }
}

/// Told of a key and its new value, or `None` when it was deleted.
pub type Watcher = Arc<dyn Fn(&str, Option<&[u8]>) + Send + Sync>;

/// The state of a crawl. Before [`Self::begin`] only the key-value state and the counters are read, and
/// nothing may change, because the start can still be refused.
#[async_trait]
pub trait Frontier: Send + Sync {
    /// Opens the feeds and makes the frontier ready for leases.
    async fn begin(&self, plan: Plan) -> Result<()>;

    /// Says whether this process is to run `start`.
    async fn take_start(&self) -> Result<StartTurn>;

    /// Takes the next request whose host is ready. It does not wait for one.
    async fn lease(&self) -> Result<Offer>;

    /// Applies a commit and finishes its lease, if it has one. It may take things out of `commit`, and waits
    /// while the feeds are behind.
    async fn commit(&self, ticket: Option<Ticket>, commit: &mut Commit) -> Result<Totals>;

    /// Sets a dedupe mark for a leased request. False if another request had set it.
    async fn claim(&self, ticket: Ticket, mark: Fingerprint) -> Result<bool>;

    /// True only if the mark is surely set. It is asked for each link, so it must not wait.
    fn has_seen(&self, mark: Fingerprint) -> bool;

    /// A number that rises whenever marks that [`Self::has_seen`] vouched for may be gone.
    fn generation(&self) -> u64 {
        0
    }

    /// Changes a host's pace. If a lease is out, the new delay counts from now.
    async fn set_pace(&self, host: &str, pace: Pace) -> Result<()>;

    /// Leases nothing of a host for this long, or until the end of a longer pause.
    async fn pause(&self, host: &str, length: Duration) -> Result<()>;

    /// A committed value.
    async fn read(&self, space: &str, key: &str) -> Result<Option<Bytes>>;

    /// Up to `limit` committed keys that start with `prefix` and sort after `after`, in order.
    async fn keys(&self, space: &str, prefix: &str, after: Option<&str>, limit: usize)
    -> Result<Vec<String>>;

    /// For state that the caller keeps a copy of. Tells it each entry of a space now, and from then on each
    /// write of another worker, before any request that was queued with that write is leased here.
    async fn watch(&self, space: &str, watcher: Watcher) -> Result<()>;

    /// The totals as they were last known here.
    fn totals(&self) -> Totals;

    /// One counter as it was last known here.
    fn stat(&self, name: &str) -> Option<Value>;

    /// All counters as they were last known here.
    fn stats(&self) -> Stats;

    /// Makes all commits durable and closes the feeds. Leases that are still out were abandoned.
    async fn close(&self, closing: Closing) -> Result<()>;
}

/// How a crawl leaves its frontier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closing {
    /// Nothing is left to do.
    Finished,
    /// A budget, a plugin or the operator stopped it.
    Stopped,
    /// It failed, so a file that a feed was to replace stays.
    Failed,
}

/// The mark that stands for a request's page in the dedupe set, unless it is never deduped.
fn own_mark(request: &Request) -> Option<Fingerprint> {
    (!request.dedupe.dont_filter).then(|| request.identity())
}

/// Where [`Frontier::keys`] starts.
fn keys_from<'a>(prefix: &'a str, after: Option<&'a str>) -> Bound<&'a str> {
    after.filter(|after| *after >= prefix).map_or(Bound::Included(prefix), Bound::Excluded)
}
