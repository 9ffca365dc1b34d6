//! The loop that each of the crawl's workers runs: lease, fetch, scrape, commit.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::SemaphorePermit;

use super::budget::Permit;
use super::{Ending, Engine, next_stage};
use crate::Result;
use crate::frontier::{Offer, Ticket, counter};
use crate::middleware::{Chains, Fetched, Scraped, Visit};
use crate::model::{Failure, FailureKind, Request, Response};

/// How often a spider that keeps the crawl open is asked again.
const IDLE_INTERVAL: Duration = Duration::from_secs(1);

/// What a request holds while it is in flight.
type Room<'a> = (Permit<'a>, SemaphorePermit<'a>);

impl Engine {
    /// A worker leases its next request only after it has committed the last, which is all the back-pressure
    /// there is: a slow feed, pipeline or spider holds the workers, and so the downloads.
    pub(super) async fn work(self: Arc<Self>) -> Result<()> {
        let mut visit = Visit::without_request();
        while let Some((request, ticket, _room)) = self.next_request().await? {
            visit.request = request;
            next_stage().await;
            self.visit(&self.chains.load_full(), &mut visit, ticket).await?;
            self.commit(Some(ticket), &mut visit).await?;
        }
        Ok(())
    }

    pub(super) async fn work_when_called(self: Arc<Self>) -> Result<()> {
        tokio::select! {
            () = self.context.slots.spare_is_called() => {}
            () = self.context.control.ended() => return Ok(()),
        }
        Box::pin(self.work()).await
    }

    async fn visit(&self, chains: &Chains, visit: &mut Visit, ticket: Ticket) -> Result<()> {
        let mut fetched = self.fetch(chains, visit).await;
        visit.commit.requests.append(&mut visit.output.requests);
        let (response, server_was_busy) = match fetched {
            Fetched::Rescheduled(request) => {
                visit.commit.requests.push(*request);
                return Ok(());
            }
            Fetched::Response(ref mut response) => {
                visit.commit.counts.add(counter::PAGES, 1);
                let is_busy = is_worth_retrying(response);
                (Ok(response), is_busy)
            }
            Fetched::Failed(failure) => (Err(failure), false),
        };
        if let Some(mark) = visit.request.mark_on_arrival()
            && !self.context.frontier.claim(ticket, mark).await?
        {
            visit.commit.counts.add(counter::FILTERED, 1);
            return Ok(());
        }
        let Scraped { failure, is_handled } = chains.scrape(&*self.spider, visit, response).await;
        if let Some(failure) = failure {
            self.account_for(visit, &failure, is_handled, server_was_busy);
        }
        next_stage().await;
        chains.deliver(visit).await;
        Ok(())
    }

    /// Says why a request did not reach its callback, and counts it as lost unless that was meant or handled.
    fn account_for(&self, visit: &mut Visit, failure: &Failure, is_handled: bool, server_was_busy: bool) {
        let context = &self.context;
        let example = || format!("{} ({failure})", visit.request.url());
        let is_meant = failure.kind.is_deliberate() && !server_was_busy;
        tracing::debug!("{}", example());
        if failure.kind == FailureKind::Plugin || !(is_meant || is_handled) {
            context.report_loss(visit, failure);
        } else if is_meant && !(is_handled && failure.kind == FailureKind::Rejected) {
            context.reasons.skipped(failure.kind.as_str(), 1, example);
        } else if !is_meant {
            context.reasons.failed(failure.kind.as_str(), example);
            visit.commit.give_up(failure);
        }
    }

    async fn next_request(&self) -> Result<Option<(Request, Ticket, Room<'_>)>> {
        let control = &self.context.control;
        let mut lookout = None;
        while !control.is_ending() {
            let Some(permit) = self.budgets.permit(control).await else { break };
            let room = (permit, self.context.slots.take().await);
            if control.is_ending() {
                break;
            }
            let offer = self.context.frontier.lease().await?;
            let room = matches!(offer, Offer::Lease { .. }).then_some(room);
            let wait = match offer {
                Offer::Lease { request, ticket, more } => {
                    if more && lookout.is_none() {
                        control.wake();
                    }
                    return Ok(room.map(|room| (request, ticket, room)));
                }
                Offer::Finished => {
                    control.end(Ending::Finished);
                    continue;
                }
                _ if lookout.is_none() => {
                    control.wake();
                    lookout = Some(self.lookout.lock().await);
                    continue;
                }
                Offer::Wait(wait) => wait,
                Offer::Drained => self.idle().await.map(|()| Some(IDLE_INTERVAL))?,
            };
            control.woken(wait).await;
        }
        Ok(None)
    }

    /// Tells the spider that nothing is left, and ends the crawl unless it objects.
    async fn idle(&self) -> Result<()> {
        let mut visit = Visit::without_request();
        let stays_open = self.spider.on_idle(&mut visit).await.unwrap_or_else(|failure| {
            self.context.report_loss(&mut visit, &failure);
            false
        });
        self.chains.load_full().deliver(&mut visit).await;
        // What it scheduled may be duplicates, so only the frontier can tell whether there is new work.
        let enqueued = || self.context.frontier.stat(counter::ENQUEUED);
        let before = enqueued();
        self.commit(None, &mut visit).await?;
        if enqueued() != before {
            self.context.control.wake();
        } else if !stays_open {
            self.context.control.end(Ending::Finished);
        }
        Ok(())
    }
}

/// Whether the status says that the page exists but could not be had just now.
fn is_worth_retrying(response: &Response) -> bool {
    response.status.is_server_error() || matches!(response.status.as_u16(), 408 | 429)
}
