//! The few lines at the end of a crawl.

use indicatif::{BinaryBytes, HumanCount};
use serde_json::json;

use super::watch::Watch;
use super::{log, progress};
use crate::engine::{Ending, Reason, Summary};
use crate::frontier::counter;
use crate::model::printable_lines;

const MAX_FUNNELS: usize = 3;

pub fn show(summary: &Summary, watch: &Watch) {
    let Summary { ending, elapsed, totals, losses, reasons, stats } = summary;
    let how = match ending {
        Ending::Finished if *losses > 0 => format!("Finished with {}", counted(*losses, "loss", "losses")),
        Ending::Finished => "Finished".into(),
        Ending::Budget { reason, setting } => format!("Stopped by the budget {setting} ({reason})"),
        Ending::Stopped(reason) => format!("Stopped ({reason})"),
        Ending::Interrupted => "Interrupted".into(),
        Ending::Failed(_) => "Failed".into(),
    };
    let (pages, items) = (counted(totals.pages, "page", "pages"), counted(totals.items, "item", "items"));
    let mut lines = vec![format!("{how}: {pages}, {items}, {} in {elapsed:.2?}", BinaryBytes(totals.bytes))];
    if totals.queued > 0 {
        lines[0] += &format!(", {} still queued", HumanCount(totals.queued));
    }
    let statuses = progress::status_classes(stats);
    if statuses.keys().any(|class| class != "2xx") {
        lines.push(format!("responses: {}", progress::listed(&statuses)));
    }
    let files = ["downloaded", "uptodate"].map(|status| stats.count(&format!("file_status_count/{status}")));
    if files != [0, 0] {
        lines.push(format!(
            "files: {} downloaded, {} already there",
            HumanCount(files[0]),
            HumanCount(files[1])
        ));
    }
    lines.extend(reasons.iter().map(|reason| {
        let verb = if reason.is_failure { "failed" } else { "skipped" };
        let words = in_words(reason);
        let example = reason.example.trim_suffix(&format!(" ({words})"));
        format!("{} {verb}: {words}, such as {example}", HumanCount(reason.count))
    }));
    let funnels = watch.funnels(MAX_FUNNELS);
    lines.extend(funnels.iter().map(|funnel| {
        let (count, to, example) = (HumanCount(funnel.count), &funnel.to, &funnel.example);
        format!("{count} URLs redirect to {to}, such as {example} (is a login missing or expired?)")
    }));
    lines.extend(why_no_items(summary).map(String::from));

    let reasons = reasons.iter().map(|reason| {
        json!({"reason": reason.name, "failed": reason.is_failure, "count": reason.count, "example": reason.example})
    });
    let fields = json!({
        "event": "summary", "finish_reason": ending.reason(), "exit_code": summary.exit_code(),
        "seconds": elapsed.as_secs_f64(), "pages": totals.pages, "items": totals.items, "queued": totals.queued,
        "bytes": totals.bytes, "losses": losses, "statuses": statuses, "reasons": Vec::from_iter(reasons),
        "redirect_targets": funnels,
    });
    log::say_with(&lines.join("\n  "), fields);
    if let Ending::Failed(cause) = ending {
        log::say(&format!("error: {}", printable_lines(cause)));
    }
}

/// A failure's kind as a person would say it. The other reasons are words already.
fn in_words(reason: &Reason) -> &str {
    match reason.name.as_str() {
        "dns" => "no DNS record for the host",
        "connect" => "could not connect",
        "tls" => "TLS or certificate error",
        "timeout" => "timeout",
        "network" => "network error",
        "cut-body" => "the body was cut short",
        "undecodable" => "the body was undecodable",
        "too-large" => "too large",
        "host-down" => "the host or its robots.txt was down",
        "refused" => "refused, as outside the scope or not allowed",
        "robots" => "forbidden by robots.txt",
        "offsite" => "offsite, outside the spider's domains",
        "dropped" => "dropped by a downloader middleware",
        "rejected" => "rejected before the spider's callback",
        "plugin" => "plugin error",
        "dropped by depth" => "deeper than DEPTH_LIMIT",
        "dropped by urllength" => "longer than URLLENGTH_LIMIT",
        "dropped by offsite" => "offsite, outside the spider's domains",
        words => words,
    }
}

fn why_no_items(Summary { ending, totals, reasons, stats, .. }: &Summary) -> Option<&'static str> {
    let is_report_of_no_broken_links = stats.get("linkcheck/broken").is_some();
    if stats.count(counter::ITEMS) > 0 || *ending != Ending::Finished || is_report_of_no_broken_links {
        return None;
    }
    Some(match (totals.pages, reasons.is_empty()) {
        _ if stats.count("item_dropped_count") > 0 => "No items: the pipelines dropped every one.",
        (0, true) if stats.count(counter::FILTERED) > 0 => {
            "No items: the dedupe set already has every start request, from earlier crawls."
        }
        (0, true) => {
            "No items: there was nothing to fetch. Give URLs as targets, or a spider that has start requests."
        }
        (0, false) => "No items: no page was fetched, for the reasons above.",
        _ => {
            "No items: pages were fetched, but the spider took nothing from them. `crawlbox parse TARGET URL` shows what it makes of one."
        }
    })
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(count), if count == 1 { one } else { many })
}
