//! One scripted site under Scrapy and under crawlbox. The differences are those that docs/middlewares.md lists.

use std::collections::BTreeSet;

use serde_json::json;

use super::*;

const META: [&str; 4] = ["depth", "retry_times", "redirect_times", "redirect_reasons"];
const SETTINGS: [&str; 4] = ["DEPTH_LIMIT=2", "DEPTH_PRIORITY=1", "USER_AGENT=bot", "ROBOTSTXT_OBEY=1"];

fn site_and_requests() -> (Site, Value) {
    let site = Site::new();
    let mut requests = Vec::new();
    site.route("*", leaf("end"));
    site.handle("/login", |hit| {
        let user = String::from_utf8_lossy(&hit.body);
        reply(302, &[&format!("Set-Cookie: user={user}"), &format!("Location: /account?{user}")], "")
    });
    for user in ["ann", "bob"] {
        site.route(
            &format!("/account?{user}"),
            reply(303, &["Set-Cookie: step=2", &format!("Location: /orders?{user}")], ""),
        );
        requests.push(json!({"url": site.url("/login"), "method": "POST", "body": user, "meta": {"cookiejar": user}, "cookies": {"lang": user}}));
    }
    for status in [301, 302, 303, 307, 308] {
        for (method, body) in [("GET", ""), ("HEAD", ""), ("POST", "a=1"), ("PUT", "a=1")] {
            let path = format!("/{status}/{method}");
            site.route(&path, redirect(status, &format!("{path}/end")));
            requests.push(json!({"url": site.url(&path), "method": method, "body": body, "headers": {"Content-Type": "text/plain"}}));
        }
    }
    in_turn(&site, "/flaky", [reply(500, &[], ""), reply(408, &[], ""), leaf("at last")]);
    site.route("/broken", reply(500, &[], ""))
        .route("/refresh", html("<meta http-equiv=refresh content='0;url=/refreshed'>"));
    site.route("/d0", page("0", ["/d1", "/moved"]))
        .route("/d1", page("1", ["/d2", "/d0"]))
        .route("/d2", page("2", ["/d3"]));
    site.route("/moved", redirect(301, "/new"))
        .route("/soft1", redirect(302, "/shared"))
        .route("/soft2", redirect(302, "/shared"));
    requests.extend(
        ["/flaky", "/broken", "/refresh", "/d0", "/soft1", "/soft2"]
            .map(|path| json!({"url": site.url(path)})),
    );
    requests.push(json!({"url": site.url("/hand"), "headers": {"Cookie": "k=v"}}));
    (site, requests.into())
}

/// A line for each request that the site saw, and one for each page that was parsed.
fn record(site: &Site, items: Vec<Value>) -> BTreeSet<String> {
    let requests = site.hits().into_iter().map(|hit| {
        let names = ["cookie", "referer", "content-type", "user-agent", "accept", "accept-language"];
        // After a redirect the Referer always differs, and `/new` stands for all those.
        let is_redirected = hit.path.ends_with("/end") || hit.path.contains('?') || hit.path == "/shared";
        let names = Vec::from_iter(names.into_iter().filter(|name| *name != "referer" || !is_redirected));
        let headers = names.iter().filter_map(|name| Some(format!(" [{name}: {}]", hit.header(name)?)));
        format!(
            "{} {} #{}{} {}",
            hit.method,
            hit.path,
            hit.repeat,
            headers.collect::<String>(),
            String::from_utf8_lossy(&hit.body)
        )
    });
    let pages = items.iter().map(|item| {
        format!(
            "parsed {} at {} with {:?}",
            path_of(item),
            item["priority"],
            META.map(|key| item["meta"][key].to_string())
        )
    });
    let usual = " [user-agent: bot] [accept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8] [accept-language: en]";
    // Which of two logins comes first is a matter of timing.
    let tidy = |line: String| {
        line.replace(&site.url(""), "")
            .replace(usual, "")
            .replace("/login #1", "/login #0")
            .trim_end()
            .to_owned()
    };
    requests.chain(pages).map(tidy).collect()
}

#[test]
fn the_server_sees_the_same_requests_but_for_the_documented_differences() {
    let (site, requests) = site_and_requests();
    let mut scrapy = python();
    scrapy.args(["-B", "-m", "scrapy", "runspider"]).arg(project("tests/web/scripted_twin.py"));
    scrapy
        .args(["-L", "ERROR", "-o", "-:jsonl", "-s", "TELNETCONSOLE_ENABLED=0", "-s", "HTTPPROXY_ENABLED=0"])
        .args(settings(&SETTINGS));
    scrapy.args(["-a", &format!("requests={requests}"), "-a", &format!("report={}", META.join(","))]);
    let theirs = record(&site, Scratch::new().spawn(scrapy).wait().exits(0).items());

    let (site, requests) = site_and_requests();
    let report = format!("-areport={}", json!(META));
    let ours = record(&site, scripted(requests, &[&SETTINGS[..], &[&report]].concat()).exits(3).items());

    assert!(ours.len() > 80, "{ours:#?}");
    let only = |these: &BTreeSet<String>, those| these.difference(those).cloned().collect::<Vec<_>>();
    assert_eq!(
        [only(&ours, &theirs), only(&theirs, &ours)],
        [
            vec!["GET /hand #0 [cookie: k=v]", "GET /new #0 [referer: /d0]", "GET /shared #1"],
            vec!["GET /hand #0", "GET /new #0 [referer: /moved]"]
        ]
    );
}
