//! A response. Its URL is that of the request that it answers.

use std::any::Any;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, LOCATION, REFRESH};
use http::{HeaderMap, StatusCode, Version};
use url::Url;

use super::parse_web_url;
use crate::document::{Document, Refresh, parse_refresh};

/// Who made a response.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Source {
    /// A server, just now.
    Server,
    /// The HTTP cache.
    Cache,
    /// A plugin.
    #[default]
    Plugin,
}

/// The answer to a request.
#[derive(Debug, Clone, Default)]
pub struct Response {
    /// The status.
    pub status: StatusCode,
    /// The protocol that it came by.
    pub version: Version,
    /// Who made it.
    pub source: Source,
    /// From sending the request to the end of the headers.
    pub latency: Duration,
    /// Whether the body was left out because it was large and not HTML.
    pub body_skipped: bool,
    /// The downloader's claim on the bytes that may be held at once. It ends when the response is dropped.
    pub reservation: Option<Arc<dyn Any + Send + Sync>>,
    headers: HeaderMap,
    body: Bytes,
    document: OnceLock<Arc<Document>>,
    before_plugins: Option<Arc<Response>>,
}

impl Response {
    /// A response from its parts.
    pub fn new(source: Source, status: StatusCode, headers: HeaderMap, body: Bytes) -> Self {
        Self { status, source, headers, body, ..Self::default() }
    }

    /// The headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    /// The headers, to change them.
    pub fn headers_mut(&mut self) -> &mut HeaderMap {
        self.document.take();
        &mut self.headers
    }

    /// The body.
    pub fn body(&self) -> &Bytes {
        &self.body
    }

    /// Replaces the body.
    pub fn set_body(&mut self, body: Bytes) {
        self.document.take();
        self.body = body;
    }

    /// The body as text, links and tree, each worked out at most once.
    pub fn document(&self, url: &Url) -> &Arc<Document> {
        self.document.get_or_init(|| {
            // Browsers take the last of several.
            let content_type = self.headers.get_all(CONTENT_TYPE).iter().next_back();
            Arc::new(Document::new(self.body.clone(), content_type.map(|value| value.as_bytes()), url))
        })
    }

    /// The Refresh header, or else the page's first refresh tag: its delay in seconds and its unresolved URL.
    pub fn refresh(&self, url: &Url) -> Option<(f64, Option<String>)> {
        let owned = |refresh: Refresh| (refresh.seconds, refresh.url.map(String::from));
        let header = self.headers.get(REFRESH).map(|value| String::from_utf8_lossy(value.as_bytes()));
        header
            .and_then(|value| parse_refresh(&value).map(owned))
            .or_else(|| self.document(url).scan().refresh().map(owned))
    }

    /// Whether it has a Location and one of the statuses that browsers follow.
    pub fn is_redirect(&self) -> bool {
        matches!(self.status.as_u16(), 301..=303 | 307 | 308) && self.headers.contains_key(LOCATION)
    }

    /// The http or https URL that it redirects `url` to.
    pub fn redirect_target(&self, url: &Url) -> Option<Url> {
        let location = self.is_redirect().then(|| self.headers[LOCATION].as_bytes())?;
        parse_web_url(
            &percent_encoding::percent_encode(location, percent_encoding::CONTROLS).to_string(),
            Some(url),
        )
        .ok()
    }

    /// What the server sent, whatever plugins did to it since. Only this may teach the cookie jar, the
    /// cache, an archive or the robots rules.
    pub fn as_served(&self) -> Option<&Response> {
        Some(self.before_plugins.as_deref().unwrap_or(self))
            .filter(|response| response.source == Source::Server)
    }

    /// To be called before a plugin changes anything, so that [`Self::as_served`] stays true.
    pub fn hand_to_plugin(&mut self) -> &mut Self {
        if self.source == Source::Server && self.before_plugins.is_none() {
            self.before_plugins = Some(Arc::new(self.clone()));
        }
        self
    }

    /// Puts a plugin's response in place of this one.
    pub fn replace_with(&mut self, other: Response) {
        let before_plugins = self.hand_to_plugin().before_plugins.take();
        *self = Self { before_plugins, ..other };
    }
}

/// The size of a head's header lines and the empty line after them, as HTTP/1.1 writes them.
pub fn header_bytes(headers: &HeaderMap) -> usize {
    headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 4).sum::<usize>() + 2
}
