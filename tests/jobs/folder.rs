//! A job in a folder.

use std::collections::BTreeMap;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;

use super::*;

#[test]
fn fifty_kills_leave_every_item_in_every_feed_exactly_once() {
    const PAGES: usize = 4000;
    let (site, scratch, mut random) = (Site::new(), Scratch::new(), fastrand::Rng::with_seed(5));
    let hurry = Switch::default();
    let is_hurried = hurry.clone();
    site.handle("*", move |hit| {
        std::thread::sleep(Duration::from_millis(if is_hurried.is_on() { 0 } else { 10 }));
        tree_page(hit, PAGES)
    });
    scratch.write("added.jsonl", "{\"mine\":true}\n").write("replaced.json", "[\"old\"]");
    let feeds = "-o added.jsonl -O replaced.json -o packed.jsonl.gz -O table.csv".split(' ');
    let url = site.url("/0");
    let command = Vec::from_iter(["crawl", &url, "--job", "job"].into_iter().chain(feeds));
    let mut printed = 0;
    for kill in 0..50 {
        let running = scratch.start(&command);
        // Some kills fall into the start, before the first request.
        if kill % 5 != 0 {
            wait_for_hits(&site, random.usize(1..70));
        }
        std::thread::sleep(Duration::from_millis(random.u64(..60)));
        running.signal(Signal::KILL);
        running.wait().exits(-1);
        assert!(
            scratch.read("added.jsonl").len()
                >= std::mem::replace(&mut printed, scratch.read("added.jsonl").len())
        );
        assert_eq!(scratch.read("replaced.json"), "[\"old\"]");
    }
    assert!(scratch.read("added.jsonl").lines().count() > 100, "the kills left no time for work");
    hurry.turn_on();
    scratch.run(&command).exits(0).says("resuming");

    let added = json_lines(&scratch.read("added.jsonl"));
    assert_eq!(added[0]["mine"], true);
    assert_each_once(&added[1..], PAGES);
    assert_eq!(serde_json::from_str::<Vec<Value>>(&scratch.read("replaced.json")).unwrap(), added[1..]);
    let mut unpacked = String::new();
    let packed = std::fs::File::open(scratch.path("packed.jsonl.gz")).unwrap();
    flate2::read::MultiGzDecoder::new(packed).read_to_string(&mut unpacked).unwrap();
    assert_eq!(json_lines(&unpacked), added[1..]);
    assert_eq!(scratch.read("table.csv").lines().count(), 1 + PAGES);
    assert_eq!(status(&scratch, "job")["stats"]["item_scraped_count"], PAGES);
}

#[test]
fn on_stdout_a_kill_may_repeat_an_item_but_loses_none() {
    let (site, scratch) = (slow_tree(300, 5), Scratch::new());
    let (command, mut items) = (["crawl", &site.url("/0"), "--job", "job"], Vec::new());
    for _ in 0..3 {
        let running = scratch.start(&command);
        wait_for_hits(&site, 70);
        running.signal(Signal::KILL);
        items.extend(running.wait().items());
    }
    items.extend(scratch.run(&command).exits(0).items());
    assert_none_missing(&items, 300);
}

/// A job that a budget has stopped after 10 of 40 pages, and the command that resumes it.
fn stopped_job() -> (Site, Scratch, Vec<String>) {
    let (site, scratch) = (slow_tree(40, 0), Scratch::new());
    let command = ["crawl", &site.url("/0"), "--job", "job", "-o", "pages.jsonl"].map(String::from);
    scratch.run(&[&command[..], &["-s".into(), "budget.pages=10".into()]].concat()).exits(0);
    (site, scratch, command.into())
}

fn contents(scratch: &Scratch) -> BTreeMap<&'static str, Vec<u8>> {
    let names = ["pages.jsonl", "job/job.json", "job/items.log", "job/state.redb"];
    names.map(|name| (name, std::fs::read(scratch.path(name)).unwrap_or_default())).into()
}

