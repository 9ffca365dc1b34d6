//! Each SDK offers every role, logs what is printed, and says where the author's code failed.

use serde_json::{Value, json};

use super::projects::*;
use crate::support::*;

/// `FILE:LINE` of the line of a guest that has this comment.
fn place(language: &str, file: &str, comment: &str) -> String {
    let source = std::fs::read_to_string(project(&format!("tests/languages/{language}/{file}"))).unwrap();
    format!("{file}:{}", source.lines().position(|line| line.ends_with(comment)).unwrap() + 1)
}

fn site() -> Site {
    let site = Site::new();
    let paths = ["made", "moved", "dropped", "filtered", "wrong", "crash", "big", "junk", "more"];
    let links: String = paths.iter().map(|path| format!("<a href=/{path}>.</a>")).collect();
    site.route("/", html(format!("<title>héllo \"😀\"</title><li><b>1</b><li><b>2</b></li>{links}")));
    let sitemap = "<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'><url><loc>http://a.test/x</loc>\
        <lastmod>2020</lastmod></url></urlset>";
    site.route("/more", reply(200, &["Content-Type: application/xml"], sitemap));
    site.route("/big", html("x".repeat(3 << 20))).route("*", html("leaf"));
    site
}

fn every_role_works(language: &str) {
    let (site, scratch) = (site(), Scratch::new());
    copy(&scratch, &format!("tests/languages/{language}"), "roles");
    build(&scratch, "roles", language);
    let file = match language {
        "js" => "index.ts",
        "go" => "main.go",
        _ => "main.c",
    };
    let arguments =
        ["roles", &site.url("/"), &site.url("/unwanted/0"), "-a", "limit=6", "--stats", "stats.json"];
    let run = scratch.crawl(&[&arguments[..], &["-s", "downloader.concurrency=1"]].concat()).exits(3);
    let run = run.says("[roles] opened with 7").says("closed as finished");
    let run = run.says(&place(language, file, "fails here")).says(&place(language, file, "crashes here"));

    let leaf = |size: usize, tag: Value| json!({"size": size, "mark": "200", "tag": tag});
    let mut expected = vec![
        ("/", json!({"title": "héllo \"😀\"", "rows": ["1", "2"], "missing": null})),
        ("/post", leaf(4, json!(["t"]))),
        ("/made", leaf(4, Value::Null)),
        ("/target", leaf(4, Value::Null)),
        ("/big", leaf(3 << 20, Value::Null)),
        ("/dropped", json!({"kind": "dropped"})),
        ("/rejected", json!({"kind": "rejected", "id": 9_007_199_254_740_993_u64})),
    ];
    // C leaves these to the generated bindings.
    if language != "c" {
        let (entry, markup) = (["http://a.test/x", "2020"], "<lastmod>2020</lastmod>");
        let more = json!({"cookie": ["a", "b", "/p"], "priority": -3, "keys": ["k1"], "entry": entry, "markup": markup});
        expected.push(("/more", more));
    }
    let counts: Vec<_> = run.items().iter().map(|item| item["count"].as_u64().unwrap()).collect();
    assert_eq!(counts, Vec::from_iter(1..=expected.len() as u64), "{}{}", run.stdout, run.stderr);
    for (path, fields) in expected {
        let mut item = run.item(path);
        item.as_object_mut().unwrap().retain(|key, _| key != "url" && key != "count");
        assert_eq!(item, fields, "{path}");
    }
    let post = &site.asked("/post")[0];
    assert_eq!(
        (post.method.as_str(), post.header("x-own"), &post.body[..]),
        ("POST", Some("1"), "a=é".as_bytes())
    );
    for path in ["/made", "/moved", "/dropped", "/filtered", "/unwanted/0"] {
        assert!(site.asked(path).is_empty(), "{path}");
    }
    let stats = stats(&scratch);
    assert_eq!((&stats["own/idle"], &stats["own/exceptions"]), (&1.into(), &1.into()));
    scratch.crawl(&["roles", &site.url("/"), "-a", "limt=6"]).exits(2).says("unknown key limt; it takes");
}

super::for_each!(every_role_works: js go c);

fn noisy_rust(make: impl FnOnce(&Scratch)) -> Run {
    let (site, scratch) = (site(), Scratch::new());
    scratch.run(&["new", "noisy", "--lang", "rust"]).exits(0);
    copy(&scratch, "tests/languages/rust", "noisy");
    make(&scratch);
    let run = scratch.crawl(&["noisy", &site.url("/"), &site.url("/wrong"), &site.url("/crash")]).exits(3);
    assert_eq!(run.paths(), ["/"]);
    let places = ["fails here", "crashes here"].map(|comment| place("rust", "src/lib.rs", comment));
    run.says("[noisy] in two halves").says(&places[0]).says(&places[1])
}

#[test]
fn rust_prints_to_the_log_and_names_its_lines() {
    noisy_rust(|scratch| build(scratch, "noisy", "rust")).says("[noisy] built for ");
}

#[test]
fn rust_built_for_wasip2_runs() {
    let run = noisy_rust(|scratch| {
        make_once(scratch, "noisy", "rust", "wasip2", |output| {
            let mut cargo = std::process::Command::new(project("scripts/wasip2-build"));
            succeed(cargo.current_dir(scratch.path("noisy")).env("CARGO_TARGET_DIR", kept("cargo-wasip2")));
            scratch
                .write(output, std::fs::read(kept("cargo-wasip2/wasm32-wasip2/release/noisy.wasm")).unwrap());
        });
    });
    run.says("[noisy] built for true");
}
