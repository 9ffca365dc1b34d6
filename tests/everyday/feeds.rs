//! Each format, read back by Python's readers.

use super::*;

const FEEDS: [&str; 8] =
    ["a.jsonl", "a.json", "a.csv", "a.xml", "a.jsonl.gz", "a.json.gz", "a.csv.gz", "a.xml.gz"];

/// Has the scripted spider emit these items into the feeds, under one flag.
fn emit(scratch: &Scratch, items: &Value, flag: &str, feeds: &[&str]) -> Run {
    let own = [guest("scripted-spider"), "-a".into(), format!("items={items}")];
    let feeds = feeds.iter().flat_map(|feed| [flag, feed]).map(String::from);
    scratch.crawl(&Vec::from_iter(own.into_iter().chain(feeds)))
}

/// Both the plain feed of a format and its gzipped twin.
fn read(scratch: &Scratch, format: &str) -> Value {
    let [plain, packed] = ["", ".gz"].map(|ending| {
        let feed = scratch.path(&format!("a.{format}{ending}"));
        let output = python().arg(project("tests/everyday/read_feed.py")).arg(feed).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    });
    assert_eq!(plain, packed);
    plain
}

#[test]
fn awkward_items_come_back_whole_in_every_format() {
    let text = "a,\"b\"\r\n<c>&]]>\u{1}\u{1b}é😀";
    let items = json!([
        {"z": text, "nested": {"list": [1, {"k": "v"}]}, "unit price": -1.5},
        {"1st": "=cmd()", "z": null},
        {"late": "@SUM(A1)", "1st": "+1 555", "big": 9_007_199_254_740_993_u64},
    ]);
    let scratch = Scratch::new();
    emit(&scratch, &items, "-O", &FEEDS).exits(0);
    for format in ["jsonl", "json"] {
        assert_eq!(read(&scratch, format).to_string(), items.to_string());
    }
    let table = json!([
        ["z", "nested", "unit price", "1st", "late", "big"],
        [text, r#"{"list":[1,{"k":"v"}]}"#, "-1.5", "", "", ""],
        ["", "", "", "'=cmd()", "", ""],
        ["", "", "", "'+1 555", "'@SUM(A1)", "9007199254740993"],
    ]);
    assert_eq!(read(&scratch, "csv"), table);
    let tree = json!([
        {"z": text.replace(['\u{1}', '\u{1b}'], "\u{fffd}"), "nested": {"list": ["1", {"k": "v"}]}, "unit price": "-1.5"},
        {"1st": "=cmd()", "z": ""},
        {"late": "@SUM(A1)", "1st": "+1 555", "big": "9007199254740993"},
    ]);
    assert_eq!(read(&scratch, "xml"), tree);
}

#[test]
fn adding_to_a_feed_leaves_one_document_with_one_header() {
    let scratch = Scratch::new();
    for items in [json!([]), json!([{"a": "1"}]), json!([]), json!([{"b": "2", "a": "3"}])] {
        emit(&scratch, &items, "-o", &FEEDS).exits(0);
    }
    for format in ["jsonl", "json", "xml"] {
        assert_eq!(read(&scratch, format), json!([{"a": "1"}, {"b": "2", "a": "3"}]), "{format}");
    }
    assert_eq!(read(&scratch, "csv"), json!([["a", "b"], ["1", ""], ["3", "2"]]));
}

#[test]
fn a_feed_that_an_editor_has_saved_is_added_to_like_a_clean_one() {
    let scratch = Scratch::new();
    scratch
        .write("a.csv", "\u{feff}a,b\r\n1,2")
        .write("a.json", "\u{feff}[\r\n  {\"a\": \"1\"}\r\n]\r\n\r\n");
    scratch.write("a.jsonl", "{\"a\":\"1\"}");
    emit(&scratch, &json!([{"a": "3"}]), "-o", &["a.csv", "a.json", "a.jsonl"]).exits(0);
    let text = |name| scratch.read(name).replace('\u{feff}', "");
    assert_eq!(Vec::from_iter(text("a.csv").lines()), ["a,b", "1,2", "3,"]);
    assert_eq!(serde_json::from_str::<Value>(&text("a.json")).unwrap(), json!([{"a": "1"}, {"a": "3"}]));
    assert_eq!(json_lines(&text("a.jsonl")).len(), 2);
}

#[test]
fn a_file_that_cannot_be_added_to_is_refused_unchanged() {
    let scratch = Scratch::new();
    for (name, content) in [("a.json", "{\"no\": \"list\"}"), ("a.xml", "<other/>"), ("a.csv.gz", "plain")] {
        emit(scratch.write(name, content), &json!([{"a": 1}]), "-o", &[name]).exits(1).says(name);
        assert_eq!(scratch.read(name), content);
    }
    emit(&scratch, &json!([]), "-o", &["a.xlsx"]).exits(2).says("a.xlsx");
    emit(&scratch, &json!([{"a": 1}]), "-o", &["/dev/full"]).exits(1).says("No space left");
}
