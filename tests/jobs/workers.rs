//! Several workers on one job in Redis.

use rustix::process::Signal;

use super::*;

/// The workers of one job. Each adds to a file of its own.
pub struct Crew {
    pub scratch: Scratch,
    command: Vec<String>,
    started: std::cell::Cell<usize>,
}

impl Crew {
    pub fn new(site: &Site, redis: &Redis, more: &[&str]) -> Self {
        let own = ["crawl", &site.url("/0"), "--job", &redis.url(), "--job-name", "tree"];
        let command = own.iter().chain(more).map(|word| word.to_string()).collect();
        Self { scratch: Scratch::new(), command, started: 0.into() }
    }

    /// Its User-Agent is its number.
    pub fn start(&self) -> Running {
        let number = self.started.replace(self.started.get() + 1);
        let own = ["-o".into(), format!("{number}.jsonl"), "-s".into(), format!("USER_AGENT={number}")];
        self.scratch.start(&[&self.command[..], &own].concat())
    }

    pub fn items(&self) -> Vec<Value> {
        let files = (0..self.started.get()).map(|number| self.scratch.path(&format!("{number}.jsonl")));
        let text: String = files.filter_map(|file| std::fs::read_to_string(file).ok()).collect();
        json_lines(&text)
    }
}

fn all_end(workers: impl IntoIterator<Item = Running>) {
    workers.into_iter().for_each(|worker| drop(worker.wait().exits(0)));
}

#[test]
fn killed_and_paused_workers_lose_no_item_and_repeat_none_in_redis() {
    const PAGES: usize = 2000;
    let (site, redis, mut random) = (slow_tree(PAGES, 10), Redis::new(), fastrand::Rng::with_seed(8));
    let crew = Crew::new(&site, &redis, &["-s", "job.lease-time=1", "-o", &redis.url()]);
    let mut workers = [(); 3].map(|()| crew.start());
    for round in 0..9 {
        wait_for_hits(&site, random.usize(40..120));
        let worker = &mut workers[random.usize(..3)];
        if round % 3 == 2 {
            worker.signal(Signal::STOP);
            std::thread::sleep(Duration::from_millis(random.u64(800..1400)));
            worker.signal(Signal::CONT);
        } else {
            worker.signal(Signal::KILL);
            *worker = crew.start();
        }
        if site.hit_count() > PAGES - 300 {
            break;
        }
    }
    all_end(workers);
    assert_none_missing(&crew.items(), PAGES);
    assert_each_once(
        &json_lines(&redis.query::<Vec<String>>(&["LRANGE", "tree:items", "0", "-1"]).join("\n")),
        PAGES,
    );
    assert_eq!(status(&crew.scratch, &redis.url())["stats"]["item_scraped_count"], PAGES);
}

#[test]
fn together_they_keep_a_hosts_concurrency_and_a_late_one_gets_work() {
    let (site, redis, all_have_worked) = (Site::new(), Redis::new(), Switch::default());
    let is_hurried = all_have_worked.clone();
    site.handle("*", move |hit| {
        std::thread::sleep(Duration::from_millis(if is_hurried.is_on() { 3 } else { 150 }));
        tree_page(hit, 500)
    });
    let crew = Crew::new(&site, &redis, &["-s", "downloader.per-host=3"]);
    let first = crew.start();
    wait_for_hits(&site, 8);
    let late = [crew.start(), crew.start()];
    let has_worked = |agent| {
        site.hits().iter().any(|hit| hit.path != "/robots.txt" && hit.header("user-agent") == Some(agent))
    };
    eventually("the late workers have work", || has_worked("1") && has_worked("2"));
    all_have_worked.turn_on();
    all_end(late.into_iter().chain([first]));
    assert_each_once(&crew.items(), 500);
    assert_eq!(site.most_active(), 3);
}

#[test]
fn together_they_keep_a_hosts_delay() {
    let (site, redis) = (slow_tree(21, 0), Redis::new());
    let crew = Crew::new(&site, &redis, &["-s", "DOWNLOAD_DELAY=0.2", "-s", "ROBOTSTXT_OBEY=0"]);
    all_end([(); 3].map(|()| crew.start()));
    // Measured over many requests, since a busy machine can hold one back after it was leased.
    let hits = site.hits();
    assert!(hits[20].at - hits[0].at >= Duration::from_millis(3500));
    assert_each_once(&crew.items(), 21);
}

