//! Files that are dropped into a running crawl.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use crate::support::*;

/// A crawl of some chains of pages, which go on until the test ends them.
struct Live {
    scratch: Scratch,
    site: Site,
    running: Running,
    is_over: Arc<AtomicBool>,
}

impl Live {
    fn start(scratch: Scratch, flags: &[&str]) -> Self {
        let (site, is_over) = (Site::new(), Arc::<AtomicBool>::default());
        let ends = is_over.clone();
        site.route("/0", page("home", ["/1", "/2", "/3"])).handle("*", move |hit| {
            std::thread::sleep(Duration::from_millis(15));
            let next = hit.path[1..].parse::<usize>().unwrap() + 3;
            page("link", (!ends.load(SeqCst)).then(|| format!("/{next}")))
        });
        let running =
            scratch.start(&[&["crawl", &site.url("/0"), "-s", "reload.interval=0.01"], flags].concat());
        eventually("the crawl runs", || site.paths().len() > 1);
        Self { scratch, site, running, is_over }
    }

    fn wait_for(&self, text: &str, times: usize) {
        eventually(text, || self.running.stderr().matches(text).count() >= times);
    }

    /// Waits for a request that the guest with this mark has seen, or that none has.
    fn wait_for_mark(&self, mark: Option<&str>) {
        let before = self.site.hits().len();
        eventually("the mark is sent", || {
            self.site.hits()[before..].iter().any(|hit| hit.header("x-mark") == mark)
        });
    }

    /// Ends the crawl, and checks that each page was fetched and put out once.
    fn finish(self) -> Run {
        self.is_over.store(true, SeqCst);
        let (run, mut asked) = (self.running.wait().exits(0), self.site.paths());
        asked.sort();
        assert!(self.site.hits().iter().all(|hit| hit.repeat == 0));
        assert_eq!(run.paths(), asked);
        run
    }
}

/// The marking middleware, with another mark of one character.
fn version(mark: u8) -> Vec<u8> {
    let mut bytes = std::fs::read(guest("marker")).unwrap();
    let at = memchr::memmem::find(&bytes, b"mark-?").unwrap();
    bytes[at + 5] = mark;
    bytes
}

#[test]
fn a_new_a_changed_and_a_removed_file_take_effect() {
    let live = Live::start(Scratch::new(), &[]);
    live.scratch.write("plugins/marker.wasm", version(b'a'));
    live.wait_for_mark(Some("mark-a"));
    live.scratch.write("plugins/marker.wasm", version(b'b'));
    live.wait_for_mark(Some("mark-b"));
    std::fs::remove_file(live.scratch.path("plugins/marker.wasm")).unwrap();
    live.wait_for("[marker] removed", 1);
    live.wait_for_mark(None);
    live.finish().says("mark-a closed: reloaded").says("mark-b closed: reloaded");
}

#[test]
fn a_broken_file_leaves_the_running_version_in_place() {
    let scratch = Scratch::new();
    scratch.write("plugins/marker.wasm", version(b'a'));
    let live = Live::start(scratch, &[]);
    live.scratch.write("plugins/marker.wasm", &version(b'b')[..20_000]);
    live.wait_for("the running version stays: plugin plugins/marker.wasm is cut short", 1);
    live.wait_for_mark(Some("mark-a"));
    live.scratch.write("plugins/marker.wasm", version(b'b'));
    live.wait_for_mark(Some("mark-b"));
    assert!(live.site.hits().iter().all(|hit| hit.path == "/robots.txt" || hit.header("x-mark").is_some()));
    live.finish().says("mark-b closed: finished");
}

#[test]
fn a_dropped_file_gets_no_more_than_it_would_at_the_start() {
    let scratch = Scratch::new();
    scratch.write("pinned.wasm", version(b'a'));
    let digest = data_encoding::HEXLOWER.encode(&<sha2::Sha256 as sha2::Digest>::digest(version(b'a')));
    let pin = format!("plugins.pinned.sha256={digest}");
    let live = Live::start(
        scratch,
        &["-s", "plugins.pinned.path=pinned.wasm", "-s", &pin, "-s", "plugins.depth.grants=credentials"],
    );
    for (file, why) in [
        ("pinned.wasm", "plugins.pinned.sha256 pins"),
        ("plugins/httpauth.wasm", "takes the name of the guard"),
        ("plugins/depth.wasm", "has grants, so it must name its file"),
        ("plugins/follow.wasm", "the spider of a running crawl is not replaced"),
    ] {
        live.scratch.write(file, version(b'b'));
        live.wait_for(why, 1);
    }
    live.wait_for_mark(Some("mark-a"));
    assert!(live.site.hits().iter().all(|hit| hit.header("x-mark") != Some("mark-b")));
    live.finish();
}

#[test]
fn a_hundred_swaps_lose_no_page_and_no_memory() {
    let live = Live::start(Scratch::new(), &[]);
    let mut memory = Vec::new();
    for swap in 0..=100 {
        live.scratch.write("plugins/.draft", version(b'a' + swap % 2));
        std::fs::rename(live.scratch.path("plugins/.draft"), live.scratch.path("plugins/marker.wasm"))
            .unwrap();
        live.wait_for("loaded from", usize::from(swap) + 1);
        memory.push(super::memory(&live.running, "VmRSS").unwrap());
    }
    // Each instance fills 1 MiB, so 80 that were kept would show.
    assert!(memory[100] < memory[20] + (30 << 20), "{memory:?}");
    assert_eq!(live.finish().stderr.matches("closed: reloaded").count(), 100);
}
