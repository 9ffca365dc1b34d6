//! Order, pace and dedupe, as a server sees them.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

/// Runs the scripted spider on these start requests, whose URLs are paths of the site.
fn run(site: &Site, mut requests: Value, flags: &[&str]) -> Run {
    for request in requests.as_array_mut().unwrap() {
        request["url"] = site.url(request["url"].as_str().unwrap()).into();
    }
    let (spider, host, requests) =
        (guest("scripted-spider"), site.address.to_string(), format!("requests={requests}"));
    crawl(&[&[spider.as_str(), "--allow-host", &host, "-a", &requests], flags].concat()).exits(0)
}

fn any_page() -> Site {
    let site = Site::new();
    site.route("*", leaf(""));
    site
}

#[test]
fn with_one_slot_each_order_is_exact() {
    for (order, expected) in [
        ("bfs", "/0 /1 /2 /3 /4 /5 /6"),
        ("dfs", "/0 /2 /6 /5 /1 /4 /3"),
        ("priority", "/0 /1 /2 /3 /4 /5 /6"),
    ] {
        let site = Site::new();
        site.tree(7);
        crawl(&[
            &site.url("/0"),
            "-s",
            &format!("scheduler.order={order}"),
            "-s",
            "downloader.concurrency=1",
        ])
        .exits(0);
        assert_eq!(site.paths().join(" "), expected, "{order}");
    }
}

#[test]
fn higher_priority_goes_first_and_a_delay_waits_without_holding_others_up() {
    let site = any_page();
    let requests = json!([{"url": "/late", "priority": 9, "delay": 3}, {"url": "/low", "priority": -1}, {"url": "/a"}, {"url": "/b"}, {"url": "/high", "priority": 5}]);
    run(&site, requests, &["-s", "downloader.concurrency=1"]);
    assert_eq!(site.paths(), ["/high", "/a", "/b", "/low", "/late"]);
}

#[test]
fn duplicates_go_by_fingerprint_or_by_key_unless_they_are_not_filtered() {
    let site = any_page();
    let requests = json!([
        {"url": "/q?a=1&b=2"}, {"url": "/q?b=2&a=1#x"},
        {"url": "/again"}, {"url": "/again", "dont_filter": true},
        {"url": "/post", "method": "POST", "body": "1"}, {"url": "/post", "method": "POST", "body": "2"},
        {"url": "/keyed", "key": "k"}, {"url": "/same-key", "key": "k"}, {"url": "/keyed"},
    ]);
    run(&site, requests, &["-s", "downloader.concurrency=1"]);
    assert_eq!(site.paths(), ["/q?a=1&b=2", "/again", "/again", "/post", "/post", "/keyed", "/keyed"]);
}

#[test]
fn a_host_gets_four_requests_at_once() {
    let site = Site::new();
    site.route("/", page("", (0..12).map(|n| format!("/{n}")))).handle("*", |_| {
        std::thread::sleep(Duration::from_millis(300));
        leaf("")
    });
    assert_eq!(crawl(&[site.url("/")]).exits(0).items().len(), 13);
    assert_eq!(site.most_active(), 4);
}

#[test]
fn a_delay_spaces_one_hosts_requests_and_holds_up_no_other_host() {
    let (slow, quick) = (Site::new(), Site::new());
    slow.tree(3);
    quick.tree(1);
    crawl(&[&slow.url("/0"), &quick.url("/0"), "-s", "DOWNLOAD_DELAY=0.5"]).exits(0);
    let times = ["/0", "/1", "/2"].map(|path| slow.asked(path)[0].at);
    assert!(times[2] - times[0] > Duration::from_millis(800));
    assert!(quick.asked("/0")[0].at < times[2]);
}

#[test]
fn an_idle_spider_can_add_work_and_its_store_lasts() {
    let site = any_page();
    let idle = format!("when_idle={}", json!([site.url("/first"), site.url("/third"), site.url("/second")]));
    let run = run(&site, json!([{"url": "/first"}]), &["-a", &idle]).says("close finished");
    assert_eq!(site.paths(), ["/first", "/second", "/third"]);
    assert_eq!(run.item("/third")["visits"], 3);
}

/// A site that answers nothing at this path until `other` has been crawled.
fn hanging_until_done(path: &str, other: &Arc<Site>, pages: usize) -> Site {
    let (site, other) = (any_page(), other.clone());
    site.handle(path, move |_| {
        eventually("the other site is crawled", || other.paths().len() == pages);
        leaf("")
    });
    site
}

#[test]
fn hosts_that_hang_at_robots_txt_hold_no_slot() {
    let healthy = Arc::new(Site::new());
    healthy.tree(7);
    let hanging = [(); 2].map(|()| hanging_until_done("/robots.txt", &healthy, 7));
    let targets = [hanging[0].url("/"), hanging[1].url("/"), healthy.url("/0")];
    let run = crawl(&[&targets[..], &["-s".into(), "downloader.concurrency=2".into()]].concat());
    assert_eq!(run.exits(0).items().len(), 9);
}

#[test]
fn a_host_that_hangs_at_its_pages_leaves_slots_to_the_others() {
    let healthy = Arc::new(Site::new());
    healthy.tree(7);
    let hanging = hanging_until_done("*", &healthy, 7);
    let mut arguments: Vec<_> = (0..5).map(|page| hanging.url(&format!("/{page}"))).collect();
    arguments.extend([healthy.url("/0"), "-s".into(), "downloader.concurrency=3".into()]);
    assert_eq!(crawl(&arguments).exits(0).items().len(), 12);
}
