//! The middlewares and pipelines that are part of the host.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::{Lifecycle, Part};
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

/// Opens a native plugin from the crawl's settings.
pub type Open = fn(Arc<Context>) -> BoxFuture<'static, Result<Opened>>;

/// Every native plugin, by name.
pub const NATIVE: &[(&str, Open)] = &[];
