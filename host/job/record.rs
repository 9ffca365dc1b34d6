//! What a job knows of the command that made it, so that it can refuse another.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use url::{Position, Url};

use super::Status;
use crate::model::{Stats, printable, secrets, take_login};
use crate::{Error, Result};

/// The version of everything that jobs store, in folders and in Redis.
const FORMAT: u64 = 1;

/// What makes a crawl the same crawl. Settings are no part of it.
#[derive(Debug, Clone, Default)]
pub struct Identity {
    /// The spider's name.
    pub spider: String,
    /// The URL targets.
    pub urls: Vec<Url>,
    /// The spider's arguments.
    pub arguments: Map<String, Value>,
}

impl Identity {
    /// The name of the job in Redis, unless the operator gives one.
    pub(super) fn default_name(&self) -> String {
        let first_host =
            self.urls.first().and_then(Url::host_str).filter(|_| self.spider == crate::crawl::FOLLOW);
        first_host.unwrap_or(&self.spider).into()
    }
}

/// Any argument or query may be a secret, so only their hashes are kept.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    format: u64,
    /// Random. It tells the job from a later one of the same name, and salts the hashes.
    pub id: String,
    spider: String,
    targets: Vec<String>,
    targets_hash: String,
    arguments: BTreeMap<String, String>,
}

impl Record {
    pub fn new(identity: &Identity) -> Self {
        Self::salted(identity, uuid::Uuid::new_v4().simple().to_string())
    }

    fn salted(identity: &Identity, id: String) -> Self {
        let hash = |mut value: Value| {
            value.sort_all_objects();
            data_encoding::HEXLOWER.encode(&Sha256::digest(format!("{id}{value}")))
        };
        // A password may change in the middle of a job.
        let mut urls = identity.urls.clone();
        urls.iter_mut().for_each(|url| drop(take_login(url)));
        let targets = urls.iter().map(|url| secrets::masked(&url[..Position::AfterPath]).into()).collect();
        let targets_hash = hash(urls.iter().map(Url::as_str).collect());
        let arguments =
            identity.arguments.iter().map(|(name, value)| (name.clone(), hash(value.clone()))).collect();
        Self { format: FORMAT, spider: identity.spider.clone(), targets, targets_hash, arguments, id }
    }

    /// Reads the record of the job that messages call `job`.
    pub fn parse(json: &[u8], job: &str) -> Result<Self> {
        let damaged =
            |cause| Error::Failed(format!("{job} is damaged (its record: {cause}); --fresh forgets it"));
        let record: Value = serde_json::from_slice(json).map_err(damaged)?;
        match record["format"].as_u64() {
            Some(format) if format > FORMAT => Err(Error::Usage(format!(
                "{job} has format {format}, and this crawlbox knows only {FORMAT}; use a newer crawlbox"
            ))),
            _ => serde_json::from_value(record).map_err(damaged),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a record is plain text and numbers")
    }

    /// Refuses a crawl that is not this job's.
    pub fn check(&self, identity: &Identity, job: &str, way_out: &str) -> Result<()> {
        let given = Self::salted(identity, self.id.clone());
        let mut names = self.arguments.keys().chain(given.arguments.keys());
        let difference = if self.spider != given.spider {
            format!("another spider ({})", self.spider)
        } else if self.targets_hash != given.targets_hash {
            format!(
                "other targets ({})",
                if self.targets.is_empty() { "none".into() } else { self.targets.join(" ") }
            )
        } else if let Some(name) = names.find(|name| self.arguments.get(*name) != given.arguments.get(*name))
        {
            format!("other arguments ({name} differs)")
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!(
            "{job} was started with {}; repeat that command, {way_out}, or forget the job with --fresh",
            printable(&difference)
        )))
    }

    /// The status of a job that has done nothing.
    pub fn status(&self) -> Status {
        let (spider, targets) = (self.spider.clone(), self.targets.clone());
        let arguments = self.arguments.keys().cloned().collect();
        Status {
            spider,
            targets,
            arguments,
            finished: false,
            workers: 0,
            queued: 0,
            failed: 0,
            stats: Stats::default(),
        }
    }
}
