//! Obeys each origin's robots.txt.

mod fetch;
mod rules;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use foldhash::HashMap;
use http::header::USER_AGENT;
use parking_lot::RwLock;
use url::Position;

use super::Opened;
use crate::Result;
use crate::config::table::{crawl, middleware, network};
use crate::engine::Context;
use crate::middleware::{DownloaderMiddleware, Hooks, Origin, Verdict, Visit};
use crate::model::{Failure, FailureKind, Name};
use rules::{Rules, Ruling};

/// How long a failure to get the rules stands for all requests to that origin.
const FAILURE_LIFETIME: Duration = Duration::from_secs(10);
/// How long old rules serve after a failure to renew them.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(600);

struct Known {
    rules: Result<Rules, Failure>,
    until: Instant,
    /// The meta key `proxy` that it was asked for with. A failure may be that proxy's.
    proxy: Option<Name>,
    /// Whether its Crawl-delay has been passed on.
    is_paced: AtomicBool,
}

struct RobotsTxt {
    this: Weak<Self>,
    context: Arc<Context>,
    known: RwLock<HashMap<Name, Known>>,
    fetching: parking_lot::Mutex<HashMap<Name, Arc<tokio::sync::Mutex<()>>>>,
    own_agent: Option<String>,
    usual_agent: String,
    lifetime: Duration,
    max_wait: Duration,
    has_named_proxies: bool,
}

pub(super) async fn open(context: Arc<Context>) -> Result<Opened> {
    let settings = context.settings();
    let default_headers = settings.get(&middleware::DEFAULT_HEADERS).into_iter();
    let usual_agent = default_headers
        .filter(|(name, _)| name.eq_ignore_ascii_case("user-agent"))
        .map(|(_, agent)| agent)
        .next();
    let robots = Arc::new_cyclic(|this| RobotsTxt {
        this: this.clone(),
        context,
        known: RwLock::default(),
        fetching: Default::default(),
        own_agent: settings.get(&middleware::ROBOTSTXT_AGENT).filter(|agent| !agent.is_empty()),
        usual_agent: (usual_agent.or(settings.get(&middleware::SPIDERS_USER_AGENT)))
            .unwrap_or_else(|| settings.get(&middleware::USER_AGENT)),
        lifetime: settings.get(&middleware::ROBOTSTXT_LIFETIME).duration(),
        max_wait: settings.get(&crawl::MAX_WAIT).duration(),
        has_named_proxies: !settings.get(&network::PROXIES).is_empty(),
    });
    Ok(Opened::shared_downloader(100, Hooks::PROCESS_REQUEST, robots))
}

fn origin(visit: &Visit) -> &str {
    &visit.request.url()[..Position::AfterPort]
}

impl RobotsTxt {
    /// The ruling, and whether it is the first by these rules. `None` if they must be fetched first.
    fn look_up(&self, visit: &Visit, now: Instant) -> Option<Result<(Ruling, bool), Failure>> {
        let (all, request) = (self.known.read(), &visit.request);
        let known = all.get(origin(visit)).filter(|known| now <= known.until)?;
        let rules = match &known.rules {
            Ok(rules) => rules,
            Err(failure) => {
                return (known.proxy.as_deref() == request.meta.json("proxy")).then(|| Err(failure.clone()));
            }
        };
        let sent_agent =
            || request.headers.get(USER_AGENT).map_or(self.usual_agent.as_bytes(), |agent| agent.as_bytes());
        let agent = self.own_agent.as_ref().map_or_else(sent_agent, |agent| agent.as_bytes());
        let ruling = rules.judge(agent, &request.url()[Position::BeforePath..Position::AfterQuery]);
        let is_first = ruling.allows
            && !known.is_paced.load(Ordering::Relaxed)
            && !known.is_paced.swap(true, Ordering::Relaxed);
        Some(Ok((ruling, is_first)))
    }

