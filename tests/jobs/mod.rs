//! Jobs in a folder and in Redis, with real processes and real servers.

mod both;
mod conformance;
mod folder;
mod redis_server;
mod scrapy_redis;
mod workers;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use serde_json::Value;

use crate::support::*;

/// Makes a test of a function for a job in a folder, and one for a job in Redis.
macro_rules! in_both {
    ($test:ident) => {
        mod $test {
            #[test]
            fn folder() {
                super::$test("job");
            }

            #[test]
            fn redis() {
                super::$test(&crate::support::Redis::new().url());
            }
        }
    };
}

use in_both;

/// A binary tree of pages, each of which takes this many milliseconds.
fn slow_tree(pages: usize, milliseconds: u64) -> Site {
    let site = Site::new();
    site.handle("*", move |hit| {
        std::thread::sleep(Duration::from_millis(milliseconds));
        tree_page(hit, pages)
    });
    site
}

fn wait_for_hits(site: &Site, more: usize) {
    let enough = site.hit_count() + more;
    eventually("the crawl has gone on", || site.hit_count() >= enough);
}

/// The numbers of the pages that some items are of, sorted.
fn numbers(items: &[Value]) -> Vec<usize> {
    let mut numbers: Vec<_> = items.iter().map(|item| path_of(item)[1..].parse().unwrap()).collect();
    numbers.sort_unstable();
    numbers
}

#[track_caller]
fn assert_each_once(items: &[Value], pages: usize) {
    assert_eq!(numbers(items), Vec::from_iter(0..pages));
    assert!(items.iter().all(|item| item["status"] == 200));
}

#[track_caller]
fn assert_none_missing(items: &[Value], pages: usize) {
    let mut numbers = numbers(items);
    numbers.dedup();
    assert_eq!(numbers, Vec::from_iter(0..pages));
    assert!(items.iter().all(|item| item["status"] == 200));
}

/// A switch that a site's handlers can read.
#[derive(Clone, Default)]
struct Switch(Arc<AtomicBool>);

impl Switch {
    fn turn_on(&self) {
        self.0.store(true, SeqCst);
    }

    fn is_on(&self) -> bool {
        self.0.load(SeqCst)
    }
}

fn status(scratch: &Scratch, job: &str) -> Value {
    serde_json::from_str(&scratch.run(&["job", "status", job, "--json"]).exits(0).stdout).unwrap()
}
