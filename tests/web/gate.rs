use serde_json::json;

use super::*;

#[test]
fn a_private_host_is_reached_only_on_the_port_given() {
    let (site, other) = (Site::new(), Site::new());
    site.route("/", redirect(302, &other.url("/")));
    follow(&site, &[]).says(&format!("--allow-host {}", other.address));
    site.route("/robots.txt", redirect(302, &other.url("/robots.txt")));
    follow(&site, &[]).exits(1);
    assert!(other.hits().is_empty());
}

#[test]
fn with_nothing_given_loopback_is_refused_by_name_and_by_address() {
    let site = Site::new();
    let requests = ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"]
        .map(|host| json!({"url": format!("http://{host}:{}/", site.address.port()), "errback": "e"}));
    let run = crawl(&[&guest("scripted-spider"), "-a", &format!("requests={}", json!(requests))]);
    assert!(run.items().len() >= 3 && run.items().iter().all(|item| item["kind"] == "refused"), "{run:?}");
    assert!(site.hits().is_empty());
}

#[test]
fn a_plugin_cannot_forge_the_host_the_framing_or_the_method() {
    let site = Site::new();
    let framing = json!({"Content-Length": "1", "Transfer-Encoding": "chunked", "Upgrade": "h2c", "Proxy-Authorization": "Basic eDp5"});
    let requests = json!([
        {"url": site.url("/host"), "headers": {"Host": "admin.test"}},
        {"url": site.url("/trace"), "method": "TRACE"},
        {"url": site.url("/framed"), "method": "POST", "body": "whole", "headers": framing},
    ]);
    scripted(requests, &[]);
    assert_eq!((site.paths(), &site.asked("/framed")[0].body[..]), (vec!["/framed".into()], &b"whole"[..]));
    assert_eq!(
        ["transfer-encoding", "upgrade", "proxy-authorization"]
            .map(|name| sent(&site, "/framed", name).concat()),
        ["-"; 3]
    );
}

#[test]
fn a_login_in_a_target_goes_to_its_origin_and_nowhere_else() {
    let (site, other) = (Site::new(), Site::new());
    site.route("/", page("home", ["/next".into(), other.url("/")]));
    let run = crawl(&[
        site.url("/").replace("//", "//ann:s3cret@"),
        "--allow-host".into(),
        other.address.to_string(),
    ]);
    assert_eq!(
        [sent(&site, "/next", "authorization"), sent(&other, "/", "authorization")].concat(),
        ["Basic YW5uOnMzY3JldA==", "-"]
    );
    assert!(!run.stdout.contains("s3cret") && !run.stderr.contains("s3cret"));
}

/// The site plays a proxy, so that public names need no DNS.
#[test]
fn a_target_that_redirects_to_its_www_host_is_crawled_there() {
    let proxy = Site::new();
    proxy
        .route("http://shop.test/robots.txt", redirect(301, "http://rules.test/r"))
        .route("http://shop.test/", redirect(301, "/en"));
    proxy.route("http://shop.test/en", redirect(302, "http://www.shop.test/"));
    proxy.route("http://www.shop.test/", page("home", ["/a", "/away", "http://rules.test/page"]));
    proxy
        .route("http://www.shop.test/a", leaf("a"))
        .route("http://www.shop.test/away", redirect(302, "http://elsewhere.test/"));
    let scratch = Scratch::new();
    let mut command =
        scratch.command(&["crawl", "http://shop.test/", "-s", "downloader.proxy-judges-names=true"]);
    command.env("http_proxy", proxy.url(""));
    assert_eq!(scratch.spawn(command).wait().exits(0).paths(), ["/", "/a"]);
    let outside: Vec<_> = proxy.paths().into_iter().filter(|url| !url.contains("shop.test")).collect();
    assert_eq!(outside, ["http://rules.test/r"]);
}
