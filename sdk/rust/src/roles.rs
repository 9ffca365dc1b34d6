//! One trait per role. Every hook has a default that changes nothing.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::bindings::crawlbox::plugin::setup::Activation;
use crate::{Failure, Hooks, Request, Response, Result, crawl};

/// What every plugin is. Its fields are read from its config; mark the others `#[serde(skip)]`.
pub trait Plugin: DeserializeOwned + 'static {
    /// Set this if no hook depends on what an earlier one left in `self`. Each thread then gets an instance.
    const STATELESS: bool = false;
    /// The grants that the plugin would use, for `crawlbox plugins` to show.
    const WANTED_GRANTS: &[&str] = &[];

    /// Checks the config and gets ready. An error stops the start.
    fn open(&mut self) -> Result {
        Ok(())
    }

    /// Called when the crawl ends or the plugin is replaced.
    fn close(&mut self, _reason: &str) -> Result {
        Ok(())
    }
}

/// Where a middleware or a pipeline stands, and when it is called.
#[derive(Clone)]
pub struct Part {
    pub(crate) order: i32,
    pub(crate) hooks: Hooks,
    pub(crate) statuses: Option<Vec<u16>>,
    pub(crate) meta_keys: Option<Vec<String>>,
    pub(crate) default_headers: Vec<(String, String)>,
    pub(crate) only_refreshes: bool,
    pub(crate) only_requests: bool,
    pub(crate) urls_longer_than: Option<u64>,
}

impl Default for Part {
    /// After the stock middlewares that set headers, and before those that retry and redirect.
    fn default() -> Self {
        Self::at(543)
    }
}

impl Part {
    /// At this order, with every hook of its role.
    pub fn at(order: i32) -> Self {
        Self {
            order,
            hooks: Hooks::all(),
            statuses: None,
            default_headers: Vec::new(),
            meta_keys: None,
            only_refreshes: false,
            only_requests: false,
            urls_longer_than: None,
        }
    }

    /// Spares the calls to all other hooks.
    pub fn hooks(self, hooks: Hooks) -> Self {
        Self { hooks, ..self }
    }

    /// Leaves the part out unless this holds.
    pub fn when(self, is_active: bool) -> Self {
        if is_active { self } else { Self::at(self.order).hooks(Hooks::empty()) }
    }

    /// Sees only responses with these statuses.
    pub fn only_statuses(self, statuses: impl IntoIterator<Item = u16>) -> Self {
        Self { statuses: Some(statuses.into_iter().collect()), ..self }
    }

    /// Has `process_request` called only for requests with one of these meta keys.
    pub fn only_with_meta(self, keys: &[&str]) -> Self {
        Self { meta_keys: Some(keys.iter().map(|key| key.to_string()).collect()), ..self }
    }

    /// Gives a header to each request that lacks it. This needs no hook, and so costs no call.
    pub fn default_header(mut self, name: &str, value: &str) -> Self {
        self.default_headers.push((name.into(), value.into()));
        self
    }

    /// Sees only responses that ask for a refresh.
    pub fn only_refreshes(self) -> Self {
        Self { only_refreshes: true, ..self }
    }

    /// Sees only the requests in a spider's output, and only when there are some.
    pub fn only_requests(self) -> Self {
        Self { only_requests: true, ..self }
    }

    /// Sees a spider's output only when a request in it has a URL of more than this many bytes.
    pub fn only_urls_longer_than(self, length: u64) -> Self {
        Self { urls_longer_than: Some(length), ..self }
    }
}

/// What a spider tells the host before the crawl starts.
pub struct Setup<'a>(pub(crate) &'a Activation);

impl Setup<'_> {
    /// Keeps the crawl to these domains and their subdomains.
    pub fn domains(&self, domains: &[&str]) {
        self.0.set_domains(&domains.iter().map(|domain| domain.to_string()).collect::<Vec<_>>());
    }

    /// Gives one of the spider's own settings. The operator's win.
    #[track_caller]
    pub fn setting(&self, name: &str, value: impl Serialize) -> Result {
        Ok(self.0.set_setting(name, &serde_json::to_string(&value)?)?)
    }
}

