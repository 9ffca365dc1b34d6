//! Resolves names, remembers the answers, and keeps from the client the addresses that it may not dial.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use reqwest::dns::{Addrs, Resolve, Resolving};

use super::address::{is_localhost, is_public};
use super::gate::Reach;
use crate::config::Settings;
use crate::config::table::network;
use crate::model::Name;

/// Why a name gave nothing to dial.
#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Unresolved {
    #[error("{0}")]
    Lookup(String),
    #[error("it has no public address")]
    NotPublic,
}

type Answer = Result<Arc<[IpAddr]>, Unresolved>;
type Lookup = fn(Name) -> BoxFuture<'static, io::Result<Vec<IpAddr>>>;

/// A lookup that all who need the name share, from its start until it is too old.
struct Entry {
    answer: Shared<BoxFuture<'static, Answer>>,
    asked: Instant,
}

/// The DNS cache.
pub(super) struct Names {
    entries: Mutex<HashMap<Name, Entry>>,
    capacity: usize,
    lifetime: Duration,
    timeout: Duration,
    lookup: Lookup,
}

impl Names {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            entries: Mutex::default(),
            capacity: if settings.get(&network::DNS_CACHE) {
                settings.get(&network::DNS_CACHE_SIZE)
            } else {
                0
            },
            lifetime: settings.get(&network::DNS_LIFETIME).duration(),
            timeout: settings.get(&network::DNS_TIMEOUT).duration(),
            lookup: |name| ask_the_system(name).boxed(),
        }
    }

    /// The addresses of a name that are within reach.
    pub(super) async fn resolve(&self, name: &str, reach: Reach) -> Result<Vec<IpAddr>, Unresolved> {
        let all = self.answer(name).await?;
        let allowed: Vec<_> =
            all.iter().copied().filter(|ip| reach == Reach::Anywhere || is_public(*ip)).collect();
        if allowed.is_empty() { Err(Unresolved::NotPublic) } else { Ok(allowed) }
    }

    /// Makes the next connection ask again, in case the host has moved.
    pub(super) fn forget(&self, name: &str) {
        self.entries.lock().remove(name);
    }

    fn answer(&self, name: &str) -> Shared<BoxFuture<'static, Answer>> {
        let mut entries = self.entries.lock();
        let is_good = |entry: &&Entry| {
            entry.asked.elapsed() < self.lifetime && !matches!(entry.answer.peek(), Some(Err(_)))
        };
        if let Some(entry) = entries.get(name).filter(is_good) {
            return entry.answer.clone();
        }
        let lookup = tokio::time::timeout(self.timeout, (self.lookup)(name.into()));
        let answer = lookup.map(|answer| match answer {
            Ok(Ok(addresses)) => Ok(addresses.into()),
            Ok(Err(cause)) => Err(Unresolved::Lookup(cause.to_string())),
            Err(_) => Err(Unresolved::Lookup("the lookup timed out".into())),
        });
        let answer = answer.boxed().shared();
        if entries.len() >= self.capacity {
            entries.retain(|_, _| fastrand::bool());
        }
        if entries.len() < self.capacity {
            entries.insert(name.into(), Entry { answer: answer.clone(), asked: Instant::now() });
        }
        answer
    }
}

async fn ask_the_system(name: Name) -> io::Result<Vec<IpAddr>> {
    if is_localhost(&name) {
        return Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]);
    }
    Ok(tokio::net::lookup_host((name.as_str(), 0)).await?.map(|address| address.ip()).collect())
}

/// The resolver of one client. It is not told the port, so each [`Reach`] has a client of its own.
pub(super) struct Resolver(pub(super) Arc<Names>, pub(super) Reach);

impl Resolve for Resolver {
    fn resolve(&self, name: reqwest::dns::Name) -> Resolving {
        let (names, reach) = (self.0.clone(), self.1);
        Box::pin(async move {
            let addresses = names.resolve(name.as_str(), reach).await?;
            Ok(Box::new(addresses.into_iter().map(|ip| SocketAddr::new(ip, 0))) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU8, Ordering};

    use super::*;

    fn names(lookup: Lookup) -> Names {
        Names { lookup, ..Names::new(&Settings::default()) }
    }

    #[tokio::test]
    async fn only_a_host_that_was_given_may_resolve_to_a_private_address() {
        let names =
            names(|name| async move { Ok(name.split(' ').map(|ip| ip.parse().unwrap()).collect()) }.boxed());
        assert!(matches!(names.resolve("10.0.0.1 ::1", Reach::Public).await, Err(Unresolved::NotPublic)));
        assert_eq!(names.resolve("10.0.0.1 ::1", Reach::Anywhere).await.unwrap().len(), 2);
        assert_eq!(
            names.resolve("10.0.0.1 1.2.3.4", Reach::Public).await.unwrap(),
            [IpAddr::from([1, 2, 3, 4])]
        );
    }

    #[tokio::test]
    async fn answers_are_kept_and_failures_are_not() {
        static ASKED: AtomicU8 = AtomicU8::new(0);
        let names = names(|_| {
            let answer = match ASKED.fetch_add(1, Ordering::Relaxed) {
                0 => Err(io::Error::other("no answer")),
                asked => Ok(vec![[1, 1, 1, asked].into()]),
            };
            async { answer }.boxed()
        });
        let ask =
            async || names.resolve("a.test", Reach::Public).await.ok().map(|found| found[0].to_string());
        assert_eq!(
            [ask().await, ask().await, ask().await],
            [None, Some("1.1.1.1".into()), Some("1.1.1.1".into())]
        );
        names.forget("a.test");
        assert_eq!(ask().await.unwrap(), "1.1.1.2");
    }
}
