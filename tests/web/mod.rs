//! The downloader, the gate and the stock middlewares, against servers as they really are.

mod against_scrapy;
mod bodies;
mod cookies;
mod gate;
mod headers;
mod httpcache;
mod outages;
mod proxies;
mod redirects;
mod retry;
mod robotstxt;
mod tls;

use serde_json::Value;

use crate::support::*;

const QUICK: [&str; 4] = ["-s", "plugins.retry.backoff=0", "--stats", "stats.json"];

/// `-s` before each word that is not a flag, a flag's value or a URL.
fn settings(words: &[&str]) -> Vec<String> {
    let is_setting = |word: &str| word.contains('=') && !word.starts_with("http") && !word.starts_with('-');
    words
        .iter()
        .flat_map(|word| is_setting(word).then_some("-s").into_iter().chain([*word]))
        .map(String::from)
        .collect()
}

/// The arguments for a crawl of one URL with titles and no backoff.
fn following(url: &str, more: &[&str]) -> Vec<String> {
    [url, "--field", "title=title"].into_iter().chain(QUICK).map(String::from).chain(settings(more)).collect()
}

fn follow(site: &Site, more: &[&str]) -> Run {
    crawl(&following(&site.url("/"), more))
}

/// The arguments for the scripted spider, which makes these requests one at a time and may reach loopback.
fn scripting(requests: Value, more: &[&str]) -> Vec<String> {
    let own = [
        &guest("scripted-spider"),
        "--allow-host",
        "127.0.0.1",
        "-s",
        "CONCURRENT_REQUESTS=1",
        "-a",
        &format!("requests={requests}"),
    ];
    own.into_iter().chain(QUICK).map(String::from).chain(settings(more)).collect()
}

fn scripted(requests: Value, more: &[&str]) -> Run {
    crawl(&scripting(requests, more))
}

fn stat(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str::<Value>(&scratch.read("stats.json")).unwrap()[name].take()
}

/// A header of each request for a path, or "-".
fn sent(site: &Site, path: &str, header: &str) -> Vec<String> {
    site.asked(path).iter().map(|hit| hit.header(header).unwrap_or("-").into()).collect()
}

/// Serves these answers in turn, and the last for good.
fn in_turn<const N: usize>(site: &Site, path: &str, answers: [Vec<u8>; N]) {
    site.handle(path, move |hit| answers[hit.repeat.min(N - 1)].clone());
}

fn seconds_between(earlier: &Hit, later: &Hit) -> f64 {
    (later.at - earlier.at).as_secs_f64()
}
