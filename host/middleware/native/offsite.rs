//! Keeps a spider to its allowed domains and their subdomains.

use std::sync::Arc;

use async_trait::async_trait;
use foldhash::HashSet;
use parking_lot::Mutex;
use url::Url;

use super::Opened;
use crate::engine::Context;
use crate::middleware::{
    DownloaderMiddleware, Handler, Hooks, Part, SpiderMiddleware, Trigger, Verdict, Visit,
};
use crate::model::{Counts, Failure, FailureKind, Name, Request, Response, shortened};
use crate::{Error, Result};

/// Pages can name hosts without end.
const MAX_LOGGED_HOSTS: usize = 100_000;

struct Offsite {
    domains: HashSet<Name>,
    logged: Mutex<HashSet<Name>>,
}

pub(super) async fn open(context: Arc<Context>) -> Result<Opened> {
    let written = context.spider().map_or(&[][..], |spider| &spider.domains);
    let domains: HashSet<_> = written.iter().map(|domain| host_in(domain)).collect::<Result<_>>()?;
    if domains.is_empty() {
        return Ok(Opened::default());
    }
    let offsite = Arc::new(Offsite { domains, logged: Mutex::default() });
    let output = Trigger { only_requests: true, ..Hooks::PROCESS_SPIDER_OUTPUT.into() };
    // Redirects, and the requests of pipelines and other middlewares, pass no spider middleware.
    let guard = Part::new(50, Hooks::PROCESS_REQUEST, Handler::Downloader(offsite.clone()));
    Ok(Opened { parts: vec![Part::new(500, output, Handler::Spider(offsite)), guard], lifecycle: None })
}

/// People also write a domain with a port, with a dot or a star in front, or as a URL.
fn host_in(written: &str) -> Result<Name> {
    let bare =
        written.split_once("://").map_or(written, |(_, rest)| rest).trim().trim_start_matches(['*', '.']);
    let host = Url::parse(&format!("http://{bare}"))
        .ok()
        .and_then(|url| Some(url.host_str()?.trim_end_matches('.').into()));
    host.ok_or_else(|| {
        Error::Usage(format!("the spider's allowed domain {:?} is not a domain", shortened(written)))
    })
}

impl Offsite {
    fn admits(&self, request: &Request, counts: &mut Counts) -> bool {
        let host = request.url().host_str().unwrap_or_default().trim_end_matches('.');
        let mut parents = std::iter::successors(Some(host), |name| Some(name.split_once('.')?.1));
        if parents.any(|name| self.domains.contains(name))
            || request.dedupe.dont_filter
            || request.meta.flag("allow_offsite")
        {
            return true;
        }
        counts.add("offsite/filtered", 1);
        let mut logged = self.logged.lock();
        if logged.len() < MAX_LOGGED_HOSTS && logged.insert(host.into()) {
            counts.add("offsite/domains", 1);
            tracing::debug!("filtered an offsite request to {host}: {}", request.url());
        }
        false
    }
}

#[async_trait]
impl SpiderMiddleware for Offsite {
    async fn process_output(&self, visit: &mut Visit, _: Option<&mut Response>) -> Result<(), Failure> {
        visit.output.requests.retain(|request| self.admits(request, &mut visit.commit.counts));
        Ok(())
    }
}

#[async_trait]
impl DownloaderMiddleware for Offsite {
    async fn process_request(&self, visit: &mut Visit) -> Verdict {
        if visit.is_hosts || self.admits(&visit.request, &mut visit.commit.counts) {
            return Verdict::Proceed;
        }
        Verdict::Fail(Failure::new(FailureKind::Offsite, "outside the spider's allowed domains"))
    }
}
