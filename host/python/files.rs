//! Reads folders into a plugin's assets.

use std::fs::DirEntry;
use std::path::Path;

use crate::error::Explain;
use crate::sandbox::Assets;
use crate::{Error, Result};

/// A larger file in a package is nearly always an earlier crawl's output.
const MAX_FILE_SIZE: u64 = 32 << 20;
const MAX_TOTAL_SIZE: usize = 96 << 20;

/// The entries of a folder that a plugin may get. Hidden files hold secrets, and a link may lead anywhere.
pub fn entries(folder: &Path) -> Result<Vec<DirEntry>> {
    let listed = std::fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = listed.or_usage(|| format!("the folder {}", folder.display()))?;
    entries.retain(|entry| {
        let name = entry.file_name();
        let is_wanted = !name.as_encoded_bytes().starts_with(b".") && name != "__pycache__";
        is_wanted
            && entry.file_type().is_ok_and(|kind| {
                kind.is_file() || kind.is_dir() && !entry.path().join("pyvenv.cfg").exists()
            })
    });
    Ok(entries)
}

/// Adds what is in `folder` under `prefix`. `is_wanted` judges the entries at the top.
pub fn add_tree(
    assets: &mut Assets,
    folder: &Path,
    prefix: &str,
    is_wanted: &dyn Fn(&Path) -> bool,
) -> Result<()> {
    for entry in entries(folder)?.iter().filter(|entry| is_wanted(&entry.path())) {
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
        let metadata = entry.metadata().or_usage(|| path.display().to_string())?;
        if metadata.is_dir() {
            add_tree(assets, &path, &(name + "/"), &|_| true)?;
        } else if metadata.len() > MAX_FILE_SIZE {
            tracing::warn!(
                "{} is too large to go with the plugin; --grant files=DIR lets it read a folder",
                path.display()
            );
        } else {
            assets.insert(name, std::fs::read(&path).or_usage(|| path.display().to_string())?);
        }
        if assets.size() > MAX_TOTAL_SIZE {
            let (folder, most) = (folder.display(), MAX_TOTAL_SIZE >> 20);
            return Err(Error::Usage(format!(
                "with {folder} the plugin's files are over {most} MiB; move its data elsewhere"
            )));
        }
    }
    Ok(())
}

/// False for what `crawlbox new` and `crawlbox build` put in a plugin's folder.
pub fn is_plugins_own(path: &Path) -> bool {
    let is_ours = ["crawlbox", "sdk", "wit"].iter().any(|name| path.ends_with(name)) && path.is_dir();
    !is_ours && path.extension().is_none_or(|extension| extension != "wasm") && !path.ends_with("plugins")
}

/// The name of a file among the assets.
pub fn name_below(root: &Path, file: &Path) -> String {
    let parts = file.strip_prefix(root).unwrap_or(file).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
