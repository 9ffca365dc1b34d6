//! `crawlbox build`.

use std::path::PathBuf;

use clap::Args;

use super::log;
use crate::config::Settings;
use crate::engine::off_the_runtime;
use crate::{Result, python, toolchain};

#[derive(Args)]
pub struct Flags {
    /// The project's folder, or a Python file. Building runs the project's code
    #[arg(value_name = "DIR")]
    source: PathBuf,
    /// The file to write, or the folder to write it in [default: NAME.wasm]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    python: python::Options,
}

pub fn run(flags: Flags) -> Result<u8> {
    log::start(&Settings::default());
    let file = PathBuf::from(toolchain::name_of(&flags.source)? + ".wasm");
    let output = match flags.output {
        Some(folder) if folder.is_dir() || folder.to_string_lossy().ends_with(std::path::is_separator) => {
            folder.join(file)
        }
        named => named.unwrap_or(file),
    };
    off_the_runtime(|| toolchain::build(&flags.source, &output, &flags.python))?;
    log::say(&format!("built {}", output.display()));
    Ok(0)
}
