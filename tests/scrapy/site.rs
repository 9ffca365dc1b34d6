//! The site that the spiders crawl: the files in `site/`, and some paths that answer by rule.

use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::json;

use crate::support::*;

pub fn site() -> Site {
    let site = Site::new();
    let base = site.url("");
    for path in ["*", "/robots.txt"] {
        let base = base.clone();
        site.handle(path, move |hit| answer(hit, &base));
    }
    site
}

fn answer(hit: &Hit, base: &str) -> Vec<u8> {
    let path = hit.path.split('?').next().unwrap();
    let typed = |media_type: &str, body: &[u8]| reply(200, &[&format!("Content-Type: {media_type}")], body);
    match path.split('/').collect::<Vec<_>>()[1..] {
        ["echo", ..] => {
            let mut echo =
                json!({"method": hit.method, "path": hit.path, "body": String::from_utf8_lossy(&hit.body)});
            for name in ["content-type", "cookie", "x-test"] {
                echo[name] = hit.header(name).into();
            }
            echo["user-agent"] = hit
                .header("user-agent")
                .filter(|agent| !agent.contains("http") && agent.ends_with("/1"))
                .into();
            typed("application/json", echo.to_string().as_bytes())
        }
        ["status", status] => reply(status.parse().unwrap(), &[], "<h1>Status</h1>"),
        ["redirect", status] => {
            reply(status.parse().unwrap(), &["Location: /books/1.html", "Set-Cookie: a=b; Path=/"], "")
        }
        ["broken"] => Vec::new(),
        ["latin1"] => {
            typed("text/html; charset=iso-8859-1", b"<p>caf\xe9 \x80<a href='/\xe9?q=\xe9'>\xe9</a>")
        }
        ["binary"] => typed("application/octet-stream", b"\x01\x02\xff"),
        ["untyped"] => typed("application/octet-stream", b"<html><p>text"),
        _ => {
            let plain = path.trim_end_matches(".gz");
            let Ok(text) = std::fs::read_to_string(project(&format!("tests/scrapy/site{plain}"))) else {
                return reply(404, &[], "missing");
            };
            let body = text.replace("BASE", base).into_bytes();
            match path.rsplit('.').next().unwrap() {
                "gz" => {
                    let mut packed = GzEncoder::new(Vec::new(), Default::default());
                    packed.write_all(&body).unwrap();
                    typed("application/gzip", &packed.finish().unwrap())
                }
                "txt" => typed("text/plain", &body),
                extension => typed(&format!("text/{extension}; charset=utf-8"), &body),
            }
        }
    }
}

/// A scratch folder with a copy of the Scrapy project.
pub fn books_project() -> Scratch {
    let scratch = Scratch::new();
    let copy = std::process::Command::new("cp")
        .arg("-R")
        .arg(project("tests/scrapy/project/."))
        .arg(scratch.path(""))
        .status();
    assert!(copy.unwrap().success());
    scratch
}

/// A spider's source, with this body of `parse`.
pub fn spider(start_urls: &[String], imports: &str, parse: &str) -> String {
    let parse = parse.replace('\n', "\n        ");
    format!(
        "import scrapy\n{imports}\nclass S(scrapy.Spider):\n    name = 's'\n    start_urls = {start_urls:?}\n    def parse(self, response):\n        {parse}\n"
    )
}

/// `crawlbox crawl`, allowed to reach the site.
pub fn crawl_on(site: &Site, scratch: &Scratch, arguments: &[&str]) -> Run {
    python_runtime();
    scratch.crawl(&[arguments, &["--allow-host", &site.address.to_string()]].concat())
}
