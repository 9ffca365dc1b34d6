//! The few rules about URLs that every part of the crawler shares.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::shortened;

/// Parses an absolute http or https URL, or resolves a relative one against `base`.
pub fn parse_web_url(text: &str, base: Option<&Url>) -> Result<Url, String> {
    let parsed = Url::options().base_url(base).parse(&with_two_slashes(text));
    web_only(parsed.map_err(|cause| format!("{:?} is not a URL: {cause}", shortened(text)))?)
}

/// Browsers read `///host/path` as `//host/path`, where the `url` crate finds an empty host.
fn with_two_slashes(reference: &str) -> Cow<'_, str> {
    let trimmed = reference.trim_start_matches(|c| c <= ' ');
    let rest = trimmed.trim_start_matches(['/', '\\', '\t', '\n', '\r']);
    let slashes = trimmed[..trimmed.len() - rest.len()].bytes().filter(|byte| *byte > b' ');
    if slashes.count() > 2 { format!("//{rest}").into() } else { reference.into() }
}

/// Refuses every scheme but http and https.
pub fn web_only(url: Url) -> Result<Url, String> {
    match url.scheme() {
        // DNS has no longer names, and going through the parents of one takes the square of its length.
        _ if url.host_str().is_some_and(|host| host.len() > 255) => Err("a host's name is too long".into()),
        "http" | "https" => Ok(url),
        scheme => Err(format!("only http and https are crawled, not {}:", shortened(scheme))),
    }
}

/// Removes `user:password@` from a URL and returns the two, decoded.
pub fn take_login(url: &mut Url) -> Option<(Vec<u8>, Vec<u8>)> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let decode = |part: &str| percent_decode_str(part).collect();
    let login = (decode(url.username()), decode(url.password().unwrap_or_default()));
    url.set_password(None).and(url.set_username("")).ok()?;
    Some(login)
}

/// What a crawl is paced by: the host, with the port unless that is the scheme's default.
pub fn host_key(url: &Url) -> &str {
    url[Position::BeforeHost..Position::AfterPort].trim_end_matches('.')
}

/// Whether scheme, host and port are the same.
pub fn same_origin(one: &Url, other: &Url) -> bool {
    one.scheme() == other.scheme()
        && one[Position::BeforeHost..Position::AfterPort] == other[Position::BeforeHost..Position::AfterPort]
}

/// Whether `host` is `domain` or one of its subdomains. Both must be in lower case.
pub fn is_within_domain(host: &str, domain: &str) -> bool {
    host.trim_end_matches('.').strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
