//! The operator's scope: which hosts a crawl may reach. The downloader asks it before every request.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use foldhash::HashMap;
use http::HeaderValue;
use http::header::HOST;
use parking_lot::RwLock;
use smallvec::SmallVec;
use url::{Host, Position, Url};

use super::address::is_plainly_private;
use super::target_redirects::TargetRedirects;
use crate::engine::{Context, Scope};
use crate::middleware::Visit;
use crate::model::{
    Failure, FailureKind, Name, Request, Response, basic_authorization, shortened, take_login,
};
use crate::{Error, Result};

/// What a request that the gate lets out may be dialled at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    /// Any address, because the operator gave this host and port.
    Anywhere,
    /// Public addresses only.
    Public,
}

/// The ports on which a host may be private. With none it is in scope only where it is public.
#[derive(Default)]
struct Ports {
    any: bool,
    given: SmallVec<u16, 2>,
}

#[derive(Default)]
struct Rules {
    /// By host, or for `*.example.com` by `.example.com`.
    hosts: HashMap<Name, Ports>,
    has_wildcards: bool,
    /// By origin.
    logins: HashMap<Name, HeaderValue>,
}

impl Rules {
    fn add(&mut self, host: &str, port: Option<u16>) -> bool {
        self.has_wildcards |= host.starts_with('.');
        let ports = self.hosts.entry(host.into()).or_default();
        match port {
            Some(port) if ports.given.contains(&port) => return false,
            Some(port) => ports.given.push(port),
            None => ports.any = true,
        }
        true
    }

    fn matching<'a>(&'a self, host: &'a str) -> impl Iterator<Item = &'a Ports> {
        let parents = self.has_wildcards.then(|| host.match_indices('.').map(|(at, _)| &host[at..]));
        std::iter::once(host).chain(parents.into_iter().flatten()).filter_map(|name| self.hosts.get(name))
    }
}

/// Stands before every connection.
#[derive(Default)]
pub struct Gate {
    rules: RwLock<Rules>,
    /// Whether the scope is only the hosts in `rules`, and not every public one.
    is_narrow: AtomicBool,
    reaches_any_public: AtomicBool,
    generation: AtomicU64,
    pub(super) redirects: TargetRedirects,
}

impl Gate {
    /// The gate for these URL targets and `--allow-host` values. With neither, any public address is in scope.
    pub fn new(targets: &[Url], allow_hosts: &[String]) -> Result<Arc<Self>> {
        let gate = Self::default();
        for written in allow_hosts {
            let (host, port) = parse_allowed(written).ok_or_else(|| {
                let forms = "example.com, *.example.com, localhost:8080 or [::1]:8080";
                Error::Usage(format!(
                    "--allow-host {:?} is not a host; write it like {forms}",
                    shortened(written)
                ))
            })?;
            gate.narrow();
            gate.rules.write().add(&host, port);
        }
        targets.iter().for_each(|target| gate.add_target(target));
        Ok(Arc::new(gate))
    }

    /// Makes the scope only the hosts that were or will be given, even while there are none.
    pub fn narrow(&self) {
        self.is_narrow.store(true, Ordering::Relaxed);
    }

    /// Takes in a URL that the operator gave, also while the crawl runs. A login in it is sent to its origin.
    pub fn add_target(&self, target: &Url) {
        self.add_host(target);
        let mut target = target.clone();
        take_login(&mut target);
        self.redirects.expect(&target, 0);
    }

    /// Takes in the host and the login of a URL that will be a target later.
    pub fn add_host(&self, target: &Url) {
        self.narrow();
        let mut target = target.clone();
        let mut rules = self.rules.write();
        if let Some((user, password)) = take_login(&mut target) {
            rules.logins.insert(origin(&target).into(), basic_authorization(&user, &password));
        }
        if rules.add(host_of(&target), target.port_or_known_default()) {
            self.generation.fetch_add(1, Ordering::Release);
        }
    }

    /// Lets requests reach any public host, as a check of outside links must. [`Scope::covers`] stays as it is.
    pub fn reach_any_public_host(&self) {
        self.reaches_any_public.store(true, Ordering::Relaxed);
    }

    /// Adds a host to the scope, as far as it is public. False if it was there.
    pub(super) fn join(&self, host: &str) -> bool {
        let mut rules = self.rules.write();
        let is_new = !rules.hosts.contains_key(host);
        if is_new {
            rules.hosts.insert(host.into(), Ports::default());
            self.generation.fetch_add(1, Ordering::Release);
        }
        is_new
    }

