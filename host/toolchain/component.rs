//! Turns a compiler's core module into a component, so that no language needs a tool for that.

use wasi_preview1_component_adapter_provider as adapter;
use wit_bindgen_core::wit_parser::{Resolve, WorldId};
use wit_component::{ComponentEncoder, StringEncoding};

use super::Build;
use super::embedded;
use crate::Result;
use crate::error::Explain;

/// The bytes after `\0asm` in a component. A core module has version 1 and layer 0.
const COMPONENT_LAYER: &[u8] = &[1, 0];

/// The contract that this binary carries, and its world `plugin`.
pub fn contract() -> anyhow::Result<(Resolve, WorldId)> {
    let folder = tempfile::tempdir()?;
    embedded::unpack("wit", folder.path())?;
    let mut resolve = Resolve::default();
    let (package, _) = resolve.push_dir(folder.path())?;
    let world = resolve.select_world(&[package], Some("plugin"))?;
    Ok((resolve, world))
}

/// For a module that says which world it implements, or is a component already.
pub fn wrap(build: &Build, module: Vec<u8>) -> Result<Vec<u8>> {
    if module.get(6..8) == Some(COMPONENT_LAYER) {
        return Ok(module);
    }
    let mut encoder = ComponentEncoder::default();
    let encoder = encoder.validate(true).module(&module).and_then(|encoder| {
        encoder.adapter(
            adapter::WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME,
            adapter::WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
        )
    });
    encoder
        .and_then(ComponentEncoder::encode)
        .or_usage(|| format!("{} does not fit the plugin contract", build.name))
}

/// For a module that implements the world `plugin` without saying so.
pub fn wrap_as_plugin(build: &Build, mut module: Vec<u8>) -> Result<Vec<u8>> {
    let embed = |(resolve, world)| {
        wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8, false)
    };
    contract().and_then(embed).or_failed(|| "reading the contract".into())?;
    wrap(build, module)
}
