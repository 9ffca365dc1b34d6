use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::*;

type WhenDown = fn() -> Vec<u8>;

/// Serves 20 pages, each linking to the next `links`, and from the fourth request on is down for a while.
fn failing_site(links: usize, length: Duration, when_down: WhenDown) -> Site {
    let (site, served, since) = (Site::new(), AtomicUsize::new(0), OnceLock::new());
    let answer = Arc::new(move |hit: &Hit| {
        if served.fetch_add(1, SeqCst) >= 3 && since.get_or_init(Instant::now).elapsed() < length {
            return when_down();
        }
        let number: usize = hit.path[1..].parse().unwrap_or(0);
        page("ok", (number + 1..20).take(links).map(|next| format!("/{next}")))
    });
    for path in ["*", "/robots.txt"] {
        let answer = answer.clone();
        site.handle(path, move |hit| answer(hit));
    }
    site
}

#[track_caller]
fn assert_whole(run: Run, pages: usize) {
    let run = run.exits(0).says("is back after");
    assert_eq!(run.items().iter().filter(|item| item["status"] == 200).count(), pages, "{}", run.stderr);
}

#[test]
fn an_outage_of_any_kind_loses_no_page() {
    let hang = || {
        std::thread::sleep(Duration::from_secs(3));
        Vec::new()
    };
    let kinds: [(WhenDown, _, _); 5] = [
        (Vec::new, 1, 1),
        (Vec::new, 20, 1),
        (|| reply(503, &[], ""), 1, 1),
        (|| reply(502, &[], ""), 20, 1),
        (hang, 1, 5),
    ];
    std::thread::scope(|scope| {
        for (when_down, links, seconds) in kinds {
            let site = failing_site(links, Duration::from_secs(seconds), when_down);
            let more: &[&str] = if seconds > 1 { &["DOWNLOAD_TIMEOUT=2", "RETRY_TIMES=0"] } else { &[] };
            scope.spawn(move || assert_whole(follow(&site, more), 20));
        }
    });
}

#[test]
fn a_server_that_restarts_loses_no_page_and_uses_no_retry() {
    // An address of its own, so that no other test can take the port meanwhile.
    let (site, scratch) = (Site::on("127.0.0.77:0"), Scratch::new());
    let running = scratch.start(&[
        "crawl",
        &site.tree(12).url("/0"),
        "-s",
        "DOWNLOAD_DELAY=0.1",
        "-s",
        "RETRY_ENABLED=0",
    ]);
    eventually("the crawl is under way", || site.paths().len() >= 2);
    let address = site.address.to_string();
    drop(site);
    eventually("the outage is noticed", || running.stderr().contains("is down"));
    std::thread::sleep(Duration::from_millis(600));
    let site = Site::on(&address);
    site.tree(12);
    assert_whole(running.wait(), 12);
}

#[test]
fn past_the_ceiling_requests_fail_with_the_real_cause() {
    let run = follow(&failing_site(20, Duration::MAX, || reply(504, &[], "")), &["downloader.max-wait=0.5"]);
    let errors: Vec<_> =
        run.items().iter().filter_map(|item| item["error"].as_str().map(String::from)).collect();
    assert_eq!(run.items().len(), 20);
    assert!(
        !errors.is_empty() && errors.iter().all(|error| error.contains("max-wait") && error.contains("504")),
        "{errors:?}"
    );
}

#[test]
fn urls_that_always_fail_do_not_park_their_host() {
    let site = Site::new();
    site.route("/", page("home", (0..12).map(|number| format!("/{number}"))))
        .route("/0", "")
        .route("*", reply(503, &[], ""));
    let run = follow(&site, &[]);
    assert!(run.items().len() == 13 && !run.stderr.contains("is down"), "{}", run.stderr);
    assert!((0..12).all(|number| site.asked(&format!("/{number}")).len() == 3));
}

#[test]
fn a_host_that_says_429_gets_fewer_requests_at_once() {
    let (site, active) = (Site::new(), AtomicUsize::new(0));
    site.route("/", page("home", (0..30).map(|number| format!("/{number}")))).handle("*", move |_| {
        let is_alone = active.fetch_add(1, SeqCst) == 0;
        std::thread::sleep(Duration::from_millis(20));
        active.fetch_sub(1, SeqCst);
        if is_alone { leaf("ok") } else { reply(429, &[], "") }
    });
    let run = follow(&site, &["AUTOTHROTTLE_DEBUG=1"]).exits(0).says("1 at once");
    assert_eq!(run.items().iter().filter(|item| item["title"] == "ok").count(), 30);
}

#[test]
fn autothrottle_spaces_requests_by_their_latency() {
    let site = Site::new();
    site.route("/", page("home", ["/1", "/2", "/3", "/4", "/5"])).handle("*", |_| {
        std::thread::sleep(Duration::from_millis(100));
        leaf("slow")
    });
    follow(
        &site,
        &["AUTOTHROTTLE_ENABLED=1", "AUTOTHROTTLE_START_DELAY=0.3", "AUTOTHROTTLE_TARGET_CONCURRENCY=0.25"],
    )
    .exits(0);
    assert!(seconds_between(&site.asked("/3")[0], &site.asked("/5")[0]) > 0.6);
}
