//! The middlewares that only add a header or filter requests.

use serde_json::json;

use super::*;

#[test]
fn default_headers_and_the_user_agent_are_sent_only_when_absent() {
    let site = Site::new();
    let own = json!({"url": site.url("/own"), "headers": {"User-Agent": "mine", "Accept-Language": "de"}});
    scripted(json!([{"url": site.url("/plain")}, own]), &["USER_AGENT=bot/1"]);
    let both = |path| ["user-agent", "accept-language"].map(|name| sent(&site, path, name).concat());
    assert_eq!(
        ["/robots.txt", "/plain", "/own"].map(both),
        [["bot/1", "en"], ["bot/1", "en"], ["mine", "de"]]
    );
    let spiders_own = r#"-asettings={"plugins.useragent.spiders-own": "spider/2"}"#;
    scripted(json!([{"url": site.url("/spider")}]), &["USER_AGENT=bot/1", spiders_own]);
    assert_eq!(both("/spider")[0], "spider/2");
}

#[test]
fn wrong_settings_stop_the_start() {
    let site = Site::new();
    for (setting, named) in [
        ("HTTPAUTH_USER=ann", "HTTPAUTH_DOMAIN"),
        ("REFERRER_POLICY=never", "REFERRER_POLICY"),
        (r#"DEFAULT_REQUEST_HEADERS={"a b": "c"}"#, "DEFAULT_REQUEST_HEADERS"),
        ("proxies.one=gopher://x", "proxies.one"),
        ("downloader.ca-file=missing.pem", "missing.pem"),
    ] {
        follow(&site, &[setting]).exits(2).says(named);
    }
    assert!(site.hits().is_empty());
}

#[test]
fn the_referer_is_cut_by_the_policy_of_the_link_the_page_or_the_setting() {
    let (site, other) = (Site::new(), Site::new());
    site.route("/", page("home", ["/header?q".into(), "/tag".into(), "/hop".into(), other.url("/usual")]));
    site.route("/hop", redirect(302, &other.url("/hopped")));
    site.route(
        "/header?q",
        reply(
            200,
            &["Referrer-Policy: unsafe-url"],
            format!("<a href={}></a><a rel=noreferrer href=/rel></a>", other.url("/whole")),
        ),
    );
    site.route(
        "/tag",
        reply(
            200,
            &["Referrer-Policy: unsafe-url"],
            "<meta name=referrer content=no-referrer><a href=/none></a>",
        ),
    );
    follow(&site, &["--allow-host", "127.0.0.1"]).exits(0);
    let found = [
        (&site, "/tag"),
        (&other, "/usual"),
        (&other, "/hopped"),
        (&other, "/whole"),
        (&site, "/rel"),
        (&site, "/none"),
    ];
    let [home, whole] = ["/", "/header?q"].map(|path| site.url(path));
    assert_eq!(
        found.map(|(site, path)| sent(site, path, "referer").concat()),
        [&home, &home, &home, &whole, "-", "-"]
    );
}

#[test]
fn overlong_urls_and_error_statuses_are_kept_from_the_spider_and_counted() {
    let (site, scratch) = (Site::new(), Scratch::new());
    let of_length = |length: usize| format!("/{}", "x".repeat(length - site.url("/").len()));
    site.route("/", page("home", [of_length(2083), of_length(2084), "/gone".into()]))
        .route("/gone", reply(410, &[], ""));
    let requests = json!([{"url": site.url("/")}, {"url": site.url("/wanted"), "meta": {"handle_httpstatus_list": [404]}}]);
    assert_eq!(
        scratch.crawl(&scripting(requests, &["HTTPERROR_ALLOWED_CODES=410"])).exits(0).paths(),
        ["/", "/gone", "/wanted"]
    );
    let counters = [
        "urllength/request_ignored_count",
        "httperror/response_ignored_status_count/404",
        "downloader/request_count",
        "downloader/response_status_count/404",
    ];
    assert_eq!(counters.map(|name| stat(&scratch, name)), [1, 1, 5, 3]);
}

#[test]
fn ajaxcrawl_asks_for_snapshots() {
    let site = Site::new();
    site.route("/", page("home", ["/app?a=1#!k=1", "/app?a=1#!k=2", "/tagged"]))
        .route("/tagged", html("<meta name=fragment content=!>"));
    let run = follow(site.route("*", leaf("snapshot")), &["AJAXCRAWL_ENABLED=1"]).exits(0);
    let snapshots = [
        "/",
        "/app?a=1&_escaped_fragment_=k%3D1",
        "/app?a=1&_escaped_fragment_=k%3D2",
        "/tagged?_escaped_fragment_=",
    ];
    assert_eq!(run.paths(), snapshots);
}

#[test]
fn the_example_rotates_user_agents() {
    let (site, scratch) = (Site::new(), Scratch::new());
    scratch.plugin("rotate-agents", "rotate-agents");
    scratch
        .crawl(&following(
            &site.tree(3).url("/0"),
            &[r#"plugins.rotate-agents.agents=["a", "b"]"#, "CONCURRENT_REQUESTS=1"],
        ))
        .exits(0);
    assert_eq!(["/0", "/1", "/2"].map(|path| sent(&site, path, "user-agent").concat()), ["a", "b", "a"]);
}
