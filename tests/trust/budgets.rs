//! The budgets of a whole crawl.

use std::time::Duration;

use crate::support::*;

/// Crawls a large tree with much in flight, and checks why it ended.
fn ended_by(setting: &str, reason: &str) -> (Site, Run) {
    let (scratch, site) = (Scratch::new(), Site::new());
    site.tree(100_000);
    let flags = ["-s", setting, "-s", "downloader.per-host=32", "--stats", "stats.json"];
    let run = scratch.crawl(&[&[site.url("/0").as_str()], &flags[..]].concat()).exits(0);
    assert_eq!(json_lines(&scratch.read("stats.json").replace('\n', ""))[0]["finish_reason"], reason);
    (site, run)
}

#[test]
fn pages_and_items_are_not_overshot_by_what_is_in_flight() {
    for (setting, reason, name) in [
        ("CLOSESPIDER_PAGECOUNT=75", "closespider_pagecount", "budget.pages"),
        ("CLOSESPIDER_ITEMCOUNT=75", "closespider_itemcount", "budget.items"),
    ] {
        let (site, run) = ended_by(setting, reason);
        assert_eq!((site.paths().len(), run.says(name).items().len()), (75, 75));
    }
}

#[test]
fn each_other_budget_ends_the_crawl_and_is_named() {
    for (name, value, reason) in [
        ("budget.bytes", "10KiB", "closespider_bytecount"),
        ("budget.queued", "50", "closespider_queuecount"),
        ("budget.queue-memory", "20KiB", "closespider_queuememory"),
    ] {
        let (site, run) = ended_by(&format!("{name}={value}"), reason);
        assert_eq!(run.says(name).items().len(), site.paths().len());
        assert!(site.paths().len() < 500);
    }
}

#[test]
fn errors_have_a_budget() {
    let site = Site::new();
    site.tree(100_000);
    let run = crawl(&[
        &guest("scripted-spider"),
        &site.url("/0"),
        "-a",
        &format!("requests=[{{\"url\":\"{}\"}}]", site.url("/0")),
        "-a",
        r#"error_at=["/1","/2"]"#,
        "-s",
        "CLOSESPIDER_ERRORCOUNT=2",
    ]);
    run.exits(3).says("budget.errors");
}

#[test]
fn the_time_budget_does_not_wait_for_a_download_that_hangs() {
    let site = Site::new();
    site.route("/", page("home", ["/hangs"])).handle("/hangs", |_| {
        std::thread::sleep(Duration::from_secs(600));
        Vec::new()
    });
    for (setting, name) in [
        ("CLOSESPIDER_TIMEOUT=2", "budget.time"),
        ("CLOSESPIDER_TIMEOUT_NO_ITEM=2", "budget.time-without-items"),
    ] {
        let run = crawl(&[&site.url("/"), "-s", setting, "-s", "DOWNLOAD_TIMEOUT=600"]).exits(0).says(name);
        assert_eq!(run.paths(), ["/"]);
    }
}
