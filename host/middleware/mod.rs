//! The traits of the four roles, and the chains that run them. Native and Wasm parts are alike here.

mod chains;
mod downloader_chain;
pub mod native;
mod part;
mod spider_chain;

use std::sync::Arc;

use async_trait::async_trait;

use crate::frontier::Commit;
use crate::model::{Failure, Item, Request, Response};
pub use chains::{Chains, Stage};
pub use downloader_chain::{Download, Fetched};
pub use part::{Handler, Hooks, Lifecycle, Loaded, Origin, Part, Trigger};
pub use spider_chain::Scraped;

/// One request on its way, with all that has come of it so far.
pub struct Visit {
    /// The request in hand. In a hook that has none, it is a placeholder.
    pub request: Request,
    /// What hooks have put out and the chains have yet to pass on.
    pub output: Output,
    /// What will be committed with the request.
    pub commit: Commit,
    /// Whether the host fetches this for itself, as it does robots.txt.
    pub is_hosts: bool,
    /// Whether the gate lets it reach any public host, as it does a redirect of robots.txt.
    pub may_leave_scope: bool,
    /// Where the body of a 2xx response goes, if not into memory.
    pub spool: Option<std::sync::Arc<tokio::sync::Mutex<crate::download::Spool>>>,
    /// A middleware whose `process_request` is to run again after all others, just before the network.
    pub last_word: Option<Arc<dyn DownloaderMiddleware>>,
    /// What each sandboxed plugin has added since the last commit.
    pub charges: Vec<Charges>,
}

/// The bytes that one plugin has added to a visit.
pub struct Charges {
    /// Tells it from the other plugins.
    pub plugin: usize,
    /// In requests and items.
    pub output: usize,
    /// In everything else.
    pub kept: usize,
}

impl Visit {
    /// The start of a request's way.
    pub fn new(request: Request) -> Self {
        Self {
            request,
            output: Output::default(),
            commit: Commit::default(),
            is_hosts: false,
            may_leave_scope: false,
            spool: None,
            last_word: None,
            charges: Vec::new(),
        }
    }

    /// For hooks that have no request in hand.
    pub fn without_request() -> Self {
        Self::new(Request::new("http://no-request.invalid/".parse().expect("a valid URL")))
    }
}

/// Requests and items that a hook has put out.
#[derive(Debug, Default)]
pub struct Output {
    /// On their way to the frontier.
    pub requests: Vec<Request>,
    /// On their way to the pipelines.
    pub items: Vec<Item>,
}

impl Output {
    /// Throws it all away.
    pub fn clear(&mut self) {
        self.requests.clear();
        self.items.clear();
    }
}

/// What a downloader middleware makes of the request in hand.
#[derive(Debug)]
pub enum Verdict {
    /// Go on to the next middleware.
    Proceed,
    /// Use this response.
    Respond(Box<Response>),
    /// Send this request to the frontier in its place.
    Reschedule(Box<Request>),
    /// Give it up. Unless the kind is `Plugin`, every `process_exception` may recover it.
    Fail(Failure),
}

/// Stands between the frontier and the network.
#[async_trait]
pub trait DownloaderMiddleware: Send + Sync {
    /// Runs from low order to high.
    async fn process_request(&self, _visit: &mut Visit) -> Verdict {
        Verdict::Proceed
    }

    /// Runs from high order to low.
    async fn process_response(&self, _visit: &mut Visit, _response: &mut Response) -> Verdict {
        Verdict::Proceed
    }

    /// Runs from high order to low.
    async fn process_exception(&self, _visit: &mut Visit, _failure: &Failure) -> Verdict {
        Verdict::Proceed
    }
}

/// Stands between the downloader and the spider. Its hooks change `visit.output` in place.
#[async_trait]
pub trait SpiderMiddleware: Send + Sync {
    /// Runs from high order to low.
    async fn process_start_requests(&self, _visit: &mut Visit) -> Result<(), Failure> {
        Ok(())
    }

    /// Runs from low order to high. A failure keeps the response from its callback.
    async fn process_input(&self, _visit: &mut Visit, _response: &mut Response) -> Result<(), Failure> {
        Ok(())
    }

    /// Runs from high order to low.
    async fn process_output(
        &self,
        _visit: &mut Visit,
        _response: Option<&mut Response>,
    ) -> Result<(), Failure> {
        Ok(())
    }

    /// Runs from high order to low. True means handled.
    async fn process_exception(
        &self,
        _visit: &mut Visit,
        _response: Option<&mut Response>,
        _failure: &Failure,
    ) -> Result<bool, Failure> {
        Ok(false)
    }
}

/// Sees each item on its way to the feeds.
#[async_trait]
pub trait Pipeline: Send + Sync {
    /// Gives the item to go on with. A failure of kind `Dropped` drops it without a loss.
    async fn process_item(&self, visit: &mut Visit, item: Item) -> Result<Item, Failure>;
}

/// What one call of [`Spider::start`] came to.
#[derive(Debug)]
pub struct StartBatch {
    /// Whether it began from the beginning, as it does after a trap.
    pub is_first: bool,
    /// Whether to call again.
    pub more: bool,
    /// Why it was cut short.
    pub failure: Option<Failure>,
}

/// Makes requests and items, and adds them to `visit.output`.
#[async_trait]
pub trait Spider: Send + Sync {
    /// Puts out the next batch of start requests.
    async fn start(&self, visit: &mut Visit) -> StartBatch;

    /// Handles a response.
    async fn parse(&self, visit: &mut Visit, response: &mut Response) -> Result<(), Failure>;

    /// Handles the failure of a request that names an errback. False if it has no such hook.
    async fn on_error(
        &self,
        visit: &mut Visit,
        response: Option<&mut Response>,
        failure: &Failure,
    ) -> Result<bool, Failure>;

    /// Called when nothing is left. True keeps the crawl open.
    async fn on_idle(&self, visit: &mut Visit) -> Result<bool, Failure>;
}
