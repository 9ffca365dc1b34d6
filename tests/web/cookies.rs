use serde_json::json;

use super::*;

#[test]
fn cookies_are_set_replaced_and_deleted_along_a_chain() {
    let site = Site::new();
    site.route(
        "/",
        reply(
            302,
            &["Location: /a/1", "Set-Cookie: k=1", "Set-Cookie: gone=1", "Set-Cookie: deep=1; Path=/a"],
            "",
        ),
    );
    site.route(
        "/a/1",
        reply(
            302,
            &[
                "Location: /b",
                "Set-Cookie: k=2; path=/",
                "Set-Cookie: gone=; Path=/; expires=Thu, 01-Jan-70 00:00:01 UTC",
            ],
            "",
        ),
    );
    follow(&site, &["COOKIES_DEBUG=1"]).says("deep=1; Path=/a");
    assert_eq!(
        [sent(&site, "/a/1", "cookie"), sent(&site, "/b", "cookie")].concat(),
        ["deep=1; k=1; gone=1", "k=2"]
    );
}

#[test]
fn jars_are_apart_and_a_header_set_by_hand_is_merged() {
    let site = Site::new();
    site.route("/in", reply(200, &["Set-Cookie: id=1", "Set-Cookie: k=jar"], ""));
    let requests = json!([
        {"url": site.url("/in"), "meta": {"cookiejar": 1}, "cookies": {"own": "x"}},
        {"url": site.url("/same"), "meta": {"cookiejar": 1}, "headers": {"Cookie": "k=hand; h=1"}},
        {"url": site.url("/other"), "meta": {"cookiejar": "1"}},
        {"url": site.url("/unmerged"), "meta": {"cookiejar": 1, "dont_merge_cookies": true}, "headers": {"Cookie": "h=2"}},
    ]);
    scripted(requests, &[]).exits(0);
    let found = ["/in", "/same", "/other", "/unmerged"].map(|path| sent(&site, path, "cookie").concat());
    assert_eq!(found, ["own=x", "k=hand; h=1; own=x; id=1", "-", "h=2"]);
}
