//! A web crawler with Scrapy's architecture, whose spiders and middlewares are sandboxed Wasm components.

pub mod config;
pub mod document;
pub mod download;
pub mod engine;
mod error;
pub mod feed;
pub mod frontier;
pub mod job;
pub mod links;
pub mod middleware;
pub mod model;
pub mod toolchain;

pub use error::{Error, Result};
