//! A response and a failure in the host.

use std::cell::OnceCell;

use crate::bindings::crawlbox::plugin::{http, links, sitemaps};
use crate::request::{forward, header_methods};
use crate::{Document, Header, Link, Links, Query, Refresh, Request, Result, Shape, Sitemap};

/// The answer to a request.
pub struct Response {
    pub(crate) handle: http::Response,
    document: OnceCell<Result<Document, String>>,
}

impl From<http::Response> for Response {
    fn from(handle: http::Response) -> Self {
        Self { handle, document: OnceCell::new() }
    }
}

impl Response {
    /// An answer to the request in hand.
    #[track_caller]
    pub fn new(status: u16, content_type: &str, body: impl AsRef<[u8]>) -> Result<Self> {
        let content_type = Header { name: "content-type".into(), value: content_type.into() };
        Ok(http::Response::create(status, &[content_type], body.as_ref())?.into())
    }

    /// The request that it answers.
    pub fn request(&self) -> Request {
        Request(self.handle.request())
    }

    /// Replaces the status.
    #[track_caller]
    pub fn set_status(&self, status: u16) -> Result {
        Ok(self.handle.set_status(status)?)
    }

    /// The body, read as JSON.
    #[track_caller]
    pub fn json<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(&self.text())?)
    }

    /// The page as Markdown.
    #[track_caller]
    pub fn markdown(&self) -> Result<String> {
        Ok(self.handle.markdown()?)
    }

    /// The entries of a sitemap, or the sitemaps that a robots.txt names.
    pub fn sitemap(&self) -> Option<Sitemap> {
        sitemaps::read_sitemap(&self.handle)
    }

    /// A CSS query on the page.
    pub fn css<'a>(&'a self, query: &'a str) -> Query<'a> {
        Query::css(self.document(), query)
    }

    /// An XPath query on the page.
    pub fn xpath<'a>(&'a self, query: &'a str) -> Query<'a> {
        Query::xpath(self.document(), query)
    }

    /// XPath if the query starts with `/`, `./` or `(`, else CSS.
    pub fn select<'a>(&'a self, query: &'a str) -> Query<'a> {
        Query::either(self.document(), query)
    }

    fn document(&self) -> Result<&Document, &str> {
        let document = self.document.get_or_init(|| self.handle.document(Shape::Browser).map(Document));
        document.as_ref().map_err(String::as_str)
    }

    /// Resolves a link as a browser would on this page.
    #[track_caller]
    pub fn join(&self, href: &str) -> Result<String> {
        Ok(self.handle.join(href)?)
    }

    /// A new GET of a link on this page.
    #[track_caller]
    pub fn follow(&self, href: &str) -> Result<Request> {
        Ok(Request(self.handle.follow(href)?))
    }

    /// The page's links that pass a filter.
    #[track_caller]
    pub fn links(&self, filter: &Links) -> Result<Vec<Link>> {
        Ok(links::find_links(&self.handle, filter.json())?)
    }

    /// Schedules each new link that passes a filter. This is much faster than a request per link.
    #[track_caller]
    pub fn follow_links(&self, filter: &Links, callback: &str) -> Result {
        self.follow_links_like(filter, self.template()?.to(callback))
    }

    /// A plain GET, to be set up for [`Self::follow_links_like`].
    #[track_caller]
    pub fn template(&self) -> Result<Request> {
        Request::get(&self.url())
    }

    /// Like [`Self::follow_links`], with each request derived from `template`.
    #[track_caller]
    pub fn follow_links_like(&self, filter: &Links, template: Request) -> Result {
        links::follow_links(&self.handle, filter.json(), template.0)?;
        Ok(())
    }

    header_methods!(handle);

    forward! { handle;
        /// The status.
        fn status() -> u16;
        /// Any of `cached`, `made` and `skipped`.
        fn marks() -> Vec<String>;
        /// The length of the body.
        fn body_size() -> u64;
        /// `html`, `xml`, `text` or `binary`.
        fn kind() -> String;
        /// The body, decoded as a browser would.
        fn text() -> String;
        /// The character set that [`Self::text`] used.
        fn encoding() -> String;
        /// The page's wish to be replaced by another.
        fn refresh() -> Option<Refresh>;
        /// The content of the `<meta>` named `referrer`, `robots` or `fragment`.
        fn meta_tag(name: &str) -> Option<String>;
    }
}

/// Why a request did not reach its callback, or why the callback failed.
pub struct Failure(pub(crate) http::Failure);

impl Failure {
    /// The request that failed.
    pub fn request(&self) -> Request {
        Request(self.0.request())
    }

    /// Its response, if that had reached the spider middlewares.
    pub fn response(&self) -> Option<Response> {
        self.0.response().map(Response::from)
    }

    forward! { 0;
        /// The cause, such as `timeout` or `robots`.
        fn kind() -> String;
        /// The cause, for people.
        fn message() -> String;
    }
}
