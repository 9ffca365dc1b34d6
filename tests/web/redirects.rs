use serde_json::json;

use super::*;

#[test]
fn a_location_is_read_as_a_browser_reads_it() {
    let site = Site::new();
    let latin1 = b"HTTP/1.1 302 Found\r\nLocation: /caf\xe9\r\nContent-Length: 0\r\n\r\n";
    site.route("/", page("home", ["/a", "/b", "/c", "/d", "/e/f", &format!("///{}/linked", site.address)]));
    site.route("/a", redirect(301, "/thé x")).route("/b", *latin1).route("/e/f", redirect(308, "?q"));
    site.route("/c", redirect(302, &format!("///{}/slashes", site.address)));
    site.route("/d", redirect(307, &format!("\\/\\{}\\back", site.address))).route("*", leaf("there"));
    assert_eq!(
        follow(&site, &[]).exits(0).paths(),
        ["/", "/back", "/caf%E9", "/e/f?q", "/linked", "/slashes", "/th%C3%A9%20x"]
    );
}

#[test]
fn only_http_and_https_are_followed() {
    let site = Site::new();
    site.route("/", page("home", ["/a", "/b", "file:///no-such-file", &format!("ftp://{}/x", site.address)]));
    site.route("/a", redirect(302, "file:///no-such-file"));
    site.route("/b", html(format!("<meta http-equiv=refresh content='0;url=ftp://{}/x'>", site.address)));
    let run = follow(&site, &[]).exits(0);
    assert_eq!((run.paths(), site.paths().len()), (vec!["/".into(), "/a".into(), "/b".into()], 3));
    assert_eq!(run.item("/a")["status"], 302);
}

#[test]
fn a_temporary_target_is_always_fetched_and_a_page_is_parsed_once() {
    let site = Site::new();
    site.route("/", page("home", ["/1", "/2", "/3", "/4", "/gate"])).route("*", leaf("there"));
    site.route("/1", redirect(302, "/soft")).route("/2", redirect(307, "/soft"));
    site.route("/3", redirect(301, "/hard")).route("/4", redirect(308, "/hard"));
    in_turn(&site, "/gate", [redirect(301, "/gate"), leaf("in")]);
    assert_eq!(follow(&site, &[]).exits(0).paths(), ["/", "/gate", "/hard", "/soft"]);
    assert_eq!([site.asked("/soft").len(), site.asked("/hard").len()], [2, 1]);
}

#[test]
fn the_page_after_a_post_is_no_duplicate() {
    let site = Site::new();
    site.route("/", leaf("home")).route("/login", redirect(303, "/in")).route("/in", redirect(301, "/"));
    let run = scripted(
        json!([{"url": site.url("/"), "priority": 9}, {"url": site.url("/login"), "method": "POST"}]),
        &[],
    );
    assert_eq!(run.exits(0).paths(), ["/", "/"]);
}

#[test]
fn a_loop_of_redirects_and_refreshes_ends() {
    let site = Site::new();
    site.route("/", redirect(302, "/back")).route("/back", reply(200, &["Refresh: 0; url=/"], ""));
    assert!(follow(&site, &[]).item("/")["error"].as_str().unwrap().contains("too many redirects"));
    assert_eq!(site.paths().len(), 21);
}

#[test]
fn a_redirects_body_never_matters() {
    let site = Site::new();
    site.route("/", reply(302, &["Location: /a", "Content-Length: 99", "Connection: close"], "cut"));
    site.route("/a", reply(302, &["Location: /b", "Content-Length: 99"], "the rest never comes"));
    site.route("/b", reply(302, &["Location: /c", "Content-Encoding: gzip"], vec![0; 5000]))
        .route("/c", leaf("end"));
    assert_eq!(follow(&site, &["DOWNLOAD_MAXSIZE=1000"]).exits(0).paths(), ["/c"]);
    assert_eq!(site.paths().len(), 4);
}

#[test]
fn a_refresh_is_followed_unless_it_is_slow_a_reload_or_for_those_without_scripts() {
    let site = Site::new();
    let tag = |content: &str| format!("<META content=\"{content}\" http-equiv=Refresh>");
    site.route("/", page("home", ["/quick", "/slow", "/same", "/noscript"])).route("*", leaf("there"));
    site.route("/quick", html(tag("5; URL='/next'"))).route("/slow", html(tag("100;url=/late")));
    site.route("/same", html(tag("1;url=/same#x")))
        .route("/noscript", html(format!("<noscript>{}</noscript>", tag("0;url=/plain"))));
    assert_eq!(follow(&site, &[]).exits(0).paths(), ["/", "/next", "/noscript", "/same", "/slow"]);
    assert_eq!(sent(&site, "/next", "referer"), [site.url("/quick")]);
}

#[test]
fn no_secret_follows_a_redirect_to_another_origin_or_is_added_there() {
    let (site, other) = (Site::new(), Site::new());
    site.route("*", redirect(302, &other.url("/there")));
    let own = json!({"url": site.url("/own"), "method": "POST", "body": "pw=1", "headers": {"Authorization": "Bearer t", "Cookie": "k=v"}});
    let in_meta = json!({"url": site.url("/meta"), "meta": {"http_user": "bob", "http_pass": "pw"}});
    let in_url = json!({"url": site.url("/url").replace("//", "//cat:pw@")});
    let auth = [
        "HTTPAUTH_USER=ann",
        "HTTPAUTH_PASS=pw",
        "HTTPAUTH_DOMAIN=127.0.0.1",
        r#"DEFAULT_REQUEST_HEADERS={"Cookie": "d=1"}"#,
    ];
    scripted(json!([own, in_meta, in_url, {"url": site.url("/plain")}]), &auth).exits(0);
    let logins = ["/own", "/meta", "/url", "/plain"].map(|path| sent(&site, path, "authorization").concat());
    assert_eq!(logins, ["Bearer t", "Basic Ym9iOnB3", "Basic Y2F0OnB3", "Basic YW5uOnB3"]);
    assert_eq!(sent(&site, "/plain", "cookie"), ["d=1"]);
    assert_eq!([sent(&other, "/there", "authorization"), sent(&other, "/there", "cookie")], [["-"; 4]; 2]);
    assert!(other.hits().iter().all(|hit| hit.body.is_empty()));
}

#[test]
fn allowed_domains_hold_for_links_and_redirects() {
    let site = Site::new();
    let outside = |path: &str| format!("http://localhost:{}{path}", site.address.port());
    site.route("/", page("home", [outside("/linked"), "/away".into()]))
        .route("/away", redirect(302, &outside("/redirected")));
    let requests = json!([{"url": site.url("/")}, {"url": outside("/lifted"), "meta": {"allow_offsite": true}, "priority": -9}]);
    let scratch = Scratch::new();
    scratch.crawl(&scripting(requests, &["--allow-host", "localhost", "-adomains=127.0.0.1"])).exits(0);
    assert_eq!(site.paths(), ["/", "/away", "/lifted"]);
    assert_eq!([stat(&scratch, "offsite/filtered"), stat(&scratch, "offsite/domains")], [2, 1]);
}
