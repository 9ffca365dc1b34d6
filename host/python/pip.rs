//! The machine's Python, which installs wheels into the cache and runs componentize-py.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Error, Result, cache};

const LINES_OF_OUTPUT: usize = 12;

/// [`cache::filled`], in Python's part of the cache.
pub fn cached<T: AsRef<[u8]>>(
    kind: &str,
    inputs: impl IntoIterator<Item = T>,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    cache::filled("python", kind, inputs, fill)
}

/// Python in a folder of ours, and isolated, so that no module in the user's current folder is imported.
pub fn python(folder: &Path) -> Command {
    let usual = if cfg!(windows) { "python" } else { "python3" };
    let mut command = Command::new(std::env::var_os("CRAWLBOX_PYTHON").unwrap_or(usual.into()));
    command.arg("-I").current_dir(folder).stdin(Stdio::null());
    command
}

/// Runs Python. A failure comes with the end of what it printed.
pub fn run(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|cause| {
        let program = command.get_program().to_string_lossy();
        format!("{program}: {cause}; install Python 3 with pip (apt install python3-pip), or name one in CRAWLBOX_PYTHON")
    })?;
    if output.status.success() {
        return Ok(());
    }
    let printed = String::from_utf8_lossy(&output.stderr);
    if printed.contains("No module named pip") {
        return Err("Python has no pip; install it (apt install python3-pip, or python3 -m ensurepip)".into());
    }
    let lines: Vec<_> = printed.split("Stack backtrace:").next().unwrap_or_default().trim().lines().collect();
    Err(lines[lines.len().saturating_sub(LINES_OF_OUTPUT)..].join("\n"))
}

/// Which wheels will do.
#[derive(PartialEq)]
pub enum Platform {
    /// Those for this machine.
    Native,
    /// Those without native code, for the Python in the sandbox.
    Sandbox,
}

/// Unpacks wheels into a folder, without their dependencies. No package's code runs, as it would for an sdist.
pub fn install(target: &Path, requirements: &[&str], platform: Platform) -> Result<(), String> {
    let mut command = python(target);
    command.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--no-input",
        "--no-compile",
    ]);
    command.args(["--no-deps", "--only-binary=:all:", "--target"]).arg(target);
    if platform == Platform::Sandbox {
        command.args(["--platform=any", "--python-version=3.15", "--implementation=py", "--abi=none"]);
    }
    run(command.arg("--").args(requirements))
}

/// [`install`] into a folder of the cache, for crawlbox's own needs.
pub fn installed(kind: &str, requirements: &[&str], platform: Platform) -> Result<PathBuf> {
    cached(kind, requirements, |folder| {
        tracing::info!("installing {} into crawlbox's cache", requirements.join(", "));
        install(folder, requirements, platform)
            .map_err(|cause| Error::Failed(format!("setting up Python plugins: {cause}")))
    })
}
