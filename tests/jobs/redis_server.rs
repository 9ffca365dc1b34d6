//! Redis servers as they are run: restarted, emptied, locked, encrypted, or Valkey.

use super::workers::Crew;
use super::*;

#[test]
fn workers_ride_out_restarts() {
    let (site, mut redis) = (slow_tree(900, 10), Redis::with("--appendonly yes"));
    let (crew, mut random) = (Crew::new(&site, &redis, &["-o", &redis.url()]), fastrand::Rng::with_seed(3));
    let workers = [(); 2].map(|()| crew.start());
    eventually("both have joined", || {
        ["0.jsonl", "1.jsonl"]
            .iter()
            .all(|feed| crew.scratch.path(feed).metadata().is_ok_and(|feed| feed.len() > 0))
    });
    for _ in 0..3 {
        wait_for_hits(&site, random.usize(50..150));
        redis.kill();
        std::thread::sleep(Duration::from_millis(random.u64(100..500)));
        redis.start();
    }
    workers.into_iter().for_each(|worker| drop(worker.wait().exits(0).says("is back")));
    assert_none_missing(&crew.items(), 900);
    assert_each_once(
        &json_lines(&redis.query::<Vec<String>>(&["LRANGE", "tree:items", "0", "-1"]).join("\n")),
        900,
    );
}

#[test]
fn one_that_comes_back_empty_is_a_failure() {
    let (site, mut redis) = (slow_tree(5000, 10), Redis::new());
    let crew = Crew::new(&site, &redis, &[]);
    let worker = crew.start();
    wait_for_hits(&site, 20);
    redis.kill();
    redis.start();
    worker.wait().exits(1).says("Redis has lost its data");
}

#[test]
fn one_that_may_evict_keys_or_is_not_there_is_refused() {
    let (site, mut redis) = (Site::new(), Redis::with("--maxmemory 100mb --maxmemory-policy allkeys-lru"));
    crawl(&[&site.url("/"), "--job", &redis.url()]).exits(2).says("noeviction");
    redis.kill();
    crawl(&[&site.url("/"), "--job", &redis.url()]).exits(1).says(&redis.address.to_string());
    assert!(site.hits().is_empty());
}

#[test]
fn a_password_works_and_stays_out_of_the_log() {
    let (site, redis) = (slow_tree(3, 0), Redis::with("--requirepass s3cret"));
    for (password, code) in [("", 1), (":wr0ng@", 1), (":s3cret@", 0)] {
        let url = format!("redis://{password}{}", redis.address);
        let run = crawl(&[&site.url("/0"), "--job", &url, "-o", &url, "-s", "LOG_LEVEL=debug"]).exits(code);
        assert!(!run.stderr.contains("s3cret") && !run.stderr.contains("wr0ng"), "{}", run.stderr);
        assert_eq!(run.stderr.contains("give the right password"), code == 1, "{}", run.stderr);
    }
    assert_eq!(site.paths().len(), 3);
}

#[test]
fn tls_is_verified() {
    let (site, scratch) = (slow_tree(3, 0), Scratch::new());
    let names = Vec::from_iter((1..255).map(|host| format!("127.0.9.{host}")));
    let own = rcgen::generate_simple_self_signed(names).unwrap();
    scratch.write("cert.pem", own.cert.pem()).write("key.pem", own.signing_key.serialize_pem());
    let files =
        format!("--tls-cert-file {0}/cert.pem --tls-key-file {0}/key.pem", scratch.path("").display());
    let redis = Redis::with(&format!("--port 0 --tls-port PORT --tls-auth-clients no {files}"));
    let command = [&site.url("/0"), "--job", &format!("rediss://{}", redis.address)];
    scratch.crawl(&command).exits(1).says("certificate");
    assert_each_once(
        &scratch.crawl(&[&command[..], &["-s", "redis.ca-file=cert.pem"]].concat()).exits(0).items(),
        3,
    );
}

#[test]
fn valkey_works() {
    let (site, valkey) = (slow_tree(100, 0), Redis::valkey());
    let crew = Crew::new(&site, &valkey, &[]);
    [crew.start(), crew.start()].into_iter().for_each(|worker| drop(worker.wait().exits(0)));
    assert_each_once(&crew.items(), 100);
}
