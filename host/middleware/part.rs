//! A plugin as the chains see it: its parts, and when each is called.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use http::{HeaderName, HeaderValue};

use super::{DownloaderMiddleware, Pipeline, SpiderMiddleware, Visit};
use crate::config::Grants;
use crate::model::{Failure, Name};

bitflags::bitflags! {
    /// The hooks that a part uses.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Hooks: u16 {
        /// `start`.
        const START = 1;
        /// `parse`.
        const PARSE = 1 << 1;
        /// `on-error`.
        const ON_ERROR = 1 << 2;
        /// `on-idle`.
        const ON_IDLE = 1 << 3;
        /// `process-request`.
        const PROCESS_REQUEST = 1 << 4;
        /// `process-response`.
        const PROCESS_RESPONSE = 1 << 5;
        /// `process-exception`.
        const PROCESS_EXCEPTION = 1 << 6;
        /// `process-start-requests`.
        const PROCESS_START_REQUESTS = 1 << 7;
        /// `process-spider-input`.
        const PROCESS_SPIDER_INPUT = 1 << 8;
        /// `process-spider-output`.
        const PROCESS_SPIDER_OUTPUT = 1 << 9;
        /// `process-spider-exception`.
        const PROCESS_SPIDER_EXCEPTION = 1 << 10;
        /// `process-item`.
        const PROCESS_ITEM = 1 << 11;
    }
}

impl fmt::Display for Hooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> =
            self.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-")).collect();
        f.write_str(&names.join(", "))
    }
}

/// When a part is called.
#[derive(Debug, Clone, Default)]
pub struct Trigger {
    /// The hooks that it uses.
    pub hooks: Hooks,
    /// The statuses that it wants to see, sorted. `None` is all.
    pub statuses: Option<Vec<u16>>,
    /// The meta keys of which a request must have one for `process_request`. `None` is every request.
    pub meta_keys: Option<Vec<String>>,
    /// The headers that requests get at its place if they lack them, with no call.
    pub default_headers: Vec<(HeaderName, HeaderValue)>,
    /// Whether it wants only responses that ask for a refresh.
    pub only_refreshes: bool,
    /// Whether it wants only the requests of an output, and only when there are some.
    pub only_requests: bool,
    /// The length that a URL in an output must exceed for `process_output`. `None` is every output.
    pub urls_longer_than: Option<u64>,
}

impl From<Hooks> for Trigger {
    fn from(hooks: Hooks) -> Self {
        Self { hooks, ..Self::default() }
    }
}

/// The code of a part, which also says what chain it belongs to.
#[derive(Clone)]
#[allow(missing_docs, reason = "named after the traits")]
pub enum Handler {
    Downloader(Arc<dyn DownloaderMiddleware>),
    Spider(Arc<dyn SpiderMiddleware>),
    Pipeline(Arc<dyn Pipeline>),
}

/// One middleware or pipeline of a plugin.
#[derive(Clone)]
pub struct Part {
    /// Its name within the plugin, or empty.
    pub name: Name,
    /// Its place, unless the config gives another.
    pub order: i32,
    /// When it is called.
    pub trigger: Trigger,
    /// Its code.
    pub handler: Handler,
}

impl Part {
    /// A part with no name of its own.
    pub fn new(order: i32, trigger: impl Into<Trigger>, handler: Handler) -> Self {
        Self { name: Name::default(), order, trigger: trigger.into(), handler }
    }
}

/// Where a plugin came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// Part of the host.
    Native,
    /// A Wasm component that ships with the host.
    Stock,
    /// A Wasm component in this file.
    File(PathBuf),
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Native => f.write_str("native"),
            Self::Stock => f.write_str("stock Wasm"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

/// What a plugin does besides its hooks.
#[async_trait]
pub trait Lifecycle: Send + Sync {
    /// Called once, when the crawl ends or the plugin is replaced.
    async fn close(&self, visit: &mut Visit, reason: &str) -> Result<(), Failure>;

    /// The time that its hooks have taken, if it keeps track.
    fn busy(&self) -> Duration {
        Duration::ZERO
    }
}

/// A plugin that is open.
#[derive(Clone)]
pub struct Loaded {
    /// The name that settings and logs know it by.
    pub name: Name,
    /// Where it came from.
    pub origin: Origin,
    /// The rules that are lifted for it.
    pub grants: Grants,
    /// The order that the config gives to all its parts.
    pub order: Option<i32>,
    /// Its middlewares and pipelines. With none it is idle, unless it is the spider.
    pub parts: Vec<Part>,
    /// How to close it.
    pub lifecycle: Option<Arc<dyn Lifecycle>>,
}
