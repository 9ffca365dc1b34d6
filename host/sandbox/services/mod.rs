//! The host's side of the contract, one file per capability.

mod assets;
mod crawl;
mod documents;
mod headers;
mod links;
mod request;
mod response;
mod setup;
mod sitemaps;
mod store;
mod system;
mod urls;

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use crate::document::Query;
use crate::engine::off_the_runtime;
use crate::links::Filter;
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

/// What an instance has had compiled, by its text.
#[derive(Default)]
pub struct Caches {
    css: Cache<Query, 1024>,
    xpath: Cache<Query, 1024>,
    either: Cache<Query, 1024>,
    filters: Cache<Filter, 32>,
}

/// Forgets everything when it is full, which only a plugin that makes up new texts all the time can notice.
struct Cache<T, const CAPACITY: usize>(HashMap<String, Arc<T>>);

impl<T, const CAPACITY: usize> Default for Cache<T, CAPACITY> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T, const CAPACITY: usize> Cache<T, CAPACITY> {
    const LONGEST_KEPT: usize = 16 << 10;

    fn get<E>(&mut self, text: &str, compile: impl FnOnce(&str) -> Result<T, E>) -> Result<Arc<T>, E> {
        if let Some(compiled) = self.0.get(text) {
            return Ok(compiled.clone());
        }
        if text.len() > Self::LONGEST_KEPT {
            return off_the_runtime(|| compile(text)).map(Arc::new);
        }
        if self.0.len() == CAPACITY {
            self.0.clear();
        }
        let compiled = Arc::new(compile(text)?);
        self.0.insert(text.into(), compiled.clone());
        Ok(compiled)
    }
}

/// A guest's seconds, which may be negative, huge or not a number.
fn duration(seconds: f64) -> Duration {
    const YEAR: f64 = 365.0 * 86400.0;
    Duration::try_from_secs_f64(seconds.min(YEAR)).ok().filter(|_| !seconds.is_nan()).unwrap_or_default()
}

/// Checks that a guest's text is JSON.
fn checked_json(json: &str) -> Result<(), String> {
    serde_json::from_str::<serde::de::IgnoredAny>(json)
        .map(drop)
        .map_err(|cause| format!("not valid JSON: {cause}"))
}
