//! From a plugin's bytes to machine code that is linked to the host.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io::Read;
use std::path::Path;

use foldhash::quality::FixedState;
use sha2::{Digest, Sha256};
use wasmtime::component::{Component, InstancePre};

use super::compiler::{self, CompileLimits};
use super::instance::Indices;
use super::limits::size;
use super::runtime::Runtime;
use super::state::State;
use super::{Assets, code_cache, vetting};
use crate::config::Settings;
use crate::error::Explain;
use crate::{Error, Result};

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
            let limit = size(limit as usize);
            return Err(Error::Usage(format!(
                "plugin {label} is larger than {limit}; raise limits.file-size if you trust it"
            )));
        }
        Ok(Self { label, bytes: bytes.into() })
    }

    /// The SHA-256 of its bytes, in hex.
    pub fn sha256(&self) -> String {
        sha256(&self.bytes)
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
    /// Compiles a plugin that the host has built, or takes it from the cache. This blocks.
    pub fn new(code: &Code) -> Result<Self> {
        Self::build(code, sha256, None)
    }

    /// The same for one that ships with the host. No stranger's code gets such a key, so a quick hash will do.
    pub fn stock(name: &str, bytes: &'static [u8]) -> Result<Self> {
        let key = |bytes: &[u8]| format!("stock-{:016x}", FixedState::default().hash_one(bytes));
        Self::build(&Code { label: name.into(), bytes: bytes.into() }, key, None)
    }

    /// The same for code from anyone, under the limits and the pin that the settings have for `name`.
    pub fn untrusted(code: &Code, name: &str, settings: &Settings) -> Result<Self> {
        if let Some(pin) = settings.plugin(name).sha256.filter(|pin| *pin != code.sha256()) {
            let digest = code.sha256();
            return Err(Error::Usage(format!(
                "plugin {} has the SHA-256 {digest}, but plugins.{name}.sha256 pins {pin}; \
                 restore the file, or change the pin if you trust this version",
                code.label
            )));
        }
        Self::build(code, sha256, Some(CompileLimits::new(settings, name)))
    }

    fn build(code: &Code, key: fn(&[u8]) -> String, limits: Option<CompileLimits>) -> Result<Self> {
        let runtime = Runtime::get()?;
        let refuse = |fault: String| Error::Usage(format!("plugin {} {fault}", code.label));
        vetting::check_framing(&code.bytes).map_err(refuse)?;
        let (bytes, assets) = Assets::split(&code.bytes).or_usage(|| format!("plugin {}", code.label))?;
        let component = code_cache::get_or_compile(&runtime.engine, &key(bytes), || match limits {
            Some(limits) => compiler::compile(&runtime.engine, bytes, limits),
            None => Component::from_binary(&runtime.engine, bytes).map_err(|cause| vetting::invalid(&cause)),
        });
        let component = component.map_err(refuse)?;
        vetting::check_contract(&component).map_err(refuse)?;
        let linked =
            runtime.linker.instantiate_pre(&component).map_err(|cause| refuse(vetting::unlinked(&cause)))?;
        let indices = Indices::new(&linked).map_err(|cause| refuse(vetting::mistyped(&cause)))?.into();
        Ok(Self { label: code.label.clone(), linked, assets: assets.into(), indices })
    }

    /// The interfaces that it imports.
    pub fn imports(&self) -> Vec<String> {
        vetting::imports(self.linked.component())
    }

    /// The roles whose hooks it exports. `open` says which of them it fills.
    pub fn roles(&self) -> Vec<&'static str> {
        vetting::roles(self.linked.component())
    }
}

fn sha256(bytes: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(&Sha256::digest(bytes))
}
