//! A page's links: found, filtered, resolved, and spared when the crawl has met them before.

mod filter;
mod find;
mod follow;
mod memo;
mod resolve;
mod scrapy;

pub use filter::Filter;
pub use find::{Found, find};
pub use follow::{Followed, follow};
pub use memo::LinkMemo;
pub use resolve::Resolver;
