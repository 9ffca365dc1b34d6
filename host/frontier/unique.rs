//! `--unique`: items that repeat the value of a field are dropped.

use serde_json::Value;
use sha1::{Digest, Sha1};

use super::{Commit, counter};
use crate::model::{Change, Fingerprint, Name};

/// What stands for an item's value of a field. An item without one is never a repeat.
pub fn mark(field: &str, item: &str) -> Option<Fingerprint> {
    let fields: foldhash::HashMap<Name, &serde_json::value::RawValue> = serde_json::from_str(item).ok()?;
    let written = fields.get(field)?.get();
    // Parsing gives strings and nested values one spelling, but would round long numbers.
    let value = match written.as_bytes().first()? {
        b'n' => return None,
        b'"' | b'[' | b'{' => {
            let mut value: Value = serde_json::from_str(written).ok()?;
            value.sort_all_objects();
            value.to_string()
        }
        _ => written.into(),
    };
    Some(Fingerprint(Sha1::digest(format!("unique:{field}\0{value}")).into()))
}

/// The mark of each item of a commit.
pub fn marks(field: Option<&str>, commit: &Commit) -> Vec<Option<Fingerprint>> {
    field.map_or(Vec::new(), |field| commit.items.iter().map(|item| mark(field, item.as_json())).collect())
}

/// An errback's item tells of a failure, and must not take the value from the item that a retry brings.
pub fn is_final(commit: &Commit) -> bool {
    commit.failure.is_none() || commit.has_counted(counter::LOSSES)
}

/// Drops the items whose mark is not new.
pub fn retain(
    commit: &mut Commit,
    marks: &[Option<Fingerprint>],
    mut is_new: impl FnMut(Fingerprint) -> bool,
) {
    let (before, mut marks) = (commit.items.len(), marks.iter());
    commit.items.retain(|_| marks.next().copied().flatten().is_none_or(&mut is_new));
    let dropped = before - commit.items.len();
    if dropped > 0 {
        commit.counts.0.push((Name::const_new(counter::ITEMS), Change::Add(-(dropped as i64))));
        commit.counts.add("item_dropped_count", dropped);
        commit.counts.add(counter::REPEATS, dropped);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_compared_and_not_their_spelling() {
        let of = |item| mark("id", item);
        assert_eq!(of(r#"{"id":"é","a":1}"#), of(r#"{ "id": "\u00e9" }"#));
        assert_eq!(of(r#"{"id":{"a":1,"b":2}}"#), of(r#"{"id":{"b":2, "a":1}}"#));
        assert_ne!(of(r#"{"id":1}"#), of(r#"{"id":"1"}"#));
        assert_ne!(of(r#"{"id":123456789012345678901234}"#), of(r#"{"id":123456789012345678901235}"#));
        assert_eq!([of(r#"{"id":null}"#), of("{}")], [None, None]);
    }
}
