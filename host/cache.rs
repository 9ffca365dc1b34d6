//! The user's cache, for compiled code and installed tools.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::Explain;
use crate::{Error, Result};

/// A folder under `$CRAWLBOX_CACHE`, or else under `crawlbox` in the system's cache folder.
///
/// Whoever can write there can run code as this user, so a folder that others can write to is refused.
pub fn folder(name: &str) -> Result<PathBuf> {
    let chosen = std::env::var_os("CRAWLBOX_CACHE").filter(|root| !root.is_empty()).map(PathBuf::from);
    let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("crawlbox")));
    let root =
        root.ok_or_else(|| Error::Failed("there is no cache folder; set CRAWLBOX_CACHE to one".into()))?;
    let path = root.join(name);
    create_private(&root)
        .and_then(|()| create_private(&path))
        .or_failed(|| format!("the cache {}", path.display()))?;
    Ok(path)
}

/// The folder `NAME/KIND-HASH`, which `fill` makes if it is not there. Other processes wait for that.
pub fn filled<T: AsRef<[u8]>>(
    name: &str,
    kind: &str,
    inputs: impl IntoIterator<Item = T>,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut hash = Sha256::new();
    for input in inputs {
        hash.update(input.as_ref().len().to_le_bytes());
        hash.update(input);
    }
    let parent = folder(name)?;
    let path = parent.join(format!("{kind}-{}", data_encoding::HEXLOWER.encode(&hash.finalize()[..12])));
    if path.exists() {
        return Ok(path);
    }
    let in_cache = || format!("the cache {}", parent.display());
    let lock = std::fs::File::create(parent.join(format!("{kind}.lock"))).or_failed(in_cache)?;
    lock.lock().or_failed(in_cache)?;
    if !path.exists() {
        let draft = tempfile::tempdir_in(&parent).or_failed(in_cache)?;
        fill(draft.path())?;
        std::fs::rename(draft.path(), &path).or_failed(in_cache)?;
    }
    Ok(path)
}

#[cfg(unix)]
fn create_private(path: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let metadata = path.metadata()?;
    if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
        return Err(std::io::Error::other(
            "other users can write to it; set CRAWLBOX_CACHE to a private folder",
        ));
    }
    Ok(())
}

#[cfg(not(unix))]
fn create_private(path: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(path)
}
