//! The Rust SDK's config reader, which needs no host and so runs natively.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[path = "../../sdk/rust/src/config.rs"]
mod config;

#[derive(Debug, Default, Clone, PartialEq, Deserialize, Serialize)]
#[serde(default)]
struct Options {
    max_pages: u32,
    shift: i64,
    ratio: f64,
    strict: bool,
    label: String,
    ceiling: Option<u16>,
    codes: Vec<u16>,
    words: Vec<String>,
    weights: BTreeMap<String, i32>,
}

fn read<T: serde::de::DeserializeOwned>(table: Value) -> Result<T, String> {
    config::read(table.as_object().unwrap().clone()).map_err(|error| error.to_string())
}

#[test]
fn text_stands_for_any_value() {
    let options: Options = read(json!({
        "max-pages": " 5 ", "strict": "True", "label": "007", "ceiling": "9", "codes": "404", "words": "a, b",
        "weights": "{\"a\": \"2\"}", "start-urls": ["http://a.test/"],
    }))
    .unwrap();
    let expected = json!({
        "max_pages": 5, "shift": 0, "ratio": 0.0, "strict": true, "label": "007", "ceiling": 9, "codes": [404],
        "words": ["a, b"], "weights": {"a": 2},
    });
    assert_eq!(json!(options), expected);
}

#[test]
fn errors_name_the_key() {
    #[derive(Debug, Deserialize)]
    struct Nothing;
    assert_eq!(read::<Nothing>(json!({"a": 1})).unwrap_err(), "unknown key a; it takes none");
    for (key, value) in
        [("max_page", "1"), ("max_pages", "-1"), ("max_pages", "many"), ("strict", "2"), ("codes", "[70000]")]
    {
        let error = read::<Options>(json!({ key: value })).unwrap_err();
        assert!(error.contains(key), "{error}");
    }
}

fn word(random: &mut fastrand::Rng) -> String {
    let pieces = ["1", "-", ".", "e", "[", "]", "{", "}", "\"", ",", " ", "é", "True", "null", "\\"];
    (0..random.usize(..6)).map(|_| random.choice(pieces).unwrap()).collect()
}

#[test]
fn a_config_reads_the_same_as_values_and_as_text() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..2000 {
        let options = Options {
            max_pages: random.u32(..),
            shift: random.i64(..),
            ratio: f64::from(random.i16(..)) / 8.0,
            strict: random.bool(),
            label: word(&mut random),
            ceiling: Some(random.u16(..)),
            codes: (0..random.usize(..3)).map(|_| random.u16(..)).collect(),
            words: (0..random.usize(..3)).map(|_| word(&mut random)).collect(),
            weights: (0..random.usize(..3)).map(|_| (word(&mut random), random.i32(..))).collect(),
        };
        let values = json!(options);
        let as_text = |(key, value): (&String, &Value)| {
            (key.replace('_', "-"), value.as_str().map_or_else(|| value.to_string(), String::from))
        };
        let typed: Value = values.as_object().unwrap().iter().map(as_text).collect();
        assert_eq!(read(typed).as_ref(), Ok(&options));
        assert_eq!(read(values), Ok(options));
    }
}

#[test]
fn any_text_is_read_or_refused_by_its_key() {
    let mut random = fastrand::Rng::with_seed(7);
    let keys: Vec<_> = json!(Options::default()).as_object().unwrap().keys().cloned().collect();
    for _ in 0..20_000 {
        let key = random.choice(&keys).unwrap();
        if let Err(error) = read::<Options>(json!({ key: word(&mut random) })) {
            assert!(error.starts_with(key), "{error}");
        }
    }
}
