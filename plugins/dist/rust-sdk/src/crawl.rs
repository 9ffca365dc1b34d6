//! The running crawl.

use std::cell::RefCell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Result;
use crate::bindings::crawlbox::plugin::crawl as host;
pub use crate::bindings::crawlbox::plugin::crawl::{count, count_max, in_scope, pause_host, proxies, stop};
pub use crate::bindings::crawlbox::plugin::system::{now, random};

thread_local! {
    static START_URLS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn remember_start_urls(urls: Option<&Value>) {
    let urls = urls.and_then(Value::as_array).into_iter().flatten();
    START_URLS.set(urls.filter_map(Value::as_str).map(String::from).collect());
}

/// The URLs that the operator gave as targets.
pub fn start_urls() -> Vec<String> {
    START_URLS.with_borrow(Clone::clone)
}

/// Puts out an item: anything that serializes to a JSON object.
#[track_caller]
pub fn emit(item: impl Serialize) -> Result {
    Ok(host::emit(&serde_json::to_string(&item)?)?)
}

/// A setting, by dotted name or by Scrapy's, if it is there and of this type.
pub fn setting<T: DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_str(&host::setting(name)?).ok()
}

/// A counter, or a value that [`set_stat`] gave.
pub fn stat<T: DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_str(&host::stat(name)?).ok()
}

/// Keeps a value among the counters.
#[track_caller]
pub fn set_stat(name: &str, value: impl Serialize) -> Result {
    Ok(host::set_stat(name, &serde_json::to_string(&value)?)?)
}
