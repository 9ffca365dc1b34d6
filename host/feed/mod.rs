//! Where items go.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use parking_lot::Mutex;
use tempfile::TempPath;
use tokio::sync::mpsc;

use crate::error::Explain;
use crate::model::Item;
use crate::{Error, Result};

/// One destination of a crawl's items.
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

struct Lines {
    name: String,
    writer: BufWriter<Box<dyn Write + Send>>,
    replaces: Option<(TempPath, PathBuf)>,
}

/// The open feeds of a crawl.
pub(crate) struct Feeds {
    lines: Mutex<Vec<Lines>>,
    channels: Vec<mpsc::Sender<Item>>,
}

impl Lines {
    fn check(&self, result: std::io::Result<()>) -> Result<()> {
        match result {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Err(Error::ReaderLeft),
            other => other.or_failed(|| format!("writing the feed {}", self.name)),
        }
    }
}

impl Feeds {
    pub fn open(feeds: &[Feed]) -> Result<Self> {
        let (mut lines, mut channels) = (Vec::new(), Vec::new());
        for feed in feeds {
            let (name, writer, replaces): (_, Box<dyn Write + Send>, _) = match feed {
                Feed::Channel(channel) => {
                    channels.push(channel.clone());
                    continue;
                }
                Feed::Stdout => ("on stdout".into(), Box::new(std::io::stdout()), None),
                Feed::Append(path) => {
                    let file = std::fs::File::options().create(true).append(true).open(path);
                    let file = file.or_failed(|| format!("opening the feed {}", path.display()))?;
                    (path.display().to_string(), Box::new(file), None)
                }
                Feed::Replace(path) => {
                    let file = std::path::absolute(path)
                        .and_then(|path| tempfile::NamedTempFile::new_in(path.with_file_name("")));
                    let (file, draft) =
                        file.or_failed(|| format!("opening the feed {}", path.display()))?.into_parts();
                    (path.display().to_string(), Box::new(file), Some((draft, path.clone())))
                }
            };
            lines.push(Lines { name, writer: BufWriter::with_capacity(1 << 16, writer), replaces });
        }
        Ok(Self { lines: lines.into(), channels })
    }

    pub async fn write(&self, items: &[Item]) -> Result<()> {
        for feed in self.lines.lock().iter_mut() {
            let written = items.iter().try_for_each(|item| writeln!(feed.writer, "{}", item.as_json()));
            feed.check(written)?;
        }
        for channel in &self.channels {
            for item in items {
                channel.send(item.clone()).await.map_err(|_| Error::ReaderLeft)?;
            }
        }
        Ok(())
    }

    /// Writes what is left. Files are replaced only if `keep` is set.
    pub async fn close(&self, keep: bool) -> Result<()> {
        for mut feed in self.lines.lock().drain(..) {
            let flushed = feed.writer.flush();
            feed.check(flushed)?;
            if let Some((draft, path)) = feed.replaces.filter(|_| keep) {
                draft.persist(path).or_failed(|| format!("replacing the feed {}", feed.name))?;
            }
        }
        Ok(())
    }
}
