//! The way of a request to the network, and of its response back.

use std::ops::ControlFlow::{self, Break, Continue};

use async_trait::async_trait;

use super::{Chains, DownloaderMiddleware, Hooks, Stage, Verdict, Visit};
use crate::engine::next_stage;
use crate::model::{Failure, FailureKind, Request, Response};

/// What stands at the far end of the downloader chain.
#[async_trait]
pub trait Download: Send + Sync {
    /// Fetches `visit.request`. The gate is in here.
    async fn download(&self, visit: &mut Visit) -> Fetched;
}

/// What a download, or the whole chain, comes to.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "nearly every one is a response")]
pub enum Fetched {
    /// A response.
    Response(Response),
    /// A request for the frontier, in place of the one in hand.
    Rescheduled(Box<Request>),
    /// A failure.
    Failed(Failure),
}

impl Verdict {
    fn into_flow(self) -> ControlFlow<Fetched> {
        match self {
            Self::Proceed => Continue(()),
            Self::Respond(response) => Break(Fetched::Response(*response)),
            Self::Reschedule(request) => Break(Fetched::Rescheduled(request)),
            Self::Fail(failure) => Break(Fetched::Failed(failure)),
        }
    }
}

impl Chains {
    /// Runs a request through the downloader middlewares and the network.
    pub async fn fetch(&self, visit: &mut Visit, network: &dyn Download) -> Fetched {
        let mut fetched = match self.process_request(visit).await {
            Continue(()) => {
                next_stage().await;
                let downloaded = network.download(visit).await;
                next_stage().await;
                downloaded
            }
            Break(fetched) => fetched,
        };
        // One recovery per request, so that two middlewares cannot pass it back and forth for ever.
        let mut may_recover = true;
        loop {
            if let Fetched::Response(response) = &mut fetched {
                match self.process_response(visit, response).await {
                    Continue(()) => return fetched,
                    Break(other) => fetched = other,
                }
            }
            match &fetched {
                Fetched::Failed(failure) if may_recover && failure.kind != FailureKind::Plugin => {
                    may_recover = false;
                    if let Break(other) = self.process_exception(visit, failure).await {
                        fetched = other;
                    }
                }
                _ => return fetched,
            }
        }
    }

    /// No third party's plugin sees what the host fetches for itself.
    fn downloader_stages(
        &self,
        hook: Hooks,
        is_hosts: bool,
    ) -> impl DoubleEndedIterator<Item = &Stage<dyn DownloaderMiddleware>> {
        self.downloader.iter().filter(move |stage| stage.uses(hook) && (stage.is_stock || !is_hosts))
    }

    async fn process_request(&self, visit: &mut Visit) -> ControlFlow<Fetched> {
        for stage in self.downloader_stages(Hooks::empty(), visit.is_hosts) {
            for (name, value) in &stage.trigger.default_headers {
                if let Ok(entry) = visit.request.headers.try_entry(name) {
                    let _ = entry.or_try_insert_with(|| value.clone());
                }
            }
            let has_one = |keys: &Vec<String>| keys.iter().any(|key| visit.request.meta.json(key).is_some());
            if stage.uses(Hooks::PROCESS_REQUEST) && stage.trigger.meta_keys.as_ref().is_none_or(has_one) {
                stage.handler.process_request(visit).await.into_flow()?;
            }
        }
        Continue(())
    }

    async fn process_response(&self, visit: &mut Visit, response: &mut Response) -> ControlFlow<Fetched> {
        for stage in self.downloader_stages(Hooks::PROCESS_RESPONSE, visit.is_hosts).rev() {
            if !stage.wants_status_of(response) {
                continue;
            }
            if stage.trigger.only_refreshes {
                self.context.tree_habit.read_ahead(response.document(visit.request.url()));
                if response.refresh(visit.request.url()).is_none() {
                    continue;
                }
            }
            match stage.handler.process_response(visit, response).await {
                Verdict::Respond(other) => response.replace_with(*other),
                verdict => verdict.into_flow()?,
            }
        }
        Continue(())
    }

    async fn process_exception(&self, visit: &mut Visit, failure: &Failure) -> ControlFlow<Fetched> {
        for stage in self.downloader_stages(Hooks::PROCESS_EXCEPTION, visit.is_hosts).rev() {
            stage.handler.process_exception(visit, failure).await.into_flow()?;
        }
        Continue(())
    }
}