#[test]
fn one_workers_retry_after_and_cookie_hold_for_all() {
    let (site, redis) = (Site::new(), Redis::new());
    site.route(
        "/0",
        reply(200, &["Set-Cookie: session=7"], (1..30).map(|n| format!("<a href=/{n}>")).collect::<String>()),
    );
    site.route("*", leaf("")).handle("/5", |hit| match hit.repeat {
        0 => reply(429, &["Retry-After: 3"], ""),
        _ => leaf(""),
    });
    let crew = Crew::new(&site, &redis, &["-s", "downloader.per-host=1", "-s", "ROBOTSTXT_OBEY=0"]);
    all_end([(); 3].map(|()| crew.start()));
    let hits = site.hits();
    let refused = hits.iter().position(|hit| hit.path == "/5").unwrap();
    assert!(hits[refused + 1].at - hits[refused].at >= Duration::from_secs(3));
    assert!(hits[1..].iter().all(|hit| hit.header("cookie") == Some("session=7")));
    assert_each_once(&crew.items(), 30);
}

#[test]
fn a_budget_holds_for_all_and_leaves_the_job_to_resume() {
    let (site, redis) = (slow_tree(300, 20), Redis::new());
    let crew = Crew::new(&site, &redis, &["-s", "budget.pages=60"]);
    all_end([(); 3].map(|()| crew.start()));
    let mut items = crew.items();
    // Each worker learns of the end with its next commit, and finishes what it has in flight.
    assert!((60..75).contains(&items.len()), "{}", items.len());
    let crew = Crew::new(&site, &redis, &[]);
    all_end([crew.start()]);
    items.extend(crew.items());
    assert_each_once(&items, 300);
}

#[test]
fn a_request_at_two_crashes_is_tried_alone_and_then_set_aside() {
    let (site, redis) = (Site::new(), Redis::new());
    site.route("/0", page("", ["/1", "/2"])).handle("/2", |hit| {
        std::thread::sleep(Duration::from_secs(if hit.repeat < 2 { 30 } else { 0 }));
        leaf("")
    });
    site.handle("/1", |_| {
        std::thread::sleep(Duration::from_secs(30));
        Vec::new()
    });
    let crew = Crew::new(&site, &redis, &["-s", "job.lease-time=1"]);
    for crash in 1..=3 {
        let worker = crew.start();
        eventually("it has the deadly page", || {
            site.asked("/1").len() == crash && site.asked("/2").len() >= crash.min(2)
        });
        worker.signal(Signal::KILL);
    }
    crew.start().wait().exits(3);
    assert_eq!((site.asked("/1").len(), site.asked("/2").len()), (3, 3));
    let failed = crew.scratch.run(&["job", "failed", &redis.url()]).stdout;
    assert!(failed.lines().count() == 1 && failed.contains("/1\tthree workers died"), "{failed}");
}

#[test]
fn start_is_taken_over_when_its_worker_dies() {
    let (site, redis) = (Site::new(), Redis::new());
    site.route("*", leaf(""));
    let crew = Crew::new(&site, &redis, &["--urls", "-", "-s", "job.lease-time=1"]);
    let list = |pages: usize| String::from_iter((1..pages).map(|page| site.url(&format!("/{page}\n"))));
    let with_list = |pages, feed| {
        let mut command = crew.scratch.command(&crew.command);
        command.args(["-o", feed]).stdin(std::process::Stdio::piped());
        let mut worker = crew.scratch.spawn(command);
        std::io::Write::write_all(worker.child.stdin.as_mut().unwrap(), list(pages).as_bytes()).unwrap();
        worker
    };
    let first = with_list(10, "first.jsonl");
    eventually("its share is done", || {
        site.paths().len() == 10 && status(&crew.scratch, &redis.url())["queued"] == 0
    });
    first.signal(Signal::KILL);
    let mut second = with_list(20, "second.jsonl");
    drop(second.child.stdin.take());
    all_end([second]);
    assert_each_once(
        &json_lines(&(crew.scratch.read("first.jsonl") + &crew.scratch.read("second.jsonl"))),
        20,
    );
}
