//! The user's cache, for compiled code and installed tools.

use std::path::{Path, PathBuf};
use std::time::Duration;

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

/// Removes the files of a folder that were modified longest ago, until the rest are within a size and an age.
pub fn prune(folder: &Path, max_size: u64, max_age: Duration) -> std::io::Result<()> {
    // Another process may be pruning too, so a file that is gone is no error.
    let files = std::fs::read_dir(folder)?.flatten().filter_map(|entry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?.elapsed().unwrap_or_default(), metadata.len(), entry.path()))
    });
    let mut files: Vec<_> = files.collect();
    files.sort();
    let mut total = 0;
    for (age, size, path) in files {
        total += size;
        if total > max_size || age > max_age {
            let _ = std::fs::remove_file(path);
        }
    }
    Ok(())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_keeps_the_newest_files() {
        let (folder, hour) = (tempfile::tempdir().unwrap(), Duration::from_secs(3600));
        for age in 0..5 {
            let file = std::fs::File::create(folder.path().join(age.to_string())).unwrap();
            file.set_len(10)
                .and_then(|()| file.set_modified(std::time::SystemTime::now() - hour * age))
                .unwrap();
        }
        let left = || (0..5).filter(|age| folder.path().join(age.to_string()).exists()).collect::<Vec<_>>();
        prune(folder.path(), 1000, hour * 7 / 2).unwrap();
        assert_eq!(left(), [0, 1, 2, 3]);
        prune(folder.path(), 25, hour * 9).unwrap();
        assert_eq!(left(), [0, 1]);
    }

    #[cfg(unix)]
    #[test]
    fn a_folder_that_others_can_write_to_is_refused() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o777)).unwrap();
        assert!(create_private(folder.path()).is_err());
    }
}
