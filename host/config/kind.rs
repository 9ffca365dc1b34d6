//! The kinds of value that a setting can have, and the ways that people write them.

use serde_json::Value;

/// Longer than any crawl, and short enough that no sum of times overflows.
const MAX_SECONDS: f64 = 1e9;

/// What a setting's value must be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// True or false.
    Switch,
    /// A whole number in this range.
    Whole(i64, i64),
    /// A number that is not negative.
    Number,
    /// Seconds, or a number with `ms`, `s`, `m`, `h` or `d`.
    Time,
    /// Bytes, or a number with a unit such as `MiB`.
    Size,
    /// Any text.
    Text,
    /// A file or folder. In a config file it is relative to that file.
    Path,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A list, which may be written with commas.
    List(&'static Kind),
    /// Names with values, which may be written as JSON.
    Table(&'static Kind),
}

impl Kind {
    /// Zero or more.
    pub const COUNT: Self = Self::Whole(0, i64::MAX);
    /// A sane number of things at once.
    pub const SLOTS: Self = Self::Whole(1, 100_000);
    /// What fits a priority or an order.
    pub const RANK: Self = Self::Whole(i32::MIN as i64, i32::MAX as i64);
    /// HTTP statuses.
    pub const STATUSES: Self = Self::List(&Self::Whole(100, 999));

    /// The value in its one normal form, or `None` if it is not of this kind.
    pub fn normalise(self, value: &Value) -> Option<Value> {
        let written = match value {
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            Value::Array(entries) => return self.normalise_list(entries),
            Value::Object(entries) => return self.normalise_table(entries),
            Value::Null => return None,
        };
        let word = written.trim().to_ascii_lowercase();
        Some(match self {
            Self::Switch => match word.as_str() {
                "true" | "1" | "yes" | "on" => true.into(),
                "false" | "0" | "no" | "off" => false.into(),
                _ => return None,
            },
            Self::Whole(least, most) => {
                let digits = word.replace('_', "");
                digits
                    .trim_end_matches(".0")
                    .parse::<i64>()
                    .ok()
                    .filter(|n| (least..=most).contains(n))?
                    .into()
            }
            Self::Number => quantity(&word, &[])?.into(),
            Self::Time => {
                let units =
                    [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86400.0)];
                quantity(&word, &units).filter(|seconds| *seconds <= MAX_SECONDS)?.into()
            }
            Self::Size => {
                let (k, m, g) = (1024.0, 1024.0 * 1024.0, 1024.0 * 1024.0 * 1024.0);
                let units =
                    [("b", 1.0), ("kb", 1e3), ("mb", 1e6), ("gb", 1e9), ("kib", k), ("mib", m), ("gib", g)];
                (quantity(&word, &units)?.min(2f64.powi(60)) as u64).into()
            }
            Self::Text => written.into(),
            Self::Path => Some(written).filter(|path| !path.is_empty())?.into(),
            Self::Choice(words) => (*words.iter().find(|choice| choice.eq_ignore_ascii_case(&word))?).into(),
            Self::List(_) | Self::Table(_) if word.starts_with(['[', '{']) => {
                return self.normalise(&serde_json::from_str(&written).ok()?);
            }
            Self::List(_) => {
                let entries = written.split(',').map(str::trim).filter(|entry| !entry.is_empty());
                return self.normalise_list(&entries.map(Value::from).collect::<Vec<_>>());
            }
            Self::Table(_) => return None,
        })
    }

    fn normalise_list(self, entries: &[Value]) -> Option<Value> {
        let Self::List(kind) = self else { return None };
        entries.iter().map(|entry| kind.normalise(entry)).collect()
    }

    fn normalise_table(self, entries: &serde_json::Map<String, Value>) -> Option<Value> {
        let Self::Table(kind) = self else { return None };
        // Scrapy's way to take an entry out is to set it to None.
        let present = entries.iter().filter(|(_, entry)| !entry.is_null());
        present.map(|(name, entry)| Some((name.clone(), kind.normalise(entry)?))).collect()
    }

    /// What to write, for an error message or the reference.
    pub fn expectation(self) -> String {
        match self {
            Self::Switch => "true or false".into(),
            Self::RANK => "a whole number".into(),
            Self::Whole(least, i64::MAX) => format!("a whole number, {least} or more"),
            Self::Whole(least, most) => format!("a whole number from {least} to {most}"),
            Self::Number => "a number, 0 or more".into(),
            Self::Time => "a time such as 2.5, 500ms or 10m".into(),
            Self::Size => "a size such as 1000000 or 64MiB".into(),
            Self::Text => "text".into(),
            Self::Path => "a path".into(),
            Self::Choice(words) => format!("one of {}", words.join(", ")),
            Self::List(kind) => format!("a list, each {}", kind.expectation()),
            Self::Table(kind) => format!("a table of names, each with {}", kind.expectation()),
        }
    }
}

fn quantity(word: &str, units: &[(&str, f64)]) -> Option<f64> {
    let number = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let scale = match &word[number.len()..] {
        "" => 1.0,
        unit => units.iter().find(|(name, _)| *name == unit)?.1,
    };
    let amount = number.trim().replace('_', "").parse::<f64>().ok()? * scale;
    (amount.is_finite() && amount >= 0.0).then_some(amount)
}
