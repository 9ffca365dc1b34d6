//! What a crawl is for.

use serde::de::IgnoredAny;

use super::shortened;

/// A JSON object on one line, with its fields in the spider's order.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Item(String);

/// Deep enough for any real item, and shallow enough for every JSON reader.
const MAX_DEPTH: usize = 100;

impl Item {
    /// Checks JSON text that came from a plugin.
    pub fn from_json(mut json: String) -> Result<Self, String> {
        if !json.trim_ascii_start().starts_with('{') {
            return Err(format!("an item must be a JSON object, not {}", shortened(&json)));
        }
        let not_json = |cause| format!("an item is not valid JSON: {cause}");
        let count = |bytes: u8| memchr::memchr_iter(bytes, json.as_bytes()).count();
        let has_surrogate = memchr::memchr_iter(b'\\', json.as_bytes())
            .any(|at| matches!(json.as_bytes()[at + 1..], [b'u', b'd' | b'D', ..]));
        if has_surrogate || count(b'{') + count(b'[') > MAX_DEPTH {
            // Only a full parse refuses lone surrogates and endless nesting.
            serde_json::from_str::<serde_json::Value>(&json).map_err(not_json)?;
        } else {
            serde_json::from_str::<IgnoredAny>(&json).map_err(not_json)?;
        }
        // JSON has raw line breaks only between tokens. DEL and the C1 controls, which terminals act on, can
        // stand only in strings.
        if memchr::memchr3(b'\n', b'\r', 0x7f, json.as_bytes()).is_some() || has_c1_control(&json) {
            json = json.chars().fold(String::with_capacity(json.len()), |mut clean, c| {
                match c {
                    '\n' | '\r' => {}
                    '\u{7f}'..='\u{9f}' => clean.push_str(&format!("\\u{:04x}", c as u32)),
                    _ => clean.push(c),
                }
                clean
            });
        }
        Ok(Self(json))
    }

    /// An item with these fields.
    pub fn from_fields(fields: serde_json::Map<String, serde_json::Value>) -> Result<Self, String> {
        Self::from_json(serde_json::Value::Object(fields).to_string())
    }

    /// The JSON text.
    pub fn as_json(&self) -> &str {
        &self.0
    }

    /// The fields. Fails only for a number that no float can hold.
    pub fn fields(&self) -> Result<serde_json::Map<String, serde_json::Value>, serde_json::Error> {
        serde_json::from_str(&self.0)
    }
}

impl From<Item> for String {
    fn from(item: Item) -> Self {
        item.0
    }
}

fn has_c1_control(text: &str) -> bool {
    memchr::memchr_iter(0xc2, text.as_bytes()).any(|at| text.as_bytes()[at + 1] < 0xa0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_is_one_harmless_line() {
        let item = Item::from_json("{\r\n \"a\": \"x\u{9b}\u{7f}é\\n\"\n}\n".into()).unwrap();
        assert_eq!(item.as_json(), r#"{ "a": "x\u009b\u007fé\n"}"#);
    }

    #[test]
    fn only_objects_that_others_can_read_are_items() {
        let deep = format!("{{\"a\":{}{}}}", "[".repeat(500), "]".repeat(500));
        for bad in ["[1]", "3", "{", "{} {}", r#"{"a":NaN}"#, r#"{"a":"\ud800"}"#, &deep] {
            assert!(Item::from_json(bad.into()).is_err(), "{bad}");
        }
        assert!(Item::from_json(r#"{"a":"\ud83d\ude00"}"#.into()).is_ok());
    }
}
