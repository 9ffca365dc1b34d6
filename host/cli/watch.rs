//! What the command line notes of responses, for its display and its summary.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foldhash::HashMap;
use parking_lot::Mutex;
use url::Position;

use crate::middleware::{
    DownloaderMiddleware, Handler, Hooks, Loaded, Origin, Part, Trigger, Verdict, Visit,
};
use crate::model::{Name, Response, Source, host_key};

/// Before any middleware that could turn a response into something else.
const ORDER: i32 = 9998;
/// A table that has grown to this many entries keeps the half that matters most.
const MAX_ENTRIES: usize = 4096;
/// From this many on, redirects to one URL are worth a word.
const MANY: u64 = 5;

/// Redirects that end at one URL, whatever its query.
#[derive(Clone, serde::Serialize)]
pub struct Funnel {
    pub to: String,
    pub count: u64,
    pub example: String,
}

#[derive(Default)]
pub struct Watch {
    funnels: Mutex<HashMap<String, Funnel>>,
    /// By host, a moving average of the time to a response's headers.
    latencies: Option<Mutex<HashMap<Name, Duration>>>,
}

impl Watch {
    /// Unless it times hosts, it sees only redirects and so costs ordinary pages nothing.
    pub fn new(times_hosts: bool) -> Arc<Self> {
        Arc::new(Self { latencies: times_hosts.then(Mutex::default), ..Self::default() })
    }

    pub fn as_plugin(self: &Arc<Self>) -> Loaded {
        let statuses = self.latencies.is_none().then(|| vec![301, 302, 303, 307, 308]);
        let trigger = Trigger { statuses, ..Hooks::PROCESS_RESPONSE.into() };
        let parts = vec![Part::new(ORDER, trigger, Handler::Downloader(self.clone()))];
        Loaded {
            name: "(watch)".into(),
            origin: Origin::Native,
            grants: Default::default(),
            order: None,
            parts,
            lifecycle: None,
        }
    }

    /// The URLs that many others redirect to, the busiest first.
    pub fn funnels(&self, most: usize) -> Vec<Funnel> {
        let mut funnels: Vec<_> =
            self.funnels.lock().values().filter(|funnel| funnel.count >= MANY).cloned().collect();
        funnels.sort_by(|a, b| (b.count, &a.to).cmp(&(a.count, &b.to)));
        funnels.truncate(most);
        funnels
    }

    pub fn slowest_hosts(&self, most: usize) -> Vec<(Name, Duration)> {
        let mut hosts: Vec<_> =
            self.latencies.iter().flat_map(|latencies| latencies.lock().clone()).collect();
        hosts.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        hosts.truncate(most);
        hosts
    }
}

fn make_room<K, V, W: Ord>(table: &mut HashMap<K, V>, weight: impl Fn(&V) -> W) {
    if table.len() >= MAX_ENTRIES {
        let mut weights: Vec<_> = table.values().map(&weight).collect();
        let (_, median, _) = weights.select_nth_unstable(MAX_ENTRIES / 2);
        table.retain(|_, entry| weight(entry) > *median);
    }
}

#[async_trait]
impl DownloaderMiddleware for Watch {
    async fn process_response(&self, visit: &mut Visit, response: &mut Response) -> Verdict {
        let url = visit.request.url();
        if let Some(latencies) = self.latencies.as_ref().filter(|_| response.source == Source::Server) {
            let mut latencies = latencies.lock();
            make_room(&mut latencies, |latency| *latency);
            let average = latencies.entry(host_key(url).into()).or_insert(response.latency);
            *average = (*average * 7 + response.latency) / 8;
        }
        if let Some(target) =
            response.redirect_target(url).filter(|target| !visit.is_hosts && target.path() != url.path())
        {
            let to = format!("{}{}", target.origin().ascii_serialization(), target.path());
            let mut funnels = self.funnels.lock();
            make_room(&mut funnels, |funnel| funnel.count);
            let new = |to: &String| Funnel {
                to: to.clone(),
                count: 0,
                example: url[..Position::AfterQuery].into(),
            };
            funnels.entry(to).or_insert_with_key(new).count += 1;
        }
        Verdict::Proceed
    }
}