/// Whether [`Spider::start`] wants to be called again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// All start requests are scheduled.
    Done,
    /// More follow, when the frontier has room.
    More,
}

/// Makes requests and items.
pub trait Spider {
    /// Gives the spider's domains and settings.
    fn setup(&self, _setup: Setup) -> Result {
        Ok(())
    }

    /// Schedules the start requests, or the next few hundred of them. By default, the URL targets.
    fn start(&mut self) -> Result<Start> {
        for url in crawl::start_urls() {
            Request::get(&url)?.schedule();
        }
        Ok(Start::Done)
    }

    /// Handles a response. `callback` is the name that its request gave, or empty.
    fn parse(&mut self, response: &Response, callback: &str) -> Result;

    /// Handles the failure of a request that names an errback.
    fn on_error(&mut self, failure: &Failure, errback: &str) -> Result {
        crate::bail!("no on_error for the errback {errback:?}: {}", failure.message())
    }

    /// Called when nothing is left. Schedule a request or answer true to keep the crawl open.
    fn on_idle(&mut self) -> Result<bool> {
        Ok(false)
    }
}

/// What becomes of the request in hand.
pub enum Verdict {
    /// Go on to the next middleware.
    Proceed,
    /// Use this response.
    Respond(Response),
    /// Send this request to the frontier in its place.
    Reschedule(Request),
    /// Give it up, for this reason.
    Discard(String),
}

/// Stands between the frontier and the network.
pub trait DownloaderMiddleware {
    /// Its order, and when it is called.
    fn part(&self) -> Part {
        Part::default()
    }

    /// Runs from low order to high.
    fn process_request(&mut self, _request: &Request) -> Result<Verdict> {
        Ok(Verdict::Proceed)
    }

    /// Runs from high order to low.
    fn process_response(&mut self, _response: &Response) -> Result<Verdict> {
        Ok(Verdict::Proceed)
    }

    /// Runs from high order to low on a failed download or a drop.
    fn process_exception(&mut self, _failure: &Failure) -> Result<Verdict> {
        Ok(Verdict::Proceed)
    }
}

/// What a spider put out.
pub struct Output {
    /// On their way to the frontier.
    pub requests: Vec<Request>,
    /// On their way to the pipelines, each as JSON text.
    pub items: Vec<String>,
}

/// Stands between the downloader and the spider.
pub trait SpiderMiddleware {
    /// Its order, and when it is called.
    fn part(&self) -> Part {
        Part::default()
    }

    /// Runs from high order to low on each batch of start requests.
    fn process_start_requests(&mut self, _requests: &mut Vec<Request>) -> Result {
        Ok(())
    }

    /// Runs from low order to high. A reason keeps the response from its callback.
    fn process_spider_input(&mut self, _response: &Response) -> Result<Option<String>> {
        Ok(None)
    }

    /// Runs from high order to low. There is no response after a failed download.
    fn process_spider_output(
        &mut self,
        _origin: &Request,
        _response: Option<&Response>,
        _output: &mut Output,
    ) -> Result {
        Ok(())
    }

    /// Runs from high order to low on a rejected response or an error of the spider. True means handled.
    fn process_spider_exception(&mut self, _failure: &Failure) -> Result<bool> {
        Ok(false)
    }
}

/// The fields of an item, in the spider's order.
pub type Item = serde_json::Map<String, Value>;

/// What becomes of an item.
pub enum ItemVerdict {
    /// It goes on, as it now is.
    Keep,
    /// It is dropped, for this reason.
    Discard(String),
}

/// Sees each item on its way to the feeds.
pub trait Pipeline {
    /// Its order.
    fn part(&self) -> Part {
        Part::default()
    }

    /// Runs from low order to high.
    fn process_item(&mut self, item: &mut Item) -> Result<ItemVerdict>;

    /// Here so that only a plugin that is a pipeline carries the code that reads an item.
    #[doc(hidden)]
    fn process_json(&mut self, json: &str) -> Result<Result<String, String>> {
        let mut item = serde_json::from_str(json)?;
        Ok(match self.process_item(&mut item)? {
            ItemVerdict::Keep => Ok(serde_json::to_string(&item)?),
            ItemVerdict::Discard(reason) => Err(reason),
        })
    }
}
