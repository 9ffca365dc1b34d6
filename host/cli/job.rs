//! `crawlbox job`: looks at a job, and gives it work.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::print;
use crate::Result;
use crate::config::Settings;
use crate::config::table::job;
use crate::crawl::Target;
use crate::frontier::{counter, stored};
use crate::job::{Job, Status};
use crate::model::printable;

#[derive(Args)]
pub struct Flags {
    #[command(subcommand)]
    action: Action,
    /// Which job in Redis [default: the only one there]
    #[arg(long, global = true, value_name = "NAME")]
    job_name: Option<String>,
    /// A setting, such as redis.ca-file
    #[arg(short = 's', long = "set", global = true, value_name = "NAME=VALUE", value_parser = super::setup_flags::pair)]
    settings: Vec<(String, String)>,
    /// A TOML file of settings
    #[arg(short, long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Args)]
struct Named {
    /// A folder or a redis:// URL, as given to --job
    job: String,
}

#[derive(Subcommand)]
enum Action {
    /// Show how far a job has come
    Status {
        #[command(flatten)]
        named: Named,
        /// Write one JSON object, with all counters
        #[arg(long)]
        json: bool,
    },
    /// List the requests that were given up, each with its reason
    Failed(Named),
    /// Queue the failed requests again
    Retry(Named),
    /// Queue URLs that the job has not seen
    Add {
        #[command(flatten)]
        named: Named,
        /// What to crawl
        #[arg(required = true, value_name = "URL")]
        urls: Vec<String>,
    },
}

pub fn run(flags: Flags) -> Result<u8> {
    let mut settings = Settings::default();
    if let Some(path) = &flags.config {
        settings.load(path)?;
    }
    for (name, value) in &flags.settings {
        settings.set_written(name, value)?;
    }
    if let Some(name) = flags.job_name {
        settings.set(job::NAME.0.name, name)?;
    }
    let mut open = |named: Named| crate::job::open(settings.set(job::LOCATION.0.name, named.job)?);
    match flags.action {
        Action::Status { named, json: true } => {
            print(&format!("{}\n", serde_json::json!(open(named)?.status()?)))
        }
        Action::Status { named, json: false } => print(&described(&open(named)?.status()?)),
        Action::Failed(named) => list_failed(&mut *open(named)?),
        Action::Retry(named) => print(&format!("queued {} failed requests again\n", open(named)?.retry()?)),
        Action::Add { named, urls } => {
            let urls = urls.iter().map(|url| Target::url(url)).collect::<Result<Vec<_>>>()?;
            let (given, added) = (urls.len() as u64, open(named)?.add(urls)?);
            print(&format!("queued {added} URLs; {} were known already\n", given - added))
        }
    }?;
    Ok(0)
}

fn list_failed(job: &mut dyn Job) -> Result<()> {
    job.failed(&mut |request, reason| {
        let url = stored::shown_url(request);
        print(&format!("{}\t{}\t{}\n", request.method, printable(&url), printable(reason)))
    })
}

fn described(status: &Status) -> String {
    let state = match status.workers {
        0 if status.finished => "finished".into(),
        0 => "stopped; the command that started it resumes it".into(),
        1 => "running".into(),
        workers => format!("running on {workers} workers"),
    };
    let rows = [
        ("spider", status.spider.clone()),
        ("targets", status.targets.join(" ")),
        ("arguments", status.arguments.join(" ")),
        ("state", state),
        ("pages", status.stats.count(counter::PAGES).to_string()),
        ("items", status.stats.count(counter::ITEMS).to_string()),
        ("queued", status.queued.to_string()),
        ("failed", status.failed.to_string()),
    ];
    let rows = rows.iter().filter(|(_, value)| !value.is_empty());
    rows.map(|(name, value)| format!("{name:<10} {}\n", printable(value))).collect()
}
