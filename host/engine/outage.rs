//! Tells a host that is down from a URL that is broken, and parks the requests of the first.
//!
//! A refused connection speaks for the whole host. Any other failure may be the URL's own, so a probe settles
//! it: when many different requests have failed in a row, or when one is about to be given up.

use std::time::{Duration, Instant, SystemTime};

use http::header::{RETRY_AFTER, USER_AGENT};
use url::{Position, Url};

use super::health::Parking;
use super::hosts::Host;
use super::{Engine, State};
use crate::frontier::Commit;
use crate::middleware::{Fetched, Visit};
use crate::model::{Failure, FailureKind, Request, Source, host_key};

/// The meta key with the number of outages that a request has sat out, and the id of the last.
const OUTAGES: &str = "_outages";
/// A request that meets more may well be what brings the server down.
const MAX_OUTAGES: u32 = 5;
/// Its keys are the origins that have answered, so that a run or a worker that starts in an outage waits too.
const SERVED: &str = "served";

/// A failure of a kind that an outage causes.
pub(super) struct Symptom {
    /// Whether the request never reached the host, whatever its URL.
    is_unsent: bool,
    /// Whether a gateway said that the server behind it is gone.
    is_from_gateway: bool,
    cause: String,
}

impl Symptom {
    pub(super) fn of(fetched: &Fetched) -> Option<Self> {
        use FailureKind::*;
        match fetched {
            Fetched::Failed(failure)
                if matches!(failure.kind, Dns | Connect | Timeout | Network | CutBody) =>
            {
                Some(Self {
                    is_unsent: matches!(failure.kind, Dns | Connect),
                    is_from_gateway: false,
                    cause: failure.message.clone(),
                })
            }
            // 520 to 524 are what content delivery networks say when the server behind them is gone.
            Fetched::Response(response)
                if matches!(response.status.as_u16(), 502..=504 | 520..=524)
                    && response.source == Source::Server =>
            {
                Some(Self {
                    is_unsent: false,
                    is_from_gateway: response.status != 503,
                    cause: format!("status {}", response.status.as_u16()),
                })
            }
            _ => None,
        }
    }
}

/// The wait that a response asks for.
fn asked_wait(fetched: &Fetched) -> Option<Duration> {
    let Fetched::Response(response) = fetched else { return None };
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    let until_date = || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
    value.parse().ok().map(Duration::from_secs).or_else(until_date)
}

impl Engine {
    /// For a failure straight from the network. Gives the request to queue again, if the host is down.
    pub(super) async fn park_at_once(
        &self,
        host: &Host,
        visit: &mut Visit,
        fetched: &Fetched,
        symptom: Symptom,
    ) -> Option<Request> {
        let request = &visit.request;
        let is_likely = {
            let mut state = host.state.lock();
            let health = state.health(request.url());
            health.note_failure(request.fingerprint());
            health.is_down() || health.is_suspect() || symptom.is_unsent
        };
        // The middlewares must first hear of a proxy that one of them chose, and of a Retry-After.
        let concerns_middleware = request.meta.flag("proxy") || asked_wait(fetched).is_some();
        if is_likely && !concerns_middleware { self.park(host, visit, symptom).await } else { None }
    }

    /// For a failure that no middleware has recovered.
    pub(super) async fn park_at_last(
        &self,
        visit: &mut Visit,
        fetched: &Fetched,
        symptom: Symptom,
    ) -> Option<Request> {
        let (hosts, request) = (&self.context.hosts, &visit.request);
        let host = hosts.of(request.url());
        let failures = host.state.lock().health(request.url()).failures;
        // If others were served between its attempts, the fault is its own.
        let is_own_fault = failures == 0 || (failures == 1 && request.meta.flag("retry_times"));
        if is_own_fault || asked_wait(fetched).is_some_and(|wait| wait > hosts.rules.read().max_wait) {
            return None;
        }
        self.park(&host, visit, symptom).await
    }

    /// For a run that finds a host down before it has even its robots.txt.
    pub(super) async fn park_without_rules(&self, visit: &mut Visit, failure: &Failure) -> Option<Request> {
        let host = self.context.hosts.of(visit.request.url());
        if host.state.lock().health(visit.request.url()).has_served {
            return None;
        }
        let symptom = Symptom { is_unsent: true, is_from_gateway: false, cause: failure.message.clone() };
        self.park(&host, visit, symptom).await
    }

