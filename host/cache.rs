//! The user's cache, for compiled code and installed tools.

use std::path::PathBuf;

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

#[cfg(unix)]
fn create_private(path: &std::path::Path) -> std::io::Result<()> {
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
fn create_private(path: &std::path::Path) -> std::io::Result<()> {
    std::fs::create_dir_all(path)
}
