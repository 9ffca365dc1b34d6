//! What the frontier's trait promises, of each of its three back ends.

use std::sync::Mutex;

use crawlbox::config::Settings;
use crawlbox::feed::Feed;
use crawlbox::frontier::*;
use crawlbox::job::{Identity, open_frontier};
use crawlbox::model::{Item, Request};

use super::*;

const FREE: Pace = Pace { concurrency: 100, delay: Duration::ZERO, jitter: false };

struct Rig {
    frontier: Arc<dyn Frontier>,
    scratch: Scratch,
    _redis: Option<Redis>,
}

/// `a/1` stands for `http://a.test/1`.
fn request(short: &str) -> Request {
    Request::new(format!("http://{}", short.replace('/', ".test/")).parse().unwrap())
}

fn short(request: &Request) -> String {
    request.url().as_str().replace("http://", "").replace(".test", "")
}

impl Rig {
    async fn new(backend: &str, order: Order) -> Self {
        let (scratch, redis) = (Scratch::new(), (backend == "redis").then(Redis::new));
        let mut settings = Settings::default();
        if backend != "memory" {
            let folder = scratch.path("job").display().to_string();
            settings.set("job.location", redis.as_ref().map_or(folder, Redis::url)).unwrap();
        }
        let identity = Identity { spider: "rig".into(), ..Identity::default() };
        let frontier = open_frontier(&settings, identity).unwrap();
        let feeds = vec![Feed::Append(scratch.path("items.jsonl"))];
        let first_pace = Pace { concurrency: 1, ..FREE };
        frontier.begin(Plan { order, first_pace, feeds }).await.unwrap();
        assert_eq!(frontier.take_start().await.unwrap(), StartTurn::Mine(0));
        Self { frontier, scratch, _redis: redis }
    }

    async fn commit(&self, ticket: Option<Ticket>, mut commit: Commit) -> Totals {
        self.frontier.commit(ticket, &mut commit).await.unwrap()
    }

    async fn start(&self, requests: impl IntoIterator<Item = Request>) {
        let requests = Vec::from_iter(requests);
        let start = Some(StartProgress { done: requests.len() as u64, ended: true });
        self.commit(None, Commit { requests, start, ..Commit::default() }).await;
    }

    async fn finish(&self, ticket: Ticket) {
        self.commit(Some(ticket), Commit::default()).await;
    }

    /// Waits as it is told to. `None` once the frontier is drained.
    async fn next(&self) -> Option<(Request, Ticket)> {
        for _ in 0..2000 {
            match self.frontier.lease().await.unwrap() {
                Offer::Lease { request, ticket, .. } => return Some((request, ticket)),
                Offer::Wait(wait) => tokio::time::sleep(wait.expect("nothing will become ready")).await,
                Offer::Drained | Offer::Finished => return None,
            }
        }
        panic!("nothing became ready");
    }

    async fn assert_waits(&self) {
        tokio::time::sleep(Duration::from_millis(60)).await;
        assert!(matches!(self.frontier.lease().await.unwrap(), Offer::Wait(_)));
    }

    async fn drain(&self) -> String {
        let mut order = Vec::new();
        while let Some((request, ticket)) = self.next().await {
            order.push(short(&request));
            self.finish(ticket).await;
        }
        order.join(" ")
    }
}

macro_rules! of_all {
    ($($test:ident)*) => {$(
        mod $test {
            of_all!(@each $test: memory folder redis);
        }
    )*};
    (@each $test:ident: $($backend:ident)*) => {$(
        #[tokio::test(flavor = "multi_thread")]
        async fn $backend() {
            super::$test(stringify!($backend)).await;
        }
    )*};
}

of_all! {
    each_order_is_exact
    a_random_crawl_agrees_with_a_plain_model
    a_busy_or_paused_host_holds_up_no_other
    delays_are_kept
    it_is_drained_only_when_start_has_ended_and_no_lease_is_out
    a_mark_is_claimed_once
    a_commit_brings_its_items_writes_and_counters
}

async fn each_order_is_exact(backend: &str) {
    for (order, expected) in [
        (Order::Priority, "b/2 a/1 b/4 a/3"),
        (Order::Bfs, "a/1 b/2 a/3 b/4"),
        (Order::Dfs, "b/4 a/3 b/2 a/1"),
    ] {
        let rig = Rig::new(backend, order).await;
        rig.start([("a/1", 0), ("b/2", 7), ("a/3", -1), ("b/4", 0)].map(|(name, priority)| {
            let mut request = request(name);
            request.priority = priority;
            request
        }))
        .await;
        assert_eq!(rig.drain().await, expected, "{order:?}");
    }
}

async fn a_random_crawl_agrees_with_a_plain_model(backend: &str) {
    for (seed, order) in [Order::Priority, Order::Bfs, Order::Dfs].into_iter().enumerate() {
        let (rig, mut random) = (Rig::new(backend, order).await, fastrand::Rng::with_seed(seed as u64));
        rig.start([request("a/0")]).await;
        let (mut queue, mut seen) = (vec![request("a/0")], vec![request("a/0").identity()]);
        let mut leases = 0;
        while let Some((leased, ticket)) = rig.next().await {
            let best = match order {
                Order::Priority => (0..queue.len()).min_by_key(|index| -queue[*index].priority).unwrap(),
                Order::Bfs => 0,
                Order::Dfs => queue.len() - 1,
            };
            assert_eq!(leased.into_parts(), queue.remove(best).into_parts(), "{order:?}, lease {leases}");
            leases += 1;
            let mut commit = Commit::default();
            for _ in 0..if leases < 150 { random.usize(1..6) } else { 0 } {
                let mut link = request(&format!("{}/{}", random.char('a'..='c'), random.u8(..120)));
                (link.priority, link.dedupe.dont_filter) = (random.i32(-1..=1), random.u8(..10) == 0);
                link.meta.set("n", random.u8(..3));
                if link.mark_when_queued().is_none_or(|mark| !seen.contains(&mark)) {
                    seen.extend(link.mark_when_queued());
                    queue.push(link.clone());
                }
                commit.requests.push(link);
            }
            rig.commit(Some(ticket), commit).await;
        }
        assert!(queue.is_empty() && leases > 150);
    }
}

