//! Files that are not plugins, pins, and `crawlbox plugins FILE`.

use sha2::{Digest, Sha256};

use crate::support::*;

fn middleware() -> Vec<u8> {
    std::fs::read(guest("scripted-middleware")).unwrap()
}

fn wasm(text: &str) -> Vec<u8> {
    wat::parse_str(text).unwrap()
}

/// A component with these imports that exports the names of a pipeline, with nothing behind them.
fn hollow(imports: &str, version: &str) -> Vec<u8> {
    wasm(&format!(
        r#"(component {imports} (instance $none)
            (export "crawlbox:plugin/lifecycle@{version}" (instance $none))
            (export "crawlbox:plugin/pipeline@{version}" (instance $none)))"#
    ))
}

/// Asserts that the start is refused before anything is fetched.
#[track_caller]
fn refused(scratch: &Scratch, flags: &[&str]) -> Run {
    let site = Site::new();
    let run = scratch.crawl(&[&[site.url("/").as_str()], flags].concat()).exits(2);
    assert!(site.hits().is_empty());
    run
}

#[test]
fn a_file_that_is_no_plugin_is_named_with_cause_and_cure() {
    let whole = middleware();
    let http = r#"(import "wasi:http/outgoing-handler@0.2.0" (instance (export "handle" (func))))"#;
    for (bytes, cause, cure) in [
        (Vec::new(), "is empty", "again"),
        (whole[..3].into(), "is cut short", "again"),
        (whole[..whole.len() / 2].into(), "is cut short", "again"),
        (b"<html>Not found</html>".into(), "is not WebAssembly", "again"),
        ([&whole[..8], b"\x63\x01\x00"].concat(), "is damaged", "again"),
        (wasm("(module)"), "is a core Wasm module", "crawlbox build"),
        (wasm("(component)"), "exports no spider, middleware or pipeline", "crawlbox new"),
        (hollow("", "0.2.0"), "contract 0.2.0, and this crawlbox has version 0.1", "crawlbox build"),
        (hollow(http, "0.1.0"), "wasi:http/outgoing-handler", "without that import"),
        (hollow("", "0.1.0"), "do not fit the contract", "crawlbox build"),
    ] {
        let scratch = Scratch::new();
        scratch.write("plugins/odd.wasm", bytes);
        refused(&scratch, &[]).says("plugins/odd.wasm").says(cause).says(cure);
        scratch.run(&["plugins", "plugins/odd.wasm"]).exits(2).says(cause);
    }
}

#[test]
fn two_files_cannot_have_one_name() {
    let scratch = Scratch::new();
    scratch.write("plugins/stamp.wasm", middleware()).write("elsewhere/other.wasm", middleware());
    refused(&scratch, &["-s", "plugins.stamp.path=elsewhere/other.wasm"])
        .says("elsewhere/other.wasm and plugins/stamp.wasm have one name");
}

#[test]
fn a_pin_admits_only_its_own_file() {
    let (scratch, site) = (Scratch::new(), Site::new());
    site.route("/", leaf("home"));
    let pin =
        format!("plugins.stamp.sha256={}", data_encoding::HEXUPPER.encode(&Sha256::digest(middleware())));
    scratch.write("plugins/stamp.wasm", middleware());
    scratch.crawl(&[&site.url("/"), "-s", &pin]).exits(0);
    scratch.write("plugins/stamp.wasm", [middleware(), b"\0\x02\x01x".into()].concat());
    refused(&scratch, &["-s", &pin]).says("plugins/stamp.wasm has the SHA-256").says("plugins.stamp.sha256");
    refused(&Scratch::new(), &["-s", &pin.replace("stamp", "depth")]).says("pins a file that is not there");
}

#[test]
fn size_time_and_memory_of_compiling_are_bounded() {
    // Each of many locals is live across each of many loops, which costs the product of the two.
    let each = |text: &dyn Fn(usize) -> String| (0..6000).map(text).collect::<String>();
    let loops =
        each(&|n| format!("(loop (local.set {n} (i32.load (local.get {n}))) (br_if 0 (local.get {n})))"));
    let uses = each(&|n| format!("(i32.store (local.get {n}) (local.get {n}))"));
    let locals = each(&|_| " i32".into());
    let scratch = Scratch::new();
    scratch.write(
        "plugins/slow.wasm",
        wasm(&format!("(component (core module (memory 1) (func (local {locals}) {loops} {uses})))")),
    );
    for (name, value) in [("file-size", "1KiB"), ("compile-time", "1"), ("compile-memory", "96MiB")] {
        let limit = format!("limits.{name}");
        refused(&scratch, &["-s", &format!("{limit}={value}")]).says("plugins/slow.wasm").says(&limit);
    }
}

#[test]
fn a_file_is_shown_before_anything_is_crawled() {
    let shown = Scratch::new()
        .run(&["plugins", &guest("scripted-middleware"), &guest("scripted-spider")])
        .exits(0)
        .stdout;
    let digest = data_encoding::HEXLOWER.encode(&Sha256::digest(middleware()));
    for fact in [
        "scripted-middleware 0.1.0",
        "Kind          spider",
        "crawlbox:plugin/http@0.1.0",
        "Wants grants  none",
        &digest,
    ] {
        assert!(shown.contains(fact), "no {fact} in {shown}");
    }
}

#[test]
fn the_list_says_what_a_part_without_hooks_does() {
    let listed = Scratch::new().run(&["plugins"]).exits(0).stdout;
    let line = listed.lines().find(|line| line.contains("useragent")).unwrap();
    assert!(line.ends_with("default headers: user-agent"), "{line}");
}
