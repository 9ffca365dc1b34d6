//! Where items go.
//!
//! Items travel as JSON Lines. A feed either takes those lines as they come (an outlet), or is a document that
//! is rendered from them when the crawl ends and then moved into place.

mod destination;
mod document;
pub(crate) mod files;
mod format;
mod ledger;
mod outlet;
mod sink;
mod writer;

use std::path::PathBuf;

use tokio::sync::mpsc;

use crate::model::Item;
pub(crate) use destination::Destination;
pub(crate) use ledger::{History, Ledger, Position};
pub(crate) use sink::{Replacing, Sink};
pub(crate) use writer::Feeds;

/// One destination of a crawl's items.
///
/// A path gives the format by its extension or by a suffix such as `:csv`. It may also be `-` for standard
/// output, a device, a FIFO, or a Redis URL.
#[derive(Debug, Clone)]
pub enum Feed {
    /// JSON Lines on standard output.
    Stdout,
    /// Add to this file, as `-o` does.
    Append(PathBuf),
    /// Replace this file when the crawl ends, as `-O` does.
    Replace(PathBuf),
    /// The program that embeds the crawl. A full channel slows the crawl down.
    Channel(mpsc::Sender<Item>),
}

/// Adds items to some JSON Lines.
pub(crate) fn push_lines(lines: &mut Vec<u8>, items: &[Item]) {
    for item in items {
        lines.extend_from_slice(item.as_json().as_bytes());
        lines.push(b'\n');
    }
}
