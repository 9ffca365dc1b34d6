//! From a plugin's bytes to machine code, through a cache.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use wasmtime::component::{Component, InstancePre};

use super::Assets;
use super::instance::Indices;
use super::runtime::Runtime;
use super::state::State;
use crate::error::Explain;
use crate::{Error, Result, cache};

/// The bytes of a plugin.
#[derive(Debug, Clone)]
pub struct Code {
    /// What messages call it: its path, or its name if it is stock.
    pub label: String,
    /// The component.
    pub bytes: Cow<'static, [u8]>,
}

impl Code {
    /// Reads a plugin's file, unless it is larger than `limit`.
    pub fn read(path: &Path, limit: u64) -> Result<Self> {
        let label = path.display().to_string();
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(limit.saturating_add(1)).read_to_end(&mut bytes));
        if read.or_usage(|| format!("plugin {label}"))? as u64 > limit {
            return Err(Error::Usage(format!(
                "plugin {label} is larger than limits.file-size ({limit} bytes)"
            )));
        }
        Ok(Self { label, bytes: bytes.into() })
    }
}

/// A plugin that is compiled and linked, and has not run yet.
#[derive(Clone)]
pub struct Compiled {
    pub(super) label: String,
    pub(super) linked: InstancePre<State>,
    pub(super) assets: std::sync::Arc<Assets>,
    pub(super) indices: std::sync::Arc<Indices>,
}

impl Compiled {
    /// Compiles a plugin, or takes it from the cache. This blocks.
    pub fn new(code: &Code) -> Result<Self> {
        let runtime = Runtime::get()?;
        let in_plugin = || format!("plugin {}", code.label);
        let (bytes, assets) = Assets::split(&code.bytes).or_usage(in_plugin)?;
        let component = compile_cached(runtime, bytes).or_usage(in_plugin)?;
        let linked = runtime.linker.instantiate_pre(&component).or_usage(in_plugin)?;
        let indices = Indices::new(&linked).or_usage(in_plugin)?.into();
        Ok(Self { label: code.label.clone(), linked, assets: assets.into(), indices })
    }
}

fn compile_cached(runtime: &Runtime, bytes: &[u8]) -> wasmtime::Result<Component> {
    let path = cache_path(runtime, bytes);
    // SAFETY: only this user can write to the cache, and its files are replaced by renaming, never changed.
    if let Some(Ok(component)) =
        path.as_ref().map(|path| unsafe { Component::deserialize_file(&runtime.engine, path) })
    {
        return Ok(component);
    }
    let component = Component::from_binary(&runtime.engine, bytes)?;
    if let Some(Err(cause)) = path.map(|path| save(&component, &path)) {
        tracing::debug!("compiled code was not cached: {cause}");
    }
    Ok(component)
}

fn cache_path(runtime: &Runtime, bytes: &[u8]) -> Option<PathBuf> {
    let folder = cache::folder("compiled").inspect_err(|cause| tracing::debug!("{cause}")).ok()?;
    let mut engine = DefaultHasher::new();
    runtime.engine.precompile_compatibility_hash().hash(&mut engine);
    let digest = data_encoding::HEXLOWER.encode(&Sha256::digest(bytes));
    Some(folder.join(format!("{digest}-{:016x}.cwasm", engine.finish())))
}

fn save(component: &Component, path: &Path) -> wasmtime::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    draft.write_all(&component.serialize()?)?;
    // A file that a power cut left half written would be run as code.
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}