    fn reach(&self, url: &Url, any_public: bool) -> Option<Reach> {
        let mut is_listed = any_public;
        let port = url.port_or_known_default()?;
        for ports in self.rules.read().matching(host_of(url)) {
            if ports.any || ports.given.contains(&port) {
                return Some(Reach::Anywhere);
            }
            is_listed = true;
        }
        (is_listed && !is_plainly_private(url)).then_some(Reach::Public)
    }

    fn is_any_public_reached(&self, may_leave_scope: bool) -> bool {
        may_leave_scope
            || !self.is_narrow.load(Ordering::Relaxed)
            || self.reaches_any_public.load(Ordering::Relaxed)
    }

    /// Whether the operator gave this URL's host, on whatever port.
    pub(super) fn was_given(&self, url: &Url) -> bool {
        self.rules.read().matching(host_of(url)).any(|ports| ports.any || !ports.given.is_empty())
    }

    /// Judges all that can be judged before a name is resolved.
    pub(super) fn judge(&self, request: &Request, may_leave_scope: bool) -> Result<Reach, Failure> {
        let (url, method) = (request.url(), request.method.as_str());
        let refuse = |why: String| Err(Failure::new(FailureKind::Refused, why));
        if !matches!(url.scheme(), "http" | "https") {
            return refuse(format!("only http and https are crawled, not {}:", shortened(url.scheme())));
        }
        if ["TRACE", "TRACK", "CONNECT"].iter().any(|banned| banned.eq_ignore_ascii_case(method)) {
            return refuse(format!("the method {method} is never sent"));
        }
        if let Some(forged) = request.headers.get_all(HOST).iter().find(|host| !self.may_ask_for(host, url)) {
            let forged = String::from_utf8_lossy(forged.as_bytes());
            let forged = shortened(&forged);
            return refuse(format!(
                "the Host header names another site; allow it with --allow-host {forged}"
            ));
        }
        self.reach(url, self.is_any_public_reached(may_leave_scope)).ok_or_else(|| {
            match is_plainly_private(url) {
                true => not_public(url),
                false => {
                    let host = host_of(url);
                    let why =
                        format!("{host} is outside the crawl's scope; allow it with --allow-host {host}");
                    Failure::new(FailureKind::Refused, why)
                }
            }
        })
    }

    /// One address serves many sites, so a Host header is a way to another one.
    fn may_ask_for(&self, header: &HeaderValue, url: &Url) -> bool {
        let Ok(authority) = http::uri::Authority::try_from(header.as_bytes()) else { return false };
        Url::parse(&format!("{}://{authority}", url.scheme())).is_ok_and(|named| {
            !authority.as_str().contains('@')
                && (origin(&named) == origin(url) || self.reach(&named, false) == Some(Reach::Anywhere))
        })
    }
}

impl Scope for Gate {
    fn covers(&self, url: &Url) -> bool {
        self.reach(url, !self.is_narrow.load(Ordering::Relaxed)).is_some()
    }

    fn may_reach(&self, url: &Url, may_leave_scope: bool) -> bool {
        self.reach(url, self.is_any_public_reached(may_leave_scope)).is_some()
    }

    fn generation(&self) -> u64 {
        self.generation.load(Ordering::Acquire)
    }

    fn login(&self, url: &Url) -> Option<HeaderValue> {
        let rules = self.rules.read();
        if rules.logins.is_empty() { None } else { rules.logins.get(origin(url)).cloned() }
    }

    fn learn(&self, context: &Context, visit: &mut Visit, response: &Response) {
        self.follow_target(context, visit, response);
    }
}

/// The refusal of a host that is not public.
pub(super) fn not_public(url: &Url) -> Failure {
    let (host, port) = (host_of(url), url.port_or_known_default().unwrap_or_default());
    let why = format!("{host} is not a public address; allow it with --allow-host {host}:{port}");
    Failure::new(FailureKind::Refused, why)
}

pub(super) fn host_of(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.trim_suffix('.')
}

fn origin(url: &Url) -> &str {
    &url[..Position::AfterPort]
}