    async fn has_served_the_job(&self, url: &Url) -> bool {
        // A store that cannot be read fails the commit too.
        matches!(self.context.state.read(SERVED, &url[..Position::AfterPort]).await, Ok(Some(_)))
    }

    async fn park(&self, host: &Host, visit: &mut Visit, symptom: Symptom) -> Option<Request> {
        let hosts = &self.context.hosts;
        let (has_served, was_down) = {
            let mut state = host.state.lock();
            let health = state.health(visit.request.url());
            (health.has_served, health.is_down())
        };
        let has_served = has_served || self.has_served_the_job(visit.request.url()).await;
        let may_repeat = symptom.is_unsent
            || visit.request.method.is_idempotent()
            || !visit.request.meta.flag("dont_retry");
        let (sat_out, last_outage) = visit.request.meta.get::<(u32, u32)>(OUTAGES).unwrap_or_default();
        if !has_served || !may_repeat || sat_out > MAX_OUTAGES {
            return None;
        }
        let mut again = visit.request.copy();
        again.dedupe.not_this_once = true;
        if !symptom.is_unsent && self.probe(host, visit, &symptom).await {
            // It may have met the last moment of the outage.
            again.meta.set(OUTAGES, [sat_out + 1, last_outage]);
            return was_down.then_some(again);
        }
        let (url, max_wait) = (visit.request.url(), hosts.rules.read().max_wait);
        let parking = host.state.lock().health(url).note_down(&symptom.cause, Instant::now(), max_wait);
        let Parking::Rest { length, outage, is_new } = parking else { return None };
        if is_new {
            tracing::warn!(
                "{} is down ({}); its requests wait for up to {max_wait:?}",
                host_key(url),
                symptom.cause
            );
            visit.commit.counts.add("downloader/outage_count", 1);
        }
        hosts.update_pace(host, url).await;
        hosts.pause(url, length).await;
        again.meta.set(OUTAGES, [sat_out + u32::from(outage != last_outage), outage]);
        again.delay = length;
        // What it has tried so far was not its fault.
        again.meta.remove("retry_times");
        Some(again)
    }

    /// Whether the origin answers a request that it has answered before.
    async fn probe(&self, host: &Host, visit: &mut Visit, symptom: &Symptom) -> bool {
        let (failed, url) = (Instant::now(), visit.request.url());
        let mut probes = host.probes.lock().await;
        let last = &mut probes[usize::from(url.scheme() == "https")];
        if let Some((_, is_up)) = last.filter(|(sent, _)| *sent >= failed) {
            return is_up;
        }
        let mut probe =
            Visit { is_hosts: true, ..Visit::new(Request::new(self.probe_url(host, url, symptom))) };
        probe.request.html_only = true;
        probe.request.attempt.proxy = visit.request.attempt.proxy.clone();
        probe
            .request
            .headers
            .extend(visit.request.headers.get(USER_AGENT).map(|agent| (USER_AGENT, agent.clone())));
        let delay = host.state.lock().pace.current().delay;
        self.context.hosts.pause(url, delay * 2).await;
        tokio::time::sleep(delay).await;
        let sent = Instant::now();
        let is_up = Symptom::of(&self.network.download(&mut probe).await).is_none();
        *last = Some((sent, is_up));
        if is_up {
            note_answer(host, url);
        }
        visit.commit.counts.0.append(&mut probe.commit.counts.0);
        visit.commit.counts.add("downloader/probe_count", 1);
        is_up
    }

    /// robots.txt is the cheapest to ask for, but may be served by a front end whose application is down.
    fn probe_url(&self, host: &Host, failed: &Url, symptom: &Symptom) -> Url {
        let mut state = host.state.lock();
        let health = state.health(failed);
        let needs_a_page =
            symptom.is_from_gateway || health.several_fail() || !self.context.hosts.rules.read().obeys_robots;
        let page = Url::parse(&health.good_page).ok().filter(|page| needs_a_page && page != failed);
        page.or_else(|| failed.join("/robots.txt").ok()).unwrap_or_else(|| failed.clone())
    }
}

pub(super) fn record_as_served(commit: &mut Commit, url: &Url) {
    State::add_key(commit, SERVED, url[..Position::AfterPort].into());
}

/// Notes that the origin of a URL is up, and says whether it was down.
pub(super) fn note_answer(host: &Host, url: &Url) -> bool {
    let outage = host.state.lock().health(url).note_answer(Instant::now);
    if let Some(length) = outage {
        tracing::info!("{} is back after {length:.1?}", host_key(url));
    }
    outage.is_some()
}
