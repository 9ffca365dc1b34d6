//! The keys that scrapy-redis users know.

use crawlbox::model::Request;
use rustix::process::Signal;

use super::*;

fn fingerprint(site: &Site, path: &str) -> String {
    Request::new(site.url(path).parse().unwrap()).fingerprint().to_string()
}

#[test]
fn a_set_of_fingerprints_is_reused_and_fresh_leaves_what_others_put_there() {
    let (site, redis) = (slow_tree(3, 0), Redis::new());
    redis.query::<()>(&["SADD", "old:set", &fingerprint(&site, "/1")]);
    let command = [&site.url("/0"), "--job", &redis.url(), "-s", "DUP_REDIS_KEY=old:set", "--fresh"];
    for _ in 0..2 {
        assert_eq!(crawl(&command).exits(0).paths(), ["/0", "/2"]);
    }
    assert!(redis.query::<bool>(&["SISMEMBER", "old:set", &fingerprint(&site, "/2")]));
}

#[test]
fn a_waiting_worker_crawls_what_is_pushed_within_its_scope() {
    let (site, other, redis, scratch) = (Site::new(), Site::new(), Redis::new(), Scratch::new());
    site.route("*", leaf(""));
    let worker =
        scratch.start(&["crawl", &site.url("/0"), "--job", &redis.url(), "-o", &redis.url(), "--wait"]);
    let count = || redis.query::<usize>(&["LLEN", "127.0.0.1:items"]);
    eventually("the first page is done", || count() == 1);
    let form = serde_json::json!({"url": site.url("/2"), "method": "POST", "q": "a b"}).to_string();
    redis.query::<()>(&[
        "RPUSH",
        "127.0.0.1:start_urls",
        &other.url("/"),
        "{nonsense",
        &site.url("/1"),
        &form,
    ]);
    eventually("the pushed pages are done", || count() == 3);
    worker.signal(Signal::INT);
    worker.wait().exits(130).says("it is not JSON");
    assert_eq!(site.asked("/2")[0].body, b"q=a+b");
    assert!(other.hits().is_empty());
    assert_eq!(redis.query::<usize>(&["LLEN", "127.0.0.1:start_urls"]), 0);
    assert_eq!(redis.query::<usize>(&["SCARD", "127.0.0.1:dupefilter"]), 4);
}

#[test]
fn the_set_alone_skips_earlier_pages_and_a_crawl_cut_short_hides_none() {
    let (site, redis, scratch) = (slow_tree(200, 5), Redis::new(), Scratch::new());
    let url = format!("REDIS_URL={}", redis.url());
    let command =
        ["crawl", &site.url("/0"), "-s", &url, "-s", "DUP_REDIS_KEY=seen", "-s", "scheduler.order=dfs"];
    let killed = scratch.start(&command);
    wait_for_hits(&site, 20);
    killed.signal(Signal::KILL);
    let mut items = scratch.run(&[&command[..], &["-s", "budget.pages=100"]].concat()).exits(0).items();
    let rest = scratch.run(&command).exits(0).items();
    assert!(rest.len() < 150, "{} pages were not skipped", rest.len());
    items.extend(rest);
    assert_none_missing(&items, 200);
    assert_eq!(redis.query::<usize>(&["SCARD", "seen"]), 200);
    assert_eq!(scratch.run(&command).exits(0).says("from earlier crawls").stdout, "");
}
