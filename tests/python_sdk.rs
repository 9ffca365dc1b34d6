//! Plugins on the Python SDK, in each role.

use serde_json::json;

use crate::support::*;

fn with_plugin(source: &str) -> Scratch {
    python_runtime();
    let scratch = Scratch::new();
    scratch.write("own/plugin.py", source).run(&["build", "own", "-o", "plugins/own.wasm"]).exits(0);
    scratch
}

#[test]
fn a_spider_takes_typed_arguments_and_uses_the_hosts_services() {
    let site = Site::new();
    site.route("/", html("<table><tr><td> a  <b>b</b></table><p><a href=/1>one</a><a href=/gone>two</a>"))
        .route("/1", leaf("1"));
    let source = "
from dataclasses import dataclass
from crawlbox import *

@dataclass
class Page:
    url: str
    tags: set[str]

class Main(Spider):
    pages: int = 1
    names: list[str] = []
    loud = False
    is_done = False

    def parse(self, response):
        print('hello')
        store.put('cell', response.css('tbody td').text())
        yield {'pages': self.pages, 'names': self.names, 'loud': self.loud, 'links': [link.text for link in response.links(Links(text=True))]}
        yield response.follow_links(Links('p'), self.page, errback=self.failed, cb_kwargs={'tags': {'x'}})

    def page(self, response, tags):
        return Page(response.url, tags)

    def failed(self, failure):
        return {'kind': failure.kind, 'status': failure.response.status}

    def on_idle(self):
        if not self.is_done:
            self.is_done = True
            yield {'cell': store.get('cell').decode(), 'keys': list(store.keys())}
";
    python_runtime();
    let scratch = Scratch::new();
    scratch.write("own.py", source);
    let arguments = [
        "own.py",
        &site.url("/"),
        "-a",
        "pages=3",
        "-a",
        "names=ann",
        "-a",
        "loud=True",
        "-s",
        "CONCURRENT_REQUESTS=1",
    ];
    let expected = [
        json!({"pages": 3, "names": ["ann"], "loud": true, "links": ["one", "two"]}),
        json!({"url": site.url("/1"), "tags": ["x"]}),
        json!({"kind": "rejected", "status": 404}),
        json!({"cell": "a b", "keys": ["cell"]}),
    ];
    assert_eq!(scratch.crawl(&arguments).exits(0).says("hello").items(), expected);
    scratch.crawl(&["own.py", "-a", "pages=many"]).exits(2).says("pages: 'many' is no int");
    scratch.crawl(&["own.py", "-a", "page=1"]).exits(2).says("unknown key page");
}

#[test]
fn a_downloader_middleware_changes_answers_reschedules_and_drops() {
    let site = Site::new();
    site.route("/", page("home", ["/made", "/old", "/private", "/teapot", "/broken"]))
        .route("/new", leaf("new"));
    site.route("/teapot", reply(418, &[], "")).route("/broken", "");
    let scratch = with_plugin(
        "
from crawlbox import IgnoreRequest, Response

class Plain:
    order = 560

    def process_request(self, request, spider):
        request.headers['X-Plugin'] = 'own'
        if request.url.endswith('/made'):
            return Response(request.url, body='<title>é</title>')
        if request.url.endswith('/old'):
            return request.replace(url=request.url.replace('/old', '/new'))
        if request.url.endswith('/private'):
            raise IgnoreRequest('not there')

    def process_response(self, request, response):
        if response.status == 418:
            response.status = 202
        return response

    def process_exception(self, request, exception):
        if exception.kind != 'dropped':
            return Response(request.url, 203)
",
    );
    let run = scratch.crawl(&[&site.url("/"), "--field", "title=title"]);
    assert_eq!(run.item("/made")["title"], "é");
    assert_eq!(run.item("/new")["referer"], site.url("/"));
    assert_eq!([&run.item("/teapot")["status"], &run.item("/broken")["status"]], [202, 203]);
    assert_eq!(site.asked("/new")[0].header("x-plugin"), Some("own"));
    assert!(["/made", "/old", "/private"].iter().all(|path| site.asked(path).is_empty()));
}

#[test]
fn one_plugin_holds_a_spider_middleware_and_a_pipeline() {
    let site = Site::new();
    site.tree(7);
    let scratch = with_plugin(
        "
from crawlbox import *

class Prune(SpiderMiddleware):
    def process_spider_output(self, response, result):
        return [value for value in result if not (isinstance(value, Request) and value.url.endswith('/2'))]

class Label(Pipeline):
    label = 'none'

    def process_item(self, item):
        if item['url'].endswith('/3'):
            raise DropItem('three')
        return item | {'label': 1 / 0 if item['url'].endswith('/4') else self.label}

    def close(self, reason):
        self.logger.warning('closed as %s', reason)
",
    );
    let run = scratch.crawl(&[&site.url("/0"), "-s", "plugins.own.label=mine"]).exits(3);
    let run = run.says("ZeroDivisionError: division by zero (at plugin.py:14)").says("closed as finished");
    assert_eq!(run.paths(), ["/0", "/1"]);
    assert_eq!(run.item("/1")["label"], "mine");
}
