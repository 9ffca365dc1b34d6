//! A crawl as a program asks for it, and how that becomes a running engine.

mod alone;
mod discovery;
mod loading;
mod reload;
mod start_list;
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
use crate::middleware::{Chains, Loaded, Visit};
use crate::{Error, Result};
pub use discovery::{Source, discover, name_of};
pub use start_list::StartList;
pub use stock::FOLLOW;
pub use target::Target;

/// What to crawl, and how. Everything has a default, so set the fields that matter and call [`Self::run`].
#[derive(Debug, Clone, Default)]
pub struct Crawl {
    /// URLs, and at most one spider: its name or its file. With no spider, the stock `follow` crawls the URLs.
    pub targets: Vec<String>,
    /// More URL targets, which are read as the crawl goes.
    pub start_list: Option<StartList>,
    /// What the spider's `open` gets.
    pub arguments: Map<String, Value>,
    /// Whether those are the arguments of `follow`, which another spider might silently ignore.
    pub needs_follow: bool,
    /// The operator's settings.
    pub settings: Settings,
    /// The folder whose `.wasm` files are loaded, at the start and whenever they change.
    pub plugins: Option<PathBuf>,
    /// Whether that folder may be missing. It is still watched, in case it appears.
    pub plugins_may_be_missing: bool,
    /// Hosts that the crawl may reach besides those of the URLs, as `HOST`, `HOST:PORT` or `*.DOMAIN`.
    pub allow_hosts: Vec<String>,
    /// Whether requests may also go to public hosts outside the scope, as a check of links needs.
    pub reaches_any_public_host: bool,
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
        let mut target = Target::resolve(&self, &mut sources).await?;
        let start_list = self.start_list.clone().map(|list| list.joining(&mut target));
        let gate = Gate::new(&target.urls, &self.allow_hosts)?;
        if self.reaches_any_public_host {
            gate.reach_any_public_host();
        }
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
        let is_unread = |name: &&str| !spider.accepts_custom_settings && !self.arguments.contains_key(*name);
        if let Some(name) = self.settings.custom_names().find(is_unread) {
            return Err(Error::Usage(format!("unknown setting {name}{}", Definition::suggest(name))));
        }
        let mut plugins = loading::open_others(&sources, &mut compiled, &context, &mut opening).await?;
        plugins.push(spider.loaded);

        let spider = match start_list {
            Some(list) => list.around(spider.spider, context.clone(), gate.clone()).await?,
            None => spider.spider,
        };

        let network = Arc::new(Downloader::open(context.clone(), gate).await?);
        let engine = Engine::new(context.clone(), spider, Chains::new(context, plugins), network);
        Ok(Crawler { engine, feeds: self.feeds, opening, watcher })
    }
}

impl Crawler {
    /// The crawl's shared state: `control` stops it, and `frontier` has its counters.
    pub fn context(&self) -> &Arc<Context> {
        &self.engine.context
    }

    /// Adds parts of the calling program's own to the chains, and gives the engine that will run them.
    pub fn join(&self, plugin: Loaded) -> Arc<Engine> {
        let plugins = [plugin.into()].into_iter().chain(self.chains().plugins.clone()).collect();
        self.engine.chains.store(Chains::new(self.context().clone(), plugins).into());
        self.engine.clone()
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
