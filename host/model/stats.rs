//! Counters, under Scrapy's names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Name;

/// One change to a counter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Change {
    /// Adds to it.
    Add(i64),
    /// Raises it to at least this.
    Max(i64),
    /// Replaces it with this JSON text.
    Set(String),
}

impl Change {
    /// Applies the change to a value. One that is no integer counts as 0.
    pub fn apply(&self, value: &mut Value) {
        *value = match self {
            Self::Add(amount) => value.as_i64().unwrap_or(0).saturating_add(*amount).into(),
            Self::Max(least) => value.as_i64().map_or(*least, |held| held.max(*least)).into(),
            Self::Set(json) => serde_json::from_str(json).unwrap_or_default(),
        };
    }
}

/// The changes that one request makes to the counters.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Counts(pub Vec<(Name, Change)>);

impl Counts {
    /// Adds to a counter with a fixed name.
    pub fn add(&mut self, name: &'static str, amount: usize) {
        self.add_named(Name::const_new(name), amount);
    }

    /// Adds to a counter.
    pub fn add_named(&mut self, name: Name, amount: usize) {
        if amount > 0 {
            self.0.push((name, Change::Add(amount as i64)));
        }
    }
}

/// The values of all counters.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Stats(foldhash::HashMap<Name, Value>);

impl Stats {
    /// Applies a request's changes.
    pub fn apply(&mut self, counts: &Counts) {
        for (name, change) in &counts.0 {
            match self.0.get_mut(name) {
                Some(value) => change.apply(value),
                None => change.apply(self.0.entry(name.clone()).or_default()),
            }
        }
    }

    /// Replaces a value.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.into(), value.into());
    }

    /// A value.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// A counter, or 0.
    pub fn count(&self, name: &str) -> u64 {
        self.get(name).and_then(Value::as_u64).unwrap_or(0)
    }

    /// All values, by name.
    pub fn sorted(&self) -> BTreeMap<&str, &Value> {
        self.0.iter().map(|(name, value)| (name.as_str(), value)).collect()
    }
}
