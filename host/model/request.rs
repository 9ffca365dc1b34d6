//! A request, and the rules for making one from another.

use std::time::Duration;

use bytes::Bytes;
use http::header::{AUTHORIZATION, HOST, REFERER};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Credential, Fingerprint, Meta, Name, Owners, ReferrerPolicy, basic_authorization, same_origin, take_login,
};

/// Something to fetch. Its URL never changes and never holds a password.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    url: Url,
    /// All that is queued with the URL. The links of one page usually share it.
    /// It is boxed because a request is moved in and out of every plugin that it passes.
    details: Box<RequestDetails>,
    /// What lasts only while the request is in flight.
    #[serde(skip)]
    pub attempt: Attempt,
}

/// A request apart from its URL. Jobs store this, so a change to it is a change of their format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RequestDetails {
    /// GET by default.
    #[serde(with = "stored::method")]
    pub method: Method,
    /// See also [`Request::header`], which knows the attempt's credentials.
    #[serde(with = "stored::headers")]
    pub headers: HeaderMap,
    /// Empty by default.
    pub body: Bytes,
    /// Cookies for the jar.
    pub cookies: Vec<Cookie>,
    /// The name of the spider's callback; empty for its default.
    pub callback: Name,
    /// The name of the spider's errback; empty for none.
    pub errback: Name,
    /// Higher goes first.
    pub priority: i32,
    /// How long to wait in the frontier.
    pub delay: Duration,
    /// The limit for the whole download.
    pub timeout: Option<Duration>,
    /// Whether a large body that is not HTML may be left out.
    pub html_only: bool,
    /// When it is compared with earlier requests.
    pub dedupe: Dedupe,
    /// What it is compared by, in place of its fingerprint.
    pub dedupe_key: Option<Fingerprint>,
    /// JSON values that every plugin can read.
    pub meta: Meta,
    /// Bytes that only the spider can read.
    pub spider_data: Bytes,
    /// Who set its credentials.
    pub owners: Owners,
}

/// When a request is compared with those that came before.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dedupe {
    /// Never, and the same for what is derived from it.
    pub dont_filter: bool,
    /// Not when it is queued this time.
    pub not_this_once: bool,
    /// Not when it is queued, but when its page arrives.
    pub on_arrival: bool,
}

/// A cookie that a request brings along.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "named as in RFC 6265")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: Option<String>,
    pub path: Option<String>,
}

/// What the downloader middlewares add for one attempt. It is never copied, queued or stored.
#[derive(Debug, Clone, Default)]
pub struct Attempt {
    /// Credential headers, each with the plugin that set it. They replace the request's own of that name.
    pub credentials: Vec<(HeaderName, HeaderValue, Option<Name>)>,
    /// The proxy to go through, with its password.
    pub proxy: Option<Box<Url>>,
}

impl Attempt {
    /// Sets a credential header. `owner` is `None` for the host.
    pub fn set_credential(&mut self, name: HeaderName, value: HeaderValue, owner: Option<Name>) {
        self.credentials.retain(|(held, ..)| *held != name);
        self.credentials.push((name, value, owner));
    }
}

impl Request {
    /// A GET. A login in the URL becomes an Authorization header that no plugin owns.
    pub fn new(url: Url) -> Self {
        Self::with_details(url, RequestDetails::default(), None)
    }

    /// A request from its two halves. A login in the URL becomes an Authorization header of `maker`'s.
    pub fn with_details(mut url: Url, details: impl Into<Box<RequestDetails>>, maker: Option<&str>) -> Self {
        let mut details = details.into();
        if let Some((user, password)) = take_login(&mut url) {
            details.headers.insert(AUTHORIZATION, basic_authorization(&user, &password));
            details.owners.set(Credential::Authorization, maker);
        }
        Self { url, details, attempt: Attempt::default() }
    }

    /// The two halves that are queued.
    pub fn into_parts(self) -> (Url, Box<RequestDetails>) {
        (self.url, self.details)
    }

    /// Where it goes.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The first value of a header as it would be sent now.
    pub fn header(&self, name: &HeaderName) -> Option<&HeaderValue> {
        let added = self.attempt.credentials.iter().find(|(held, ..)| held == name);
        added.map(|(_, value, _)| value).or_else(|| self.headers.get(name))
    }

    /// All headers as they would be sent now.
    pub fn sent_headers(&self) -> HeaderMap {
        let mut headers = self.headers.clone();
        for (name, value, _) in &self.attempt.credentials {
            headers.insert(name, value.clone());
        }
        headers
    }

    /// The SHA-1 of method, canonical URL and body.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.method, &self.url, &self.body)
    }

    /// What it is compared by.
    pub fn identity(&self) -> Fingerprint {
        self.dedupe_key.unwrap_or_else(|| self.fingerprint())
    }

    /// The mark to check and set when it is queued, unless it is queued regardless.
    pub fn mark_when_queued(&self) -> Option<Fingerprint> {
        (self.dedupe == Dedupe::default()).then(|| self.identity())
    }

    /// The mark to claim before its page is parsed.
    pub fn mark_on_arrival(&self) -> Option<Fingerprint> {
        (self.dedupe.on_arrival && !self.dedupe.dont_filter).then(|| self.identity())
    }

    /// The same request, to be sent again.
    pub fn copy(&self) -> Self {
        let mut details = self.details.clone();
        details.delay = Duration::ZERO;
        details.dedupe.not_this_once = false;
        Self { url: self.url.clone(), details, attempt: Attempt::default() }
    }

    /// The same request for another URL, with nothing that the new origin must not learn.
    pub fn derive(&self, url: Url, maker: Option<&str>) -> Self {
        let mut details = self.details.clone();
        details.delay = Duration::ZERO;
        details.dedupe = Dedupe { dont_filter: self.dedupe.dont_filter, ..Dedupe::default() };
        details.dedupe_key = None;
        if !same_origin(&self.url, &url) {
            details.drop_credentials();
            details.headers.remove(HOST);
            details.cut_referrer(&url);
        }
        Self::with_details(url, details, maker)
    }
}

