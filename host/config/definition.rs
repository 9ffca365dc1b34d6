//! What the table says about one setting.

use std::marker::PhantomData;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::{Kind, table};
use crate::model::shortened;

/// One row of the table of settings.
#[derive(Debug)]
pub struct Definition {
    /// The dotted name.
    pub name: &'static str,
    /// Scrapy's names for it.
    pub scrapy_names: &'static [&'static str],
    /// What its value must be.
    pub kind: Kind,
    /// As one would type it; empty for none.
    pub default: &'static str,
    /// What a spider's own settings may do to it.
    pub spider_may: SpiderMay,
    /// For the reference.
    pub doc: &'static str,
}

/// What a spider's own settings may do to a setting. The operator's value wins in every case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SpiderMay {
    /// Anything.
    Set,
    /// Lower it. More is clamped without the `limits` grant.
    Lower,
    /// The same, for a limit where 0 means none.
    Tighten,
    /// Raise it or turn it on. Less is clamped without the `limits` grant.
    Raise,
    /// Change it only with this grant; else the start is refused.
    SetWith(&'static str),
    /// Give its own, but never read the operator's.
    SetSecret,
    /// Read it, and no more.
    Read,
    /// Neither read nor change it.
    Nothing,
}

/// A setting together with the type of its value, for [`Settings::get`](super::Settings::get).
#[derive(Debug)]
pub struct Key<T>(pub Definition, pub(super) PhantomData<T>);

/// The type of a [`Kind::Time`] setting.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct Seconds(pub f64);

impl Seconds {
    /// As a duration.
    pub fn duration(self) -> Duration {
        Duration::from_secs_f64(self.0)
    }
}

impl Definition {
    /// The setting with this dotted or Scrapy name.
    pub fn named(name: &str) -> Option<&'static Self> {
        table::all().find(|row| row.name == name || row.scrapy_names.contains(&name))
    }

    /// The known name that is nearest to a wrong one, as the end of a message.
    pub fn suggest(wrong: &str) -> String {
        let names = table::all().flat_map(|row| row.scrapy_names.iter().copied().chain([row.name]));
        let same_ending = || table::all().find(|row| row.name.ends_with(&format!(".{wrong}")));
        match (did_you_mean(wrong, names), same_ending()) {
            (_, Some(row)) => format!("; did you mean {}?", row.name),
            (nearest, None) => nearest,
        }
    }

    /// Whether the value must stay out of messages and listings.
    pub fn is_secret(&self) -> bool {
        self.kind != Kind::Path && matches!(self.spider_may, SpiderMay::SetSecret | SpiderMay::Nothing)
    }

    pub(super) fn default_value(&self) -> Value {
        match (self.default, self.kind) {
            ("", Kind::Table(_)) => Value::Object(Default::default()),
            ("", Kind::List(_)) => Value::Array(Vec::new()),
            ("", _) => Value::Null,
            (written, kind) => kind.normalise(&written.into()).expect("a test reads every default"),
        }
    }

    /// Checks a value that was given under `name`.
    pub(super) fn check(&self, name: &str, value: &Value) -> Result<Value, String> {
        self.kind.normalise(value).ok_or_else(|| {
            let given = if self.is_secret() {
                String::new()
            } else {
                format!(", not {}", shortened(&value.to_string()))
            };
            format!("setting {name} must be {}{given}", self.kind.expectation())
        })
    }
}

/// "; did you mean …?" for the nearest of some names, or nothing if none is near.
pub fn did_you_mean<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let wrong = shortened(wrong).to_lowercase();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&wrong, &name.to_lowercase());
    let nearest = names.into_iter().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest
        .filter(|(likeness, _)| *likeness >= 0.55)
        .map(|(_, name)| format!("; did you mean {name}?"))
        .unwrap_or_default()
}
