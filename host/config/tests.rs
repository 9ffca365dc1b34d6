use serde_json::json;

use super::table::{budget, crawl, limits, middleware, network};
use super::*;

fn error_of(name: &str, value: &str) -> String {
    Settings::default().set_written(name, value).unwrap_err().to_string()
}

fn adopt(
    settings: &mut Settings,
    name: &str,
    value: serde_json::Value,
    grant: Option<&str>,
) -> crate::Result<()> {
    let mut grants = Grants::default();
    grant.inspect(|grant| grants.add(grant).unwrap());
    settings.adopt("shop", &[SpiderSetting::new(name, &value).unwrap()], &grants)
}

#[test]
fn both_kinds_of_name_set_the_same_value() {
    let mut settings = Settings::default();
    settings.set("DEPTH_LIMIT", " 8 ").unwrap().set("downloader.delay", "250ms").unwrap();
    assert_eq!(settings.plugin_config("depth", true)["limit"], 8);
    assert_eq!(settings.visible("DOWNLOAD_DELAY", false), Some(json!(0.25)));
}

#[test]
fn no_name_is_used_twice() {
    let mut names: Vec<_> = table::all().flat_map(|row| row.scrapy_names.iter().chain([&row.name])).collect();
    names.sort();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}

#[test]
fn a_wrong_name_or_value_says_what_is_right() {
    assert!(error_of("downloader.concurency", "1").ends_with("did you mean downloader.concurrency?"));
    assert!(error_of("DEPTH_LIMT", "1").ends_with("did you mean DEPTH_LIMIT?"));
    assert!(error_of("per-host", "1").ends_with("did you mean downloader.per-host?"));
    assert!(error_of("CONCURRENT_REQUESTS", "0").contains("from 1 to"));
    assert!(error_of("scheduler.order", "deep").contains("priority, bfs, dfs"));
    assert!(!error_of("proxies", "http://ann:hunter2@proxy.test").contains("hunter2"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "DOWNLOAD_DELAY = 2\n[proxies]\neu = 'http://eu.test'\n[plugins.mine]\norder = 5\npath = 'mine.wasm'\n\
                limits = { memory = '1MiB' }\nsites = { 'a.test' = 1 }\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.into(), format!("\u{feff}{}", text.replace('\n', " \r\n\r\n")).into_bytes(), utf16] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("c.toml"), saved).unwrap();
        let mut settings = Settings::default();
        settings.load(&folder.path().join("c.toml")).unwrap();
        assert_eq!(settings.get(&crawl::DELAY), Seconds(2.0));
        assert_eq!(settings.get(&network::PROXIES)["eu"], "http://eu.test");
        assert_eq!(settings.limit("mine", &limits::MEMORY), 1 << 20);
        assert_eq!(settings.plugin("mine").path, Some(folder.path().join("mine.wasm")));
        assert_eq!(json!(settings.plugin_config("mine", false)), json!({"sites": {"a.test": 1}}));
    }
}

#[test]
fn a_spider_may_slow_down_and_needs_a_grant_to_speed_up() {
    for (wanted, grant, expected) in [(2, None, 2), (32, None, 4), (32, Some("limits"), 32)] {
        let mut settings = Settings::default();
        adopt(&mut settings, "CONCURRENT_REQUESTS_PER_DOMAIN", json!(wanted), grant).unwrap();
        assert_eq!(settings.get(&crawl::PER_HOST), expected);
    }
    let mut settings = Settings::default();
    adopt(&mut settings, "budget.queue-memory", json!(0), None).unwrap();
    assert_ne!(settings.get(&budget::QUEUE_MEMORY), 0);
}

#[test]
fn turning_robots_off_needs_the_grant_and_the_operator_wins() {
    let mut settings = Settings::default();
    let refusal = adopt(&mut settings, "ROBOTSTXT_OBEY", json!(false), None).unwrap_err();
    assert!(refusal.to_string().contains("--grant robots"));
    settings.set("ROBOTSTXT_OBEY", true).unwrap();
    adopt(&mut settings, "ROBOTSTXT_OBEY", json!(false), Some("robots")).unwrap();
    assert!(settings.get(&middleware::ROBOTSTXT));
}

#[test]
fn no_text_panics_a_setting() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = [
        "1",
        "-",
        ".",
        "e",
        "999999999999",
        "ms",
        "GiB",
        "[",
        "]",
        "{",
        "}",
        "\"",
        ",",
        "é",
        " ",
        "inf",
        "_",
    ];
    for row in table::all() {
        for _ in 0..200 {
            let written: String =
                (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Some(value) = row.kind.normalise(&written.as_str().into()) {
                assert_eq!(row.kind.normalise(&value), Some(value), "{} = {written}", row.name);
            }
        }
    }
}