impl RequestDetails {
    fn drop_credentials(&mut self) {
        for (header, _) in Credential::HEADERS {
            self.headers.remove(header);
        }
        self.cookies.clear();
        self.meta.remove("http_user");
        self.meta.remove("http_pass");
    }

    fn cut_referrer(&mut self, target: &Url) {
        let Some(old) = self.headers.remove(REFERER) else { return };
        let policy = self.meta.get::<String>("referrer_policy").and_then(|name| ReferrerPolicy::parse(&name));
        let source = old.to_str().ok().and_then(|source| Url::parse(source).ok());
        let allowed = source.and_then(|source| policy.unwrap_or_default().referrer(&source, target));
        if let Some(value) = allowed.and_then(|allowed| HeaderValue::try_from(allowed).ok()) {
            self.headers.insert(REFERER, value);
        }
    }

    /// Roughly the bytes that this holds.
    pub fn weight(&self) -> usize {
        let headers = self.headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 128);
        let meta = self.meta.iter().map(|(key, json)| key.len() + json.len() + 48);
        let optional = |part: &Option<String>| part.as_ref().map_or_default(String::len);
        let cookies = (self.cookies.iter()).map(|c| {
            c.name.len() + c.value.len() + optional(&c.domain) + optional(&c.path) + size_of::<Cookie>()
        });
        let plain = self.body.len() + self.spider_data.len() + self.callback.len() + self.errback.len();
        size_of::<Request>() + size_of::<Self>() + plain + headers.chain(meta).chain(cookies).sum::<usize>()
    }
}

impl std::ops::Deref for Request {
    type Target = RequestDetails;

    fn deref(&self) -> &RequestDetails {
        &self.details
    }
}

impl std::ops::DerefMut for Request {
    fn deref_mut(&mut self) -> &mut RequestDetails {
        &mut self.details
    }
}

/// The `http` crate's types have no serde support of their own.
mod stored {
    pub mod method {
        use serde::de::Error;
        use serde::{Deserialize, Deserializer, Serializer};

        pub fn serialize<S: Serializer>(method: &http::Method, to: S) -> Result<S::Ok, S::Error> {
            to.serialize_str(method.as_str())
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<http::Method, D::Error> {
            <&str>::deserialize(from)?.parse().map_err(D::Error::custom)
        }
    }

    pub mod headers {
        use http::{HeaderMap, HeaderName, HeaderValue};
        use serde::de::Error;
        use serde::ser::SerializeSeq;
        use serde::{Deserialize, Deserializer, Serializer};

        pub fn serialize<S: Serializer>(headers: &HeaderMap, to: S) -> Result<S::Ok, S::Error> {
            let mut list = to.serialize_seq(Some(headers.len()))?;
            for (name, value) in headers {
                list.serialize_element(&(name.as_str(), value.as_bytes()))?;
            }
            list.end()
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<HeaderMap, D::Error> {
            let mut headers = HeaderMap::new();
            for (name, value) in Vec::<(&str, &[u8])>::deserialize(from)? {
                let name = HeaderName::try_from(name).map_err(D::Error::custom)?;
                let value = HeaderValue::from_bytes(value).map_err(D::Error::custom)?;
                headers.try_append(name, value).map_err(D::Error::custom)?;
            }
            Ok(headers)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use http::header::COOKIE;

    fn signed_in() -> Request {
        let mut request = Request::new("https://ann:p%40ss@a.test/page".parse().unwrap());
        request.headers.insert(REFERER, HeaderValue::from_static("https://a.test/secret?id=1"));
        request.meta.set("http_pass", "pw");
        request.attempt.set_credential(COOKIE, HeaderValue::from_static("k=v"), None);
        request
    }

    #[test]
    fn a_login_moves_from_the_url_to_a_header() {
        let request = signed_in();
        assert_eq!(request.url().as_str(), "https://a.test/page");
        assert_eq!(request.headers[AUTHORIZATION], "Basic YW5uOnBAc3M=");
    }

    #[test]
    fn credentials_stay_with_their_origin() {
        let same = signed_in().derive("https://a.test/next".parse().unwrap(), None);
        assert!(same.headers.contains_key(AUTHORIZATION) && same.meta.flag("http_pass"));
        for (other, referrer) in [
            ("https://b.test/", Some("https://a.test/")),
            ("https://a.test:8443/", Some("https://a.test/")),
            ("http://a.test/", None),
        ] {
            let derived = signed_in().derive(other.parse().unwrap(), None);
            assert!(!derived.headers.contains_key(AUTHORIZATION) && !derived.meta.flag("http_pass"));
            assert_eq!(derived.headers.get(REFERER).map(|value| value.to_str().unwrap()), referrer);
        }
    }

    #[test]
    fn what_an_attempt_added_is_neither_copied_nor_stored() {
        let request = signed_in();
        assert!(request.sent_headers().contains_key(COOKIE));
        assert!(request.copy().header(&COOKIE).is_none());
        let stored: Request = postcard::from_bytes(&postcard::to_vec(&request).unwrap()).unwrap();
        assert!(stored.header(&COOKIE).is_none());
        assert_eq!(*stored, *request);
    }
}
