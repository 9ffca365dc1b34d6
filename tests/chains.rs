//! The rules of the chains, with real components.

use serde_json::json;

use crate::support::*;

/// Crawls `/page` with the scripted spider and two scripted middlewares, `low` and `high`, in one role.
struct Chain {
    site: Site,
    role: &'static str,
    rules: [&'static str; 2],
    request: serde_json::Value,
    flags: Vec<&'static str>,
}

impl Chain {
    fn new(role: &'static str, low: &'static str, high: &'static str) -> Self {
        let site = Site::new();
        site.route("/page", leaf("served")).route("/other", leaf("other"));
        Self {
            request: json!({"url": site.url("/page"), "errback": "oops"}),
            site,
            role,
            rules: [low, high],
            flags: Vec::new(),
        }
    }

    fn run(&self) -> Run {
        let (role, [low, high]) = (self.role, self.rules);
        let scratch = Scratch::new();
        scratch.plugin("low", "scripted-middleware").plugin("high", "scripted-middleware");
        scratch.write("c.toml", format!("[plugins.low]\n{role} = 10\nrules = {{{low}}}\n[plugins.high]\n{role} = 990\nrules = {{{high}}}"));
        let (spider, host, requests) =
            (guest("scripted-spider"), self.site.address.to_string(), format!("requests=[{}]", self.request));
        scratch.crawl(
            &[
                &[
                    &spider,
                    "-c",
                    "c.toml",
                    "--allow-host",
                    &host,
                    "-a",
                    &requests,
                    "-s",
                    "CONCURRENT_REQUESTS=1",
                ],
                &self.flags[..],
            ]
            .concat(),
        )
    }
}

/// The calls that the middlewares logged, such as `low request /page`.
fn calls(run: &Run) -> String {
    let logged = run.stderr.lines().filter(|line| line.starts_with("[low]") || line.starts_with("[high]"));
    let calls: Vec<_> = logged
        .filter(|line| line.contains(" /"))
        .map(|line| line.replace(['[', ']'], "").replace(" /page", ""))
        .collect();
    calls.join(", ")
}

#[test]
fn requests_go_from_low_to_high_and_responses_back() {
    let chain = Chain::new("downloader", "'request /page' = 'header X-Plugin low'", "");
    assert_eq!(calls(&chain.run().exits(0)), "low request, high request, high response, low response");
    assert_eq!(chain.site.asked("/page")[0].header("x-plugin"), Some("low"));
}

#[test]
fn a_response_from_process_request_passes_through_every_process_response() {
    let chain = Chain::new("downloader", "'request /page' = 'respond made'", "");
    let run = chain.run().exits(0);
    assert_eq!(calls(&run), "low request, high response, low response");
    assert_eq!(run.item("/page")["title"], "made");
    assert!(chain.site.hits().is_empty());
}

#[test]
fn a_response_from_process_response_passes_through_the_rest() {
    let run = Chain::new("downloader", "", "'response /page' = 'respond made'").run().exits(0);
    assert_eq!(calls(&run), "low request, high request, high response, low response");
    assert_eq!(run.item("/page")["title"], "made");
}

#[test]
fn a_request_from_either_hook_goes_back_through_the_scheduler() {
    for (rule, fetched) in [
        ("'request /page' = 'reschedule /other'", &["/other"][..]),
        ("'response /page' = 'reschedule /other'", &["/page", "/other"]),
    ] {
        let chain = Chain::new("downloader", "", rule);
        let run = chain.run().exits(0);
        assert!(
            calls(&run).ends_with(
                "low request /other, high request /other, high response /other, low response /other"
            )
        );
        assert_eq!(run.paths(), ["/other"]);
        assert_eq!(chain.site.paths(), fetched);
    }
    let duplicate = Chain::new("downloader", "", "'response /page' = 'reschedule /page'");
    assert!(duplicate.run().items().is_empty());
    assert_eq!(duplicate.site.paths(), ["/page"]);
}

#[test]
fn a_drop_passes_through_every_process_exception_and_then_to_the_errback() {
    let mut chain = Chain::new("downloader", "'request /page' = 'discard'", "");
    let run = chain.run();
    assert_eq!(calls(&run), "low request, high exception, low exception");
    assert_eq!(run.item("/page")["kind"], "dropped");

    chain.rules[1] = "'exception /page' = 'respond recovered'";
    let run = chain.run().exits(0);
    assert_eq!(calls(&run), "low request, high exception, high response, low response");
    assert_eq!(run.item("/page")["title"], "recovered");
}

#[test]
fn a_middleware_that_fails_never_lets_its_request_through() {
    for (rule, cause) in [
        ("'request /page' = 'error'", "scripted error (at tests/guests"),
        ("'request /page' = 'panic'", "scripted panic"),
    ] {
        let chain = Chain::new("downloader", rule, "");
        let run = chain.run().says("plugin low failed in process-request of http").says(cause);
        assert_ne!(run.code, 0);
        assert_eq!(run.item("/page")["kind"], "plugin");
        assert!(chain.site.hits().is_empty());
    }
}

#[test]
fn a_plugin_sees_only_the_credentials_that_it_set() {
    let mut chain = Chain::new(
        "downloader",
        "'request /page' = 'header Cookie low=1', 'response /page' = 'show cookie'",
        "'request /page' = 'show cookie', 'response /page' = 'show authorization'",
    );
    chain.request["headers"] = json!({"Authorization": "Bearer secret"});
    chain
        .run()
        .exits(0)
        .says("[low] cookie is Some(\"low=1\")")
        .says("[high] cookie is None")
        .says("[high] authorization is None");
    assert_eq!(chain.site.asked("/page")[0].header("authorization"), Some("Bearer secret"));

    chain.flags = vec!["-s", "plugins.high.grants=credentials"];
    chain.run().exits(2).says("must name its file");
    chain.flags.extend(["-s", "plugins.high.path=plugins/high.wasm"]);
    chain.run().exits(0).says("[high] authorization is Some(\"Bearer secret\")");
}

#[test]
fn spider_input_goes_from_low_to_high_and_the_rest_back() {
    let run = Chain::new("spider_middleware", "", "'output /page' = 'schedule /other'").run().exits(0);
    assert!(
        calls(&run).starts_with(
            "high start, low start, low input, high input, high output, low output, low input /other"
        ),
        "{}",
        calls(&run)
    );
    assert_eq!(run.paths(), ["/other", "/page"]);
}

#[test]
fn a_rejected_response_goes_to_the_errback_or_else_to_process_spider_exception() {
    let mut chain =
        Chain::new("spider_middleware", "'input /page' = 'reject'", "'spider-exception /page' = 'handle'");
    let run = chain.run().exits(0);
    assert_eq!(calls(&run), "high start, low start, low input, high output, low output");
    assert_eq!(
        run.items(),
        [json!({"url": chain.site.url("/page"), "errback": "oops", "kind": "rejected", "status": 200})]
    );

    chain.request["errback"] = "".into();
    let run = chain.run().exits(0);
    assert_eq!(calls(&run), "high start, low start, low input, high spider-exception, low output");
    assert_eq!(run.item("/page")["handled"], "rejected");
}

#[test]
fn a_spiders_error_keeps_its_output_and_is_a_loss_unless_it_is_handled() {
    let mut chain = Chain::new("spider_middleware", "", "");
    chain.flags = vec!["-a", "error_at=/page"];
    assert_eq!(chain.run().exits(3).says("scripted error").paths(), ["/page"]);
    chain.rules[0] = "'spider-exception /page' = 'handle'";
    assert_eq!(chain.run().exits(0).paths(), ["/page", "/page"]);
}

#[test]
fn after_a_trap_the_instance_is_rebuilt_and_the_crawl_goes_on() {
    let mut chain = Chain::new("pipeline", "", "");
    chain.site.route("/page", page("", ["/bad", "/other"])).route("/bad", leaf(""));
    chain.flags = vec!["-a", "panic_at=/bad"];
    assert_eq!(chain.run().exits(3).says("scripted panic").says("lib.rs:").paths(), ["/other", "/page"]);
}

#[test]
fn pipelines_run_in_order_and_can_change_or_drop_an_item() {
    let mut chain = Chain::new("pipeline", "'item /page' = 'stamp low'", "'item /page' = 'stamp high'");
    assert_eq!(chain.run().exits(0).item("/page")["stamp"], "high");
    chain.rules[0] = "'item /page' = 'discard'";
    let run = chain.run().exits(0).says("items dropped by low");
    assert_eq!((calls(&run).as_str(), run.stdout.as_str()), ("low item", ""));
}

#[test]
fn the_config_moves_a_middleware_or_turns_it_off() {
    let mut chain = Chain::new("downloader", "", "");
    chain.flags = vec!["-s", "plugins.low.order=995"];
    assert_eq!(calls(&chain.run()), "high request, low request, low response, high response");
    chain.flags = vec!["-s", "plugins.low.enabled=false"];
    assert_eq!(calls(&chain.run()), "high request, high response");
}
