use super::*;

fn cached(scratch: &Scratch, site: &Site, more: &[&str]) -> Run {
    scratch.crawl(&following(&site.url("/"), &[&["HTTPCACHE_ENABLED=1"], more].concat()))
}

#[test]
fn a_second_run_is_replayed_and_a_damaged_or_old_entry_is_a_miss() {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.route("/", page("home", ["/flaky", "/missing", "/moved"])).route("/moved", redirect(301, "/"));
    in_turn(&site, "/flaky", [reply(500, &[], ""), leaf("ok")]);
    let first = cached(&scratch, &site, &[]).exits(0);
    let second = cached(&scratch, &site, &["HTTPCACHE_IGNORE_MISSING=1"]).exits(0);
    assert_eq!(
        (second.paths(), &second.item("/flaky")["title"], site.hits().len()),
        (first.paths(), &"ok".into(), 6)
    );
    for folder in std::fs::read_dir(scratch.path("httpcache")).unwrap() {
        for file in std::fs::read_dir(folder.unwrap().path()).unwrap().map(|file| file.unwrap().path()) {
            let mut bytes = std::fs::read(&file).unwrap();
            *bytes.last_mut().unwrap() ^= 1;
            std::fs::write(file, bytes).unwrap();
        }
    }
    cached(&scratch, &site, &["HTTPCACHE_IGNORE_MISSING=1"]).exits(1);
    assert_eq!((cached(&scratch, &site, &[]).paths(), site.hits().len()), (first.paths(), 11));
    cached(&scratch, &site, &["HTTPCACHE_EXPIRATION_SECS=1ms"]);
    assert_eq!(site.hits().len(), 16);
}

#[test]
fn no_one_gets_the_page_of_another_login() {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.handle("/", |hit| leaf(hit.header("authorization").unwrap_or("nobody")));
    let title = |more: &[&str]| cached(&scratch, &site, more).item("/")["title"].clone();
    let ann = ["HTTPAUTH_USER=ann", "HTTPAUTH_DOMAIN=127.0.0.1"];
    assert_eq!([title(&ann), title(&[]), title(&ann)], ["Basic YW5uOg==", "nobody", "Basic YW5uOg=="]);
    assert_eq!(site.paths().len(), 2);
}

#[test]
fn the_rfc_policy_keeps_what_is_fresh_and_revalidates_the_rest() {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.route("/", reply(200, &["Cache-Control: max-age=999"], "<a href=/tagged></a><a href=/secret></a>"));
    site.route("/secret", reply(200, &["Cache-Control: no-store"], ""));
    in_turn(
        &site,
        "/tagged",
        [
            reply(200, &["ETag: \"1\"", "Cache-Control: no-cache"], "<title>kept</title>"),
            reply(304, &["ETag: \"1\""], ""),
        ],
    );
    for _ in 0..3 {
        assert_eq!(
            cached(&scratch, &site, &["HTTPCACHE_POLICY=rfc9111"]).exits(0).item("/tagged")["title"],
            "kept"
        );
    }
    assert_eq!([site.asked("/").len(), site.asked("/secret").len()], [1, 3]);
    assert_eq!(sent(&site, "/tagged", "if-none-match"), ["-", "\"1\"", "\"1\""]);
}
