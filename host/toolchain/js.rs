//! JavaScript and TypeScript, with a bundler and jco that are installed once into the cache.

use std::path::{Path, PathBuf};

use super::{Build, Language, embedded, project, tool};
use crate::error::Explain;
use crate::{Error, Result, cache};

const TOOLS: &str = "sdk/js/tools";
const ENTRIES: [&str; 5] = ["index.ts", "index.js", "index.mjs", "src/index.ts", "src/index.js"];
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

pub fn build(build: &Build) -> Result<Vec<u8>> {
    let entry = ENTRIES.into_iter().find(|entry| build.folder.join(entry).is_file());
    let entry = entry
        .ok_or_else(|| Error::Usage(format!("{} has no index.js or index.ts", build.folder.display())))?;
    project::supply_sdk(&build.folder, Language::Js)?;
    let tools = installed_tools()?;
    // The SDK finds its own frames in a stack by this name.
    let bundle = build.work.path().join("bundle.js");
    let mut bundler = tool::command("node", &build.folder);
    tool::run(bundler.arg(tools.join("bundle.mjs")).arg(entry).arg(&build.name).arg(&bundle), &install())?;

    let mut jco = tool::command("node", build.work.path());
    jco.arg(tools.join("node_modules/@bytecodealliance/jco/dist/jco.js")).arg("componentize").arg(&bundle);
    jco.arg("--wit")
        .arg(build.folder.join("wit"))
        .args(["--world-name", "plugin", "--out"])
        .arg(build.output());
    // QuickJS counts references. jco's default engine grows to 100 MB before it collects, and is slower.
    tool::output(jco.args(["--backend", "qjs", "--backend-qjs-disable-async"]), &install())?;
    tool::read(&build.output())
}

fn installed_tools() -> Result<PathBuf> {
    let inputs = embedded::files(TOOLS).into_iter().map(|file| file.contents);
    cache::filled("js", "tools", inputs, |folder: &Path| {
        tracing::info!("installing jco into crawlbox's cache, which is done once");
        embedded::unpack(TOOLS, folder).or_failed(|| format!("the cache {}", folder.display()))?;
        let flags = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
        tool::run(tool::command(NPM, folder).args(flags), &install())
    })
}

fn install() -> String {
    tool::install_command("nodejs npm", "node", "OpenJS.NodeJS.LTS")
        + "    # 26 or later, or see https://nodejs.org"
}
