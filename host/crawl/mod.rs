//! A crawl as a program asks for it, and how that becomes a running engine.

mod alone;
mod discovery;
mod loading;
mod reload;
mod stock;
mod target;

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::config::{Definition, Grants, Settings};
use crate::download::{Downloader, Gate};
use crate::engine::{Context, Engine, Summary};
use crate::feed::Feed;
use crate::job::{Identity, open_frontier};
use crate::middleware::{Chains, Visit};
use crate::{Error, Result};
pub use discovery::{Source, discover, name_of};
pub use stock::FOLLOW;
pub use target::Target;

/// What to crawl, and how. Everything has a default, so set the fields that matter and call [`Self::run`].
#[derive(Debug, Clone, Default)]
pub struct Crawl {
    /// URLs, and at most one spider: its name or its file. With no spider, the stock `follow` crawls the URLs.
    pub targets: Vec<String>,
    /// What the spider's `open` gets.
    pub arguments: Map<String, Value>,
    /// The operator's settings.
    pub settings: Settings,
    /// The folder whose `.wasm` files are loaded, at the start and whenever they change.
    pub plugins: Option<PathBuf>,
    /// Whether that folder may be missing. It is still watched, in case it appears.
    pub plugins_may_be_missing: bool,
    /// Hosts that the crawl may reach besides those of the URLs, as `HOST`, `HOST:PORT` or `*.DOMAIN`.
    pub allow_hosts: Vec<String>,
    /// The rules that are lifted for the spider.
    pub grants: Grants,
    /// What a Python spider gets, and what of its project is left out.
    pub python: crate::python::Options,
    /// Where the items go.
    pub feeds: Vec<Feed>,
}

/// A crawl whose plugins are open, and which has fetched and written nothing yet.
pub struct Crawler {
    engine: Arc<Engine>,
    feeds: Vec<Feed>,
    opening: Visit,
    watcher: reload::Watcher,
}

impl Crawl {
    /// A crawl of these targets, with all defaults and no feed.
    pub fn new<T: Into<String>>(targets: impl IntoIterator<Item = T>) -> Self {
        Self { targets: targets.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Crawls to the end. An error means that it did not start; how it ended is in the summary.
    pub async fn run(self) -> Result<Summary> {
        self.prepare().await?.run().await
    }

    /// Checks everything and opens the plugins.
    pub async fn prepare(self) -> Result<Crawler> {
        let watcher = reload::Watcher::new(self.plugins.as_deref(), &self.settings);
        let folder = self.plugins.as_deref().filter(|folder| !self.plugins_may_be_missing || folder.is_dir());
        let mut sources = discover(folder, &self.settings)?;
        let target = Target::resolve(&self, &mut sources).await?;
        let gate = Gate::new(&target.urls, &self.allow_hosts)?;
        let compiling = loading::compile_all(&target.spider, &sources, &self.settings);
        let identity = Identity {
            spider: target.spider.0.to_string(),
            urls: target.urls.clone(),
            arguments: self.arguments.clone(),
        };
        let frontier = open_frontier(&self.settings, identity)?;
        let context = Context::new(self.settings.clone(), frontier, gate.clone());

        let mut compiled = compiling.await?;
        let mut opening = Visit::without_request();
        let spider = loading::open_spider(&self, &target, &mut compiled, &context, &mut opening).await?;
        if let Some(name) = self.settings.custom_names().next().filter(|_| !spider.accepts_custom_settings) {
            return Err(Error::Usage(format!("unknown setting {name}{}", Definition::suggest(name))));
        }
        let mut plugins = loading::open_others(&sources, &mut compiled, &context, &mut opening).await?;
        plugins.push(spider.loaded);

        let network = Arc::new(Downloader::open(context.clone(), gate).await?);
        let engine = Engine::new(context.clone(), spider.spider, Chains::new(context, plugins), network);
        Ok(Crawler { engine, feeds: self.feeds, opening, watcher })
    }
}

impl Crawler {
    /// The crawl's shared state: `control` stops it, and `frontier` has its counters.
    pub fn context(&self) -> &Arc<Context> {
        &self.engine.context
    }

    /// The plugins that are open, and their order.
    pub fn chains(&self) -> Arc<Chains> {
        self.engine.chains.load_full()
    }

    /// Crawls to the end. An error means that it did not start; how it ended is in the summary.
    pub async fn run(self) -> Result<Summary> {
        let watching = self.watcher.run(self.engine.clone());
        self.engine.run(self.feeds, self.opening, watching).await
    }
}
