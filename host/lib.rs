//! A web crawler with Scrapy's architecture, whose spiders and middlewares are sandboxed Wasm components.
//!
//! Describe a [`Crawl`] and run it on tokio:
//!
//! ```no_run
//! # async fn example() -> crawlbox::Result<()> {
//! let mut crawl = crawlbox::Crawl::new(["https://example.com"]);
//! crawl.settings.set("DEPTH_LIMIT", 2)?;
//! crawl.feeds.push(crawlbox::feed::Feed::Replace("pages.jsonl".into()));
//! let summary = crawl.run().await?;
//! println!("{} pages", summary.totals.pages);
//! # Ok(())
//! # }
//! ```
//!
//! A program that loads other people's plugins calls [`isolate_compiling`] first in `main`.
//!
//! The library logs through `tracing`, and writes nothing to stderr itself.

mod archive;
pub mod cache;
pub mod cli;
pub mod config;
pub mod crawl;
pub mod document;
pub mod download;
pub mod engine;
mod error;
pub mod feed;
mod files;
pub mod frontier;
pub mod job;
pub mod links;
pub mod middleware;
pub mod model;
pub mod python;
pub mod sandbox;
pub mod toolchain;

pub use crawl::{Crawl, Crawler};
pub use error::{Error, Result};
pub use sandbox::isolate_compiling;
