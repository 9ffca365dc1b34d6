//! The feeds of a job in a folder. The job commits each item once, to a log of JSON Lines, and every feed is
//! a reader of that log with a position. No feed is ever cut: what a kill left half written is completed.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::destination::{Destination, FileFeed};
use super::document::Document;
use super::files::{BUFFER, Checksum, Stretch, if_found, is_at};
use super::format::Layout;
use super::outlet::{Outlet, Stream, end_last_line, open_lines};
use super::sink::explained;
use super::{Replacing, Sink};
use crate::error::Explain;
use crate::{Error, Result};

/// What a job records of one feed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Position {
    name: String,
    /// How much of the log the feed has.
    cursor: u64,
    /// What the file held at that point. A file that `-O` has yet to replace has none.
    content: Option<Checksum>,
    /// The same two for a draft that is about to take the file's place.
    next: Option<(u64, Checksum)>,
}

/// What a job has given to its feeds so far.
pub struct History<'a> {
    /// The part of the log that belongs to this round, if there is a log yet.
    pub round: Option<Stretch<'a>>,
    pub positions: &'a [Position],
    /// If so, its files are the user's to change.
    pub is_finished: bool,
}

enum Reader {
    Live(FileFeed, Outlet),
    Document(Document),
    Rendered(Stream, Layout),
    Other(Sink),
}

/// The open feeds of a job, each with its position.
pub struct Ledger(Vec<(Reader, Position)>);

impl Ledger {
    /// Changes no file unless all are as the job left them.
    pub fn open(mut destinations: Vec<Destination>, history: &History) -> Result<Self> {
        let positions = destinations.iter_mut().map(|destination| history.position_of(destination));
        let positions = positions.collect::<Result<Vec<_>>>()?;
        let feeds = destinations.into_iter().zip(positions).map(|(destination, mut position)| {
            let reader = match destination {
                Destination::File(feed) => Reader::of_file(feed, &mut position),
                Destination::Stream(path, layout) if layout != Layout::LINES => {
                    Stream::open(path).map(|stream| Reader::Rendered(stream, layout))
                }
                other => Ok(Reader::Other(Sink::open(other, false)?)),
            };
            Ok((reader.or_failed(|| format!("opening the feed {}", position.name))?, position))
        });
        Ok(Self(feeds.collect::<Result<_>>()?))
    }

    pub fn positions(&self) -> Vec<Position> {
        self.0.iter().map(|(_, position)| position.clone()).collect()
    }

    /// Gives the log up to `end` to the feeds that take lines as they come.
    pub fn deliver(&mut self, log: &File, end: u64) -> Result<()> {
        let mut index = 0;
        while let Some((reader, position)) = self.0.get_mut(index) {
            match reader.deliver(position, log, end) {
                Err(Error::ReaderLeft) if self.0.len() > 1 => drop(self.0.remove(index)),
                delivered => index += delivered.map(|()| 1)?,
            }
        }
        Ok(())
    }

    /// Writes the drafts of the documents. The positions must be recorded before they are published.
    pub fn draft(&mut self, log: &File, end: u64, replacing: Replacing) -> Result<()> {
        for (reader, position) in &mut self.0 {
            let lines = Stretch(log, position.cursor..end);
            let drafted = match reader {
                Reader::Document(document) if document.is_to_be_written(&lines, replacing) => {
                    let held = || {
                        if_found(File::open(&document.feed.path))?.as_ref().map(Checksum::of_file).transpose()
                    };
                    if position.content.is_some()
                        && position.content != Some(explained(&position.name, held())?.unwrap_or_default())
                    {
                        return Err(changed(&position.name));
                    }
                    let content =
                        document.render(lines).and_then(|()| Checksum::of_file(&document.draft.file));
                    content.map(|content| position.next = Some((end, content)))
                }
                Reader::Rendered(stream, layout) => {
                    stream.render(*layout, lines).map(|()| position.cursor = end)
                }
                Reader::Other(sink) => sink.finish_stream(),
                _ => Ok(()),
            };
            explained(&position.name, drafted)?;
        }
        Ok(())
    }

    pub fn publish(&mut self) -> Result<()> {
        for (reader, position) in &mut self.0 {
            if let (Reader::Document(document), Some((cursor, content))) = (reader, position.next) {
                explained(&position.name, document.publish())?;
                (position.cursor, position.content, position.next) = (cursor, Some(content), None);
            }
        }
        Ok(())
    }
}

