//! What a job does alike in a folder and in Redis.

use rustix::process::Signal;
use serde_json::json;

use super::*;

fn crawl_in(scratch: &Scratch, job: &str, arguments: &[&str]) -> Run {
    scratch.crawl(&[arguments, &["--job", job]].concat())
}

fn a_finished_job_says_so_until_it_is_forgotten(job: &str) {
    let (site, scratch) = (slow_tree(7, 0), Scratch::new());
    let command = [&site.url("/0"), "-O", "pages.json"];
    crawl_in(&scratch, job, &command).exits(0);
    let (feed, hits) = (scratch.read("pages.json"), site.hit_count());
    let run = crawl_in(&scratch, job, &command).exits(0).says("already finished");
    assert!(!run.stderr.contains("No items"), "{}", run.stderr);
    assert_eq!((scratch.read("pages.json"), site.hit_count()), (feed, hits));
    assert_eq!(status(&scratch, job)["finished"], true);
    assert_each_once(&crawl_in(&scratch, job, &[&site.url("/0"), "--fresh"]).exits(0).items(), 7);
}

in_both!(a_finished_job_says_so_until_it_is_forgotten);

fn another_spider_target_or_argument_is_refused(job: &str) {
    let (site, scratch) = (slow_tree(7, 0), Scratch::new());
    let url = site.url("/0");
    let named = |arguments: &[&str]| crawl_in(&scratch, job, &[arguments, &["--job-name", "one"]].concat());
    named(&[&url, "-s", "budget.pages=2"]).exits(0);
    named(&["shop", &url]).exits(2).says("another spider (follow)");
    named(&[&site.url("/1")]).exits(2).says("other targets");
    named(&[&url, "--field", "t=title"]).exits(2).says("other arguments");
    assert_eq!(named(&[&url, "-s", "USER_AGENT=other"]).exits(0).items().len(), 5);
}

in_both!(another_spider_target_or_argument_is_refused);

fn again_skips_the_pages_that_gave_items_and_no_requests(job: &str) {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.route("/", page("", ["/list"])).route("*", leaf(""));
    site.handle("/list", |hit| page("", (0..=hit.repeat + 1).map(|product| format!("/p{product}"))));
    let paths =
        |more: &[&str]| crawl_in(&scratch, job, &[&[&*site.url("/")], more].concat()).exits(0).paths();
    assert_eq!(paths(&["--again"]), ["/", "/list", "/p0", "/p1"]);
    assert_eq!(paths(&["--again"]), ["/", "/list", "/p2"]);
    assert_eq!(paths(&["--again"]), ["/", "/list", "/p3"]);
}

in_both!(again_skips_the_pages_that_gave_items_and_no_requests);

fn unique_drops_what_the_job_has_emitted_before(job: &str) {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.handle("/", |hit| {
        html(["<b>1</b><b>2</b><b>1</b>", "<b>2</b><b>3</b>"][hit.repeat].to_owned() + "<a href=/more>")
    });
    site.route("/more", html("<b>2</b>"));
    let command = [&site.url("/"), "--each", "b", "--field", "n=./text()", "--unique", "n", "--again"];
    let values = || {
        Vec::from_iter(
            crawl_in(&scratch, job, &command).exits(0).items().iter().map(|item| item["n"].clone()),
        )
    };
    assert_eq!(values(), ["1", "2"]);
    assert_eq!(values(), ["3"]);
}

in_both!(unique_drops_what_the_job_has_emitted_before);

fn failed_requests_are_listed_and_retried_and_urls_can_be_added(job: &str) {
    let (site, scratch, mended) = (Site::new(), Scratch::new(), Switch::default());
    let is_mended = mended.clone();
    site.route("/", page("", ["/flaky", "/missing"])).route("/extra", leaf(""));
    site.handle("/flaky", move |_| if is_mended.is_on() { leaf("") } else { reply(500, &[], "") });
    let command = [&site.url("/"), "-s", "RETRY_ENABLED=0"];
    let act = |arguments: &[&str]| scratch.run(&[&["job", arguments[0], job], &arguments[1..]].concat());
    act(&["status"]).exits(2).says("there is no job");
    crawl_in(&scratch, job, &command).exits(0);
    let failed = act(&["failed"]).exits(0).stdout;
    assert!(
        failed.starts_with(&format!("GET\t{}\t", site.url("/flaky"))) && failed.contains("500"),
        "{failed}"
    );
    assert_eq!(failed.lines().count(), 1);

    mended.turn_on();
    assert!(act(&["retry"]).exits(0).stdout.contains("queued 1 "));
    assert!(act(&["add", &site.url("/extra"), &site.url("/")]).exits(0).stdout.contains("1 were known"));
    let before = status(&scratch, job);
    assert_eq!(json!([before["queued"], before["failed"], before["finished"]]), json!([2, 0, false]));
    let run = crawl_in(&scratch, job, &command).exits(0);
    assert_eq!(run.paths(), ["/extra", "/flaky"]);
    assert_eq!(run.item("/flaky")["status"], 200);
    assert!(act(&["status"]).stdout.contains("finished"));
}

in_both!(failed_requests_are_listed_and_retried_and_urls_can_be_added);

