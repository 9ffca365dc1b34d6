//! Chooses the proxy for each attempt: the one that the meta key `proxy` names, or else the environment's.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use http::header::PROXY_AUTHORIZATION;
use hyper_util::client::proxy::matcher::Matcher;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use url::Url;

use super::Opened;
use crate::config::table::network;
use crate::engine::Context;
use crate::middleware::{DownloaderMiddleware, Hooks, Verdict, Visit};
use crate::model::{Failure, FailureKind, Request};
use crate::{Error, Result};

const FORMS: &str = "write it like http://user:password@host:3128, with http, https, socks5 or socks5h";

struct HttpProxy {
    named: BTreeMap<String, Url>,
    for_http: Option<Url>,
    for_https: Option<Url>,
    exempt: NoProxy,
}

pub(super) async fn open(context: Arc<Context>) -> Result<Opened> {
    let checked = |place: &str, written: &str| {
        parse_proxy(written).ok_or_else(|| Error::Usage(format!("{place} is not a proxy's URL; {FORMS}")))
    };
    let of_scheme = |name| {
        let found = variable(name).or_else(|| variable("all_proxy"));
        found.map(|(name, written)| checked(&format!("the variable {name}"), &written)).transpose()
    };
    let named = context.settings().get(&network::PROXIES).into_iter();
    let named =
        named.map(|(name, written)| checked(&format!("proxies.{name}"), &written).map(|url| (name, url)));
    let middleware = HttpProxy {
        named: named.collect::<Result<_>>()?,
        for_http: of_scheme("http_proxy")?,
        for_https: of_scheme("https_proxy")?,
        exempt: NoProxy::new(&variable("no_proxy").unwrap_or_default().1),
    };
    Ok(Opened::downloader(750, Hooks::PROCESS_REQUEST, middleware))
}

/// A variable's name and value. The name in lower case wins, as it does for curl and Python.
fn variable(name: &str) -> Option<(String, String)> {
    let set = [name.to_owned(), name.to_uppercase()]
        .into_iter()
        .find_map(|name| Some((std::env::var(&name).ok()?, name)));
    set.filter(|(value, _)| !value.trim().is_empty()).map(|(value, name)| (name, value))
}

fn parse_proxy(written: &str) -> Option<Url> {
    let implied = if written.contains("://") { "" } else { "http://" };
    let url = Url::parse(&format!("{implied}{}", written.trim())).ok()?;
    (matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h") && url.has_host()).then_some(url)
}

/// The hosts that the environment's proxies do not serve.
struct NoProxy(Vec<(Option<u16>, Matcher)>);

impl NoProxy {
    /// The library knows names, addresses and ranges, and not the `host:port` that Python and Go also take.
    fn new(list: &str) -> Self {
        let mut by_port = BTreeMap::<_, Vec<_>>::new();
        for entry in list.split([',', ' ']).filter(|entry| !entry.is_empty()) {
            let split = entry.rsplit_once(':').filter(|(host, _)| !host.contains(':') || host.ends_with(']'));
            let (host, port) = split.map_or((entry, None), |(host, port)| (host, port.parse().ok()));
            let host = host.trim_prefix("*.").trim_matches(['[', ']']);
            by_port.entry(port).or_default().extend(if host == "*" {
                vec!["*", "0.0.0.0/0", "::/0"]
            } else {
                vec![host]
            });
        }
        let matcher = |hosts: Vec<&str>| {
            Matcher::builder().all("http://proxy.invalid").no(hosts.join(",")).build_lossy()
        };
        Self(by_port.into_iter().map(|(port, hosts)| (port, matcher(hosts))).collect())
    }

    fn covers(&self, url: &Url) -> bool {
        let host = || format!("http://{}", url.host_str().unwrap_or_default().trim_end_matches('.')).parse();
        let mut lists =
            self.0.iter().filter(|(port, _)| port.is_none() || *port == url.port_or_known_default());
        lists.any(|(_, matcher)| host().is_ok_and(|host| matcher.intercept(&host).is_none()))
    }
}

impl HttpProxy {
    fn choose(&self, request: &Request) -> Result<Option<Url>, Failure> {
        // A null is no choice, or a plugin could step around the operator's proxy with it.
        let Some(chosen) = request.meta.get::<String>("proxy").filter(|chosen| !chosen.is_empty()) else {
            let usual = if request.url().scheme() == "https" { &self.for_https } else { &self.for_http };
            return Ok(usual.as_ref().filter(|_| !self.exempt.covers(request.url())).cloned());
        };
        // Only a value with a colon has needed the grant.
        let own = || {
            parse_proxy(&chosen)
                .filter(|_| chosen.contains(':'))
                .map(|proxy| with_login_header(proxy, request))
        };
        let wrong = || {
            Failure::new(
                FailureKind::Plugin,
                format!("the meta key proxy is neither a proxy's name nor its URL; {FORMS}"),
            )
        };
        self.named.get(&chosen).cloned().or_else(own).ok_or_else(wrong).map(Some)
    }
}

/// Moves the login of a Proxy-Authorization header to the proxy's URL, from where it reaches no one else.
fn with_login_header(mut proxy: Url, request: &Request) -> Url {
    let token =
        request.header(&PROXY_AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"Basic "));
    let login = token.and_then(|token| data_encoding::BASE64.decode(token.trim_ascii()).ok());
    if let Some(login) = login.filter(|_| proxy.username().is_empty()) {
        let mut parts = login
            .splitn(2, |byte| *byte == b':')
            .map(|part| percent_encode(part, NON_ALPHANUMERIC).to_string());
        let _ = proxy
            .set_username(&parts.next().unwrap_or_default())
            .and(proxy.set_password(parts.next().as_deref()));
    }
    proxy
}

#[async_trait]
impl DownloaderMiddleware for HttpProxy {
    async fn process_request(&self, visit: &mut Visit) -> Verdict {
        match self.choose(&visit.request) {
            Ok(proxy) => visit.request.attempt.proxy = proxy.map(Box::new),
            Err(failure) => return Verdict::Fail(failure),
        }
        Verdict::Proceed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_takes_the_forms_that_people_write() {
        let list = NoProxy::new("a.test, .B.test,*.c.test d.test:81,10.0.0.0/8,::1,[::2]:81");
        let covers = |host: &str| list.covers(&format!("http://{host}/").parse().unwrap());
        for host in
            ["a.test:9", "www.a.test.", "x.b.test", "x.c.test", "d.test:81", "10.1.1.1", "[::1]", "[::2]:81"]
        {
            assert!(covers(host), "{host}");
        }
        assert!(!["xa.test", "d.test", "11.1.1.1", "[::2]"].into_iter().any(covers));
        assert!(
            ["http://a.test/", "http://1.2.3.4/"]
                .iter()
                .all(|url| NoProxy::new("*").covers(&url.parse().unwrap()))
        );
    }
}
