//! Runs the misbehaving guest against a small site, and checks what holds in every case.

use std::process::Command;

use crate::support::*;

/// Far above a crawl under these limits, and far below what any act would take without them.
const MAX_MEMORY: usize = 300 << 20;
const LIMITS: [&str; 4] = ["memory=24MiB", "output=4MiB", "request-size=1MiB", "store=4MiB"];
pub const GOOD_PAGES: [&str; 5] = ["/", "/a", "/b", "/c", "/d"];

/// What the guest says of itself, or does, in `describe`.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Middleware = b'm' as isize,
    Spider = b's' as isize,
    Looping = b'l' as isize,
    Stopping = b'x' as isize,
}

pub fn hostile(kind: Kind) -> Vec<u8> {
    let mut bytes = std::fs::read(guest("hostile")).unwrap();
    let at = memchr::memmem::find(&bytes, b"kind-?").unwrap();
    bytes[at + 5] = kind as u8;
    bytes
}

/// One crawl with `plugins/hostile.wasm`, which misbehaves about the page `/bad`.
pub struct Trial {
    pub scratch: Scratch,
    pub site: Site,
    arguments: Vec<String>,
}

impl Trial {
    /// The guest is the spider in a spider's hooks, and else stands beside `follow`.
    pub fn new(hook: &str, act: &str) -> Self {
        let kind = if ["start", "parse"].contains(&hook) { Kind::Spider } else { Kind::Middleware };
        Self::of(kind).own("on", hook).own("act", act)
    }

    pub fn of(kind: Kind) -> Self {
        let (scratch, site) = (Scratch::new(), Site::new());
        scratch.write("plugins/hostile.wasm", hostile(kind));
        site.route("/", page("home", ["/bad", "/a", "/b"])).route("/a", page("a", ["/c"]));
        site.route("/b", leaf("b")).route("/c", page("c", ["/d"])).route("/d", leaf("d"));
        site.route("/bad", reply(203, &[], "<p class=a>some text</p>".repeat(3000)));
        let spider = (kind == Kind::Spider).then(|| "hostile".into());
        let arguments = ["crawl".into(), site.url("/")].into_iter().chain(spider).collect();
        LIMITS.iter().fold(Self { scratch, site, arguments }, |trial, limit| trial.limit(limit))
    }

    pub fn flags(mut self, flags: &[&str]) -> Self {
        self.arguments.extend(flags.iter().map(|flag| flag.to_string()));
        self
    }

    pub fn set(self, setting: &str) -> Self {
        self.flags(&["-s", setting])
    }

    pub fn own(self, key: &str, value: &str) -> Self {
        self.set(&format!("plugins.hostile.{key}={value}"))
    }

    pub fn limit(self, limit: &str) -> Self {
        self.set(&format!("plugins.hostile.limits.{limit}"))
    }

    pub fn granted(self, grant: &str) -> Self {
        self.own("path", "plugins/hostile.wasm").own("grants", grant)
    }

    pub fn command(&self) -> Command {
        self.scratch.command(&self.arguments)
    }

    #[track_caller]
    pub fn run(&self) -> Run {
        self.run_as(self.command())
    }

    /// Asserts that the host's memory stays bounded.
    #[track_caller]
    pub fn run_as(&self, command: Command) -> Run {
        let running = self.scratch.spawn(command);
        let mut peak = 0;
        eventually("the crawl has ended, or has taken too much memory", || {
            super::memory(&running, "VmHWM").inspect(|now| peak = *now).is_none_or(|now| now > MAX_MEMORY)
        });
        assert!(peak <= MAX_MEMORY, "{peak} bytes with {:?}", self.arguments);
        running.wait()
    }

    /// Asserts that the other pages arrive too.
    #[track_caller]
    pub fn survived(&self) -> Run {
        let run = self.run();
        let paths = run.paths();
        let is_whole = GOOD_PAGES.iter().all(|page| paths.iter().any(|path| path == page));
        assert!(is_whole, "only {paths:?} with {:?}:\n{}", self.arguments, run.stderr);
        run
    }

    /// Asserts that the act is a loss as well, and that one line names the plugin, the page and this cause.
    #[track_caller]
    pub fn stopped_by(&self, cause: &str) -> Run {
        let run = self.survived();
        let is_told =
            |line: &str| ["plugin hostile failed", "/bad", cause].iter().all(|part| line.contains(part));
        assert!(run.stderr.lines().any(is_told), "no {cause:?} with {:?}:\n{}", self.arguments, run.stderr);
        run.exits(3)
    }
}
