//! The host's side of the contract, one file per capability.

mod assets;
mod cache;
mod counters;
mod crawl;
mod documents;
mod filters;
mod headers;
mod json;
mod links;
mod request;
mod response;
mod setup;
mod sitemaps;
mod store;
mod system;
mod urls;

use std::time::Duration;

pub use cache::Caches;
pub use counters::Counters;
pub use crawl::item_weight;
pub use setup::{Activation, DeclaredPart};

/// Passes a guest's own error on to it, where `?` would trap.
macro_rules! or_tell_guest {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Ok(Err(error.to_string())),
        }
    };
}

use or_tell_guest;

/// A guest's seconds, which may be negative, huge or not a number.
fn duration(seconds: f64) -> Duration {
    const YEAR: f64 = 365.0 * 86400.0;
    Duration::try_from_secs_f64(seconds.min(YEAR)).ok().filter(|_| !seconds.is_nan()).unwrap_or_default()
}
