//! The few lines at the end of a crawl.

use indicatif::{BinaryBytes, HumanCount};

use super::log;
use crate::engine::{Ending, Summary};
use crate::model::printable_lines;

pub fn show(summary: &Summary) {
    let Summary { ending, elapsed, totals, losses, reasons, .. } = summary;
    let how = match ending {
        Ending::Finished if *losses > 0 => format!("Finished with {}", counted(*losses, "loss", "losses")),
        Ending::Finished => "Finished".into(),
        Ending::Budget { reason, setting } => format!("Stopped by the budget {setting} ({reason})"),
        Ending::Stopped(reason) => format!("Stopped ({reason})"),
        Ending::Interrupted => "Interrupted".into(),
        Ending::Failed(_) => "Failed".into(),
    };
    let (pages, items) = (counted(totals.pages, "page", "pages"), counted(totals.items, "item", "items"));
    let mut text = format!("{how}: {pages}, {items}, {} in {elapsed:.2?}", BinaryBytes(totals.bytes));
    if totals.queued > 0 {
        text += &format!(", {} still queued", HumanCount(totals.queued));
    }
    for reason in reasons {
        let verb = if reason.is_failure { "failed" } else { "skipped" };
        text +=
            &format!("\n  {} {verb}: {}, such as {}", HumanCount(reason.count), reason.name, reason.example);
    }
    if let Ending::Failed(cause) = ending {
        text += &format!("\nerror: {}", printable_lines(cause));
    }
    log::say(&text);
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(count), if count == 1 { one } else { many })
}
