//! One cookie: how it is read from Set-Cookie, and where it is sent (RFC 6265, section 5).

use serde::{Deserialize, Serialize};
use url::Url;

use crate::model::is_within_domain;

const MAX_SIZE: usize = 4096;
const MAX_ATTRIBUTE_SIZE: usize = 1024;

/// Jobs store this, so a change to it needs a new version in `jar.rs`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Cookie {
    pub(super) name: Vec<u8>,
    pub(super) value: Vec<u8>,
    pub(super) domain: String,
    pub(super) path: String,
    pub(super) host_only: bool,
    pub(super) secure: bool,
    /// In seconds since 1970.
    pub(super) expires: Option<i64>,
}

/// The part of a host that one party owns. No cookie reaches beyond it.
pub(super) fn site_of(host: &str) -> &str {
    let is_address = host.starts_with('[')
        || host.rsplit('.').next().is_some_and(|last| last.bytes().all(|byte| byte.is_ascii_digit()));
    if is_address { host } else { psl::domain_str(host).unwrap_or(host) }
}

pub(super) fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

/// The two sides of the first `=`.
pub(super) fn split_pair(pair: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(b'=', pair).map(|at| (pair[..at].trim_ascii(), pair[at + 1..].trim_ascii()))
}

impl Cookie {
    /// `None` if `url` may not set this cookie.
    pub(super) fn parse(line: &[u8], url: &Url, now: i64) -> Option<Self> {
        let mut parts = line.split(|byte| *byte == b';');
        let pair = parts.next()?.trim_ascii();
        let (name, value) = split_pair(pair).unwrap_or((b"", pair));
        let (mut domain, mut path, mut expires, mut max_age, mut secure) = (None, None, None, None, false);
        for part in parts {
            let (key, value) = split_pair(part).unwrap_or((part.trim_ascii(), b""));
            let value = String::from_utf8_lossy(value);
            match &key.to_ascii_lowercase()[..] {
                _ if value.len() > MAX_ATTRIBUTE_SIZE => {}
                b"domain" if !value.is_empty() => domain = Some(value),
                b"path" => path = Some(value).filter(|path| path.starts_with('/')),
                b"expires" => expires = parse_date(&value).or(expires),
                b"max-age" => {
                    max_age = value
                        .parse::<i128>()
                        .ok()
                        .map(|age| age.clamp(-1, i32::MAX.into()) as i64)
                        .or(max_age)
                }
                b"secure" => secure = true,
                _ => {}
            }
        }
        let has_prefix =
            |prefix: &[u8]| pair.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        let is_protected = secure && url.scheme() == "https";
        if (has_prefix(b"__Secure-") && !is_protected)
            || (has_prefix(b"__Host-") && !(is_protected && domain.is_none() && path.as_deref() == Some("/")))
        {
            return None;
        }
        let folder =
            url.path().rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
        let cookie = Self::new((name, value), domain.as_deref(), path.as_deref().or(folder), url)?;
        Some(Self { secure, expires: max_age.map(|age| now + age).or(expires), ..cookie })
    }

    /// A cookie for the session. `None` if it is unfit for a header, or `url` may not set it for this domain.
    pub(super) fn new(
        (name, value): (&[u8], &[u8]),
        domain: Option<&str>,
        path: Option<&str>,
        url: &Url,
    ) -> Option<Self> {
        let is_unfit = |byte: &u8| *byte == b';' || (byte.is_ascii_control() && *byte != b'\t');
        if !(1..=MAX_SIZE).contains(&(name.len() + value.len()))
            || name.contains(&b'=')
            || name.iter().chain(value).any(is_unfit)
        {
            return None;
        }
        let host = host_of(url);
        let domain = domain
            .map(|domain| domain.trim_matches('.').to_ascii_lowercase())
            .filter(|domain| !domain.is_empty());
        // A public suffix is its own site, and shares nothing with the names below it.
        if domain
            .as_ref()
            .is_some_and(|domain| !is_within_domain(host, domain) || site_of(domain) != site_of(host))
        {
            return None;
        }
        let (host_only, domain) = (domain.is_none(), domain.unwrap_or_else(|| host.into()));
        Some(Self {
            name: name.into(),
            value: value.into(),
            domain,
            path: path.unwrap_or("/").into(),
            host_only,
            secure: false,
            expires: None,
        })
    }

    pub(super) fn replaces(&self, other: &Self) -> bool {
        self.name == other.name && self.domain == other.domain && self.path == other.path
    }

