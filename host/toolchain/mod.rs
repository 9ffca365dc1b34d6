//! Starts plugin projects, and builds them with each language's own tools.

mod c;
mod component;
pub mod embedded;
mod go;
mod js;
mod language;
mod project;
mod rust;
mod tool;

use std::path::{Path, PathBuf};

use crate::error::Explain;
use crate::sandbox::{Code, Compiled};
use crate::{Error, Result, python};
pub use language::Language;
pub use project::{Kind, create};

/// A plugin's source, ready for its language's tools.
struct Build {
    /// Absolute.
    folder: PathBuf,
    name: String,
    /// A folder for the tools' files, which is removed afterwards.
    work: tempfile::TempDir,
}

/// The name of the plugin that a folder or a Python file holds.
pub fn name_of(source: &Path) -> Result<String> {
    let whole = source.canonicalize().or_usage(|| format!("the project {}", source.display()))?;
    let name = if whole.is_dir() { whole.file_name() } else { whole.file_stem() };
    Ok(name.unwrap_or_default().to_string_lossy().into())
}

/// Builds a project, which runs its code, and checks the result against the contract.
///
/// `output` is replaced in one step, and only by a plugin that passed.
pub fn build(source: &Path, output: &Path, for_python: &python::Options) -> Result<()> {
    let (name, language) = (name_of(source)?, Language::of(source)?);
    if language != Language::Python && *for_python != python::Options::default() {
        return Err(Error::Usage("--with and --skip are for Python plugins only".into()));
    }
    let work = tempfile::tempdir().or_failed(|| "making a temporary folder".into())?;
    let folder = std::path::absolute(source).or_usage(|| format!("the project {}", source.display()))?;
    let build = Build { folder, name, work };
    let bytes = match language {
        Language::Rust => rust::build(&build),
        Language::Python => {
            python::build(source, &build.output(), for_python).and_then(|()| tool::read(&build.output()))
        }
        Language::Js => js::build(&build),
        Language::Go => go::build(&build),
        Language::C => c::build(&build),
    }?;
    let code = Code { label: source.display().to_string(), bytes: bytes.into() };
    Compiled::new(&code)?;
    replace(output, &code.bytes).or_failed(|| format!("writing {}", output.display()))
}

impl Build {
    fn output(&self) -> PathBuf {
        self.work.path().join("plugin.wasm")
    }
}

/// A crawl that watches the folder skips hidden files, so it never sees half a plugin.
fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let draft = path.with_file_name(format!(".build-{}", std::process::id()));
    embedded::write(&draft, bytes).and_then(|()| std::fs::rename(&draft, path)).inspect_err(|_| {
        let _ = std::fs::remove_file(&draft);
    })
}
