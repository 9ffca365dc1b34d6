//! An open feed of a crawl that keeps no log of its items. A document spools them until the end.

use std::fs::File;
use std::io::{self, BufRead, ErrorKind};
use std::path::{Path, PathBuf};

use super::destination::Destination;
use super::document::Document;
use super::files::{Stretch, beside, beside_options, sync_folder_of};
use super::format::Layout;
use super::outlet::{Outlet, Stream, end_last_line, open_lines};
use crate::error::Explain;
use crate::{Error, Result};

/// Whether the end of a crawl replaces the files of `-O`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Replacing {
    Always,
    IfThereAreItems,
    Never,
}

enum Rendering {
    /// With the path of the spool, if that is to outlive a crash.
    File(Document, Option<PathBuf>),
    Stream(Stream, Layout),
}

pub struct Sink {
    name: String,
    /// The feed itself, or the spool of its rendering.
    outlet: Outlet,
    rendering: Option<Rendering>,
}

impl Sink {
    /// With `outlives_crash`, a document's spool is a file beside it, which the next crawl carries on.
    pub fn open(destination: Destination, outlives_crash: bool) -> Result<Self> {
        let name = destination.name();
        let opened = Self::parts(destination, outlives_crash);
        let (outlet, rendering) = opened.or_failed(|| format!("opening the feed {name}"))?;
        Ok(Self { name, outlet, rendering })
    }

    fn parts(destination: Destination, outlives_crash: bool) -> io::Result<(Outlet, Option<Rendering>)> {
        Ok(match destination {
            Destination::File(feed) if feed.is_live() => {
                let file = open_lines(&feed.path, true)?;
                end_last_line(&file)?;
                (Outlet::File(file), None)
            }
            Destination::File(feed) => {
                let kept = outlives_crash.then(|| beside(&feed.path, "", ".pending"));
                let document = Document::open(feed)?;
                let spool = match &kept {
                    Some(path) => open_kept_spool(path)?,
                    None => tempfile::tempfile_in(document.feed.path.with_file_name(""))?,
                };
                (Outlet::File(spool), Some(Rendering::File(document, kept)))
            }
            Destination::Stream(path, Layout::LINES) => (Outlet::Stream(Stream::open(path)?), None),
            Destination::Stream(path, layout) => {
                (Outlet::File(tempfile::tempfile()?), Some(Rendering::Stream(Stream::open(path)?, layout)))
            }
            Destination::Channel(channel) => (Outlet::Channel(channel), None),
            Destination::List(server, key) => {
                (Outlet::List(server.connect().map_err(io::Error::other)?.into(), key), None)
            }
        })
    }

    pub(super) fn finish_stream(&mut self) -> io::Result<()> {
        self.outlet.finish()
    }

    pub fn write(&mut self, lines: &[u8], must_sync: bool) -> Result<()> {
        let written =
            self.outlet.write(lines).and_then(|()| if must_sync { self.outlet.sync() } else { Ok(()) });
        explained(&self.name, written)
    }

    pub fn close(mut self, replacing: Replacing) -> Result<()> {
        let closed = match (self.rendering, &mut self.outlet) {
            (Some(rendering), Outlet::File(spool)) => rendering.finish(spool, replacing),
            (_, outlet) => outlet.finish(),
        };
        explained(&self.name, closed)
    }
}

impl Rendering {
    fn finish(self, spool: &File, replacing: Replacing) -> io::Result<()> {
        let lines = Stretch::whole(spool)?;
        let (document, kept) = match self {
            Self::Stream(mut stream, layout) => return stream.render(layout, lines),
            Self::File(document, kept) => (document, kept),
        };
        let is_empty = lines.1.is_empty();
        let is_wanted = document.is_to_be_written(&lines, replacing);
        if is_wanted {
            document.render(lines)?;
            document.publish()?;
        }
        kept.filter(|_| is_wanted || is_empty).map_or(Ok(()), std::fs::remove_file)
    }
}

/// A half line at its end is from a crash, and its request was not finished.
fn open_kept_spool(path: &Path) -> io::Result<File> {
    let file = beside_options().append(true).create(true).open(path)?;
    let (mut reader, mut line, mut whole) = (Stretch::whole(&file)?.reader(), Vec::new(), 0);
    while reader.read_until(b'\n', &mut line)? > 0 {
        if !line.trim_ascii_start().starts_with(b"{") {
            return Err(io::Error::other(format!("{} is in the way; move it", path.display())));
        }
        whole += if line.ends_with(b"\n") { line.len() as u64 } else { 0 };
        line.clear();
    }
    file.set_len(whole)?;
    sync_folder_of(path);
    Ok(file)
}

/// The outcome of writing to the feed of this name.
pub fn explained<T>(name: &str, result: io::Result<T>) -> Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Error::ReaderLeft),
        other => other.or_failed(|| format!("writing the feed {name}")),
    }
}
