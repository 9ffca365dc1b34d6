//! What `crawlbox new` writes builds and works as it is.

use super::projects::{build, stats};
use crate::support::*;

fn start(scratch: &Scratch, name: &str, language: &str, kind: &str) {
    scratch.run(&["new", name, "--lang", language, "--kind", kind]).exits(0).says("crawlbox build");
    assert!(
        scratch.path(name).join("wit/world.wit").exists()
            && scratch.path(name).join("sdk").join(language).exists()
    );
    build(scratch, name, language);
}

fn every_kind_builds_and_runs(language: &str) {
    let site = Site::new();
    site.route("/", html("<title>one</title><a href=/other>other</a><a rel=next href=/2>next</a>"));
    site.route("/2", html("<title>two</title><li class=next><a href=/3>next</a></li>"))
        .route("/3", leaf("three"));
    let scratch = Scratch::new();
    for (name, kind) in [
        ("my-pages", "spider"),
        ("stamp", "downloader-middleware"),
        ("tally", "spider-middleware"),
        ("label", "pipeline"),
    ] {
        start(&scratch, name, language, kind);
    }

    let run = scratch.crawl(&["my-pages", &site.url("/"), "--stats", "stats.json"]).exits(0);
    let expected = [("/", "one"), ("/2", "two"), ("/3", "three")]
        .map(|(path, title)| serde_json::json!({"url": site.url(path), "title": title, "pipeline": "label"}));
    assert_eq!(run.items(), expected);
    assert_eq!(site.asked("/3")[0].header("x-plugin"), Some("stamp"));
    let stats = stats(&scratch);
    assert_eq!((&stats["tally/requests"], &stats["tally/items"]), (&2.into(), &3.into()));
}

super::for_each!(every_kind_builds_and_runs: rust python js go c);
