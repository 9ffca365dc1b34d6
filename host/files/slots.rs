//! The pace of file downloads. They have slots of their own, since the pages that wait for them hold the crawl's.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use url::Url;

use crate::config::Settings;
use crate::config::table::{crawl, output};
use crate::model::{Name, host_key};

struct Host {
    slots: Arc<Semaphore>,
    last_start: tokio::sync::Mutex<Instant>,
}

pub struct Slots {
    all: Arc<Semaphore>,
    hosts: Mutex<HashMap<Name, Arc<Host>>>,
    per_host: usize,
    delay: Duration,
}

impl Slots {
    pub fn new(settings: &Settings) -> Self {
        Self {
            all: Semaphore::new(settings.get(&output::FILES_CONCURRENCY)).into(),
            hosts: Mutex::default(),
            per_host: settings.get(&crawl::PER_HOST) as usize,
            delay: settings.get(&crawl::DELAY).duration(),
        }
    }

    /// Waits until a download from this URL's host may start. It may go on until the result is dropped.
    pub async fn take(&self, url: &Url) -> [Option<OwnedSemaphorePermit>; 2] {
        let new =
            || Host { slots: Semaphore::new(self.per_host).into(), last_start: Instant::now().into() }.into();
        let host = self.hosts.lock().entry(host_key(url).into()).or_insert_with(new).clone();
        let of_host = host.slots.clone().acquire_owned().await.ok();
        let mut last_start = host.last_start.lock().await;
        if !self.delay.is_zero() {
            tokio::time::sleep_until(*last_start + self.delay).await;
        }
        let of_all = self.all.clone().acquire_owned().await.ok();
        *last_start = Instant::now();
        [of_host, of_all]
    }
}
