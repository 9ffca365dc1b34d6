//! Takes new, changed and removed plugin files into a running crawl.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::discovery::{self, is_same_file};
use super::{Source, loading, stock};
use crate::config::Settings;
use crate::config::table::limits;
use crate::engine::Engine;
use crate::error::Explain;
use crate::middleware::{Loaded, Origin, Visit};
use crate::model::{Name, printable_lines};
use crate::{Error, Result};

/// A change counts once the files have stayed as they are for this long, so that a copy can finish.
const SETTLING_TIME: Duration = Duration::from_millis(25);

/// What tells one version of a file from the next without reading it.
#[derive(PartialEq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// `cp -p` and `rsync` keep the time of modification, but cannot keep these.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let metadata = path.metadata().ok()?;
        Some(Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

/// For each plugin's name, the files that claim it.
type Files = BTreeMap<Name, Vec<(PathBuf, Option<Stamp>)>>;

/// Watches the plugins folder, and the files that the config names.
pub struct Watcher {
    folder: Option<PathBuf>,
    known: Files,
}

impl Watcher {
    /// Notes how the files are. Made before they are read, it misses no change.
    pub fn new(folder: Option<&Path>, settings: &Settings) -> Self {
        Self { folder: folder.map(Into::into), known: look(folder, settings).unwrap_or_default() }
    }

    /// Runs until the crawl ends. Only a failure of the job's store is an error.
    pub async fn run(mut self, engine: Arc<Engine>) -> Result<()> {
        let (control, settings) = (&engine.context.control, engine.context.settings());
        let interval = settings.get(&limits::RELOAD_INTERVAL).duration();
        let has_files = self.folder.is_some() || !self.known.is_empty();
        while has_files
            && !interval.is_zero()
            && tokio::time::timeout(interval, control.ended()).await.is_err()
        {
            for name in self.changed(&settings).await? {
                let mut visit = Visit::without_request();
                let opened = tokio::select! {
                    opened = self.open(&name, &engine, &mut visit) => opened,
                    () = control.ended() => return Ok(()),
                };
                engine.commit(None, &mut visit).await?;
                swap(&engine, &name, opened);
            }
            engine.close_retired().await?;
        }
        Ok(())
    }

    /// The names whose files have changed and come to rest.
    async fn changed(&mut self, settings: &Arc<Settings>) -> Result<Vec<Name>> {
        let look = || {
            let (folder, settings) = (self.folder.clone(), settings.clone());
            let looking = tokio::task::spawn_blocking(move || look(folder.as_deref(), &settings));
            async { looking.await.or_failed(|| "watching the plugins".into()) }
        };
        let Some(first) = look().await?.filter(|files| *files != self.known) else { return Ok(Vec::new()) };
        tokio::time::sleep(SETTLING_TIME).await;
        let Some(mut second) = look().await? else { return Ok(Vec::new()) };
        let mut names: BTreeSet<_> = first.keys().chain(self.known.keys()).cloned().collect();
        names.retain(|name| first.get(name) != self.known.get(name) && first.get(name) == second.get(name));
        for name in &names {
            self.known.remove(name);
            self.known.extend(second.remove_entry(name));
        }
        Ok(names.into_iter().collect())
    }

    /// What now stands under a name, by the same rules as at the start.
    async fn open(&self, name: &Name, engine: &Engine, visit: &mut Visit) -> Result<Option<Loaded>> {
        let (context, settings) = (&engine.context, engine.context.settings());
        let spider = engine.chains.load().plugins.last().cloned().expect("a crawl has a spider");
        let claims = self.known.get(name).into_iter().flatten().map(|(path, _)| path.clone());
        let source = discovery::choose(name, claims.collect(), &settings)?;
        let is_spiders_file = matches!((&source, &spider.origin),
            (Some(Source::File(path)), Origin::File(spiders)) if is_same_file(path, spiders));
        if *name == spider.name || is_spiders_file {
            return Err(Error::Usage("the spider of a running crawl is not replaced".into()));
        }
        let is_stock_spider = stock::SPIDERS.iter().any(|(stock, _)| stock == name);
        let Some(source) = source.filter(|source| matches!(source, Source::File(_)) || !is_stock_spider)
        else {
            return Ok(None);
        };
        discovery::check_table(name, &source, false, &settings)?;
        let code = loading::compile(name, &source, &settings).await?;
        loading::open_other(name, &source, code, context, visit).await.map(Some)
    }
}

/// `None` when the folder cannot be read just now, which is no reason to drop its plugins.
fn look(folder: Option<&Path>, settings: &Settings) -> Option<Files> {
    let claims = discovery::claims(folder.filter(|folder| folder.exists()), settings).ok()?;
    let stamped = |path: PathBuf| {
        let stamp = Stamp::of(&path);
        (path, stamp)
    };
    Some(claims.into_iter().map(|(name, paths)| (name, paths.into_iter().map(stamped).collect())).collect())
}

fn swap(engine: &Engine, name: &str, opened: Result<Option<Loaded>>) {
    let is_running = engine.chains.load().plugins.iter().any(|plugin| plugin.name == name);
    let news = match &opened {
        Err(error) => {
            let outcome = if is_running { "the running version stays" } else { "it is left out" };
            return tracing::warn!(plugin = name, "{outcome}: {}", printable_lines(&error.to_string()));
        }
        Ok(None) if !is_running => return,
        Ok(None) => "removed".into(),
        Ok(Some(Loaded { origin, parts, .. })) => {
            let (verb, idle) = (if is_running { "reloaded" } else { "loaded" }, parts.is_empty());
            format!("{verb} from {origin}{}", if idle { ", and idle" } else { "" })
        }
    };
    engine.replace_plugin(name, opened.ok().flatten());
    tracing::info!(plugin = name, "{news}");
}
