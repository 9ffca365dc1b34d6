//! `crawlbox plugins`.

use clap::Args;

use super::print;
use super::setup_flags::SetupFlags;
use crate::Result;
use crate::middleware::{Chains, Loaded, Stage};
use crate::model::printable;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    setup: SetupFlags,
}

pub async fn run(flags: Flags) -> Result<u8> {
    let crawler = flags.setup.into_crawl(Vec::new())?.prepare().await?;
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
        row(
            &stage.order.to_string(),
            &stage.name,
            &chains.plugins[stage.plugin],
            &stage.trigger.hooks.to_string(),
        )
    };
    stages.iter().map(of_stage).collect()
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
