//! JSON that comes from a guest.

use super::super::state::{Answer, State};
use crate::model::Item;

/// What one value can take once it is parsed, with its key and the slack of its list. Its text can be two bytes.
const BYTES_PER_VALUE: usize = 128;

/// Checks that a text is JSON.
pub fn check(json: &str) -> Result<(), String> {
    serde_json::from_str::<serde::de::IgnoredAny>(json)
        .map(drop)
        .map_err(|cause| format!("not valid JSON: {cause}"))
}

/// About the bytes that a text takes once it is parsed.
pub fn parsed_size(json: &str) -> usize {
    let (mut values, mut is_in_text, mut is_escaped) = (1, false, false);
    for byte in json.bytes() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_text = !is_in_text,
            b',' | b'[' | b'{' if !is_in_text => values += 1,
            _ => {}
        }
    }
    json.len() + values * BYTES_PER_VALUE
}

impl State {
    /// Feeds and pipelines of the host parse an item, so it must fit the plugin's memory in that form too.
    pub(in super::super) fn read_item(&self, json: String) -> Answer<Item> {
        let limits = self.limits();
        self.sized(json.len(), || {
            if json.len() > limits.memory / (BYTES_PER_VALUE + 2) && parsed_size(&json) > limits.memory {
                return Err(limits.out_of_memory());
            }
            Ok(Item::from_json(json))
        })?
    }
}
