//! Decides the pace of each host. The frontier only enforces it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};
use url::Url;

use super::Control;
use super::health::Health;
use super::pace::{HostPace, PaceRules};
use crate::Result;
use crate::config::Settings;
use crate::config::table::{crawl, middleware};
use crate::frontier::{Frontier, Pace};
use crate::model::{Name, host_key};

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pace: PaceRules,
    pub(super) max_wait: Duration,
    pub(super) obeys_robots: bool,
}

impl Rules {
    fn new(settings: &Settings) -> Self {
        let max_wait = settings.get(&crawl::MAX_WAIT).duration();
        Self { pace: PaceRules::new(settings), max_wait, obeys_robots: settings.get(&middleware::ROBOTSTXT) }
    }
}

pub(super) struct HostState {
    pub(super) pace: HostPace,
    /// Of http and of https, since one can be down without the other.
    health: [Health; 2],
    /// What the frontier was last told.
    applied: Option<Pace>,
}

impl HostState {
    pub(super) fn health(&mut self, url: &Url) -> &mut Health {
        &mut self.health[usize::from(url.scheme() == "https")]
    }

    /// The pace, if the frontier must be told of it. Small changes of the delay are not worth that.
    fn change(&mut self) -> Option<Pace> {
        let mut pace = self.pace.current();
        if self.health.iter().any(Health::is_down) {
            pace.concurrency = 1;
        }
        let is_close = |old: Pace| {
            old.concurrency == pace.concurrency
                && pace.delay <= old.delay
                && old.delay - pace.delay <= old.delay / 16
        };
        (!self.applied.is_some_and(is_close)).then(|| *self.applied.insert(pace))
    }
}

pub(super) struct Host {
    pub(super) state: Mutex<HostState>,
    /// When the last probe of http and of https was sent, and whether it got an answer. One goes at a time.
    pub(super) probes: tokio::sync::Mutex<[Option<(Instant, bool)>; 2]>,
}

/// What this process knows of the hosts that it has crawled.
pub struct Hosts {
    pub(super) rules: RwLock<Rules>,
    known: RwLock<HashMap<Name, Arc<Host>>>,
    frontier: Arc<dyn Frontier>,
    control: Arc<Control>,
}

impl Hosts {
    pub(super) fn new(settings: &Settings, frontier: Arc<dyn Frontier>, control: Arc<Control>) -> Self {
        Self { rules: Rules::new(settings).into(), known: RwLock::default(), frontier, control }
    }

    pub(super) fn configure(&self, settings: &Settings) {
        *self.rules.write() = Rules::new(settings);
    }

    /// A host gets one slot until a request has passed the chain, so that the others wait for its robots.txt
    /// in the frontier and hold no slot of the crawl.
    pub(super) fn first_pace(&self) -> Pace {
        Pace { concurrency: 1, ..self.rules.read().pace.usual }
    }

    pub(super) fn of(&self, url: &Url) -> Arc<Host> {
        let known = self.known.read().get(host_key(url)).cloned();
        known.unwrap_or_else(|| {
            let state = HostState {
                pace: HostPace::new(self.rules.read().pace),
                health: Default::default(),
                applied: None,
            };
            let host = Arc::new(Host { state: state.into(), probes: Default::default() });
            self.known.write().entry(host_key(url).into()).or_insert(host).clone()
        })
    }

    /// Tells the frontier of a host's pace, if that has changed.
    pub(super) async fn update_pace(&self, host: &Host, url: &Url) {
        let Some(pace) = host.state.lock().change() else { return };
        if self.rules.read().pace.logs_changes {
            tracing::info!(
                "pace of {}: {} at once, {:.0?} apart",
                host_key(url),
                pace.concurrency,
                pace.delay
            );
        }
        self.apply(self.frontier.set_pace(host_key(url), pace).await);
    }

    /// Keeps the requests to the host of a URL this far apart, from the next one on.
    pub fn set_crawl_delay(&self, url: &Url, delay: Duration) {
        let host = self.of(url);
        let pace = &mut host.state.lock().pace;
        pace.crawl_delay = pace.crawl_delay.max(delay);
    }

    /// Sends nothing to the host of a URL for a while, up to the ceiling.
    pub async fn pause(&self, url: &Url, length: Duration) {
        let length = length.min(self.rules.read().max_wait);
        self.apply(self.frontier.pause(host_key(url), length).await);
    }

    fn apply(&self, changed: Result<()>) {
        match changed {
            Ok(()) => self.control.wake(),
            Err(error) => self.control.fail(error),
        }
    }
}
