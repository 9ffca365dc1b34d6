//! Fetching through the downloader chain, for the crawl and for the host itself.

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use http::Method;
use http::header::PROXY_AUTHORIZATION;

use super::outage::{Symptom, note_answer, record_as_served};
use super::pace::Answer;
use super::{Context, Engine};
use crate::middleware::{Chains, Download, Fetched, Verdict, Visit};
use crate::model::{Failure, FailureKind, Request, Response};

impl Engine {
    pub(super) async fn fetch(&self, chains: &Chains, visit: &mut Visit) -> Fetched {
        visit.last_word = None;
        let fetched = chains.fetch(visit, self).await;
        match (Symptom::of(&fetched), &fetched) {
            _ if is_for_robots(visit) => fetched,
            (Some(symptom), _) => {
                parked(Box::pin(self.park_at_last(visit, &fetched, symptom)).await, fetched)
            }
            (None, Fetched::Failed(failure)) if failure.kind == FailureKind::HostDown => {
                parked(Box::pin(self.park_without_rules(visit, failure)).await, fetched)
            }
            (None, _) => fetched,
        }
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

/// The robots middleware sees to its own failures, and a host gets its pace only once the rules are known.
fn is_for_robots(visit: &Visit) -> bool {
    visit.is_hosts && (visit.may_leave_scope || visit.request.url().path() == "/robots.txt")
}

fn parked(again: Option<Request>, fetched: Fetched) -> Fetched {
    again.map_or(fetched, |again| Fetched::Rescheduled(again.into()))
}

/// What a download says about the load of its host.
fn answer_of(fetched: &Fetched, symptom: Option<&Symptom>) -> Option<Answer> {
    let Fetched::Response(response) = fetched else { return symptom.map(|_| Answer::None) };
    Some(match response.status.as_u16() {
        429 => Answer::TooMany,
        503 => Answer::Overloaded,
        ..400 => Answer::Good(response.latency),
        _ => Answer::Error(response.latency),
    })
}

#[async_trait]
impl Download for Engine {
    async fn download(&self, visit: &mut Visit) -> Fetched {
        if is_for_robots(visit) {
            // With a header such as Range, a spider could have the rules come back empty.
            for name in self.context.settings().spiders_headers() {
                visit.request.headers.remove(name);
                visit.request.attempt.credentials.retain(|(held, ..)| held != name);
            }
            return self.network.download(visit).await;
        }
        if let Some(middleware) = visit.last_word.clone()
            && let Verdict::Fail(failure) = middleware.process_request(visit).await
        {
            return Fetched::Failed(failure);
        }
        let (hosts, url, sent) = (&self.context.hosts, visit.request.url(), Instant::now());
        let host = hosts.of(url);
        if let Some(why) = host.state.lock().health(url).given_up(sent) {
            return Fetched::Failed(Failure::new(FailureKind::HostDown, why));
        }
        hosts.update_pace(&host, url).await;

        let fetched = self.network.download(visit).await;
        let (request, symptom) = (&visit.request, Symptom::of(&fetched));
        let Some(answer) = answer_of(&fetched, symptom.as_ref()) else { return fetched };
        let was_down = symptom.is_none() && note_answer(&host, request.url());
        {
            let mut state = host.state.lock();
            state.pace.note(answer, sent);
            let health = state.health(request.url());
            if matches!(answer, Answer::Good(_)) && request.method == Method::GET && !visit.is_hosts {
                request.url().as_str().clone_into(&mut health.good_page);
            }
            if symptom.is_none() && !std::mem::replace(&mut health.is_on_record, true) {
                record_as_served(&mut visit.commit, request.url());
            }
        }
        // Other changes wait for the next request, from whose start a delay counts.
        if was_down || !matches!(answer, Answer::Good(_) | Answer::Error(_)) {
            hosts.update_pace(&host, request.url()).await;
        }
        match symptom {
            Some(symptom) => {
                parked(Box::pin(self.park_at_once(&host, visit, &fetched, symptom)).await, fetched)
            }
            None => fetched,
        }
    }
}

impl Context {
    /// Fetches something for the host itself, through the gate and the stock middlewares, and follows their
    /// retries and redirects. Counters and cookies commit with `parent`. Gives the last request and its response.
    pub async fn fetch(&self, parent: &mut Visit, request: Request) -> Result<(Request, Response), Failure> {
        self.fetch_visit(parent, Visit::new(request)).await
    }

    /// Like [`Self::fetch`], for a visit that the caller has set up. It goes through the proxy of `parent`.
    pub async fn fetch_visit(
        &self,
        parent: &mut Visit,
        mut visit: Visit,
    ) -> Result<(Request, Response), Failure> {
        let engine = self.engine.get().and_then(|engine| engine.upgrade());
        let engine = engine.ok_or_else(|| Failure::new(FailureKind::Dropped, "the crawl is not running"))?;
        visit.is_hosts = true;
        if let Some(proxy) = parent.request.meta.json("proxy") {
            visit.request.meta.set_json("proxy", proxy);
            if let Some(login) = parent.request.header(&PROXY_AUTHORIZATION) {
                visit.request.headers.insert(PROXY_AUTHORIZATION, login.clone());
            }
        }
        let response = engine.fetch_to_the_end(&mut visit).await;
        parent.commit.counts.0.append(&mut visit.commit.counts.0);
        parent.commit.writes.append(&mut visit.commit.writes);
        Ok((visit.request, response?))
    }

    /// The chains for the requests that start now, while the crawl runs.
    pub fn chains(&self) -> Option<Arc<Chains>> {
        Some(self.engine.get()?.upgrade()?.chains.load_full())
    }
}