#[test]
fn a_changed_feed_a_newer_format_or_damage_is_refused_and_changes_nothing() {
    let (site, scratch, command) = stopped_job();
    let (whole, hits) = (contents(&scratch), site.hit_count());
    type Harm = fn(&[u8]) -> Vec<u8>;
    let cases: [(&str, Harm, i32, &str); 9] = [
        ("pages.jsonl", |old| [old, b"{\"mine\":1}\n"].concat(), 1, "was changed"),
        ("pages.jsonl", |old| old[..old.len() / 2].into(), 1, "was changed"),
        ("pages.jsonl", |old| String::from_utf8_lossy(old).replace(":200", ":404").into(), 1, "was changed"),
        ("job/job.json", |old| String::from_utf8_lossy(old).replace("t\": 1", "t\": 2").into(), 2, "newer"),
        ("job/job.json", |old| old[..20].into(), 1, "damaged"),
        ("job/items.log", |old| old[..old.len() - 1].into(), 1, "damaged"),
        ("job/state.redb", |old| old[..old.len() / 2].into(), 1, "damaged"),
        (
            "job/state.redb",
            |old| old.iter().map(|byte| if *byte == b'/' { b'!' } else { *byte }).collect(),
            1,
            "damaged",
        ),
        ("job/state.redb", |_| Vec::new(), 1, "damaged"),
    ];
    for (name, harm, code, cause) in cases {
        let harmed = contents(scratch.write(name, harm(&whole[name])));
        scratch.run(&command).exits(code).says(cause);
        assert!(contents(&scratch) == harmed, "{name}, {cause}: something was changed");
        scratch.write(name, &whole[name]);
    }
    assert_eq!(site.hit_count(), hits);
    scratch.run(&command).exits(0);
    assert_each_once(&json_lines(&scratch.read("pages.jsonl")), 40);
}

#[test]
fn a_new_feed_can_be_given_all_items_of_the_job() {
    let (site, scratch, _) = stopped_job();
    scratch.crawl(&[&site.url("/0"), "--job", "job", "-O", "all.jsonl"]).exits(0);
    assert_each_once(&json_lines(&scratch.read("all.jsonl")), 40);
}

#[test]
fn a_second_process_is_refused_on_the_folder_and_on_the_feed() {
    let (site, scratch, release) = (Site::new(), Scratch::new(), Switch::default());
    let released = release.clone();
    site.tree(9).handle("/8", move |_| {
        eventually("the test is done", || released.is_on());
        leaf("")
    });
    let url = site.url("/0");
    let first = scratch.start(&["crawl", &url, "--job", "job", "-o", "pages.jsonl"]);
    eventually("the last page is asked for", || !site.asked("/8").is_empty());
    scratch.crawl(&[&url, "--job", "job"]).exits(2).says("in use by another");
    scratch.crawl(&[&url, "--job", "job", "--fresh"]).exits(2).says("in use by another");
    scratch.crawl(&[&url, "--job", "other", "-o", "pages.jsonl"]).exits(1).says("pages.jsonl");
    scratch.crawl(&[&url, "-O", "pages.jsonl"]).exits(1).says("pages.jsonl");
    assert!(!scratch.path("other").exists());
    assert_eq!(status(&scratch, "job")["workers"], 1);
    release.turn_on();
    first.wait().exits(0);
    assert_each_once(&json_lines(&scratch.read("pages.jsonl")), 9);
}

#[test]
fn the_folder_is_private() {
    let (_site, scratch, _) = stopped_job();
    let files = scratch.path("job").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain([scratch.path("job")]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

/// A limit on the size of files makes writes fail as a full disk does, and needs no mount.
#[test]
fn a_write_that_fails_stops_the_crawl_in_a_state_that_resumes() {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.handle("*", |hit| {
        let number: usize = hit.path[1..].parse().unwrap();
        page(&"x".repeat(50_000), (number + 1..200).take(2).map(|next| format!("/{next}")))
    });
    let command = ["crawl", &site.url("/0"), "--job", "job", "-o", "pages.jsonl", "--field", "t=title"];
    scratch.run(&[&command[..], &["-s", "budget.pages=1"]].concat()).exits(0);
    for blocks in [8_000, 14_000] {
        let limited = scratch.in_shell(&format!("trap '' XFSZ; ulimit -f {blocks}"), &command);
        scratch.spawn(limited).wait().exits(1).says("File too large").says("resumes");
    }
    scratch.run(&command).exits(0);
    assert_each_once(&json_lines(&scratch.read("pages.jsonl")), 200);
}