impl Reader {
    fn of_file(feed: FileFeed, position: &mut Position) -> io::Result<Self> {
        if !feed.is_live() {
            let document = Document::open(feed)?;
            if position.content.is_none() && !document.feed.replaces {
                let old = if_found(File::open(&document.feed.path))?;
                position.content = Some(old.as_ref().map(Checksum::of_file).transpose()?.unwrap_or_default());
            }
            return Ok(Self::Document(document));
        }
        let file = open_lines(&feed.path, false)?;
        if position.content.is_none() {
            end_last_line(&file)?;
            file.sync_data()?;
            position.content = Some(Checksum::of_file(&file)?);
        }
        Ok(Self::Live(feed, Outlet::File(file)))
    }

    fn deliver(&mut self, position: &mut Position, log: &File, end: u64) -> Result<()> {
        if matches!(self, Self::Document(_) | Self::Rendered(..)) || position.cursor >= end {
            return Ok(());
        }
        let (mut log, mut lines) = (Stretch(log, position.cursor..end).reader(), Vec::new());
        let mut reached = position.clone();
        while reached.cursor < end {
            lines.clear();
            let read = (&mut log)
                .take(BUFFER as u64)
                .read_to_end(&mut lines)
                .and_then(|_| log.read_until(b'\n', &mut lines));
            read.or_failed(|| "reading the job's items".into())?;
            match (&mut *self, &mut reached.content) {
                (Self::Live(feed, outlet), Some(content)) => {
                    let is_ours = |file: &File| {
                        io::Result::Ok(is_at(file, &feed.path)? && file.metadata()?.len() == content.length)
                    };
                    if matches!(outlet, Outlet::File(file) if !is_ours(file).unwrap_or(false)) {
                        return Err(changed(&reached.name));
                    }
                    explained(&reached.name, outlet.write(&lines))?;
                    content.add(&lines);
                }
                (Self::Other(sink), _) => sink.write(&lines, false)?,
                _ => {}
            }
            reached.cursor += lines.len() as u64;
        }
        if let Self::Live(_, outlet) = self {
            explained(&reached.name, outlet.sync())?;
        }
        *position = reached;
        Ok(())
    }
}

impl History<'_> {
    /// Where a feed goes on. A file that the job has begun is continued, whichever flag names it.
    fn position_of(&self, destination: &mut Destination) -> Result<Position> {
        let name = destination.name();
        let Range { start, end } = self.round.as_ref().map_or(0..0, |round| round.1.clone());
        let known = self.positions.iter().find(|known| known.name == name);
        let undelivered = self.positions.iter().map(|known| known.cursor).min().unwrap_or(start);
        let at = |cursor, content| Position { name: name.clone(), cursor, content, next: None };
        let Destination::File(feed) = destination else {
            return Ok(at(known.map_or(undelivered, |known| known.cursor), None));
        };
        // The job may have moved along with its feeds.
        let has_moved = |known: &&Position| {
            let path = Path::new(&known.name);
            path.file_name() == feed.path.file_name() && !path.exists()
        };
        for candidate in known.into_iter().chain(self.positions.iter().filter(has_moved)) {
            let found = self.find(candidate, &feed.path).or_failed(|| format!("reading the feed {name}"))?;
            if let Some((cursor, content)) = found {
                feed.replaces = false;
                return Ok(at(cursor, Some(content)));
            }
        }
        match known.filter(|known| known.content.is_some()) {
            Some(_) if !self.is_finished => Err(changed(&name)),
            Some(_) if feed.path.exists() || !feed.replaces => {
                feed.replaces = false;
                Ok(at(end, None))
            }
            _ => Ok(at(
                if feed.replaces { start } else { known.map_or(undelivered, |known| known.cursor) },
                None,
            )),
        }
    }

    /// How much of the log a file has, if it is as the job can have left it.
    fn find(&self, known: &Position, path: &Path) -> io::Result<Option<(u64, Checksum)>> {
        let (Some(file), Some(round)) = (if_found(File::open(path))?, &self.round) else {
            return Ok(known
                .content
                .filter(|content| content.length == 0)
                .map(|content| (known.cursor, content)));
        };
        let whole = Checksum::of_file(&file)?;
        if let Some(next) = known.next.filter(|(_, content)| *content == whole) {
            return Ok(Some(next));
        }
        let Some(mut expected) = known.content else { return Ok(None) };
        let cursor = whole.length.checked_sub(expected.length).map(|extra| known.cursor + extra);
        let Some(cursor) = cursor.filter(|cursor| *cursor <= round.1.end) else { return Ok(None) };
        expected.add_all(Stretch(round.0, known.cursor..cursor))?;
        Ok((expected == whole).then_some((cursor, whole)))
    }
}

fn changed(name: &str) -> Error {
    Error::Failed(format!(
        "the feed {name} was changed since the job wrote it; put it back, or name a new file with -O to get all \
         of the job's items there, or start over with --fresh"
    ))
}
