//! Runs compilers.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::Explain;
use crate::{Error, Result};

/// A program that runs in a folder, with its messages on stderr.
pub fn command(program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).stdin(Stdio::null()).stderr(Stdio::inherit());
    command
}

/// Gives what a program wrote to stdout. `install` is what to run if the program is missing.
pub fn output(command: &mut Command, install: &str) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => {
            Err(Error::Failed(format!("{program} failed ({}); its messages are above", output.status)))
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound => Err(missing(&program, install)),
        Err(cause) => Err(Error::Failed(format!("running {program}: {cause}"))),
    }
}

/// Runs a program for the files that it writes.
pub fn run(command: &mut Command, install: &str) -> Result<()> {
    output(command.stdout(std::io::stderr()), install).map(drop)
}

pub fn missing(what: &str, install: &str) -> Error {
    Error::Failed(format!("{what} is not installed, or is not on the PATH. To install it:\n  {install}"))
}

/// The command that installs these packages on this kind of machine.
pub fn install_command(apt: &str, brew: &str, winget: &str) -> String {
    match std::env::consts::OS {
        "macos" => format!("brew install {brew}"),
        "windows" => format!("winget install {winget}"),
        _ => format!("sudo apt install {apt}"),
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).or_failed(|| format!("reading {}", path.display()))
}

/// The names in a folder, sorted and without the hidden ones that editors and archivers leave.
pub fn files_in(folder: &Path) -> Result<Vec<String>> {
    let entries = folder.read_dir().or_usage(|| format!("the folder {}", folder.display()))?;
    let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    Ok(names)
}
