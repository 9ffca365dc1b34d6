//! The limits of a whole crawl.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::{Context, Control, Ending};
use crate::config::table::budget;
use crate::config::{Key, Seconds, Settings};
use crate::frontier::Totals;

const CLOCK_INTERVAL: Duration = Duration::from_millis(50);

struct Limit {
    most: f64,
    ending: Ending,
}

impl Limit {
    fn of_count(settings: &Settings, key: &'static Key<u64>, reason: &'static str) -> Self {
        Self { most: settings.get(key) as f64, ending: Ending::Budget { reason, setting: key.0.name } }
    }

    fn of_time(settings: &Settings, key: &'static Key<Seconds>, reason: &'static str) -> Self {
        Self { most: settings.get(key).0, ending: Ending::Budget { reason, setting: key.0.name } }
    }

    fn check(&self, used: f64, control: &Control) {
        if self.most > 0.0 && used >= self.most && !control.is_ending() {
            control.end(self.ending.clone());
        }
    }
}

pub struct Budgets {
    counts: [Limit; 7],
    time: Limit,
    time_without_items: Limit,
    items: AtomicU64,
    pages_at_last_item: AtomicU64,
}

impl Budgets {
    pub fn new(settings: &Settings) -> Self {
        let counts = [
            (&budget::PAGES, "closespider_pagecount"),
            (&budget::ITEMS, "closespider_itemcount"),
            (&budget::BYTES, "closespider_bytecount"),
            (&budget::ERRORS, "closespider_errorcount"),
            (&budget::QUEUED, "closespider_queuecount"),
            (&budget::QUEUE_MEMORY, "closespider_queuememory"),
            (&budget::PAGES_WITHOUT_ITEMS, "closespider_pagecount_no_item"),
        ];
        Self {
            counts: counts.map(|(key, reason)| Limit::of_count(settings, key, reason)),
            time: Limit::of_time(settings, &budget::TIME, "closespider_timeout"),
            time_without_items: Limit::of_time(
                settings,
                &budget::TIME_WITHOUT_ITEMS,
                "closespider_timeout_no_item",
            ),
            items: AtomicU64::new(0),
            pages_at_last_item: AtomicU64::new(0),
        }
    }

    pub fn check(&self, totals: Totals, control: &Control) {
        let Totals { queued, queue_memory, pages, items, bytes, losses } = totals;
        let [.., without_items] = &self.counts;
        if without_items.most > 0.0 && self.items.fetch_max(items, Relaxed) < items {
            self.pages_at_last_item.fetch_max(pages, Relaxed);
        }
        let barren = pages.saturating_sub(self.pages_at_last_item.load(Relaxed));
        for (limit, used) in
            self.counts.iter().zip([pages, items, bytes, losses, queued, queue_memory, barren])
        {
            limit.check(used as f64, control);
        }
    }

    pub async fn watch_time(&self, context: &Context) -> Infallible {
        let started = Instant::now();
        let mut last_item = (context.frontier.totals().items, started);
        while self.time.most > 0.0 || self.time_without_items.most > 0.0 {
            tokio::time::sleep(CLOCK_INTERVAL).await;
            let items = context.frontier.totals().items;
            if items != last_item.0 {
                last_item = (items, Instant::now());
            }
            self.time.check(started.elapsed().as_secs_f64(), &context.control);
            self.time_without_items.check(last_item.1.elapsed().as_secs_f64(), &context.control);
        }
        std::future::pending().await
    }
}
