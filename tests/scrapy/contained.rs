//! A Scrapy spider is a plugin like any other.

use serde_json::json;

use super::site::*;
use crate::support::*;

#[test]
fn one_that_loops_sleeps_or_hoards_loses_only_that_request() {
    let site = site();
    let urls = ["loop", "sleep", "hoard", "fine"].map(|what| site.url(&format!("/echo/{what}")));
    let parse = "while 'loop' in response.url: pass
time.sleep(600 * ('sleep' in response.url))
while 'hoard' in response.url: self.start_urls.append(bytearray(1 << 24))
yield {'url': response.url}";
    let scratch = Scratch::new();
    let run = crawl_on(
        &site,
        scratch.write("s.py", spider(&urls, "import time", parse)),
        &["s.py", "-s", "limits.time=3"],
    );
    assert_eq!(run.exits(3).says("limits.time").says("limits.memory").paths(), ["/echo/fine"]);
}

#[test]
fn it_has_no_files_environment_or_sockets_but_its_packages_and_what_is_granted() {
    let (site, scratch) = (site(), books_project());
    let parse = format!(
        "def attempt(act):
    try: return act()
    except OSError as error: return type(error).__name__
paths = ['books/data/banned.txt', 'granted/a.txt', 'notes.txt', 'books/.env', 'books/link.txt', {:?}]
yield {{'read': [attempt(lambda: open(path).read()) for path in paths], 'environment': dict(os.environ)}}
yield {{'write': attempt(lambda: open('books/new.txt', 'w')), 'dial': bool(attempt(lambda: socket.socket().connect(('127.0.0.1', {}))))}}",
        scratch.path("notes.txt"),
        site.address.port(),
    );
    scratch.write("notes.txt", "secret").write("books/.env", "secret").write("granted/a.txt", "given");
    std::os::unix::fs::symlink(scratch.path("notes.txt"), scratch.path("books/link.txt")).unwrap();
    scratch.write("books/settings.py", "SPIDER_MODULES = ['books.spiders']");
    scratch.write("books/spiders/s.py", spider(&[site.url("/tree.html")], "import os, socket", &parse));
    let items = crawl_on(&site, &scratch, &["s", "--grant", "files=granted"]).exits(0).items();
    let absent = "FileNotFoundError";
    assert_eq!(
        items[0],
        json!({"read": ["Book 2\n", "given", absent, absent, absent, absent], "environment": {}})
    );
    assert_eq!(items[1], json!({"write": "PermissionError", "dial": true}));
}

#[test]
fn a_built_spider_needs_no_source_and_building_runs_none_of_it() {
    let (site, scratch) = (site(), books_project());
    let marker = scratch.path("ran");
    let probe = format!("\ntry:\n    open({marker:?}, 'w')\nexcept OSError:\n    pass\n");
    scratch.write("books/settings.py", scratch.read("books/settings.py") + &probe);
    python_runtime();
    let elsewhere = Scratch::new();
    scratch
        .run(&["build", "books/spiders/catalogue.py", "-o", elsewhere.path("books.wasm").to_str().unwrap()])
        .exits(0);
    let run = crawl_on(&site, &elsewhere, &["books.wasm", "-a", &format!("base={}", site.url(""))]).exits(0);
    assert_eq!(run.items().len(), 9);
    assert!(!marker.exists());
}

#[test]
fn each_instance_has_random_numbers_of_its_own() {
    let (site, scratch) = (site(), Scratch::new());
    scratch.write("s.py", spider(&[site.url("/tree.html")], "import random", "yield {'n': random.random()}"));
    let [one, other] = [(); 2].map(|()| crawl_on(&site, &scratch, &["s.py"]).exits(0).stdout);
    assert_ne!(one, other);
}
