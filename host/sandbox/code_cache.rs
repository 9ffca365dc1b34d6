//! Keeps compiled code between runs.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};

use wasmtime::Engine;
use wasmtime::component::Component;

use crate::cache;

const MAX_SIZE: u64 = 2 << 30;
const MAX_UNUSED: Duration = Duration::from_secs(30 * 86_400);

/// The component whose bytes have this digest. Without a usable cache it is compiled each time.
pub fn get_or_compile(
    engine: &Engine,
    digest: &str,
    compile: impl FnOnce() -> Result<Component, String>,
) -> Result<Component, String> {
    let Ok(folder) = cache::folder("compiled").inspect_err(|cause| tracing::debug!("{cause}")) else {
        return compile();
    };
    let mut compatibility = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut compatibility);
    let path = folder.join(format!("{digest}-{:016x}.cwasm", compatibility.finish()));
    // SAFETY: only this user can write to the cache, and its files are replaced by renaming, never changed.
    if let Ok(component) = unsafe { Component::deserialize_file(engine, &path) } {
        // Pruning goes by this time. At worst the file is compiled once more.
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        return Ok(component);
    }
    let component = compile()?;
    if let Err(cause) = save(&component, &folder, &path) {
        tracing::debug!("compiled code was not cached: {cause}");
    }
    Ok(component)
}

fn save(component: &Component, folder: &Path, path: &Path) -> wasmtime::Result<()> {
    cache::prune(folder, MAX_SIZE, MAX_UNUSED)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&component.serialize()?)?;
    // A file that a power cut left half written would be run as code.
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}
