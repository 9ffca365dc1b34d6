//! The plugin's own store, which lives with the job. Values are kept as JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::bindings::crawlbox::plugin::store as host;
pub use crate::bindings::crawlbox::plugin::store::{delete, keys};

/// The value under a key.
#[track_caller]
pub fn get<T: DeserializeOwned>(key: &str) -> Result<Option<T>> {
    Ok(host::get(key).map(|json| serde_json::from_slice(&json)).transpose()?)
}

/// Stores a value. It is kept when the request in hand commits.
#[track_caller]
pub fn set(key: &str, value: impl Serialize) -> Result {
    Ok(host::set(key, &serde_json::to_vec(&value)?)?)
}
