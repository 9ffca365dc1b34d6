use std::time::{Duration, SystemTime};

use serde_json::json;

use super::*;

#[test]
fn what_may_pass_is_tried_again_and_nothing_else() {
    let (site, scratch) = (Site::new(), Scratch::new());
    let failures = [
        reply(500, &[], ""),
        reply(408, &[], ""),
        Vec::new(),
        reply(200, &["Content-Length: 99", "Connection: close"], "cut"),
        reply(200, &["Content-Encoding: br"], "not brotli at all"),
        reply(404, &[], ""),
        html(vec![b' '; 2000]),
    ];
    let paths: Vec<_> = (0..failures.len()).map(|number| format!("/{number}")).collect();
    paths.iter().zip(failures).for_each(|(path, failure)| in_turn(&site, path, [failure, leaf("ok")]));
    scratch.crawl(&following(&site.route("/", page("home", &paths)).url("/"), &["DOWNLOAD_MAXSIZE=1000"]));
    assert_eq!(paths.iter().map(|path| site.asked(path).len()).collect::<Vec<_>>(), [2, 2, 2, 2, 2, 1, 1]);
    assert_eq!(
        [stat(&scratch, "retry/count"), stat(&scratch, "retry/reason_count/500 Internal Server Error")],
        [5, 1]
    );
}

#[test]
fn retries_back_off_and_a_page_given_up_is_a_loss() {
    let site = Site::new();
    site.route("*", reply(500, &[], ""));
    scripted(json!([{"url": site.url("/")}]), &["plugins.retry.backoff=0.2"]).exits(3);
    let hits = site.asked("/");
    assert!(
        hits.len() == 3
            && seconds_between(&hits[0], &hits[1]) >= 0.2
            && seconds_between(&hits[1], &hits[2]) >= 0.4
    );
}

#[test]
fn retry_after_pauses_the_host_in_both_its_forms_up_to_the_ceiling() {
    let site = Site::new();
    // The server's clock is an hour behind.
    let date =
        |seconds: u64| httpdate::fmt_http_date(SystemTime::now() - Duration::from_secs(3600 - seconds));
    let dated = reply(503, &[&format!("Date: {}", date(0)), &format!("Retry-After: {}", date(1))], "");
    in_turn(&site, "/a", [reply(429, &["Retry-After: 1"], ""), leaf("ok")]);
    in_turn(&site, "/b", [dated, leaf("ok")]);
    site.route("/", page("home", ["/a", "/b", "/c"]))
        .route("/c", reply(503, &["Retry-After: 99999999999"], ""));
    follow(&site, &["CONCURRENT_REQUESTS=1"]).says("downloader.max-wait");
    let [a, b, c] = ["/a", "/b", "/c"].map(|path| site.asked(path));
    assert!(seconds_between(&a[0], &b[0]) >= 1.0 && seconds_between(&b[0], &c[0]) >= 1.0);
    assert_eq!([a.len(), b.len(), c.len()], [2, 2, 1]);
}

#[test]
fn a_request_can_have_a_timeout_of_its_own() {
    let site = Site::new();
    site.route("/", reply(200, &["Content-Length: 99"], "the rest never comes"));
    let request =
        json!({"url": site.url("/"), "errback": "e", "meta": {"download_timeout": 0.2, "dont_retry": true}});
    assert_eq!(scripted(json!([request]), &[]).item("/")["kind"], "timeout");
}
