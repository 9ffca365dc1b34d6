//! `--check-links` and `--markdown`.

use super::*;

#[test]
fn each_broken_url_is_reported_with_every_page_that_refers_to_it() {
    let (site, outside, ungranted, scratch) = (Site::new(), Site::new(), Site::new(), Scratch::new());
    let embedded = "<img src=/no.png><script src=/ok.js></script><link rel=stylesheet href=/no.css>";
    let far = [outside.url("/alive"), outside.url("/dead"), ungranted.url("/")]
        .map(|url| format!("<a href={url}>."));
    site.route("/docs/", html(format!("<a href=a>.</a><a href=b>.</a>{embedded}{}", far.concat())));
    site.route("/docs/a", page("", ["/gone#part", &outside.url("/alive")]))
        .route("/docs/b", page("", ["/old", "/no.png"]));
    site.route("/old", redirect(301, "/gone")).route("/ok.js", html(""));
    outside.route("/alive", page("", ["/further"]));
    let host = outside.address.to_string();
    let command =
        [&site.url("/docs/"), "--allow", "/docs/", "--allow-host", &host, "--check-links", "--only-broken"];
    let whole = scratch.crawl(&command).exits(0).says("broken links: 4");
    assert_eq!(outside.paths().len(), 2);
    assert!(ungranted.hits().is_empty());

    let as_job = [&command[..], &["--job", "job"]].concat();
    scratch.crawl(&[&as_job[..], &["-s", "budget.pages=5"]].concat()).exits(0).says("not complete");
    for run in [whole, scratch.crawl(&as_job).exits(0)] {
        assert_eq!(run.paths(), ["/dead", "/gone", "/no.css", "/no.png"]);
        assert_eq!(run.item("/gone")["referers"], json!([site.url("/docs/a"), site.url("/docs/b")]));
        assert_eq!(run.item("/gone")["redirected_from"], json!([site.url("/old")]));
        assert_eq!(run.item("/no.png")["referers"], json!([site.url("/docs/"), site.url("/docs/b")]));
    }
}

#[test]
fn markdown_has_the_content_with_whole_links() {
    let site = Site::new();
    site.route(
        "/",
        html("<script>no()</script><h1>Tea</h1><p>Hot <b>and</b> <a href=data>strong</a><ul><li>one</ul>"),
    );
    site.route("/data", reply(200, &["Content-Type: application/json"], "{}"));
    let run = crawl(&[&site.url("/"), "--markdown"]).exits(0);
    assert_eq!(
        run.item("/")["markdown"],
        format!("# Tea\n\nHot **and** [strong]({})\n\n- one", site.url("/data"))
    );
    assert!(run.item("/data")["markdown"].is_null());
}
