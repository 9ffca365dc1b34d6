//! The way of a response to the spider, and of its output back.

use super::{Chains, Hooks, Spider, SpiderMiddleware, Stage, Visit};
use crate::model::{Failure, Response};

/// Whether the trouble with a request, if it had any, found a taker.
#[derive(Debug)]
pub struct Scraped {
    /// Why the response did not reach its callback, or why there was none.
    pub failure: Option<Failure>,
    /// Whether an errback or a middleware took that failure.
    pub is_handled: bool,
}

impl Chains {
    /// Hands a response, or the failure to get one, to the spider. What comes of it is left in `visit.output`.
    /// Errors of plugins are reported here.
    pub async fn scrape(
        &self,
        spider: &dyn Spider,
        visit: &mut Visit,
        fetched: Result<&mut Response, Failure>,
    ) -> Scraped {
        let (mut response, failure) = match fetched {
            Ok(response) => {
                let failure = self.process_input(visit, response).await.err();
                (Some(response), failure)
            }
            Err(failure) => (None, Some(failure)),
        };
        let (mut is_handled, mut pending) = (false, None);
        match (&failure, response.as_deref_mut()) {
            (None, Some(response)) => {
                self.context.tree_habit.read_ahead(response.document(visit.request.url()));
                pending = spider.parse(visit, response).await.err();
            }
            (Some(failure), response) if !visit.request.errback.is_empty() => {
                match spider.on_error(visit, response, failure).await {
                    Ok(has_errback) => is_handled = has_errback,
                    Err(error) => pending = Some(error),
                }
            }
            _ => {}
        }
        let is_offered = pending.is_none() && !is_handled && response.is_some() && failure.is_some();
        if is_offered {
            pending = failure.clone();
        }
        match self.process_output(visit, response, pending).await {
            None => is_handled |= is_offered,
            Some(left) if Some(&left) == failure.as_ref() => {}
            Some(error) => self.context.report_loss(visit, &error),
        }
        Scraped { failure, is_handled }
    }

    /// Runs a batch of start requests, in `visit.output`, through the chain.
    pub async fn process_start_requests(&self, visit: &mut Visit) {
        for stage in self.spider.iter().rev().filter(|stage| stage.uses(Hooks::PROCESS_START_REQUESTS)) {
            if visit.output.requests.is_empty() {
                break;
            }
            let before = visit.output.requests.len();
            match stage.handler.process_start_requests(visit).await {
                Ok(()) => self.note_drops(stage, before, visit, || "a start request".into()),
                Err(error) => {
                    visit.output.requests.clear();
                    self.context.report_loss(visit, &error);
                }
            }
        }
    }

    async fn process_input(&self, visit: &mut Visit, response: &mut Response) -> Result<(), Failure> {
        for stage in &self.spider {
            if stage.uses(Hooks::PROCESS_SPIDER_INPUT) && stage.wants_status_of(response) {
                stage.handler.process_input(visit, response).await?;
            }
        }
        Ok(())
    }

    /// Passes the output down the chain, and beside it a failure until a middleware handles that.
    /// Returns the failure that is left.
    async fn process_output(
        &self,
        visit: &mut Visit,
        mut response: Option<&mut Response>,
        mut pending: Option<Failure>,
    ) -> Option<Failure> {
        for stage in self.spider.iter().rev() {
            let before = visit.output.requests.len();
            let has_nothing = before == 0
                && (stage.trigger.only_requests || (pending.is_some() && visit.output.items.is_empty()));
            let has_longer = |length| {
                visit.output.requests.iter().any(|request| request.url().as_str().len() as u64 > length)
            };
            let is_wanted = !has_nothing && stage.trigger.urls_longer_than.is_none_or(has_longer);
            let mut error = None;
            if stage.uses(Hooks::PROCESS_SPIDER_OUTPUT) && is_wanted {
                error = stage.handler.process_output(visit, response.as_deref_mut()).await.err();
                if error.is_none() {
                    self.note_drops(stage, before, visit, || format!("a link on {}", visit.request.url()));
                } else if stage.trigger.only_requests {
                    visit.output.requests.clear();
                } else {
                    visit.output.clear();
                }
            }
            if let Some(failure) = pending.as_ref().filter(|_| stage.uses(Hooks::PROCESS_SPIDER_EXCEPTION)) {
                match stage.handler.process_exception(visit, response.as_deref_mut(), failure).await {
                    Ok(false) => {}
                    // A trap cost an instance, whatever a middleware makes of it.
                    Ok(true) if failure.is_trap => {
                        self.context.report_loss(visit, failure);
                        pending = None;
                    }
                    Ok(true) => pending = None,
                    Err(error) => self.context.report_loss(visit, &error),
                }
            }
            match (error, &pending) {
                (Some(error), Some(_)) => self.context.report_loss(visit, &error),
                (Some(error), None) => pending = Some(error),
                (None, _) => {}
            }
        }
        pending
    }

    fn note_drops(
        &self,
        stage: &Stage<dyn SpiderMiddleware>,
        before: usize,
        visit: &Visit,
        example: impl FnOnce() -> String,
    ) {
        let dropped = before.saturating_sub(visit.output.requests.len());
        if dropped > 0 {
            self.context.reasons.skipped(&format!("dropped by {}", stage.name), dropped as u64, example);
        }
    }
}
