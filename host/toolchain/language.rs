//! The languages, and how a project shows which one it is in.

use std::path::Path;

use crate::{Error, Result};

/// A language that has an SDK.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[allow(missing_docs, reason = "the names say it, and the text would crowd the help")]
pub enum Language {
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "golang")]
    Go,
    C,
}

/// Manifests come first, since a project may keep scripts in another language.
const SIGNS: [(&str, Language); 11] = [
    ("Cargo.toml", Language::Rust),
    ("go.mod", Language::Go),
    ("plugin.py", Language::Python),
    ("scrapy.cfg", Language::Python),
    ("compile_flags.txt", Language::C),
    ("package.json", Language::Js),
    (".c", Language::C),
    (".ts", Language::Js),
    (".js", Language::Js),
    (".mjs", Language::Js),
    (".py", Language::Python),
];

impl Language {
    /// The language of a project's folder, or of a Python file.
    pub fn of(source: &Path) -> Result<Self> {
        let shown = source.display();
        if !source.is_dir() {
            let error = || Error::Usage(format!("{shown} is a file; name the project's folder"));
            return crate::python::is_python_file(source).then_some(Self::Python).ok_or_else(error);
        }
        let names: Vec<_> = super::tool::files_in(source)?;
        let is_there = |sign: &str| {
            names.iter().any(|name| name == sign || sign.starts_with('.') && name.ends_with(sign))
        };
        SIGNS.iter().find(|(sign, _)| is_there(sign)).map(|(_, language)| *language).ok_or_else(|| {
            Error::Usage(format!(
                "{shown} has no Cargo.toml, plugin.py, index.js, index.ts, go.mod or .c file; start a project with crawlbox new"
            ))
        })
    }

    /// Its SDK's folder, in the repository and in a project alike.
    pub(super) fn sdk(self) -> String {
        format!("sdk/{}", format!("{self:?}").to_lowercase())
    }
}