fn cookies_stores_counters_and_start_outlive_a_run(job: &str) {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.route("/login", reply(200, &["Set-Cookie: session=7"], "<a href=/1></a><a href=/2></a>"));
    site.route("*", leaf(""));
    let requests = format!("requests={}", json!([{"url": site.url("/login"), "dont_filter": true}]));
    let (spider, host) = (guest("scripted-spider"), site.address.to_string());
    let command = [&spider, "-a", &requests, "--allow-host", &host, "-s", "CONCURRENT_REQUESTS=1"];
    crawl_in(&scratch, job, &[&command[..], &["-s", "budget.pages=1"]].concat()).exits(0);
    let run = crawl_in(&scratch, job, &[&command[..], &["--stats", "stats.json"]].concat()).exits(0);
    assert_eq!(site.paths(), ["/login", "/1", "/2"]);
    assert_eq!(site.asked("/2")[0].header("cookie"), Some("session=7"));
    assert_eq!(run.item("/2")["visits"], 3);
    assert_eq!(serde_json::from_str::<Value>(&scratch.read("stats.json")).unwrap()["item_scraped_count"], 3);
}

in_both!(cookies_stores_counters_and_start_outlive_a_run);

fn a_job_that_resumes_while_its_site_is_down_waits_for_it(job: &str) {
    for (host, robots) in [(81, "ROBOTSTXT_OBEY=1"), (82, "ROBOTSTXT_OBEY=0")] {
        let (site, scratch) = (Site::on(&format!("127.0.{}.{host}:0", job.len())), Scratch::new());
        let (url, address) = (site.tree(15).url("/0"), site.address.to_string());
        let command =
            ["crawl", &url, "--job", job, "-o", "pages.jsonl", "-s", robots, "-s", "RETRY_ENABLED=0"];
        scratch.run(&[&command[..], &["-s", "budget.pages=5"]].concat()).exits(0);
        drop(site);
        let running = scratch.start(&command);
        eventually("the outage is noticed", || running.stderr().contains("is down"));
        let site = Site::on(&address);
        site.tree(15);
        running.wait().exits(0);
        assert_each_once(&json_lines(&scratch.read("pages.jsonl")), 15);
    }
}

in_both!(a_job_that_resumes_while_its_site_is_down_waits_for_it);

fn a_scrapy_spider_resumes_after_kills_with_its_callbacks_and_meta(job: &str) {
    let (site, scratch) = (slow_tree(200, 10), Scratch::new());
    let source = "import datetime, scrapy
class Tree(scrapy.Spider):
    name = 'tree'
    def parse(self, response):
        yield from self.node(response, datetime.date(2020, 1, 2))
    def node(self, response, since):
        yield {'url': response.url, 'status': response.meta.get('kept', {200}).pop(), 'since': since}
        for link in response.css('a'):
            yield response.follow(link, self.node, cb_kwargs={'since': since}, meta={'kept': {200}})
";
    scratch.write("tree.py", source);
    python_runtime();
    let command =
        ["crawl", "tree.py", &site.url("/0"), "--job", job, "-o", "pages.jsonl", "-s", "job.lease-time=2"];
    for _ in 0..2 {
        let running = scratch.start(&command);
        wait_for_hits(&site, 60);
        running.signal(Signal::KILL);
    }
    scratch.run(&command).exits(0);
    let items = json_lines(&scratch.read("pages.jsonl"));
    assert_none_missing(&items, 200);
    assert!(items.iter().all(|item| item["since"] == "2020-01-02"));
}

in_both!(a_scrapy_spider_resumes_after_kills_with_its_callbacks_and_meta);

fn the_host_that_a_target_redirects_to_stays_in_scope(job: &str) {
    // The site stands in as the proxy, so that the crawl can have public names and still dial only loopback.
    let (proxy, scratch) = (Site::new(), Scratch::new());
    proxy.route("http://shop.test/", redirect(301, "http://www.shop.test/"));
    proxy.route("http://www.shop.test/", page("", ["/1"])).route("http://www.shop.test/1", page("", ["/2"]));
    proxy.route("http://www.shop.test/2", leaf(""));
    let run = |more: &[&str]| {
        let own = ["crawl", "http://shop.test/", "--job", job, "-s", "downloader.proxy-judges-names=true"];
        let mut command = scratch.command(&[&own[..], more].concat());
        command.env("http_proxy", proxy.url(""));
        scratch.spawn(command).wait().exits(0).paths()
    };
    assert_eq!(run(&["-s", "budget.pages=1"]), ["/"]);
    assert_eq!(run(&[]), ["/1", "/2"]);
}

in_both!(the_host_that_a_target_redirects_to_stays_in_scope);

#[test]
fn flags_that_need_a_job_say_so() {
    for (flags, cause) in [
        (&["--again"][..], "add --job"),
        (&["--wait", "--job", "job"], "in Redis"),
        (&["--job", "ftp://127.0.0.1"], "not ftp://"),
        (&["-s", "DUP_REDIS_KEY=set"], "give both"),
    ] {
        crawl(&[&[Site::new().url("/").as_str()], flags].concat()).exits(2).says(cause);
    }
}
