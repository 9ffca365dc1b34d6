//! The middlewares and pipelines that are part of the host.

mod cookies;
mod httpcache;
mod httpcompression;
mod httpproxy;
mod offsite;
mod robotstxt;
mod stats;

use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::{DownloaderMiddleware, Handler, Hooks, Lifecycle, Part};
use crate::Result;
use crate::engine::Context;

/// What a native plugin is once it is open.
#[derive(Default)]
pub struct Opened {
    /// With none it is idle.
    pub parts: Vec<Part>,
    /// How to close it.
    pub lifecycle: Option<Arc<dyn Lifecycle>>,
}

impl Opened {
    fn downloader(order: i32, hooks: Hooks, middleware: impl DownloaderMiddleware + 'static) -> Self {
        Self::shared_downloader(order, hooks, Arc::new(middleware))
    }

    fn shared_downloader(order: i32, hooks: Hooks, middleware: Arc<dyn DownloaderMiddleware>) -> Self {
        Self { parts: vec![Part::new(order, hooks, Handler::Downloader(middleware))], lifecycle: None }
    }
}

/// Opens a native plugin from the crawl's settings.
pub type Open = fn(Arc<Context>) -> BoxFuture<'static, Result<Opened>>;

/// Every native plugin, by name.
pub const NATIVE: &[(&str, Open)] = &[
    ("cookies", |context| Box::pin(cookies::open(context))),
    ("files", |context| Box::pin(crate::files::open(context))),
    ("httpcache", |context| Box::pin(httpcache::open(context))),
    ("httpcompression", |context| Box::pin(httpcompression::open(context))),
    ("httpproxy", |context| Box::pin(httpproxy::open(context))),
    ("offsite", |context| Box::pin(offsite::open(context))),
    ("robotstxt", |context| Box::pin(robotstxt::open(context))),
    ("stats", |context| Box::pin(stats::open(context))),
    ("warc", |context| Box::pin(crate::archive::open(context))),
];
