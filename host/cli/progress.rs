//! How the crawl is going: a live display on a terminal, and elsewhere a line now and then.

use std::collections::{BTreeMap, VecDeque};
use std::convert::Infallible;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{BinaryBytes, HumanCount, ProgressBar, ProgressStyle};
use serde_json::json;

use super::log;
use super::watch::Watch;
use crate::config::table::output;
use crate::engine::Engine;
use crate::frontier::Totals;
use crate::model::{Stats, printable, secrets};

const REDRAW_INTERVAL: Duration = Duration::from_millis(250);
/// The display's rates are those of this many redraws.
const RATE_WINDOW: usize = 20;
const LISTED: usize = 3;

/// It hides itself when stderr is no terminal.
static DISPLAY: LazyLock<ProgressBar> = LazyLock::new(|| {
    ProgressBar::new_spinner()
        .with_style(ProgressStyle::with_template("{spinner} {msg}").expect("a valid template"))
});

/// Whether there is a live display.
pub fn is_live() -> bool {
    !DISPLAY.is_hidden() && !log::is_json() && tracing::enabled!(tracing::Level::INFO)
}

pub async fn show(engine: &Engine, watch: &Watch) -> Infallible {
    let (context, is_live) = (&engine.context, is_live());
    let (interval, window) = match is_live {
        true => (REDRAW_INTERVAL, RATE_WINDOW),
        false => (context.settings().get(&output::LOG_INTERVAL).duration(), 1),
    };
    let mut samples = VecDeque::from([(Instant::now(), context.frontier.totals())]);
    while !interval.is_zero() && tracing::enabled!(tracing::Level::INFO) {
        tokio::time::sleep(interval).await;
        let (totals, (then, before)) = (context.frontier.totals(), samples[0]);
        samples.push_back((Instant::now(), totals));
        samples.drain(..samples.len().saturating_sub(window));
        let rate = |of: fn(&Totals) -> u64| {
            of(&totals).saturating_sub(of(&before)) as f64 / then.elapsed().as_secs_f64()
        };
        let (page_rate, item_rate) = (rate(|totals| totals.pages), rate(|totals| totals.items));
        let [pages, items, queued] = [totals.pages, totals.items, totals.queued].map(HumanCount);
        let (bytes, byte_rate) = (BinaryBytes(totals.bytes), BinaryBytes(rate(|totals| totals.bytes) as u64));
        let counts = format!(
            "{pages} pages ({page_rate:.1}/s), {items} items ({item_rate:.1}/s), {queued} queued, {bytes} ({byte_rate}/s)"
        );
        let statuses = status_classes(&context.frontier.stats());
        if is_live {
            draw(
                counts,
                [
                    ("statuses", listed(&statuses)),
                    ("slowest", slowest_hosts(watch)),
                    ("plugins", busiest_plugins(engine)),
                ],
            );
        } else {
            let text = if statuses.is_empty() { counts } else { format!("{counts}; {}", listed(&statuses)) };
            log::say_with(
                &text,
                json!({
                    "event": "progress", "pages": totals.pages, "items": totals.items, "queued": totals.queued,
                    "bytes": totals.bytes, "pages_per_second": page_rate, "items_per_second": item_rate, "statuses": statuses,
                }),
            );
        }
    }
    std::future::pending().await
}

fn draw(mut text: String, rows: [(&str, String); 3]) {
    for (label, row) in rows.iter().filter(|(_, row)| !row.is_empty()) {
        text += &format!("\n  {label:8}  {}", printable(&secrets::masked(row)));
    }
    DISPLAY.set_message(text);
    DISPLAY.tick();
}

/// The responses by class, as `2xx`, and the attempts that got none.
pub fn status_classes(stats: &Stats) -> BTreeMap<String, u64> {
    let mut classes = BTreeMap::new();
    for (name, count) in stats.sorted() {
        let class =
            match name.strip_prefix("downloader/response_status_count/").and_then(|status| status.get(..1)) {
                Some(digit) => format!("{digit}xx"),
                None if name.strip_prefix("downloader/exception_type_count/").is_some_and(was_attempted) => {
                    "no response".into()
                }
                None => continue,
            };
        *classes.entry(class).or_default() += count.as_u64().unwrap_or(0);
    }
    classes
}

fn was_attempted(failure_kind: &str) -> bool {
    !matches!(failure_kind, "robots" | "refused" | "offsite" | "dropped" | "plugin")
}

pub fn listed(classes: &BTreeMap<String, u64>) -> String {
    classes
        .iter()
        .map(|(class, count)| format!("{class}: {}", HumanCount(*count)))
        .collect::<Vec<_>>()
        .join(", ")
}

fn slowest_hosts(watch: &Watch) -> String {
    timed(watch.slowest_hosts(LISTED))
}

fn busiest_plugins(engine: &Engine) -> String {
    let chains = engine.chains.load();
    let times =
        chains.plugins.iter().filter_map(|plugin| Some((&plugin.name, plugin.lifecycle.as_ref()?.busy())));
    let mut times: Vec<_> = times.filter(|(_, time)| !time.is_zero()).collect();
    times.sort_by_key(|(_, time)| std::cmp::Reverse(*time));
    timed(times.into_iter().take(LISTED + 1))
}

fn timed(times: impl IntoIterator<Item = (impl std::fmt::Display, Duration)>) -> String {
    times.into_iter().map(|(name, time)| format!("{name} {time:.1?}")).collect::<Vec<_>>().join(", ")
}

/// Takes the display off the screen while something else is written.
pub fn aside<R>(write: impl FnOnce() -> R) -> R {
    if DISPLAY.message().is_empty() { write() } else { DISPLAY.suspend(write) }
}

pub fn clear() {
    DISPLAY.set_message("");
    DISPLAY.finish_and_clear();
}
