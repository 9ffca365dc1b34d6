//! `crawlbox plugins`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::print;
use super::setup_flags::SetupFlags;
use crate::config::table::limits;
use crate::download::Gate;
use crate::engine::{Context, off_the_runtime};
use crate::frontier::MemoryFrontier;
use crate::middleware::{Chains, Loaded, Stage, Trigger};
use crate::model::printable;
use crate::sandbox::{Code, Compiled, PluginSpec};
use crate::{Crawl, Result};

#[derive(Args)]
pub struct Flags {
    /// Show what these .wasm files are, what they import and which grants they want
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    setup: SetupFlags,
}

pub async fn run(flags: Flags) -> Result<u8> {
    let crawl = flags.setup.into_crawl(Vec::new())?;
    if flags.files.is_empty() {
        return list(crawl).await;
    }
    for (index, path) in flags.files.iter().enumerate() {
        print(&format!("{}{}", if index > 0 { "\n" } else { "" }, inspect(path, &crawl).await?))?;
    }
    Ok(0)
}

/// Runs nothing of the plugin but `describe`, and that with no grants and no crawl.
async fn inspect(path: &Path, crawl: &Crawl) -> Result<String> {
    let name = crate::crawl::name_of(path);
    let code = Code::read(path, crawl.settings.limit(&name, &limits::FILE_SIZE))?;
    let compiled = off_the_runtime(|| Compiled::untrusted(&code, &name, &crawl.settings))?;
    let context =
        Context::new(crawl.settings.clone(), Arc::new(MemoryFrontier::default()), Gate::new(&[], &[])?);
    let (config, grants) = Default::default();
    let spec = PluginSpec { name: name.clone(), config, grants, is_spider: false, is_stock: false };
    let description = compiled.describe(&spec, &context).await?;
    let kind = if description.is_spider { "spider" } else { "middleware or pipeline" };
    let wanted = description.wanted_grants.iter().map(|grant| format!("{grant}: {}", meaning(grant)));
    let facts = [
        ("File", vec![path.display().to_string()]),
        ("Name", vec![format!("{name} (it calls itself {} {})", description.name, description.version)]),
        ("Kind", vec![kind.into()]),
        ("SHA-256", vec![code.sha256()]),
        ("Wants grants", wanted.collect()),
        ("Exports", vec![compiled.roles().join(", ")]),
        ("Imports", compiled.imports().into_iter().map(with_caveat).collect()),
    ];
    let lines = facts.map(|(title, values)| {
        let values: Vec<_> = values.iter().map(|value| printable(value)).collect();
        let values = if values.is_empty() { "none".into() } else { values.join(&format!("\n{:14}", "")) };
        format!("{title:14}{values}\n")
    });
    Ok(lines.concat())
}

fn meaning(grant: &str) -> &'static str {
    match grant.split('=').next() {
        Some("credentials") => "to read passwords and cookies that it did not set",
        Some("proxy") => "to send requests through a proxy of its choice",
        Some("robots") => "to turn robots.txt off",
        Some("limits") => "to raise the pace, limits and budgets",
        Some("files") => "to read a folder that you name",
        _ => "there is no such grant",
    }
}

/// Language runtimes import these whether or not the plugin uses them.
fn with_caveat(import: String) -> String {
    match import.split(['/', '@']).next() {
        Some("wasi:sockets") => import + "  (always denied)",
        Some("wasi:filesystem") => import + "  (empty without the files grant)",
        _ if import.starts_with("wasi:cli/environment") => import + "  (always empty)",
        _ => import,
    }
}

async fn list(crawl: Crawl) -> Result<u8> {
    let crawler = crawl.prepare().await?;
    let (chains, settings) = (crawler.chains(), crawler.context().settings());
    let (spider, others) = chains.plugins.split_last().expect("a crawl has a spider");
    let idle = others.iter().filter(|plugin| plugin.parts.is_empty()).map(|plugin| {
        let why = match (settings.plugin(&plugin.name).enabled, &plugin.lifecycle) {
            (Some(false), _) => "turned off",
            (_, None) if matches!(plugin.origin, crate::middleware::Origin::File(_)) => {
                "a spider; name it as the target to run it"
            }
            _ => "nothing to do with these settings",
        };
        row("", &plugin.name, plugin, why)
    });
    let sections = [
        ("Spider for URL targets", vec![row("", &spider.name, spider, "")]),
        ("Downloader middlewares", rows(&chains, &chains.downloader)),
        ("Spider middlewares", rows(&chains, &chains.spider)),
        ("Item pipelines", rows(&chains, &chains.pipelines)),
        ("Idle", idle.collect()),
    ];
    let width = |column: usize| {
        sections.iter().flat_map(|(_, rows)| rows).map(|row| row[column].chars().count()).max().unwrap_or(0)
    };
    let (name_width, origin_width) = (width(1), width(2));
    let mut text = String::new();
    for (title, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        text += &format!("{title}\n");
        for [order, name, origin, notes] in rows {
            text += format!("  {order:>4}  {name:name_width$}  {origin:origin_width$}  {notes}").trim_end();
            text.push('\n');
        }
    }
    print(&text).map(|()| 0)
}

fn rows<H: ?Sized>(chains: &Chains, stages: &[Stage<H>]) -> Vec<[String; 4]> {
    let of_stage = |stage: &Stage<H>| {
        row(&stage.order.to_string(), &stage.name, &chains.plugins[stage.plugin], &doings(&stage.trigger))
    };
    stages.iter().map(of_stage).collect()
}

/// The hooks that a part uses, and the default headers that it gives without a call.
fn doings(trigger: &Trigger) -> String {
    let headers: Vec<_> = trigger.default_headers.iter().map(|(name, _)| name.as_str()).collect();
    let hooks = (!trigger.hooks.is_empty()).then(|| trigger.hooks.to_string());
    let headers = (!headers.is_empty()).then(|| format!("default headers: {}", headers.join(", ")));
    hooks.into_iter().chain(headers).collect::<Vec<_>>().join("; ")
}

fn row(order: &str, name: &str, plugin: &Loaded, note: &str) -> [String; 4] {
    let grants = if plugin.grants.written().is_empty() {
        String::new()
    } else {
        format!(" (grants: {})", plugin.grants)
    };
    [order, name, &plugin.origin.to_string(), &format!("{note}{grants}")]
        .map(|cell| printable(cell).into_owned())
}
