//! `crawlbox new`.

use std::path::PathBuf;

use clap::Args;

use super::log;
use crate::Result;
use crate::toolchain::{self, Kind, Language};

#[derive(Args)]
pub struct Flags {
    /// The folder to make. The plugin takes its name
    name: PathBuf,
    /// The language to write it in
    #[arg(long, ignore_case = true)]
    lang: Language,
    /// What the plugin does
    #[arg(long, default_value = "spider")]
    kind: Kind,
}

pub fn run(flags: Flags) -> Result<u8> {
    let written = toolchain::create(&flags.name, flags.lang, flags.kind)?;
    let (folder, name) = (flags.name.display(), toolchain::name_of(&flags.name)?);
    let spider = if flags.kind == Kind::Spider { format!("{name} ") } else { String::new() };
    log::say(&format!(
        "wrote {}\nnext:\n  crawlbox build {folder} -o plugins/{name}.wasm\n  crawlbox crawl {spider}URL",
        written.join(", ")
    ));
    Ok(0)
}