    pub(super) fn has_expired(&self, now: i64) -> bool {
        self.expires.is_some_and(|expires| expires <= now)
    }

    pub(super) fn goes_to(&self, url: &Url) -> bool {
        let below = url.path().strip_prefix(&self.path);
        below.is_some_and(|below| below.is_empty() || below.starts_with('/') || self.path.ends_with('/'))
            && (!self.secure || url.scheme() == "https")
            && if self.host_only {
                host_of(url) == self.domain
            } else {
                is_within_domain(host_of(url), &self.domain)
            }
    }
}

/// Section 5.1.1: each token is the first part of a date that it can be.
fn parse_date(text: &str) -> Option<i64> {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let number = |token: &str, digits: std::ops::RangeInclusive<usize>| {
        let leading = token.split(|c: char| !c.is_ascii_digit()).next()?;
        leading.parse::<i16>().ok().filter(|_| digits.contains(&leading.len()))
    };
    let (mut time, mut day, mut month, mut year) = (None, None, None, None);
    for token in text.to_ascii_lowercase().split(|c: char| !c.is_ascii_alphanumeric() && c != ':') {
        let clock: Option<Vec<_>> = token.splitn(3, ':').map(|part| number(part, 1..=2)).collect();
        if let (None, Some(&[hour, minute, second])) = (time, clock.as_deref()) {
            time = Some((hour as i8, minute as i8, second as i8));
        } else if let (None, Some(found)) = (day, number(token, 1..=2)) {
            day = Some(found as i8);
        } else if let (None, Some(found)) = (month, MONTHS.iter().position(|name| token.starts_with(name))) {
            month = Some(found as i8 + 1);
        } else {
            year = year.or(number(token, 2..=4));
        }
    }
    let ((hour, minute, second), year) = (time?, year?);
    let year = year
        + if year < 70 {
            2000
        } else if year < 100 {
            1900
        } else {
            0
        };
    let date = jiff::civil::DateTime::new(year, month?, day?, hour, minute, second, 0).ok()?;
    Some(date.duration_since(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0)).as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_goes_only_where_its_setter_may_send_it() {
        for (setter, line, target, expected) in [
            ("http://a.shop.co.uk/", "k=v; Domain=.Shop.co.uk", "http://b.shop.co.uk/", true),
            ("http://a.shop.co.uk/", "k=v; Domain=co.uk", "http://a.shop.co.uk/", false),
            ("http://ann.github.io/", "k=v; Domain=github.io", "http://ann.github.io/", false),
            ("http://a.test/", "k=v; Domain=test", "http://a.test/", false),
            ("http://a.test/", "k=v; Domain=b.test", "http://b.test/", false),
            ("http://a.test/", "k=v", "http://www.a.test/", false),
            ("http://localhost/", "k=v; Domain=localhost", "http://localhost:81/", true),
            ("http://10.0.0.1/", "k=v; Domain=0.1", "http://10.0.0.1/", false),
            ("http://a.test/x/y", "k=v", "http://a.test/x/z", true),
            ("http://a.test/x/y", "k=v; Path=nonsense", "http://a.test/xz", false),
            ("https://a.test/", "k=v; secure", "http://a.test/", false),
            ("https://a.test/", "__Host-k=v; Secure; Path=/", "https://a.test/", true),
            ("https://a.test/", "__Host-k=v; Secure; Path=/; Domain=a.test", "https://a.test/", false),
            ("http://a.test/", "__Secure-k=v; Secure", "https://a.test/", false),
        ] {
            let cookie = Cookie::parse(line.as_bytes(), &setter.parse().unwrap(), 0);
            assert_eq!(
                cookie.is_some_and(|cookie| cookie.goes_to(&target.parse().unwrap())),
                expected,
                "{line} to {target}"
            );
        }
    }

    #[test]
    fn dates_are_read_in_all_their_forms() {
        for date in [
            "Sun, 06 Nov 1994 08:49:37 GMT",
            "Sunday, 06-Nov-94 08:49:37 UTC",
            "Sun Nov  6 8:49:37 1994",
            "6 november 1994 08:49:37 +0000",
        ] {
            assert_eq!(parse_date(date), Some(784_111_777), "{date}");
        }
        assert_eq!([parse_date("0"), parse_date("31 Feb 2030 00:00:00")], [None, None]);
        assert!(parse_date("Fri, 31 Dec 9999 23:59:59 GMT").is_some());
    }
}
