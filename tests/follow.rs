//! The stock spider.

use serde_json::json;

use crate::support::*;

fn shop() -> Site {
    let site = Site::new();
    site.route("/", html("<title> The\n shop </title><nav><a href=/about>About</a></nav><a class=next href='list#top'>List</a><img src=/logo><map><area href=/map></map>"));
    site.route("/list", html("<title>List</title><li><b>One</b> <a href=/p/1>1</a><li><b>Two</b> <a href=/p/2>2</a><a href=/>Home</a>"));
    for path in ["/about", "/map", "/p/1", "/p/2"] {
        site.route(path, leaf(path));
    }
    site
}

#[test]
fn each_page_is_visited_once_and_its_fields_keep_their_order() {
    let site = shop();
    let run =
        crawl(&[&site.url("/"), "--list", "bold=b", "--field", "title=title::text", "--field", "none=//h1"])
            .exits(0);
    assert_eq!(run.paths(), ["/", "/about", "/list", "/map", "/p/1", "/p/2"]);
    assert_eq!(site.paths().len(), 6);
    let list = json!({"url": site.url("/list"), "status": 200, "referer": site.url("/"), "bold": ["One", "Two"], "title": "List", "none": null});
    assert!(run.stdout.contains(&list.to_string()), "{}", run.stdout);
    assert_eq!(run.item("/")["title"], "The shop");
}

#[test]
fn each_gives_an_item_per_match() {
    let site = shop();
    let run = crawl(&[&site.url("/list"), "--each", "li", "--field", "name=b", "--field", "link=./a/@href"])
        .exits(0);
    let found: Vec<_> = run.items().iter().map(|item| json!([item["name"], item["link"]])).collect();
    assert_eq!(found, [json!(["One", "/p/1"]), json!(["Two", "/p/2"])]);
}

#[test]
fn follow_allow_and_deny_narrow_the_links() {
    let site = shop();
    let paths = |flags: &[&str]| crawl(&[&[site.url("/").as_str()], flags].concat()).exits(0).paths();
    assert_eq!(paths(&["--follow", "nav"]), ["/", "/about"]);
    assert_eq!(paths(&["--follow", "a.next::attr(href)", "--follow", "//li[1]"]), ["/", "/list", "/p/1"]);
    assert_eq!(paths(&["--allow", "/list$", "--allow", "/p/", "--deny", "2$"]), ["/", "/list", "/p/1"]);
    assert_eq!(paths(&["-s", "DEPTH_LIMIT=1"]), ["/", "/about", "/list", "/map"]);
}

#[test]
fn a_link_that_the_depth_limit_dropped_is_still_followed_from_higher_up() {
    let site = Site::new();
    site.route("/", page("", ["/shallow", "/deep"])).route("/deep", page("", ["/deeper"]));
    site.route("/deeper", page("", ["/goal"]))
        .route("/shallow", page("", ["/goal"]))
        .route("/goal", leaf(""));
    crawl(&[
        &site.url("/"),
        "-s",
        "DEPTH_LIMIT=2",
        "-s",
        "scheduler.order=dfs",
        "-s",
        "CONCURRENT_REQUESTS=1",
    ])
    .exits(0);
    assert_eq!(site.paths(), ["/", "/deep", "/deeper", "/shallow", "/goal"]);
}

#[test]
fn errors_are_items_and_cost_only_their_own_request() {
    let (site, other) = (Site::new(), Site::new());
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    site.route(
        "/",
        page(
            "",
            [
                "/missing",
                &format!("http://{closed}/dead"),
                "http://[bad",
                "file:///etc/passwd",
                &other.url("/"),
            ],
        ),
    );
    let run = crawl(&[&site.url("/"), "--allow-host", &closed, "-s", "ROBOTSTXT_OBEY=0"])
        .exits(0)
        .says("outside the scope");
    assert_eq!(run.paths(), ["/", "/dead", "/missing"]);
    assert_eq!(run.item("/missing")["status"], 404);
    assert!(run.item("/dead")["status"].is_null() && run.item("/dead")["error"].is_string());
    assert!(other.hits().is_empty());
}

#[test]
fn links_honour_base_and_only_html_has_links() {
    let site = Site::new();
    site.route("/", html("<a href=a>a</a><base href=/docs/>"));
    site.route("/docs/a", reply(200, &["Content-Type: text/plain"], "<a href=/not-a-link><title>no</title>"));
    let run = crawl(&[&site.url("/"), "--field", "title=title"]).exits(0);
    assert_eq!(run.paths(), ["/", "/docs/a"]);
    assert!(run.item("/docs/a")["title"].is_null());
}
