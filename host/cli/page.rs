//! The one page that `select` and `parse` work on.

use std::path::{Path, PathBuf};

use http::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use url::Url;

use crate::crawl::Target;
use crate::error::Explain;
use crate::model::{Request, Response, Source};
use crate::{Crawler, Error, Result};

const SAVED_EXTENSIONS: [(&str, &str); 9] = [
    ("html", "text/html"),
    ("htm", "text/html"),
    ("xhtml", "text/html"),
    ("xml", "application/xml"),
    ("rss", "application/xml"),
    ("atom", "application/xml"),
    ("json", "application/json"),
    ("txt", "text/plain"),
    ("csv", "text/csv"),
];

/// A URL to fetch, or a file that stands for the answer to one.
pub struct Page {
    pub url: Url,
    file: Option<PathBuf>,
}

fn content_type(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    SAVED_EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, kind)| *kind)
}

impl Page {
    /// Reads `URL|FILE`. A file is taken to have come from `saved_from`.
    pub fn locate(typed: &str, saved_from: Option<&str>) -> Result<Self> {
        let path = Path::new(typed);
        // A mistyped `page.html` must not be looked up as a host.
        let first = typed.split('/').next().unwrap_or_default();
        let looks_saved =
            content_type(Path::new(first)).is_some() || !first.contains(['.', ':']) && first != "localhost";
        if typed.contains("://") || !(path.exists() || looks_saved || typed.starts_with('.')) {
            let refusal = || Err(Error::Usage("--url is for a saved page, and this one is fetched".into()));
            return if saved_from.is_some() {
                refusal()
            } else {
                Ok(Self { url: Target::url(typed)?, file: None })
            };
        }
        Ok(Self { url: Target::url(saved_from.unwrap_or("http://localhost/"))?, file: Some(path.into()) })
    }

    /// Answers a request for the page. After a redirect, the request is the last one.
    pub async fn answer(&self, crawler: &Crawler, request: Request) -> Result<(Request, Response)> {
        let Some(path) = &self.file else {
            let shown = request.url().clone();
            let (request, response) =
                crawler.fetch_alone(request).await.or_failed(|| format!("fetching {shown}"))?;
            if !response.status.is_success() {
                tracing::warn!("{} answered {}", request.url(), response.status);
            }
            return Ok((request, response));
        };
        let body = std::fs::read(path).or_usage(|| format!("the page {}", path.display()))?;
        let kind = content_type(path).map(|kind| (CONTENT_TYPE, HeaderValue::from_static(kind)));
        Ok((
            request,
            Response::new(Source::Server, http::StatusCode::OK, HeaderMap::from_iter(kind), body.into()),
        ))
    }
}
