//! Sends requests through the operator's proxies in turn, and benches one that is banned or dead for a while.
//! It needs no grant, and never sees a proxy's address or password.
//!
//! ```toml
//! [proxies]
//! north = "http://user:password@north.example:3128"
//! south = "socks5://south.example:1080"
//!
//! [plugins.rotate-proxies]
//! ban-statuses = [403, 407, 429]
//! bench-seconds = 300
//! ```

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
#[serde(default)]
struct RotateProxies {
    ban_statuses: Vec<u16>,
    bench_seconds: f64,
    /// Each name with the time at which it may play again. The next in turn comes first.
    #[serde(skip)]
    proxies: Vec<(String, f64)>,
}

impl Default for RotateProxies {
    fn default() -> Self {
        Self { ban_statuses: vec![403, 407, 429], bench_seconds: 300.0, proxies: Vec::new() }
    }
}

impl Plugin for RotateProxies {
    fn open(&mut self) -> Result {
        self.proxies = crawl::proxies().into_iter().map(|name| (name, 0.0)).collect();
        if self.proxies.is_empty() {
            bail!("there is no proxy to rotate; name some under [proxies]");
        }
        Ok(())
    }
}

impl RotateProxies {
    /// Benches the request's proxy and tries another. A page that all of them fail on is at fault itself.
    fn bench(&mut self, request: &Request, why: &str) -> Result<Verdict> {
        let (used, now) = (request.meta::<String>("proxy"), crawl::now());
        let playing =
            self.proxies.iter_mut().find(|(name, back)| Some(name) == used.as_ref() && *back <= now);
        if let Some((name, back)) = playing {
            warning!("benching {name}: {why}");
            crawl::count("proxies/benched", 1);
            *back = now + self.bench_seconds;
        }
        let tried = request.meta::<usize>("proxies_tried").unwrap_or(0) + 1;
        if tried >= self.proxies.len() {
            return Ok(Verdict::Proceed);
        }
        let again = request.copy();
        again.set_meta("proxies_tried", tried)?;
        again.set_dedupe(Dedupe::NotThisOnce);
        Ok(Verdict::Reschedule(again))
    }
}

impl DownloaderMiddleware for RotateProxies {
    /// Above `retry`, to see a ban first, and below `httpproxy`, which looks the name up.
    fn part(&self) -> Part {
        Part::at(610).only_statuses(self.ban_statuses.clone())
    }

    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        let now = crawl::now();
        // With all on the bench, the one that has sat longest plays: going direct would give us away.
        let ready_at = |index: &usize| self.proxies[*index].1.max(now);
        let next = (0..self.proxies.len()).min_by(|a, b| ready_at(a).total_cmp(&ready_at(b))).unwrap_or(0);
        request.set_meta("proxy", &self.proxies[next].0)?;
        self.proxies[next..].rotate_left(1);
        Ok(Verdict::Proceed)
    }

    fn process_response(&mut self, response: &Response) -> Result<Verdict> {
        self.bench(&response.request(), &format!("status {} for {}", response.status(), response.url()))
    }

    fn process_exception(&mut self, failure: &Failure) -> Result<Verdict> {
        match failure.kind().as_str() {
            "connect" | "timeout" | "network" => self.bench(&failure.request(), &failure.message()),
            _ => Ok(Verdict::Proceed),
        }
    }
}

plugin!(RotateProxies: DownloaderMiddleware);
