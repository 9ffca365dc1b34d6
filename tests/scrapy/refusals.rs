//! What cannot work says so, with its name, its line and what to use instead.

use super::site::*;
use crate::support::*;

const TROUBLED: &str = "import scrapy
import requests
from lxml import etree
try:
    import ujson as json
except ImportError:
    import json

class S(scrapy.Spider):
    name = 's'
    custom_settings = {
        'DOWNLOAD_HANDLERS': {'https': 'scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler'},
        'ITEM_PIPELINES': {'scrapy.pipelines.images.ImagesPipeline': 1},
        'ROBOTSTXT_OBEY': False,
        'LOG_FILE': 'crawl.log',
    }

    def parse(self, response):
        from dateutil import parser
        open('page.html', 'wb').write(response.body)

if __name__ == '__main__':
    import selenium
";

#[test]
fn check_lists_every_blocker_at_once() {
    python_runtime();
    let run = Scratch::new().write("s.py", TROUBLED).run(&["check", "s.py"]).exits(2);
    let report = run.stdout + &run.stderr;
    for parts in [
        ["cannot import requests", "yield a Request", "s.py:2)"],
        ["cannot import lxml", "response.css", "s.py:3)"],
        ["DOWNLOAD_HANDLERS", "--skip", "s.py:12)"],
        ["ImagesPipeline", "--skip ImagesPipeline", "s.py:13)"],
        ["ROBOTSTXT_OBEY", "--grant robots", ""],
        ["LOG_FILE", "no effect", ""],
        ["cannot import dateutil", "--with python-dateutil", "s.py:19)"],
        ["open()", "-O FILE", "s.py:20)"],
    ] {
        assert!(
            report.lines().any(|line| parts.iter().all(|part| line.contains(part))),
            "no {parts:?} in:\n{report}"
        );
    }
    assert!(!report.contains("ujson") && !report.contains("selenium"), "{report}");
}

#[test]
fn a_blocker_stops_a_crawl_before_its_first_request() {
    let site = site();
    let scratch = Scratch::new();
    scratch.write("s.py", spider(&[site.url("/tree.html")], "import pandas", "yield {}"));
    crawl_on(&site, &scratch, &["s.py"]).exits(2).says("cannot import pandas").says("s.py:2");
    scratch.write("s.py", "import scrapy\nclass S(scrapy.Spider)\n");
    crawl_on(&site, &scratch, &["s.py"]).exits(2).says("SyntaxError").says("s.py:2");
    scratch.write("s.py", "import scrapy\n");
    crawl_on(&site, &scratch, &["s.py"]).exits(2).says("defines no spider");
    crawl_on(&site, &scratch, &["absent.py"]).exits(2).says("absent.py");
    assert!(site.hits().is_empty());
}

#[test]
fn an_error_names_its_line_and_keeps_what_came_before() {
    let site = site();
    let parse = "yield {'n': 1}\nyield {'n': object()}\nyield scrapy.Request('ftp://a.test/')\nyield {'n': 2}\n{}['key']";
    let scratch = Scratch::new();
    let run = crawl_on(&site, scratch.write("s.py", spider(&[site.url("/tree.html")], "", parse)), &["s.py"]);
    let run =
        run.exits(3).says("KeyError: 'key' (at s.py:11)").says("type object cannot be written").says("ftp");
    assert_eq!(run.stdout, "{\"n\":1}\n{\"n\":2}\n");
}

#[test]
fn skip_leaves_out_a_pipeline_and_the_imports_that_only_it_needs() {
    let (site, scratch) = (site(), books_project());
    let store = "\nimport pymongo\n\nclass Store:\n    def process_item(self, item):\n        pymongo.MongoClient()\n";
    scratch.write("books/pipelines.py", scratch.read("books/pipelines.py") + store);
    scratch.write(
        "books/settings.py",
        scratch.read("books/settings.py") + "ITEM_PIPELINES['books.pipelines.Store'] = 9\n",
    );
    scratch.write("books/spiders/other.py", "raise SystemExit('another spider was imported')");
    let base = format!("base={}", site.url(""));
    crawl_on(&site, &scratch, &["shop", "-a", &base]).exits(2).says("cannot import pymongo").says("--skip");
    crawl_on(&site, &scratch, &["shop", "--skip", "Stor"]).exits(2).says("--skip Stor matches no");
    crawl_on(&site, &scratch, &["shoop"]).exits(2).says("no spider named shoop").says("it has shop");
    for target in ["shop", "books/spiders/catalogue.py"] {
        let run = crawl_on(&site, &scratch, &[target, "-a", &base, "--skip", "Store"]).exits(0);
        assert!(run.stdout.contains("24.3750 EUR"), "{}", run.stdout);
    }
    scratch.run(&["check", "shop", "--skip", "Store"]).exits(0);
}

#[test]
fn with_adds_folders_and_wheels_but_runs_no_package_to_install_it() {
    let (site, scratch) = (site(), Scratch::new());
    let parse = "yield {'sum': helper.ONE + tiny.TWO}";
    scratch
        .write("s.py", spider(&[site.url("/tree.html")], "import helper, tiny", parse))
        .write("lib/helper.py", "ONE = 1");
    scratch.write("wheel/tiny.py", "TWO = 2").write("wheel/tiny-1.dist-info/RECORD", "");
    scratch.write(
        "wheel/tiny-1.dist-info/METADATA",
        "Metadata-Version: 2.1\nName: tiny\nVersion: 1\nRequires-Dist: Scrapy>=2\n",
    );
    scratch.write(
        "wheel/tiny-1.dist-info/WHEEL",
        "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    );
    let mut zip = python();
    zip.args(["-m", "zipfile", "-c", "../tiny-1-py3-none-any.whl", "tiny.py", "tiny-1.dist-info"])
        .current_dir(scratch.path("wheel"));
    scratch.spawn(zip).wait().exits(0);

    crawl_on(&site, &scratch, &["s.py"]).exits(2).says("--with helper").says("--with tiny");
    let run =
        crawl_on(&site, &scratch, &["s.py", "--with", "lib", "--with", "tiny-1-py3-none-any.whl"]).exits(0);
    assert_eq!(run.stdout, "{\"sum\":3}\n");
    crawl_on(&site, &scratch, &["s.py", "--with", "tiny-1.tar.gz"]).exits(2).says("no folder, wheel or name");
    crawl_on(&site, &scratch, &[&site.url("/"), "--with", "lib"]).exits(2).says("Python spider");
}

#[test]
fn an_answer_that_would_differ_outside_the_sandbox_is_not_given_in_silence() {
    let (site, scratch) = (site(), Scratch::new());
    let parse = "yield {'key': os.getenv('KEY'), 'has': pathlib.Path('urls.txt').exists()}\nlocale.setlocale(locale.LC_ALL, 'de_DE')";
    scratch.write("s.py", spider(&[site.url("/tree.html")], "import locale, os, pathlib", parse));
    let run = crawl_on(&site, &scratch, &["s.py"]).exits(3).says("no environment variables (at s.py:7)");
    run.says("a file is not in the sandbox (at s.py:7)").says("only the C locale, not de_DE");
}

#[test]
fn build_refuses_what_cannot_be_imported() {
    python_runtime();
    let scratch = Scratch::new();
    scratch.write("s.py", spider(&[], "import helper", "pass")).write("lib/helper.py", "");
    scratch.run(&["build", "s.py"]).exits(2).says("cannot import helper");
    assert!(!scratch.path("s.wasm").exists());
    scratch.run(&["build", "s.py", "--with", "lib"]).exits(0);
    scratch.run(&["check", "s.wasm"]).exits(0);
}
