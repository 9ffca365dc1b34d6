//! What the name of a feed means. Nothing is opened here.

use std::path::{Path, PathBuf};

use tokio::sync::mpsc;

use super::Feed;
use super::format::Layout;
use crate::error::Explain;
use crate::job::{RedisAccess, RedisServer};
use crate::model::Item;
use crate::{Error, Result};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A feed that has been understood.
pub enum Destination {
    /// A regular file, which need not exist yet.
    File(FileFeed),
    /// A device or FIFO; without a path, standard output.
    Stream(Option<PathBuf>, Layout),
    Channel(mpsc::Sender<Item>),
    /// A list in Redis, with its key.
    List(Box<RedisServer>, String),
}

#[derive(Clone)]
pub struct FileFeed {
    /// Absolute, and through all links.
    pub path: PathBuf,
    pub layout: Layout,
    pub replaces: bool,
}

impl FileFeed {
    /// Whether lines can be added to the file as they come.
    pub fn is_live(&self) -> bool {
        self.layout == Layout::LINES && !self.replaces
    }
}

impl Destination {
    pub fn of_all(feeds: &[Feed], redis: &RedisAccess) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for feed in feeds {
            let new = match feed {
                Feed::Stdout => Self::Stream(None, Layout::LINES),
                Feed::Channel(channel) => Self::Channel(channel.clone()),
                Feed::Append(path) => Self::named(path, false, redis)?,
                Feed::Replace(path) => Self::named(path, true, redis)?,
            };
            if !matches!(new, Self::Channel(_)) && all.iter().any(|old| old.name() == new.name()) {
                return Err(Error::Usage(format!("the feed {} is named twice", new.name())));
            }
            all.push(new);
        }
        Ok(all)
    }

    /// What messages and a job's records call it.
    pub fn name(&self) -> String {
        match self {
            Self::File(FileFeed { path, .. }) | Self::Stream(Some(path), _) => path.display().to_string(),
            Self::Stream(None, _) => "on stdout".into(),
            Self::Channel(_) => "to the embedding program".into(),
            Self::List(server, key) => format!("{key} in {server}"),
        }
    }

    fn named(written: &Path, replaces: bool, redis: &RedisAccess) -> Result<Self> {
        let text = written.to_str().unwrap_or_default();
        if RedisServer::is_url(text) {
            if replaces {
                return Err(Error::Usage("-O cannot replace a list in Redis; add to it with -o".into()));
            }
            return Ok(Self::List(redis.server(text)?.into(), redis.items_key.clone()));
        }
        if let Some((scheme, _)) = text.split_once("://") {
            return Err(Error::Usage(format!("a feed is a file or a redis:// URL, not {scheme}://")));
        }
        let suffixed = text.rsplit_once(':').and_then(|(path, format)| Some((path, Layout::named(format)?)));
        let (path, layout) = match suffixed {
            Some((path, layout)) => (Path::new(path), Some(layout.zipped_if_named_so(path))),
            None => (written, Layout::of_file(written)),
        };
        if ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name)) {
            return Ok(Self::Stream(None, layout.unwrap_or(Layout::LINES)));
        }
        // These stand for something that is open already, even when that is a regular file.
        let is_descriptor =
            ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name));
        if is_descriptor || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return Ok(Self::Stream(Some(path.into()), layout.unwrap_or(Layout::LINES)));
        }
        let layout = layout.ok_or_else(|| {
            Error::Usage(format!(
                "the feed {0} has no known extension; use .jsonl, .json, .csv or .xml, each with or without \
                 .gz, or name the format as in {0}:jsonl",
                path.display()
            ))
        })?;
        let path = resolve(path).or_failed(|| format!("opening the feed {}", path.display()))?;
        Ok(Self::File(FileFeed { path, layout, replaces }))
    }
}

/// The file that a path leads to, so that replacing it leaves the links to it whole.
fn resolve(path: &Path) -> std::io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = path.with_file_name("").join(target);
    }
    // The folder may be that of a job which has yet to make it.
    let folder = path.with_file_name("").canonicalize();
    Ok(folder.ok().zip(path.file_name()).map_or(path.clone(), |(folder, name)| folder.join(name)))
}
