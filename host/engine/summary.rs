//! What a crawl came to.

use std::time::{Duration, SystemTime};

use super::{Context, Ending, Reason};
use crate::frontier::Totals;
use crate::model::Stats;

/// The result of a crawl that started.
#[derive(Debug, Clone)]
pub struct Summary {
    /// Why it ended.
    pub ending: Ending,
    /// How long it ran.
    pub elapsed: Duration,
    /// Its main figures.
    pub totals: Totals,
    /// The plugin errors and lost requests during this run, those of a job's other workers included.
    pub losses: u64,
    /// Why URLs were skipped or failed.
    pub reasons: Vec<Reason>,
    /// All counters, under Scrapy's names.
    pub stats: Stats,
}

impl Summary {
    pub(super) fn new(
        context: &Context,
        ending: Ending,
        started_at: SystemTime,
        elapsed: Duration,
        before: Totals,
    ) -> Self {
        let mut stats = context.frontier.stats();
        let timestamp = |time: SystemTime| jiff::Timestamp::try_from(time).map(|time| time.to_string()).ok();
        stats.set("start_time", timestamp(started_at));
        stats.set("finish_time", timestamp(started_at + elapsed));
        stats.set("elapsed_time_seconds", elapsed.as_secs_f64());
        stats.set("finish_reason", ending.reason());
        let (totals, reasons) = (context.frontier.totals(), context.reasons.list());
        let losses = context.losses().max(totals.losses.saturating_sub(before.losses));
        Self { ending, elapsed, totals, losses, reasons, stats }
    }

    /// The exit code of the command line.
    pub fn exit_code(&self) -> u8 {
        match self.ending {
            Ending::Failed(_) => 1,
            Ending::Interrupted => 130,
            _ if self.losses > 0 => 3,
            _ => 0,
        }
    }
}