/// Reads `HOST[:PORT]` as a key of [`Rules::hosts`] and a port.
fn parse_allowed(written: &str) -> Option<(String, Option<u16>)> {
    let written = written.trim();
    if let Ok(address) = written.parse::<std::net::Ipv6Addr>() {
        return Some((Host::<String>::Ipv6(address).to_string(), None));
    }
    let (host, port) = match written.rsplit_once(':').filter(|_| !written.ends_with(']')) {
        Some((host, port)) => (host, Some(port.parse().ok()?)),
        None => (written, None),
    };
    let parent = host.strip_prefix("*.");
    let host = match (Host::parse(parent.unwrap_or(host).trim_end_matches('.')).ok()?, parent) {
        (Host::Domain(name), _) if name.contains(['*', ',']) || name.starts_with('.') => return None,
        (Host::Domain(name), Some(_)) => format!(".{name}"),
        (host, None) => host.to_string(),
        (_, Some(_)) => return None,
    };
    Some((host, port))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gate(targets: &[&str], allowed: &[&str]) -> Arc<Gate> {
        let targets: Vec<Url> = targets.iter().map(|url| url.parse().unwrap()).collect();
        Gate::new(&targets, &allowed.iter().map(|host| host.to_string()).collect::<Vec<_>>()).unwrap()
    }

    fn reach(gate: &Gate, url: &str) -> Option<Reach> {
        gate.judge(&Request::new(url.parse().unwrap()), false).ok()
    }

    #[test]
    fn a_host_may_be_private_only_on_the_port_given() {
        let gate = gate(&["http://127.0.0.1:81/", "http://shop.test/"], &["*.Cdn.test", "::1", "b.test.:82"]);
        for (url, expected) in [
            ("http://127.1:81/x", Some(Reach::Anywhere)),
            ("http://127.0.0.1:82/", None),
            ("http://localhost:81/", None),
            ("http://SHOP.test./", Some(Reach::Anywhere)),
            ("https://shop.test/", Some(Reach::Public)),
            ("http://www.shop.test/", None),
            ("http://a.b.cdn.test:9/", Some(Reach::Anywhere)),
            ("http://cdn.test/", None),
            ("http://evilcdn.test/", None),
            ("http://[0::1]:9/", Some(Reach::Anywhere)),
            ("http://b.test:82/", Some(Reach::Anywhere)),
            ("ftp://shop.test:80/", None),
        ] {
            assert_eq!(reach(&gate, url), expected, "{url}");
        }
    }

    #[test]
    fn with_nothing_given_every_public_host_is_in_scope() {
        let gate = gate(&[], &[]);
        assert_eq!(reach(&gate, "http://a.test/"), Some(Reach::Public));
        let refusal = gate.judge(&Request::new("http://10.0.0.1/".parse().unwrap()), true).unwrap_err();
        assert!(refusal.message.contains("--allow-host 10.0.0.1:80"), "{refusal}");
    }

    #[test]
    fn outside_links_can_be_reached_without_being_covered() {
        let gate = gate(&["http://a.test/"], &[]);
        gate.reach_any_public_host();
        assert_eq!(reach(&gate, "http://b.test/"), Some(Reach::Public));
        assert_eq!(reach(&gate, "http://10.0.0.1/"), None);
        assert!(!gate.covers(&"http://b.test/".parse().unwrap()));
    }

    #[test]
    fn a_login_belongs_to_its_origin() {
        let gate = gate(&["https://ann:pw@a.test/x"], &[]);
        let found = ["https://a.test/y", "http://a.test/", "https://a.test:444/"]
            .map(|url| gate.login(&url.parse().unwrap()));
        assert_eq!(found, [Some(basic_authorization(b"ann", b"pw")), None, None]);
    }

    #[test]
    fn methods_and_host_headers_are_vetted() {
        let gate = gate(&["http://a.test/"], &["b.test"]);
        let passes = |method: &str, host: &'static str| {
            let mut request = Request::new("http://a.test/".parse().unwrap());
            request.method = method.parse().unwrap();
            request.headers.insert(HOST, HeaderValue::from_static(host));
            gate.judge(&request, false).is_ok()
        };
        assert!(passes("GET", "A.test:80") && passes("PUT", "b.test"));
        assert!(!passes("trace", "a.test") && !passes("CONNECT", "a.test"));
        assert!(
            ["admin.test", "a.test:81", "admin.test@a.test", "a.test/x", ""]
                .iter()
                .all(|host| !passes("GET", host))
        );
    }

    #[test]
    fn what_is_no_host_is_refused() {
        for wrong in [
            "",
            "*",
            "http://a.test",
            "a.test/x",
            "a.test:x",
            "a.test:99999",
            "a.*.test",
            "*.10.0.0.1",
            "a,b",
        ] {
            assert!(Gate::new(&[], &[wrong.into()]).is_err(), "{wrong}");
        }
    }
}
