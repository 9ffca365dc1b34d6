//! Progress, the summary, pacing and the manual.

use std::process::Command;
use std::time::Duration;

use super::*;

fn slow_chain(milliseconds: u64) -> Site {
    let site = Site::new();
    site.handle("*", move |hit| {
        std::thread::sleep(Duration::from_millis(milliseconds));
        tree_page(hit, 15)
    });
    site
}

#[test]
fn a_terminal_gets_a_live_display() {
    let (site, scratch) = (slow_chain(300), Scratch::new());
    let python = python().get_program().to_str().unwrap().to_owned();
    let in_terminal = [&python, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"];
    let mut command = scratch.wrapped(&in_terminal, &["crawl", &site.url("/0"), "-O", "pages.jsonl"]);
    command.env("TERM", "xterm");
    let screen = scratch.spawn(command).wait().stdout;
    for shown in ["/s)", "queued", "statuses  2xx", "slowest   127.0.0.1", "plugins   ", "Finished: 15 pages"]
    {
        assert!(screen.contains(shown), "no {shown:?} in {screen}");
    }
}

#[test]
fn json_logs_have_progress_and_the_summary() {
    let site = slow_chain(100);
    let run = crawl(&[&site.url("/0"), "--log-format", "json", "-s", "log.interval=0.1"]).exits(0);
    let lines = json_lines(&run.stderr);
    assert!(lines.iter().any(|line| line["event"] == "progress" && line["queued"].is_u64()));
    let summary = lines.last().unwrap();
    assert_eq!(
        json!([summary["event"], summary["pages"], summary["finish_reason"]]),
        json!(["summary", 15, "finished"])
    );
}

#[test]
fn the_summary_says_why_there_are_no_items() {
    let site = Site::new();
    site.route("/robots.txt", html("User-agent: *\nDisallow: /private"));
    let cards = (0..6).map(|n| format!("/p/{n}")).chain(["/private".into(), "http://elsewhere.test/".into()]);
    site.route("/", page("", cards)).route("*", redirect(302, "/login")).route("/login", leaf("Log in"));
    crawl(&[&site.url("/"), "--each", ".product"])
        .exits(0)
        .says(&format!("6 URLs redirect to {}", site.url("/login")))
        .says(&format!("1 skipped: forbidden by robots.txt, such as {}\n", site.url("/private")))
        .says("such as http://elsewhere.test")
        .says("responses: 2xx: 8, 3xx: 6\n")
        .says(".product")
        .says("No items");
}

#[test]
fn autothrottle_slows_down_for_a_slow_host() {
    let site = slow_chain(150);
    let flags =
        ["AUTOTHROTTLE_ENABLED=1", "AUTOTHROTTLE_START_DELAY=0.2", "AUTOTHROTTLE_TARGET_CONCURRENCY=0.5"];
    crawl(&[&flags.map(|flag| format!("-s{flag}"))[..], &[site.url("/0")]].concat()).exits(0);
    let hits = site.hits();
    assert!(hits[15].at - hits[5].at >= Duration::from_millis(2500));
}

#[test]
fn completions_and_the_man_page_have_the_flags_of_help() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = scratch.run(&["completions", shell]).exits(0).stdout;
        assert!(script.contains("check-links"), "{shell}");
        scratch.write(shell, script);
    }
    assert!(Command::new("bash").arg("-n").arg(scratch.path("bash")).status().unwrap().success());
    scratch.write("crawlbox.1", scratch.run(&["man"]).exits(0).stdout);
    let page =
        Command::new("man").arg("-l").arg(scratch.path("crawlbox.1")).env("LC_ALL", "C").output().unwrap();
    let page = String::from_utf8_lossy(&page.stdout);
    let help = scratch.run(&["crawl", "--help"]).stdout;
    for flag in regex::Regex::new("--[a-z-]+").unwrap().find_iter(&help) {
        assert!(page.contains(flag.as_str()), "the man page lacks {}", flag.as_str());
    }
}
