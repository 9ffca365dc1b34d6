//! Write crawlbox spiders, middlewares and pipelines in Rust.
//!
//! A plugin is a struct that is read from its config, with [`Plugin`] and one trait per role:
//!
//! ```ignore
//! use crawlbox_sdk::prelude::*;
//!
//! #[derive(Deserialize)]
//! struct Stamp;
//!
//! impl Plugin for Stamp {}
//!
//! impl DownloaderMiddleware for Stamp {
//!     fn process_request(&mut self, request: &Request) -> Result<Verdict> {
//!         request.set_header("X-Plugin", "stamp")?;
//!         Ok(Verdict::Proceed)
//!     }
//! }
//!
//! plugin!(Stamp: DownloaderMiddleware);
//! ```
//!
//! A [`Request`], [`Response`], [`Failure`] or [`Node`] lives in the host, and only until the hook returns.
//! Keep its values, never the thing itself.

mod bindings;
mod config;
pub mod crawl;
mod error;
mod exports;
mod links;
mod log;
mod print;
mod redirect;
mod request;
mod response;
mod roles;
mod select;
pub mod store;

pub use bindings::crawlbox::plugin::http::{Cookie, Dedupe, Header, Refresh};
pub use bindings::crawlbox::plugin::links::Link;
pub use bindings::crawlbox::plugin::setup::Hooks;
pub use bindings::crawlbox::plugin::sitemaps::{Entry as SitemapEntry, Sitemap};
pub use bindings::crawlbox::plugin::urls;
pub use error::{Error, Result};
pub use links::Links;
pub use redirect::Hop;
pub use request::Request;
pub use response::{Failure, Response};
pub use roles::*;
pub use select::{Document, Node, Query, Shape, check_selector};
pub use serde_json;

/// What most plugins need.
pub mod prelude {
    pub use serde::{Deserialize, Serialize};
    pub use serde_json::{Value, json};

    pub use crate::crawl::{self, emit};
    pub use crate::roles::*;
    pub use crate::{Dedupe, Failure, Hooks, Links, Request, Response, Result, store, urls};
    pub use crate::{bail, debug, error, info, plugin, warning};
}

#[doc(hidden)]
pub mod for_macros {
    pub use crate::bindings::crawlbox::plugin::system::{Level, log, log_enabled};
    pub use crate::exports::{Entry, Roles};
    pub use crate::print::print;
}
