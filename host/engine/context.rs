//! What the engine, the middlewares and the sandbox share.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use arc_swap::ArcSwap;
use http::HeaderValue;
use url::Url;

use super::{Control, Engine, HeldBytes, Hosts, Reasons, Slots, State, TreeHabit};
use crate::config::Settings;
use crate::frontier::{Frontier, counter};
use crate::links::LinkMemo;
use crate::middleware::Visit;
use crate::model::{Failure, FailureKind, Name, Response, printable_lines, shortened};

/// The hosts that the operator wants crawled.
pub trait Scope: Send + Sync {
    /// Whether a URL's host and port are among them, as far as that is known without resolving it.
    fn covers(&self, url: &Url) -> bool;

    /// Whether a request for a URL may go out at all, which can be so beyond what is covered.
    fn may_reach(&self, url: &Url, _may_leave_scope: bool) -> bool {
        self.covers(url)
    }

    /// A number that changes whenever the scope grows.
    fn generation(&self) -> u64;

    /// The Authorization header for a URL, if the operator wrote a login into a target of its origin.
    fn login(&self, _url: &Url) -> Option<HeaderValue> {
        None
    }

    /// Takes in what a server answered, now or into the cache, since a target's redirect can grow the scope.
    fn learn(&self, _context: &Context, _visit: &mut Visit, _response: &Response) {}
}

/// What the spider said of itself when it was opened.
#[derive(Debug, Clone, Default)]
pub struct SpiderFacts {
    /// Its name.
    pub name: Name,
    /// Its allowed domains as it wrote them. With none, all are allowed.
    pub domains: Vec<String>,
}

/// The shared state of one crawl.
pub struct Context {
    /// The scheduler and the dedupe store.
    pub frontier: Arc<dyn Frontier>,
    /// The job's key-value state.
    pub state: State,
    /// The operator's scope.
    pub scope: Arc<dyn Scope>,
    /// The pace and the health of each host.
    pub hosts: Hosts,
    /// The requests that may be in flight.
    pub slots: Slots,
    /// The bytes of the responses that are held.
    pub held: HeldBytes,
    /// The switches that end the crawl.
    pub control: Arc<Control>,
    /// Why URLs were skipped or failed.
    pub reasons: Reasons,
    /// The links that need not be looked at again.
    pub link_memo: LinkMemo,
    /// Whether the spider tends to ask for a tree.
    pub tree_habit: TreeHabit,
    settings: ArcSwap<Settings>,
    spider: OnceLock<SpiderFacts>,
    losses: AtomicU64,
    pub(super) engine: OnceLock<Weak<Engine>>,
}

impl Context {
    /// The context in which the spider is opened. It has only the operator's settings so far.
    pub fn new(settings: Settings, frontier: Arc<dyn Frontier>, scope: Arc<dyn Scope>) -> Arc<Self> {
        let control = Arc::<Control>::default();
        Arc::new(Self {
            state: State::new(frontier.clone()),
            hosts: Hosts::new(&settings, frontier.clone(), control.clone()),
            slots: Slots::default(),
            held: HeldBytes::default(),
            frontier,
            scope,
            control,
            reasons: Reasons::default(),
            link_memo: LinkMemo::default(),
            tree_habit: TreeHabit::default(),
            settings: ArcSwap::from_pointee(settings),
            spider: OnceLock::new(),
            losses: AtomicU64::new(0),
            engine: OnceLock::new(),
        })
    }

    /// Takes in what the spider's `open` gave, before anything else is opened.
    pub fn adopt_spider(&self, spider: SpiderFacts, settings: Settings) {
        self.hosts.configure(&settings);
        self.held.configure(&settings);
        self.settings.store(settings.into());
        self.spider.get_or_init(|| spider);
    }

    /// The settings. Read them once, when a part is made, and not for each request.
    pub fn settings(&self) -> Arc<Settings> {
        self.settings.load_full()
    }

    /// What the spider said of itself, once it is open.
    pub fn spider(&self) -> Option<&SpiderFacts> {
        self.spider.get()
    }

    /// Logs and counts a plugin's error, or a request that was given up with nobody to take it.
    pub fn report_loss(&self, visit: &mut Visit, failure: &Failure) {
        self.losses.fetch_add(1, Ordering::Relaxed);
        visit.commit.counts.add(counter::LOSSES, 1);
        visit.commit.give_up(failure);
        if failure.kind == FailureKind::Plugin {
            visit.commit.counts.add("spider_exceptions/count", 1);
            tracing::error!("{}", printable_lines(&failure.message));
            self.reasons.failed("plugin", || failure.message.lines().next().unwrap_or_default().into());
        } else {
            let url = shortened(visit.request.url().as_str());
            tracing::warn!("gave up {url}: {}", printable_lines(&failure.message));
            self.reasons.failed(failure.kind.as_str(), || format!("{url} ({failure})"));
        }
    }

    /// The losses of this process.
    pub fn losses(&self) -> u64 {
        self.losses.load(Ordering::Relaxed)
    }
}
