//! Fetching through the downloader chain, for the crawl and for the host itself.

use async_trait::async_trait;

use super::{Context, Engine};
use crate::middleware::{Chains, Download, Fetched, Visit};
use crate::model::{Failure, FailureKind, Request, Response};

impl Engine {
    pub(super) async fn fetch(&self, chains: &Chains, visit: &mut Visit) -> Fetched {
        chains.fetch(visit, self).await
    }

    /// Follows the chain's retries and redirects without the frontier, and leaves the last request in hand.
    pub async fn fetch_to_the_end(&self, visit: &mut Visit) -> Result<Response, Failure> {
        let chains = self.chains.load_full();
        loop {
            match self.fetch(&chains, visit).await {
                Fetched::Response(response) => return Ok(response),
                Fetched::Failed(failure) => return Err(failure),
                Fetched::Rescheduled(next) => visit.request = *next,
            }
            tokio::time::sleep(visit.request.delay).await;
        }
    }

    /// Runs the callback of the request in hand, with no middleware around it.
    pub async fn call_back(&self, visit: &mut Visit, response: &mut Response) -> Result<(), Failure> {
        self.spider.parse(visit, response).await
    }
}

#[async_trait]
impl Download for Engine {
    async fn download(&self, visit: &mut Visit) -> Fetched {
        if !visit.is_hosts {
            self.context.hosts.admit(visit.request.url()).await;
        }
        self.network.download(visit).await
    }
}

impl Context {
    /// Fetches something for the host itself, through the gate and the stock middlewares, and follows their
    /// retries and redirects. Counters and cookies commit with `parent`. Gives the last request and its response.
    pub async fn fetch(&self, parent: &mut Visit, request: Request) -> Result<(Request, Response), Failure> {
        let engine = self.engine.get().and_then(|engine| engine.upgrade());
        let engine = engine.ok_or_else(|| Failure::new(FailureKind::Dropped, "the crawl is not running"))?;
        let mut visit = Visit { is_hosts: true, ..Visit::new(request) };
        let response = engine.fetch_to_the_end(&mut visit).await;
        parent.commit.counts.0.append(&mut visit.commit.counts.0);
        parent.commit.writes.append(&mut visit.commit.writes);
        Ok((visit.request, response?))
    }
}
