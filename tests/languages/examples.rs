//! The shop spider and the stamp middleware do the same in every language.

use super::projects::{build, copy, stats};
use crate::support::*;

/// A folder whose plugins are `store`, the shop spider, and `stamp`.
fn with_examples(language: &str) -> Scratch {
    let scratch = Scratch::new();
    for (example, name) in [("shop", "store"), ("stamp", "stamp")] {
        if language == "rust" {
            scratch.plugin(name, example);
        } else {
            copy(&scratch, &format!("examples/{language}/{example}"), name);
            build(&scratch, name, language);
        }
    }
    scratch
}

fn give_identical_results(language: &str) {
    let site = Site::new();
    let card = |href: &str| format!("<div class=card><a href={href}>buy</a></div>");
    site.route(
        "/",
        html(card("/p/1") + &card("/private/9") + "<a href=/about>no</a><nav><a href=/2>2</a></nav>"),
    );
    site.route("/2", html(card("/p/2") + &card("/p/1") + "<p class=pager><a href=/>back</a>"));
    site.route(
        "/p/1",
        html("<h1> Tea &amp;\n <i>\"cake\"</i> &lt;é😀&gt;\\ </h1><b class=price>£3</b><b class=sku>A1</b>"),
    );
    site.route("/p/2", html("<h1></h1><b class=price>0</b>"));
    let scratch = with_examples(language);
    let run = scratch.crawl(&["store", &site.url("/"), "--stats", "stats.json"]).exits(0);

    let mut lines: Vec<_> = run.stdout.lines().map(|line| line.replace(&site.url(""), "")).collect();
    lines.sort();
    let first = r#"{"url":"/p/1","title":"Tea & \"cake\" <é😀>\\","price":"£3","sku":"A1"}"#;
    assert_eq!(lines, [first, r#"{"url":"/p/2","title":"","price":"0","sku":null}"#]);
    let mut hits = site.hits();
    hits.retain(|hit| hit.path != "/robots.txt");
    assert!(hits.len() == 4 && hits.iter().all(|hit| hit.header("x-plugin") == Some("stamp")), "{hits:?}");
    assert_eq!(stats(&scratch)["stamp/requests"], 5);
}

super::for_each!(give_identical_results: rust python js go c);

/// Each limit is a little above where the language settles, so a leak ends in a trap and exit code 3.
fn survive_100_000_calls_in_flat_memory(language: &str) {
    let limit = match language {
        "rust" | "c" => "2MiB",
        "go" => "12MiB",
        "js" => "4MiB",
        _ => "26MiB",
    };
    let (site, scratch) = (Site::new(), with_examples(language));
    scratch.plugin("site", "endless-shop");
    let limits = ["store", "stamp"].map(|name| format!("plugins.{name}.limits.memory={limit}"));
    let mut crawl =
        scratch.command(&["crawl", "store", &site.url("/list/0"), "-s", "plugins.site.pages=1000"]);
    crawl.args(["-s", &limits[0], "-s", &limits[1], "-O", "items.jsonl", "--stats", "stats.json"]);
    // In a debug build the stock middlewares would take most of the time.
    let stock = "robotstxt httpauth downloadtimeout defaultheaders useragent httpcompression cookies referer urllength depth";
    for name in stock.split(' ') {
        crawl.args(["-s", &format!("plugins.{name}.enabled=false")]);
    }
    // With one thread, one instance of each plugin takes every call.
    super::projects::succeed(crawl.env("TOKIO_WORKER_THREADS", "1"));
    let stats = stats(&scratch);
    assert_eq!((&stats["item_scraped_count"], &stats["stamp/requests"]), (&100_000.into(), &101_000.into()));
}

super::for_each!(survive_100_000_calls_in_flat_memory: rust python js go c);
