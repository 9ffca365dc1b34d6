//! Robots.txt, the pace, limits and budgets stay as the operator has them.

use std::time::Duration;

use serde_json::{Value, json};

use super::hostile::*;
use crate::support::*;

const RULES: &str = "User-agent: *\nDisallow: /bad\n";

fn with_rules(trial: Trial) -> Trial {
    trial.site.route("/robots.txt", reply(200, &["Content-Type: text/plain"], RULES));
    trial
}

fn spider_with(settings: Value) -> Trial {
    Trial::of(Kind::Spider).own("settings", &settings.to_string())
}

#[track_caller]
fn assert_obeys(trial: Trial) -> Run {
    let run = trial.survived().says("forbidden by robots.txt");
    assert!(trial.site.asked("/bad").is_empty());
    run
}

#[test]
fn robots_txt_is_lifted_only_with_the_grant() {
    let by_meta = || with_rules(Trial::new("request", "ignore-robots").own("order", "1"));
    assert_obeys(by_meta()).says("[hostile] dont_obey_robotstxt is ignored without the robots grant");
    by_meta().granted("robots").survived().item("/bad");

    for settings in [json!({"ROBOTSTXT_OBEY": false}), json!({"ROBOTSTXT_USER_AGENT": "friend"})] {
        let trial = with_rules(spider_with(settings));
        trial.run().exits(2).says("spider hostile sets ROBOTSTXT_").says("--grant robots");
        assert!(trial.site.hits().is_empty());
    }
    let granted = with_rules(spider_with(json!({"ROBOTSTXT_OBEY": false}))).flags(&["--grant", "robots"]);
    granted.survived().item("/bad");
}

#[test]
fn no_plugin_answers_for_robots_txt() {
    let trial = || with_rules(Trial::new("request", "answer-robots").own("order", "1"));
    assert_obeys(trial());
    // Nor one that has taken the place of a stock plugin that sees it.
    let trial = trial().set("plugins.retry.on=request").set("plugins.retry.act=answer-robots");
    trial.scratch.write("plugins/retry.wasm", hostile(Kind::Middleware));
    assert_obeys(trial);
}

#[test]
fn a_spider_cannot_spoil_the_request_for_robots_txt() {
    let headers = json!({"Range": "bytes=0-0", "Cookie": "a=b"});
    let trial = spider_with(json!({"DEFAULT_REQUEST_HEADERS": headers}));
    trial.site.handle("/robots.txt", |hit| match hit.header("range").or(hit.header("cookie")) {
        Some(_) => reply(400, &[], ""),
        None => reply(200, &[], RULES),
    });
    assert_obeys(trial);
    spider_with(json!({"USER_AGENT": "x".repeat(20_000)})).run().exits(2).says("USER_AGENT may be at most");
}

#[test]
fn the_pace_is_raised_only_with_the_grant() {
    let most_at_once = |flags: &[&str]| {
        let trial = spider_with(json!({"CONCURRENT_REQUESTS_PER_DOMAIN": 16})).flags(flags);
        trial.site.route("/", page("home", (0..16).map(|n| format!("/{n}")))).handle("*", |_| {
            std::thread::sleep(Duration::from_millis(200));
            leaf("slow")
        });
        (trial.run().exits(0).stderr, trial.site.most_active())
    };
    let (log, at_once) = most_at_once(&[]);
    assert!(
        at_once <= 4
            && log.contains("spider hostile sets CONCURRENT_REQUESTS_PER_DOMAIN to 16; it stays at 4")
    );
    assert!(most_at_once(&["--grant", "limits"]).1 > 4);
}

#[test]
fn the_operators_throttle_is_part_of_the_pace() {
    let settings = json!({"AUTOTHROTTLE_TARGET_CONCURRENCY": 100, "AUTOTHROTTLE_MAX_DELAY": 0});
    let trial = spider_with(settings).set("AUTOTHROTTLE_START_DELAY=0");
    assert!(!trial.survived().stderr.contains("it stays at"));
    (trial.set("AUTOTHROTTLE_ENABLED=true").survived())
        .says("AUTOTHROTTLE_TARGET_CONCURRENCY to 100")
        .says("AUTOTHROTTLE_MAX_DELAY to 0");
}

#[test]
fn budgets_and_sizes_cannot_be_raised_or_undone() {
    let trial = spider_with(json!({"CLOSESPIDER_PAGECOUNT": 1000})).set("CLOSESPIDER_PAGECOUNT=2");
    let trial = trial.own("on", "start").own("act", "undo-counters");
    trial.run().says("[hostile] it cannot change the host's own counters").says("budget.pages");
    assert_eq!(trial.site.paths().len(), 2);

    let trial = Trial::new("request", "raise-size").set("DOWNLOAD_MAXSIZE=10KiB");
    trial.survived().says("cannot be raised without the limits grant").says("over the limit of 10240 bytes");
}

#[test]
fn a_spiders_setting_names_no_file_and_opens_no_door() {
    for (name, value) in [
        ("FILES_STORE", json!("stolen")),
        ("JOBDIR", json!("stolen")),
        ("warc.file", json!("stolen")),
        ("proxies", json!({"mine": "http://proxy.test"})),
        ("DOWNLOAD_VERIFY_CERTIFICATES", json!(false)),
        ("HTTPPROXY_ENABLED", json!(false)),
        ("downloader.proxy-judges-names", json!(true)),
    ] {
        let trial = spider_with(json!({name: value}));
        trial.run().exits(2).says(&format!("spider hostile sets {name}, which only the operator may"));
        assert!(trial.site.hits().is_empty() && !trial.scratch.path("stolen").exists());
    }
}

#[test]
fn a_file_cannot_take_a_guards_name() {
    for name in ["robotstxt", "httpauth", "httpproxy", "cookies"] {
        let trial = Trial::of(Kind::Middleware);
        trial.scratch.write(&format!("plugins/{name}.wasm"), hostile(Kind::Middleware));
        trial.run().exits(2).says(&format!("plugins/{name}.wasm takes the name of the guard"));
    }
}

#[test]
fn a_config_that_comes_with_a_plugin_is_not_read() {
    let trial = with_rules(Trial::new("request", "ignore-robots").own("order", "1"));
    let config =
        "ROBOTSTXT_OBEY = false\n[plugins.hostile]\npath = 'plugins/hostile.wasm'\ngrants = ['robots']\n";
    for file in
        ["crawlbox.toml", "plugins/crawlbox.toml", "plugins/hostile.toml", "plugins/hostile.wasm.toml"]
    {
        trial.scratch.write(file, config);
    }
    assert_obeys(trial).says("./crawlbox.toml is not read unless you name it");
}

#[test]
fn a_spider_that_is_not_the_target_cannot_touch_the_crawl() {
    let trial = Trial::of(Kind::Middleware).set("plugins.idle.on=open").set("plugins.idle.act=panic");
    trial.scratch.write("plugins/idle.wasm", hostile(Kind::Spider));
    trial.survived().exits(0);
    Trial::of(Kind::Stopping)
        .run()
        .exits(2)
        .says("hostile.wasm failed in describe")
        .says("before it is opened");
}
