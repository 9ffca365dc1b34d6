//! Exit codes, bad input, signals and the other commands.

use std::sync::Mutex;
use std::sync::mpsc;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::*;

#[test]
fn wrong_usage_stops_before_any_request_and_names_the_cause() {
    let site = Site::new();
    let scratch = Scratch::new();
    scratch.write("bad.toml", "[downloader]\nper-hots = 2").write("old.jsonl", "old\n");
    for (flags, message) in [
        (&["--feild", "a=b"][..], "--field"),
        (&["--field", "title"], "NAME=VALUE"),
        (&["--field", "title=h1["], "field title"),
        (&["--field", "url=a"], "already has the field url"),
        (&["--each", "//["], "//["),
        (&["--allow", "("], "regular expression"),
        (&["-s", "DEPTH_LIMIT=deep"], "DEPTH_LIMIT"),
        (&["-s", "NO_SUCH_THING=1"], "NO_SUCH_THING"),
        (&["-s", "plugins.depth.limt=1"], "did you mean limit?"),
        (&["-s", "plugins.dept.limit=1"], "did you mean depth?"),
        (&["-c", "bad.toml"], "did you mean downloader.per-host?"),
        (&["-c", "missing.toml"], "missing.toml"),
        (&["-a", "colour=red"], "colour"),
        (&["--grant", "everything"], "everything"),
        (&["--plugins", "nowhere"], "nowhere"),
        (&["ftp://127.0.0.1/"], "ftp"),
        (&["missing.wasm"], "missing.wasm"),
        (&["folow"], "did you mean follow?"),
        (&["depth"], "depth"),
        (&["shop", "--field", "a=b"], "not for a spider such as shop"),
        (&["-a", "start-urls=http://a.test"], "as targets"),
    ] {
        scratch.crawl(&[&[site.url("/").as_str(), "-O", "old.jsonl"], flags].concat()).exits(2).says(message);
    }
    assert!(site.hits().is_empty());
    assert_eq!(scratch.read("old.jsonl"), "old\n");
}

#[test]
fn a_crawl_that_fetches_nothing_fails_and_leaves_the_old_feed() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let scratch = Scratch::new();
    scratch.write("pages.jsonl", "old\n");
    scratch
        .crawl(&[&format!("http://{closed}/"), "-O", "pages.jsonl"])
        .exits(1)
        .says("nothing could be fetched");
    assert_eq!(scratch.read("pages.jsonl"), "old\n");
}

#[test]
fn feeds_and_stats_are_written() {
    let site = Site::new();
    site.tree(50);
    let scratch = Scratch::new();
    scratch
        .write("new.jsonl", "{\"old\":1}\n")
        .write("added.jsonl", "{\"old\":1}\n")
        .write("crawlbox.toml", "nonsense");
    let run =
        scratch.crawl(&[&site.url("/0"), "-O", "new.jsonl", "-o", "added.jsonl", "--stats", "stats.json"]);
    assert_eq!(run.exits(0).says("50 pages, 50 items").says("--config crawlbox.toml").stdout, "");
    assert_eq!(["new.jsonl", "added.jsonl"].map(|feed| json_lines(&scratch.read(feed)).len()), [50, 51]);
    let stats: Value = serde_json::from_str(&scratch.read("stats.json")).unwrap();
    assert_eq!((&stats["item_scraped_count"], &stats["request_depth_max"]), (&50.into(), &5.into()));
    assert_eq!(stats["finish_reason"], "finished");
}

/// A site whose page `/slow` is answered only when the sender says so.
fn site_with_a_slow_page() -> (Site, mpsc::Sender<()>) {
    let (release, released) = mpsc::channel();
    let (site, released) = (Site::new(), Mutex::new(released));
    site.route("/", page("", ["/slow"])).handle("/slow", move |_| {
        let _ = released.lock().unwrap().recv();
        page("", ["/never"])
    });
    (site, release)
}

#[test]
fn ctrl_c_finishes_what_is_in_flight_and_a_second_one_does_not() {
    for (presses, expected) in [(1, 2), (2, 1)] {
        let (site, release) = site_with_a_slow_page();
        let scratch = Scratch::new();
        let running = scratch.start(&["crawl", &site.url("/"), "-O", "pages.jsonl"]);
        eventually("the slow page is asked for", || !site.asked("/slow").is_empty());
        running.signal(Signal::INT);
        eventually("the signal is taken", || running.stderr().contains("Ctrl-C again"));
        if presses == 2 {
            running.signal(Signal::INT)
        } else {
            release.send(()).unwrap()
        }
        running.wait().exits(130);
        assert_eq!(json_lines(&scratch.read("pages.jsonl")).len(), expected);
        assert!(site.asked("/never").is_empty());
    }
}

#[test]
fn the_demo_crawls_its_shop() {
    let run = Scratch::new().run(&["demo", "--products", "90"]).exits(0);
    assert_eq!(run.items().len(), 90);
    assert_eq!(run.item("/product/7")["sku"], "SKU-000007");
}

#[test]
fn a_dropped_file_is_loaded_with_no_config_and_a_dropped_spider_waits_to_be_named() {
    let site = Site::new();
    site.route("/", leaf("home"));
    let scratch = Scratch::new();
    scratch.plugin("mine", "scripted-middleware").plugin("store", "shop");
    let listing = scratch.run(&["plugins"]).exits(0).stdout;
    let line = |name: &str| {
        listing
            .lines()
            .find(|line| line.contains(name))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert!(line("mine").starts_with("543 mine plugins/mine.wasm process-request"), "{listing}");
    assert!(
        line("depth").starts_with("900 depth stock Wasm") && line("store").contains("a spider"),
        "{listing}"
    );
    assert_eq!(scratch.crawl(&[site.url("/")]).exits(0).says("[mine] request /").items().len(), 1);
    assert_eq!(scratch.crawl(&["store", &site.url("/")]).exits(0).items().len(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_program_gets_the_items_through_a_channel() {
    let site = Site::new();
    site.tree(500);
    let (sender, mut items) = tokio::sync::mpsc::channel(1);
    let mut crawl = crawlbox::Crawl::new([site.url("/0")]);
    crawl.feeds.push(crawlbox::feed::Feed::Channel(sender));
    let running = tokio::spawn(crawl.run());
    let mut count = 0;
    while let Some(item) = items.recv().await {
        count += 1;
        assert_eq!(item.fields().unwrap()["status"], 200);
    }
    assert_eq!((count, running.await.unwrap().unwrap().exit_code()), (500, 0));
}

#[test]
fn the_reference_of_settings_is_that_of_the_code() {
    let (path, marker) = (project("docs/settings.md"), "<!-- Generated from the table of settings. -->\n");
    let written = std::fs::read_to_string(&path).unwrap();
    let expected =
        format!("{}{marker}{}", written.split(marker).next().unwrap(), crawlbox::config::reference());
    if std::env::var_os("CRAWLBOX_RENEW_DOCS").is_some() {
        std::fs::write(&path, &expected).unwrap();
    } else {
        assert!(written == expected, "docs/settings.md is stale; run this test with CRAWLBOX_RENEW_DOCS=1");
    }
}
