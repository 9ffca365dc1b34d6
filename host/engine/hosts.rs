//! Decides the pace of each host. The frontier only enforces it.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use parking_lot::RwLock;
use url::Url;

use super::Control;
use crate::Result;
use crate::config::Settings;
use crate::config::table::crawl;
use crate::frontier::{Frontier, Pace};
use crate::model::{Name, host_key};

#[derive(Clone, Copy)]
struct Rules {
    pace: Pace,
    max_wait: Duration,
}

impl Rules {
    fn new(settings: &Settings) -> Self {
        let (concurrency, delay) = (settings.get(&crawl::PER_HOST), settings.get(&crawl::DELAY).duration());
        let pace = Pace { concurrency, delay, jitter: settings.get(&crawl::JITTER) };
        Self { pace, max_wait: settings.get(&crawl::MAX_WAIT).duration() }
    }
}

/// What this process knows of the hosts that it has crawled.
pub struct Hosts {
    rules: RwLock<Rules>,
    admitted: RwLock<HashSet<Name>>,
    frontier: Arc<dyn Frontier>,
    control: Arc<Control>,
}

impl Hosts {
    pub(super) fn new(settings: &Settings, frontier: Arc<dyn Frontier>, control: Arc<Control>) -> Self {
        Self { rules: Rules::new(settings).into(), admitted: RwLock::default(), frontier, control }
    }

    pub(super) fn configure(&self, settings: &Settings) {
        *self.rules.write() = Rules::new(settings);
    }

    /// A host gets one slot until a request has passed the chain, so that the others wait for its robots.txt
    /// in the frontier and hold no slot of the crawl.
    pub(super) fn first_pace(&self) -> Pace {
        Pace { concurrency: 1, ..self.rules.read().pace }
    }

    /// Called when a request is about to go out.
    pub(super) async fn admit(&self, url: &Url) {
        let host = host_key(url);
        let is_known = self.admitted.read().contains(host);
        if !is_known && self.admitted.write().insert(host.into()) {
            let pace = self.rules.read().pace;
            self.apply(self.frontier.set_pace(host, pace).await);
        }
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
