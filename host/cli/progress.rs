//! The live line on a terminal.

use std::convert::Infallible;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{BinaryBytes, HumanCount, ProgressBar, ProgressStyle};

use crate::engine::Context;

const INTERVAL: Duration = Duration::from_millis(200);

/// It hides itself when stderr is no terminal.
static LINE: LazyLock<ProgressBar> = LazyLock::new(|| {
    ProgressBar::new_spinner()
        .with_style(ProgressStyle::with_template("{spinner} {wide_msg}").expect("a valid template"))
});

pub async fn show(context: &Context) -> Infallible {
    let (started, pages_before) = (Instant::now(), context.frontier.totals().pages);
    while !LINE.is_hidden() {
        tokio::time::sleep(INTERVAL).await;
        let totals = context.frontier.totals();
        let rate = (totals.pages - pages_before) as f64 / started.elapsed().as_secs_f64();
        let [pages, items, queued] = [totals.pages, totals.items, totals.queued].map(HumanCount);
        LINE.set_message(format!(
            "{pages} pages ({rate:.0}/s), {items} items, {queued} queued, {}",
            BinaryBytes(totals.bytes)
        ));
        LINE.tick();
    }
    std::future::pending().await
}

/// Takes the line off the screen while something else is written.
pub fn aside<R>(write: impl FnOnce() -> R) -> R {
    if LINE.message().is_empty() { write() } else { LINE.suspend(write) }
}

pub fn clear() {
    LINE.set_message("");
    LINE.finish_and_clear();
}
