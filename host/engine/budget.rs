//! The limits of a whole crawl. They count what this run does, so a job that is resumed gets them afresh.
//! A job that workers share is also held to them as a whole.

use std::convert::Infallible;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Control, Ending};
use crate::config::table::budget;
use crate::config::{Key, Seconds, Settings};
use crate::frontier::{Totals, counter};
use crate::model::{Change, Counts};

const CLOCK_INTERVAL: Duration = Duration::from_millis(50);
/// What the requests in flight get once the time is up. A job fetches the rest when it is resumed.
const LAST_MOMENT: Duration = Duration::from_secs(1);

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

    fn is_set(&self) -> bool {
        self.most > 0.0
    }

    fn is_reached(&self, used: f64) -> bool {
        self.is_set() && used >= self.most
    }

    fn check(&self, used: u64, control: &Control) {
        if self.is_reached(used as f64) && !control.is_ending() {
            control.end(self.ending.clone());
        }
    }
}

#[derive(Default)]
struct Used {
    pages: u64,
    items: u64,
    bytes: u64,
    errors: u64,
    pages_without_items: u64,
    commits_with_items: u64,
    in_flight: u64,
}

pub struct Budgets {
    pages: Limit,
    items: Limit,
    bytes: Limit,
    errors: Limit,
    pages_without_items: Limit,
    queued: Limit,
    queue_memory: Limit,
    time: Limit,
    time_without_items: Limit,
    used: Mutex<Used>,
    room: Notify,
    /// A job that is resumed with its queue over the budget may add that many again.
    queued_before: OnceLock<u64>,
}

/// Leave to have one request in flight.
pub struct Permit<'a>(Option<&'a Budgets>);

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        if let Some(budgets) = self.0 {
            budgets.used.lock().in_flight -= 1;
            budgets.room.notify_waiters();
        }
    }
}

impl Budgets {
    pub fn new(settings: &Settings) -> Self {
        let count = |key, reason| Limit::of_count(settings, key, reason);
        let time = |key, reason| Limit::of_time(settings, key, reason);
        Self {
            pages: count(&budget::PAGES, "closespider_pagecount"),
            items: count(&budget::ITEMS, "closespider_itemcount"),
            bytes: count(&budget::BYTES, "closespider_bytecount"),
            errors: count(&budget::ERRORS, "closespider_errorcount"),
            pages_without_items: count(&budget::PAGES_WITHOUT_ITEMS, "closespider_pagecount_no_item"),
            queued: count(&budget::QUEUED, "closespider_queuecount"),
            queue_memory: count(&budget::QUEUE_MEMORY, "closespider_queuememory"),
            time: time(&budget::TIME, "closespider_timeout"),
            time_without_items: time(&budget::TIME_WITHOUT_ITEMS, "closespider_timeout_no_item"),
            used: Mutex::default(),
            room: Notify::new(),
            queued_before: OnceLock::new(),
        }
    }

    /// Waits until the requests in flight would leave some of the pages and items. `None` if the crawl ends first.
    pub async fn permit(&self, control: &Control) -> Option<Permit<'_>> {
        if !self.pages.is_set() && !self.items.is_set() {
            return Some(Permit(None));
        }
        loop {
            let room = self.room.notified();
            if self.take_room() {
                // Made in any case, since dropping it gives its place back.
                let permit = Permit(Some(self));
                return (!control.is_ending()).then_some(permit);
            }
            tokio::select! {
                () = room => {}
                () = control.ended() => return None,
            }
        }
    }

    fn take_room(&self) -> bool {
        let mut used = self.used.lock();
        let items_per_page = used.items.max(1).div_ceil(used.commits_with_items.max(1));
        let has_room = !self.pages.is_reached((used.pages + used.in_flight) as f64)
            && !self.items.is_reached((used.items + used.in_flight * items_per_page) as f64);
        used.in_flight += u64::from(has_room);
        has_room
    }

    /// Counts what is about to be committed.
    pub fn charge(&self, counts: &Counts, control: &Control) {
        let limits = [&self.pages, &self.items, &self.bytes, &self.errors, &self.pages_without_items];
        if !limits.iter().any(|limit| limit.is_set()) && !self.time_without_items.is_set() {
            return;
        }
        let added = |counter: &str| -> u64 {
            let changes = counts.0.iter().filter(|(name, _)| name == counter);
            changes.map(|(_, change)| if let Change::Add(amount) = change { *amount as u64 } else { 0 }).sum()
        };
        let (pages, items) = (added(counter::PAGES), added(counter::ITEMS));
        let mut used = self.used.lock();
        used.pages += pages;
        used.items += items;
        used.bytes += added(counter::BYTES);
        used.errors += added(counter::LOSSES);
        used.pages_without_items = if items > 0 { 0 } else { used.pages_without_items + pages };
        used.commits_with_items += u64::from(items > 0);
        let amounts = [used.pages, used.items, used.bytes, used.errors, used.pages_without_items];
        limits.iter().zip(amounts).for_each(|(limit, amount)| limit.check(amount, control));
    }

    pub fn check_totals(&self, totals: Totals, control: &Control) {
        let excess = || if self.queued.is_reached(totals.queued as f64) { totals.queued } else { 0 };
        self.queued.check(totals.queued.saturating_sub(*self.queued_before.get_or_init(excess)), control);
        self.queue_memory.check(totals.queue_memory, control);
        if totals.is_shared {
            self.pages.check(totals.pages, control);
            self.items.check(totals.items, control);
            self.bytes.check(totals.bytes, control);
            self.errors.check(totals.losses, control);
        }
    }

    /// Ends the crawl when its time is up, whatever is still in flight.
    pub async fn watch_time(&self, control: &Control) -> Infallible {
        let started = Instant::now();
        let mut last_item = (0, started);
        while self.time.is_set() || self.time_without_items.is_set() {
            tokio::time::sleep(CLOCK_INTERVAL).await;
            let items = self.used.lock().items;
            if items != last_item.0 {
                last_item = (items, Instant::now());
            }
            let clocks = [(&self.time, started), (&self.time_without_items, last_item.1)];
            if let Some((limit, _)) =
                clocks.iter().find(|(limit, since)| limit.is_reached(since.elapsed().as_secs_f64()))
            {
                control.end(limit.ending.clone());
                tokio::time::sleep(LAST_MOMENT).await;
                control.abort(limit.ending.clone());
            }
        }
        std::future::pending().await
    }
}
