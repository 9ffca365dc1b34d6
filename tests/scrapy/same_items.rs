//! Each spider runs under Scrapy and under crawlbox, and must give the same items with their keys in one order.

use super::site::*;
use crate::support::*;

fn sorted(items: Vec<serde_json::Value>) -> Vec<String> {
    let mut lines: Vec<_> = items.iter().map(ToString::to_string).collect();
    lines.sort();
    lines
}

/// Gives crawlbox's run.
#[track_caller]
fn compare(scratch: &Scratch, command: &str, target: &str, more: &[&str], count: usize) -> Run {
    let site = site();
    let base = format!("base={}", site.url(""));
    let arguments = [&[target, "-a", &base], more].concat();
    let mut scrapy = python();
    scrapy
        .args(["-B", "-P", "-m", "scrapy", command])
        .args(&arguments)
        .current_dir(scratch.path(""))
        .env("no_proxy", "*");
    scrapy.args([
        "-O",
        "-:jsonlines",
        "-L",
        "INFO",
        "-s",
        "TELNETCONSOLE_ENABLED=0",
        "-s",
        "REMOTE_CONTROL_ENABLED=0",
    ]);
    let theirs = scratch.spawn(scrapy).wait().exits(0);
    let ours = crawl_on(&site, scratch, &arguments);
    let (expected, got) = (sorted(theirs.items()), sorted(ours.items()));
    let only = |these: &[String], those: &[String]| {
        these.iter().filter(|item| !those.contains(item)).take(20).cloned().collect::<Vec<_>>().join("\n")
    };
    assert!(
        got == expected,
        "only Scrapy:\n{}\nonly crawlbox:\n{}\n{}",
        only(&expected, &got),
        only(&got, &expected),
        ours.stderr
    );
    assert_eq!(expected.len(), count, "{}", theirs.stderr);
    ours.exits(0)
}

#[track_caller]
fn same(name: &str, more: &[&str], count: usize) -> Run {
    let file = format!("{name}.py");
    let scratch = Scratch::new();
    scratch.write(&file, std::fs::read(project("tests/scrapy/spiders").join(&file)).unwrap());
    compare(&scratch, "runspider", &file, more, count)
}

/// Each spider in `spiders/`, with the number of its items.
macro_rules! spiders {
    ($($name:ident $count:literal,)*) => {$(
        #[test]
        fn $name() {
            same(stringify!($name), &[], $count);
        }
    )*};
}

spiders! {
    api 3,
    baggage 6,
    csv_feed 2,
    errbacks 8,
    forms 8,
    items 6,
    links 21,
    loaders 3,
    redirects 4,
    responses 7,
    rule_hooks 3,
    rules 13,
    selectors_ 8,
    sitemaps 4,
    urls 4,
    xml_feed 5,
}

#[test]
fn quotes() {
    same("quotes", &["-a", "tag=night"], 3).says("/quotes3.html");
}

#[test]
fn lifecycle() {
    same("lifecycle", &["-s", "SIZE=3"], 2).says("closed as finished");
}

#[test]
fn closing() {
    same("closing", &[], 2).says("closed as enough");
}

#[test]
fn a_project_with_its_pipelines_middlewares_and_data() {
    compare(&books_project(), "crawl", "shop", &[], 9).says("saw that shop bans Book 2");
}
