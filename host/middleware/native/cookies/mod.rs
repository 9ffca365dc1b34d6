//! Keeps what servers set, in one jar per value of the meta key `cookiejar`, and sends it back.

mod cookie;
mod jar;

use std::sync::Arc;

use async_trait::async_trait;
use http::HeaderValue;
use http::header::{COOKIE, SET_COOKIE};
use parking_lot::RwLock;

use super::Opened;
use crate::Result;
use crate::config::table::middleware;
use crate::engine::Context;
use crate::middleware::{DownloaderMiddleware, Hooks, Verdict, Visit};
use crate::model::{Request, Response, printable, shortened};
use cookie::{Cookie, split_pair};
use jar::Jars;

const SPACE: &str = "cookies";

struct Cookies {
    context: Arc<Context>,
    jars: Arc<RwLock<Jars>>,
    debug: bool,
}

pub(super) async fn open(context: Arc<Context>) -> Result<Opened> {
    let settings = context.settings();
    let jars = Arc::new(RwLock::new(Jars::new(settings.get(&middleware::COOKIES_SIZE))));
    let watched = jars.clone();
    context
        .frontier
        .watch(SPACE, Arc::new(move |key, value| watched.write().restore(key, value, now())))
        .await?;
    let cookies = Cookies { context, jars, debug: settings.get(&middleware::COOKIES_DEBUG) };
    Ok(Opened::downloader(700, Hooks::PROCESS_REQUEST | Hooks::PROCESS_RESPONSE, cookies))
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// The name of a request's jar: the JSON text of its meta key.
pub(super) fn jar_of(request: &Request) -> &str {
    request.meta.json("cookiejar").filter(|json| *json != "null").unwrap_or_default()
}

/// The cookies that a request brings along.
fn brought(request: &Request) -> Vec<Cookie> {
    let url = request.url();
    let cookies = request.cookies.iter().filter_map(|own| {
        let cookie = Cookie::new(
            (own.name.as_bytes(), own.value.as_bytes()),
            own.domain.as_deref(),
            own.path.as_deref(),
            url,
        );
        if cookie.is_none() {
            tracing::warn!(
                "the cookie {} is malformed, or is not for the domain of {}",
                printable(&shortened(&own.name)),
                shortened(url.as_str())
            );
        }
        cookie.map(|cookie| Cookie { secure: url.scheme() == "https", ..cookie })
    });
    cookies.collect()
}

/// The jar's cookies together with those of a header that was set by hand. Where both have a name the header
/// wins, unless a server has had its say since.
fn merged(request: &Request, stored: &[&Cookie]) -> Option<HeaderValue> {
    let added =
        request.attempt.credentials.iter().filter(|(name, ..)| name == COOKIE).map(|(_, value, _)| value);
    let by_hand = added
        .chain(request.headers.get_all(COOKIE))
        .flat_map(|value| value.as_bytes().split(|byte| *byte == b';'));
    let by_hand = by_hand.map(<[u8]>::trim_ascii).filter(|pair| !pair.is_empty());
    let mut by_hand: Vec<_> = by_hand.map(|pair| split_pair(pair).unwrap_or((b"", pair))).collect();
    let mut stored: Vec<_> = stored.iter().map(|cookie| (&cookie.name[..], &cookie.value[..])).collect();
    if request.meta.flag("redirect_times") {
        by_hand.retain(|(name, _)| stored.iter().all(|(other, _)| other != name));
    } else {
        stored.retain(|(name, _)| by_hand.iter().all(|(other, _)| other != name));
    }
    let mut line = Vec::new();
    for (name, value) in by_hand.into_iter().chain(stored) {
        let separator: &[u8] = if line.is_empty() { b"" } else { b"; " };
        [separator, name, if name.is_empty() { b"" } else { b"=" }, value]
            .into_iter()
            .for_each(|part| line.extend(part));
    }
    let mut header = HeaderValue::try_from(line).ok()?;
    header.set_sensitive(true);
    Some(header)
}

impl Cookies {
    fn keep(&self, visit: &mut Visit, cookies: Vec<Cookie>) {
        let (mut jars, now) = (self.jars.write(), now());
        for cookie in cookies {
            for (key, value) in jars.set(jar_of(&visit.request), cookie, now) {
                self.context.state.write(&mut visit.commit, SPACE, key, value);
            }
        }
    }

    fn log(&self, what: &str, request: &Request, header: &HeaderValue) {
        if self.debug {
            tracing::info!(
                "{what} {}: {}",
                request.url(),
                printable(&String::from_utf8_lossy(header.as_bytes()))
            );
        }
    }
}

#[async_trait]
impl DownloaderMiddleware for Cookies {
    async fn process_request(&self, visit: &mut Visit) -> Verdict {
        if visit.request.meta.flag("dont_merge_cookies") {
            return Verdict::Proceed;
        }
        if !visit.request.cookies.is_empty() {
            self.keep(visit, brought(&visit.request));
        }
        let (jars, request) = (self.jars.read(), &mut visit.request);
        let stored = jars.matching(jar_of(request), request.url(), now);
        if let Some(header) = (!stored.is_empty()).then(|| merged(request, &stored)).flatten() {
            self.log("sending cookies to", request, &header);
            request.attempt.set_credential(COOKIE, header, None);
        }
        Verdict::Proceed
    }

    async fn process_response(&self, visit: &mut Visit, response: &mut Response) -> Verdict {
        let served = response.as_served().filter(|served| served.headers().contains_key(SET_COOKIE));
        if let Some(served) = served.filter(|_| !visit.request.meta.flag("dont_merge_cookies")) {
            let (request, now) = (&visit.request, now());
            let lines = served
                .headers()
                .get_all(SET_COOKIE)
                .iter()
                .inspect(|line| self.log("received a cookie from", request, line));
            let cookies =
                lines.filter_map(|line| Cookie::parse(line.as_bytes(), request.url(), now)).collect();
            self.keep(visit, cookies);
        }
        Verdict::Proceed
    }
}
