//! Plugins that trap, or that take too much of their own memory or of the host's.

use serde_json::json;

use super::hostile::*;
use crate::support::*;

fn stopped_in_parse(cases: &[(&str, &str)]) {
    for (act, cause) in cases {
        let run = Trial::new("parse", act).stopped_by(cause);
        assert_eq!(run.paths(), GOOD_PAGES, "{act}");
    }
}

#[test]
fn a_trap_costs_only_its_request() {
    stopped_in_parse(&[
        ("grow", "limits.memory"),
        ("recurse", "call stack exhausted"),
        ("use-kept", "a handle from an earlier call"),
        ("activate", "outside open"),
    ]);
    Trial::new("parse", "panic")
        .stopped_by("panicked")
        .says("on purpose")
        .says("<hostile::Hostile>::misbehave");
}

#[test]
fn twenty_traps_in_a_row_stop_the_crawl() {
    let trial = Trial::new("response", "panic");
    trial.site.route("/", page("home", (0..40).map(|n| format!("/bad{n}"))));
    trial.site.handle("*", |_| reply(203, &[], ""));
    trial.run().exits(1).says("plugin hostile trapped 20 times in a row");
}

#[test]
fn what_the_host_holds_for_handles_is_the_calls_memory() {
    stopped_in_parse(&[
        ("hoard-requests", "limits.memory"),
        ("hoard-responses", "limits.memory"),
        ("hoard-documents", "limits.memory"),
        ("hoard-wasi", "resource table"),
        ("ask-for-random", "exceeds limit"),
    ]);
}

#[test]
fn handles_that_are_never_dropped_run_out() {
    let trial = Trial::new("parse", "hoard-handles").limit("memory=16MiB");
    trial.site.route("/d", page("d", ["/bad2"])).route("/bad2", leaf("bad"));
    trial.set("CONCURRENT_REQUESTS=1").stopped_by("more handles than fit its memory limit (limits.memory)");
}

#[test]
fn output_is_bounded_and_a_call_that_overran_leaves_none() {
    stopped_in_parse(&[
        ("huge-item", "limits.output"),
        ("endless-items", "limits.output"),
        ("endless-requests", "limits.output"),
        ("item-of-many-values", "limits.memory"),
    ]);
}

#[test]
fn requests_and_responses_have_a_size() {
    stopped_in_parse(&[
        ("huge-request", "limits.request-size"),
        ("growing-request", "limits.request-size"),
        ("long-url", "a URL may be at most"),
        ("long-host", "name is too long"),
    ]);
    Trial::new("response", "huge-body").set("DOWNLOAD_MAXSIZE=1MiB").stopped_by("downloader.max-size");
}

#[test]
fn many_calls_for_one_request_share_its_limits() {
    for (act, limit) in [("schedule-a-share", "limits.output"), ("write-a-share", "limits.memory")] {
        let trial = Trial::new("item", act).flags(&["spider", "-a", "on=parse", "-a", "act=many-items"]);
        trial.scratch.write("plugins/spider.wasm", hostile(Kind::Spider));
        let run = trial.run().says("plugin hostile failed in process-item").says(limit);
        assert!(run.paths().iter().filter(|path| *path == "/bad").count() < 25);
    }
}

#[test]
fn the_store_is_bounded() {
    stopped_in_parse(&[("fill-store", "limits.store"), ("rewrite-store", "limits.memory")]);
}

#[test]
fn what_outlasts_a_request_is_bounded() {
    for (act, warning) in [
        ("make-counters", "[hostile] it has as many counters as a plugin may"),
        ("make-stats", "[hostile] it has as many counters as a plugin may"),
        ("pause-hosts", "[hostile] it has paused as many hosts as a plugin may"),
        ("make-selectors", "begins"),
    ] {
        Trial::new("parse", act).limit("time=60").survived().exits(0).says(warning);
    }
}

#[test]
fn a_spiders_own_limits_hold_from_its_first_call_and_rise_only_with_the_grant() {
    let site = Site::new();
    site.route("/bad", leaf("bad"));
    let scratch = Scratch::new();
    scratch.write("hostile.wasm", hostile(Kind::Spider));
    let grow_under = |memory: &str, flags: &[&str]| {
        let settings = format!("settings={}", json!({"limits.memory": memory}));
        let usual = ["hostile.wasm", &site.url("/bad"), "-a", "on=parse", "-a", "act=grow", "-a", &settings];
        scratch.crawl(&[&usual, flags].concat()).exits(3)
    };
    grow_under("8MiB", &[]).says("memory limit of 8.00 MiB");
    grow_under("260MiB", &[]).says("without --grant limits").says("memory limit of 256.00 MiB");
    grow_under("260MiB", &["--grant", "limits"]).says("memory limit of 260.00 MiB");
}
