//! Builds the component that runs every Python plugin, once per machine and version of crawlbox.

use std::path::Path;

use super::pip::{self, Platform};
use crate::Result;
use crate::error::Explain;
use crate::sandbox::{Code, Compiled};
use crate::toolchain::embedded;

const COMPONENTIZE: &str = "componentize-py==0.26.0";
const REQUIREMENTS: &str = include_str!("../../sdk/python/runtime/requirements.txt");
const RUN_COMPONENTIZE: &str =
    "import sys; sys.path.insert(0, sys.argv.pop(1)); import componentize_py as c; c.script()";
/// Names that no plugin's own module will have.
const APP: &str = "_crawlbox_runtime";
const BINDINGS: &str = "wit_world";
/// Each embedded folder, and where it goes for the build.
const SOURCES: [(&str, &str); 5] = [
    ("sdk/python/crawlbox", "app/crawlbox"),
    ("sdk/python/parsel", "app/parsel"),
    ("sdk/python/scrapy", "app/scrapy"),
    ("sdk/python/runtime", "app/_crawlbox_runtime"),
    ("wit", "wit"),
];
const FILE: &str = "runtime.wasm";

/// The libraries that the runtime carries, as `NAME==VERSION`.
pub fn libraries() -> Vec<&'static str> {
    REQUIREMENTS.lines().filter(|line| line.contains("==")).collect()
}

/// The runtime's bytes.
pub fn component() -> Result<Vec<u8>> {
    let files: Vec<_> = SOURCES.iter().flat_map(|(folder, _)| embedded::files(folder)).collect();
    let inputs = files.iter().flat_map(|file| [file.path.as_os_str().as_encoded_bytes(), file.contents]);
    let path = pip::cached("runtime", inputs.chain([COMPONENTIZE.as_bytes()]), build)?.join(FILE);
    std::fs::read(&path).or_failed(|| {
        format!("the Python runtime {}; remove its folder to have it built again", path.display())
    })
}

fn build(folder: &Path) -> Result<()> {
    let building = || "building the Python runtime".to_owned();
    tracing::info!("setting up the Python runtime, which is done once and takes up to a minute");
    let tool = pip::installed("componentize", &[COMPONENTIZE], Platform::Native)?;
    let libraries = pip::installed("libraries", &libraries(), Platform::Sandbox)?;
    let work = tempfile::tempdir_in(folder).or_failed(building)?;
    for (source, place) in SOURCES {
        embedded::unpack(source, &work.path().join(place)).or_failed(building)?;
    }
    // componentize-py shows the build the machine's own packages unless it finds a virtual environment.
    std::fs::create_dir_all(work.path().join("venv/lib/site-packages")).or_failed(building)?;

    tracing::info!("building the Python runtime (step 1 of 2)");
    let mut command = pip::python(work.path());
    command.args(["-c", RUN_COMPONENTIZE]).arg(tool).env("VIRTUAL_ENV", work.path().join("venv"));
    command.args(["-d", "wit", "-w", "plugin", "--bindings-module", BINDINGS]);
    command.args(["componentize", APP, "-p", "app", "-p"]).arg(libraries);
    pip::run(command.arg("-o").arg(folder.join(FILE))).or_failed(building)?;

    // Now, so that other processes that are waiting for the runtime do not each compile it.
    tracing::info!("compiling the Python runtime (step 2 of 2)");
    Compiled::new(&Code::read(&folder.join(FILE), u64::MAX)?).map(drop)
}
