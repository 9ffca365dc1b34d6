//! What the middlewares that follow redirects, and those that must mind them, have in common.

use serde::Serialize;
use serde_json::Value;

use crate::{Dedupe, Request, Response, Result, Verdict, urls};

const BODY_HEADERS: [&str; 5] =
    ["content-type", "content-length", "content-encoding", "content-language", "content-location"];
const FOLLOWS_A_POST: &str = "_redirect_follows_post";

/// One step of a chain of redirects.
pub struct Hop<R> {
    /// The request that was redirected.
    pub from: Request,
    /// The request that was derived from it.
    pub to: Request,
    /// For the meta key `redirect_reasons`.
    pub reason: R,
    /// Whether the new URL stands for the old one, so that it need not be fetched if it is known.
    pub is_permanent: bool,
}

impl<R: Serialize> Hop<R> {
    /// Keeps the `redirect_*` meta keys, and gives the request up after `max_times` hops.
    pub fn take(self, max_times: u32, priority_adjust: i32) -> Result<Verdict> {
        let Self { from, to, reason, is_permanent } = self;
        let times = from.meta::<u32>("redirect_times").unwrap_or(0).saturating_add(1);
        let left = from.meta("redirect_ttl").unwrap_or(max_times);
        if left == 0 || times > max_times {
            return Ok(Verdict::Discard(format!("too many redirects: gave up after {}", times - 1)));
        }
        let mut chain = from.redirect_urls();
        chain.push(from.url());
        let mut reasons: Vec<Value> = from.meta("redirect_reasons").unwrap_or_default();
        reasons.push(serde_json::to_value(reason)?);

        // A page that sets a cookie and sends us back, or that follows a login, is not the one seen before.
        let follows_a_post = !from.is_get_or_head() || from.meta_flag(FOLLOWS_A_POST);
        let target = urls::canonical(&to.url());
        if follows_a_post || chain.iter().any(|earlier| urls::canonical(earlier) == target) {
            to.set_dedupe(Dedupe::NotThisOnce);
        } else if !is_permanent {
            to.set_dedupe(Dedupe::OnArrival);
        }
        if follows_a_post {
            to.set_meta(FOLLOWS_A_POST, true)?;
        }
        to.set_meta("redirect_times", times)?;
        to.set_meta("redirect_ttl", left - 1)?;
        to.set_meta("redirect_urls", chain)?;
        to.set_meta("redirect_reasons", reasons)?;
        to.set_priority(from.priority().saturating_add(priority_adjust));
        // They are in the jar by now, and the server may just have changed them.
        to.set_cookies(&[]);
        Ok(Verdict::Reschedule(to))
    }
}

impl Request {
    /// The URLs that redirected to this one, oldest first.
    pub fn redirect_urls(&self) -> Vec<String> {
        self.meta("redirect_urls").unwrap_or_default()
    }

    /// Whether the method is GET or HEAD.
    pub fn is_get_or_head(&self) -> bool {
        matches!(self.method().as_str(), "GET" | "HEAD")
    }

    /// Makes it a GET, without a body or the headers that describe one.
    pub fn turn_into_get(&self) -> Result {
        self.set_body(&[]);
        BODY_HEADERS.iter().for_each(|name| self.remove_header(name));
        self.set_method("GET")
    }

    /// Whether a redirect led here from another origin. A host's own step from http to https is none.
    pub fn was_redirected_across_origins(&self) -> bool {
        let Some(Ok(first)) = self.redirect_urls().first().map(|url| urls::split(url)) else { return false };
        urls::split(&self.url()).is_ok_and(|here| {
            let ends = [(first.scheme.as_str(), first.port), (here.scheme.as_str(), here.port)];
            first.host != here.host
                || (ends[0] != ends[1] && ends != [("http", Some(80)), ("https", Some(443))])
        })
    }
}

impl Response {
    /// The referrer policy that the page's meta tag, or else its header, names.
    pub fn referrer_policy(&self) -> Option<String> {
        let is_known = |policy: &String| urls::referrer(policy, "http://a/", "http://a/").is_ok();
        self.meta_tag("referrer").filter(is_known).or_else(|| self.header("referrer-policy").filter(is_known))
    }
}