    async fn learn(&self, visit: &mut Visit, asked: Instant) -> Result<(Ruling, bool), Failure> {
        let origin = Name::new(origin(visit));
        let turn = self.fetching.lock().entry(origin.clone()).or_default().clone();
        let _turn = turn.lock().await;
        loop {
            if let Some(ruling) = self.look_up(visit, asked) {
                self.fetching.lock().remove(&origin);
                return ruling;
            }
            let fetched = fetch::fetch(&self.context, visit).await;
            let proxy = visit.request.meta.json("proxy").map(Name::new);
            let mut all = self.known.write();
            let (rules, lifetime) = match (fetched, all.remove(&origin)) {
                (Ok(rules), _) => (Ok(rules), self.lifetime),
                (Err(_), Some(Known { rules: Ok(old), .. })) => {
                    (Ok(old), RENEWAL_INTERVAL.min(self.lifetime))
                }
                // The scope may yet grow, so this is not kept.
                (Err(refusal), _) if refusal.kind == FailureKind::Refused => {
                    self.fetching.lock().remove(&origin);
                    return Err(refusal);
                }
                (Err(failure), _) => (Err(unreachable(failure, proxy.is_some())), FAILURE_LIFETIME),
            };
            all.insert(
                origin.clone(),
                Known { rules, until: Instant::now() + lifetime, proxy, is_paced: false.into() },
            );
        }
    }

    /// Whether a later plugin may choose a proxy, which the fetch of robots.txt must then wait for.
    fn proxy_is_undecided(&self) -> bool {
        self.context.chains().is_some_and(|chains| {
            chains.downloader.iter().filter(|stage| stage.trigger.hooks.contains(Hooks::PROCESS_REQUEST)).any(
                |stage| {
                    let plugin = &chains.plugins[stage.plugin];
                    matches!(plugin.origin, Origin::File(_))
                        && (self.has_named_proxies || plugin.grants.proxy)
                },
            )
        })
    }

    fn enforce(&self, visit: &mut Visit, (ruling, is_first): (Ruling, bool)) -> Result<(), Failure> {
        if !ruling.allows {
            visit.commit.counts.add("robotstxt/forbidden", 1);
            return Err(Failure::new(FailureKind::Robots, "forbidden by robots.txt"));
        }
        match (ruling.delay <= self.max_wait, is_first) {
            (true, true) => self.context.hosts.set_crawl_delay(visit.request.url(), ruling.delay),
            (false, false) => {
                let why = format!(
                    "robots.txt asks for {:?} between requests, more than downloader.max-wait",
                    ruling.delay
                );
                return Err(Failure::new(FailureKind::HostDown, why));
            }
            _ => {}
        }
        Ok(())
    }
}

/// The fetch has had its retries. Only a plugin that can choose another proxy has a reason to try again.
fn unreachable(cause: Failure, through_chosen_proxy: bool) -> Failure {
    let kind = if through_chosen_proxy || cause.kind == FailureKind::Tls {
        cause.kind
    } else {
        FailureKind::HostDown
    };
    Failure::new(kind, format!("cannot get robots.txt: {cause}"))
}

#[async_trait]
impl DownloaderMiddleware for RobotsTxt {
    async fn process_request(&self, visit: &mut Visit) -> Verdict {
        if visit.request.meta.flag("dont_obey_robotstxt") {
            return Verdict::Proceed;
        }
        let (now, is_last_word) = (Instant::now(), visit.last_word.take().is_some());
        let ruling = match self.look_up(visit, now) {
            Some(Ok(ruling)) => Ok(ruling),
            _ if !is_last_word && !visit.is_hosts && self.proxy_is_undecided() => {
                visit.last_word = self.this.upgrade().map(|this| this as _);
                return Verdict::Proceed;
            }
            Some(failure) => failure,
            None if visit.is_hosts => Box::pin(self.learn(visit, now)).await,
            None => Box::pin(self.context.slots.lent_during(self.learn(visit, now))).await,
        };
        ruling
            .and_then(|ruling| self.enforce(visit, ruling))
            .map_or_else(Verdict::Fail, |()| Verdict::Proceed)
    }
}