async fn a_busy_or_paused_host_holds_up_no_other(backend: &str) {
    let rig = Rig::new(backend, Order::Bfs).await;
    rig.start(["paused/1", "a/1", "a/2", "a/3", "b/1"].map(request)).await;
    rig.frontier.pause("paused.test", Duration::from_secs(600)).await.unwrap();
    rig.frontier.set_pace("a.test", Pace { concurrency: 2, ..FREE }).await.unwrap();
    let mut held = std::collections::BTreeMap::new();
    for _ in 0..3 {
        let (request, ticket) = rig.next().await.unwrap();
        held.insert(short(&request), ticket);
    }
    assert_eq!(Vec::from_iter(held.keys()), ["a/1", "a/2", "b/1"]);
    rig.assert_waits().await;
    rig.finish(held["a/2"]).await;
    assert_eq!(short(&rig.next().await.unwrap().0), "a/3");
    rig.assert_waits().await;
}

async fn delays_are_kept(backend: &str) {
    let (rig, delay) = (Rig::new(backend, Order::Bfs).await, Duration::from_millis(300));
    let (mut late, began) = (request("a/late"), std::time::Instant::now());
    late.delay = delay;
    rig.start([late]).await;
    assert_eq!(rig.drain().await, "a/late");
    assert!(began.elapsed() >= delay);

    let (rig, began) = (Rig::new(backend, Order::Bfs).await, std::time::Instant::now());
    rig.frontier.set_pace("a.test", Pace { delay, ..FREE }).await.unwrap();
    rig.start(["a/1", "a/2", "a/3"].map(request)).await;
    assert_eq!(rig.drain().await, "a/1 a/2 a/3");
    assert!(began.elapsed() >= 2 * delay);
}

async fn it_is_drained_only_when_start_has_ended_and_no_lease_is_out(backend: &str) {
    let rig = Rig::new(backend, Order::Bfs).await;
    rig.assert_waits().await;
    rig.start([request("a/1")]).await;
    assert_eq!(rig.frontier.take_start().await.unwrap(), StartTurn::Ended);
    let (_, ticket) = rig.next().await.unwrap();
    rig.assert_waits().await;
    rig.finish(ticket).await;
    assert!(rig.next().await.is_none());
}

async fn a_mark_is_claimed_once(backend: &str) {
    let rig = Rig::new(backend, Order::Bfs).await;
    rig.start(["a/1", "b/1"].map(request)).await;
    let (first, second) = (rig.next().await.unwrap().1, rig.next().await.unwrap().1);
    let claim = async |ticket, name| rig.frontier.claim(ticket, request(name).identity()).await.unwrap();
    assert!(claim(first, "c/new").await);
    assert!(!claim(second, "c/new").await && !claim(second, "a/1").await);
    assert!(!rig.frontier.has_seen(request("c/other").identity()));
    rig.commit(Some(first), Commit { requests: vec![request("c/new")], ..Commit::default() }).await;
    rig.finish(second).await;
    assert_eq!(rig.drain().await, "");
}

async fn a_commit_brings_its_items_writes_and_counters(backend: &str) {
    let rig = Rig::new(backend, Order::Bfs).await;
    let write = |space: &str, key: &str, value: Option<&'static str>| Write {
        space: space.into(),
        key: key.into(),
        value: value.map(Into::into),
        number: 0,
    };
    let mut commit = Commit {
        items: vec![Item::from_json(r#"{"n":1}"#.into()).unwrap()],
        writes: ["k1", "k2", "k3", "k4", "l"].map(|key| write("s", key, Some("old"))).into(),
        ..Commit::default()
    };
    commit.counts.add(counter::ITEMS, 1);
    assert_eq!(rig.commit(None, commit).await.items, 1);
    let writes = vec![write("s", "k2", None), write("s", "k3", Some("new")), write("t", "k5", Some(""))];
    rig.commit(None, Commit { writes, ..Commit::default() }).await;

    let frontier = &rig.frontier;
    assert_eq!(frontier.read("s", "k2").await.unwrap(), None);
    assert_eq!(frontier.read("s", "k3").await.unwrap().unwrap(), "new");
    assert_eq!(frontier.keys("s", "k", None, 9).await.unwrap(), ["k1", "k3", "k4"]);
    assert_eq!(frontier.keys("s", "k", Some("k1"), 1).await.unwrap(), ["k3"]);
    let told = Arc::new(Mutex::new(Vec::new()));
    let listener = told.clone();
    let watcher = move |key: &str, _: Option<&[u8]>| listener.lock().unwrap().push(key.to_owned());
    frontier.watch("t", Arc::new(watcher)).await.unwrap();
    assert_eq!(*told.lock().unwrap(), ["k5"]);
    frontier.close(Closing::Stopped).await.unwrap();
    assert_eq!(rig.scratch.read("items.jsonl"), "{\"n\":1}\n");
}
