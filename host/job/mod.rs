//! Jobs: crawls whose state outlives the process. Their stores are in [`crate::frontier`].

mod record;
mod redis;

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use url::Url;

use crate::config::Settings;
use crate::config::table::job;
use crate::engine::off_the_runtime;
use crate::frontier::folder::{FolderFrontier, FolderJob};
use crate::frontier::shared::{RedisFrontier, RedisJob};
use crate::frontier::{Frontier, MemoryFrontier};
use crate::model::{Request, Stats};
use crate::{Error, Result};
pub use record::Identity;
pub(crate) use record::Record;
pub(crate) use redis::{RedisAccess, RedisLink, RedisServer};

/// What the operator asked of a job.
#[derive(Clone)]
pub(crate) struct Wishes {
    pub again: bool,
    pub fresh: bool,
    pub wait: bool,
    pub unique: Option<String>,
    pub redis: RedisAccess,
}

impl Wishes {
    pub fn new(settings: &Settings, default_name: &str) -> Self {
        let [again, fresh, wait] = [&job::AGAIN, &job::FRESH, &job::WAIT].map(|key| settings.get(key));
        let redis = RedisAccess::new(settings, default_name);
        Self { again, fresh, wait, unique: settings.get(&job::UNIQUE), redis }
    }
}

enum Location {
    Folder(PathBuf),
    Redis(String),
}

impl Location {
    fn of(settings: &Settings) -> Result<Option<Self>> {
        let Some(written) = settings.get(&job::LOCATION) else { return Ok(None) };
        match written.split_once("://") {
            _ if RedisServer::is_url(&written) => Ok(Some(Self::Redis(written))),
            Some((scheme, _)) => {
                Err(Error::Usage(format!("a job is a folder or a redis:// URL, not {scheme}://")))
            }
            None if written.trim().is_empty() => {
                Err(Error::Usage("--job needs a folder or a redis:// URL".into()))
            }
            None => Ok(Some(Self::Folder(written.into()))),
        }
    }
}

/// Opens the frontier that the settings ask for. Nothing is created or changed until it is begun.
pub fn open_frontier(settings: &Settings, identity: Identity) -> Result<Arc<dyn Frontier>> {
    let wishes = Wishes::new(settings, &identity.default_name());
    let (location, set_url) = (Location::of(settings)?, settings.get(&job::REDIS_URL));
    let has_set_key = settings.get(&job::SEEN_KEY).is_some();
    let refuse = |why: &str| Err(Error::Usage(why.into()));
    off_the_runtime(|| match (location, set_url) {
        (Some(Location::Redis(url)), Some(other)) if url != other => {
            refuse("REDIS_URL and --job differ; give one")
        }
        (Some(Location::Redis(url)), _) => {
            let lease_time = settings.get(&job::LEASE_TIME).duration();
            Ok(Arc::new(RedisFrontier::open(&url, identity, wishes, lease_time)?) as _)
        }
        _ if wishes.wait => refuse("--wait is for a job in Redis; add --job redis://HOST"),
        (Some(Location::Folder(_)), url) if url.is_some() || has_set_key => refuse(
            "a job in a folder has its own dedupe set; leave out REDIS_URL and DUP_REDIS_KEY, or --job",
        ),
        (Some(Location::Folder(folder)), _) => {
            Ok(Arc::new(FolderFrontier::open(folder, identity, wishes)?) as _)
        }
        (None, _) if wishes.again || wishes.fresh => {
            refuse("--again and --fresh are for a job; add --job DIR")
        }
        (None, url) if url.is_some() != has_set_key => refuse(
            "to skip what earlier crawls fetched, give both REDIS_URL and DUP_REDIS_KEY; to share a crawl, use --job redis://HOST",
        ),
        (None, url) => Ok(Arc::new(MemoryFrontier::open(wishes, url.as_deref())?) as _),
    })
}

/// Opens a job that exists, to look at it or to give it work. It blocks.
pub fn open(settings: &Settings) -> Result<Box<dyn Job>> {
    match Location::of(settings)?.ok_or_else(|| Error::Usage("no job is named".into()))? {
        Location::Folder(folder) => Ok(Box::new(FolderJob::open(folder)?)),
        Location::Redis(url) => Ok(Box::new(RedisJob::open(&url, settings)?)),
    }
}

/// A job as `crawlbox job` sees it.
pub trait Job {
    /// How far it has come.
    fn status(&mut self) -> Result<Status>;

    /// Shows each failed request, with the reason, to `visit`.
    fn failed(&mut self, visit: &mut dyn FnMut(&Request, &str) -> Result<()>) -> Result<()>;

    /// Queues the failed requests again, and says how many there were.
    fn retry(&mut self) -> Result<u64>;

    /// Queues the URLs that it has not seen, and says how many those were.
    fn add(&mut self, urls: Vec<Url>) -> Result<u64>;
}

/// The progress of a job.
#[derive(Debug, Serialize)]
pub struct Status {
    /// The name of its spider.
    pub spider: String,
    /// Its URL targets, without logins and queries.
    pub targets: Vec<String>,
    /// The names of its spider's arguments.
    pub arguments: Vec<String>,
    /// Whether it has ended with nothing left to do.
    pub finished: bool,
    /// The processes that are at work on it.
    pub workers: u64,
    /// The requests that are not finished, those in flight included.
    pub queued: u64,
    /// The requests that were given up.
    pub failed: u64,
    /// Its counters.
    pub stats: Stats,
}

/// Tells the operator why a command does nothing.
pub(crate) fn say_finished() {
    tracing::warn!("this job is already finished; --again crawls it again, and --fresh forgets it");
}

/// The request for a URL that comes from outside the spider. `follow` gets it as it would have made it.
pub(crate) fn seed(url: Url, spider: &str) -> Request {
    let mut request = Request::new(url);
    if spider == crate::crawl::FOLLOW {
        (request.errback, request.html_only) = ("failed".into(), true);
    }
    request
}
