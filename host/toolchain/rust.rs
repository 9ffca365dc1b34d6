//! Rust, with cargo and whichever Wasm target is installed.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Build, Language, component, project, tool};
use crate::{Error, Result};

/// The first has the most of the standard library.
const TARGETS: [&str; 3] = ["wasm32-wasip2", "wasm32-unknown-unknown", "wasm32-wasip1"];
const INSTALL: &str = "curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --target wasm32-wasip2";

/// The line of cargo's JSON output that names what was built.
#[derive(Deserialize)]
struct Artifact {
    filenames: Vec<PathBuf>,
}

pub fn build(build: &Build) -> Result<Vec<u8>> {
    project::supply_sdk_named_in(&build.folder, "Cargo.toml", Language::Rust)?;
    let mut cargo = tool::command("cargo", &build.folder);
    cargo.args(["build", "--release", "--lib", "--message-format=json-render-diagnostics", "--target"]);
    let messages = tool::output(cargo.arg(installed_target(&build.folder)?), INSTALL)?;
    let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok());
    let is_wasm = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "wasm");
    let built = artifacts.flat_map(|artifact| artifact.filenames).rfind(is_wasm).ok_or_else(|| {
        Error::Usage(
            "cargo made no .wasm file; add crate-type = [\"cdylib\"] under [lib] in Cargo.toml".into(),
        )
    })?;
    component::wrap(build, tool::read(&built)?)
}

fn installed_target(folder: &Path) -> Result<&'static str> {
    let rustc = std::env::var_os("RUSTC").unwrap_or("rustc".into());
    let sysroot = tool::output(tool::command(rustc, folder).args(["--print", "sysroot"]), INSTALL)?;
    let targets = Path::new(sysroot.trim()).join("lib/rustlib");
    TARGETS.into_iter().find(|target| targets.join(target).join("lib").is_dir()).ok_or_else(|| {
        Error::Failed(format!("Rust has no Wasm target. To install one:\n  rustup target add {}", TARGETS[0]))
    })
}
