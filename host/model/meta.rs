//! The JSON values that travel with a request.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Name;

/// JSON texts by key. They stay text, because most are only handed from one plugin to the next.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Meta(Vec<(Name, Name)>);

impl Meta {
    /// The JSON text under a key.
    pub fn json(&self, key: &str) -> Option<&str> {
        self.iter().find(|(held, _)| *held == key).map(|(_, json)| json)
    }

    /// The value under a key, if it is there and of this type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.json(key)?).ok()
    }

    /// Whether a key holds something other than false, null, 0 or "".
    pub fn flag(&self, key: &str) -> bool {
        self.json(key).is_some_and(|json| !matches!(json, "false" | "null" | "0" | "\"\""))
    }

    /// Stores text that is known to be JSON.
    pub fn set_json(&mut self, key: &str, json: &str) {
        match self.0.iter_mut().find(|(held, _)| held == key) {
            Some((_, held)) => *held = json.into(),
            None => self.0.push((key.into(), json.into())),
        }
    }

    /// Stores a value.
    pub fn set(&mut self, key: &str, value: impl Into<serde_json::Value>) {
        self.set_json(key, &value.into().to_string());
    }

    /// Forgets a key.
    pub fn remove(&mut self, key: &str) {
        self.0.retain(|(held, _)| held != key);
    }

    /// Keys and JSON texts, oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, json)| (key.as_str(), json.as_str()))
    }
}
