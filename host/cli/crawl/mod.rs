//! `crawlbox crawl`.

mod follow_flags;
mod job_flags;
mod output_flags;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use super::setup_flags::SetupFlags;
use super::watch::Watch;
use super::{log, progress, summary};
use crate::crawl::StartList;
use crate::engine::{Control, Ending, Summary};
use crate::error::Explain;
use crate::{Crawl, Result};

const INTERRUPTED: u8 = 130;
/// After a second Ctrl-C, how long the feeds and the job get to close.
const LAST_MOMENT: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Flags {
    /// URLs, and at most one spider: its name, or its .wasm or .py file
    #[arg(value_name = "TARGET", required_unless_present = "urls")]
    targets: Vec<String>,
    /// Also start from the URLs in this file, one to a line; - is stdin
    #[arg(long, value_name = "FILE")]
    urls: Option<PathBuf>,
    #[command(flatten)]
    setup: SetupFlags,
    /// Write the final counters to this file, as JSON under Scrapy's names
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    job: job_flags::JobFlags,
    #[command(flatten)]
    output: output_flags::OutputFlags,
    #[command(flatten)]
    follow: follow_flags::FollowFlags,
}

pub async fn run(flags: Flags) -> Result<u8> {
    let mut crawl = flags.setup.into_crawl(flags.targets)?;
    flags.job.apply(&mut crawl)?;
    crawl.start_list = flags.urls.map(StartList::new);
    flags.output.apply(&mut crawl)?;
    flags.follow.apply(&mut crawl)?;
    run_and_report(crawl, flags.stats.as_deref()).await
}

/// Runs a crawl with progress, Ctrl-C and a summary, and gives the exit code.
pub async fn run_and_report(crawl: Crawl, stats: Option<&Path>) -> Result<u8> {
    let crawler = crawl.prepare().await?;
    // Found out now, and not after hours of crawling.
    let stats = stats.map(|path| open_stats(path).map(|file| (path, file))).transpose()?;
    let watch = Watch::new(progress::is_live());
    let engine = crawler.join(watch.as_plugin());
    let interrupts = watch_interrupts(engine.context.control.clone())?;
    let summary = tokio::select! {
        summary = crawler.run() => summary,
        never = progress::show(&engine, &watch) => match never {},
        () = interrupts => return Ok(INTERRUPTED),
    };
    progress::clear();
    let summary = summary?;
    summary::show(&summary, &watch);
    if let Some((path, file)) = stats {
        write_stats(&file, &summary).or_failed(|| format!("writing the stats to {}", path.display()))?;
    }
    Ok(summary.exit_code())
}

fn open_stats(path: &Path) -> Result<std::fs::File> {
    let file = std::fs::File::options().create(true).append(true).open(path);
    file.or_failed(|| format!("opening the stats file {}", path.display()))
}

fn write_stats(mut file: &std::fs::File, summary: &Summary) -> std::io::Result<()> {
    if file.metadata()?.is_file() {
        file.set_len(0)?;
    }
    let mut stats = serde_json::to_value(summary.stats.sorted())?;
    log::make_showable(&mut stats);
    std::io::Write::write_all(&mut file, format!("{stats:#}\n").as_bytes())
}

/// The first signal lets what is in flight finish and the second does not. Ends when even that takes too long.
fn watch_interrupts(control: Arc<Control>) -> Result<impl Future<Output = ()>> {
    let mut signals = Signals::new().or_failed(|| "listening for Ctrl-C".into())?;
    Ok(async move {
        signals.next().await;
        control.end(Ending::Interrupted);
        log::say("Finishing the requests in flight. Press Ctrl-C again to stop at once.");
        signals.next().await;
        control.abort(Ending::Interrupted);
        tokio::time::sleep(LAST_MOMENT).await;
    })
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> std::io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
