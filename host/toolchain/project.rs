//! The files of a new project.

use std::path::Path;

use clap::ValueEnum;

use super::{Language, c, embedded};
use crate::error::Explain;
use crate::{Error, Result};

/// What a template does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// Makes requests and items
    Spider,
    /// Stands between the frontier and the network
    DownloaderMiddleware,
    /// Stands between the downloader and the spider
    SpiderMiddleware,
    /// Sees each item on its way to the feeds
    Pipeline,
}

/// Writes a project that builds as it is, and gives the paths of the author's own files.
/// The plugin takes the name of the folder, which must be new or empty.
pub fn create(folder: &Path, language: Language, kind: Kind) -> Result<Vec<String>> {
    let shown = folder.display();
    let whole = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    if !is_good_name(&name) {
        let rule = "start it with a letter, and use only ASCII letters, digits, - and _";
        return Err(Error::Usage(format!("{name:?} cannot be a plugin's name; {rule}")));
    }
    if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::Usage(format!("{shown} already exists; choose another name")));
    }
    let kind = kind.to_possible_value().expect("no kind is hidden");
    let templates =
        ["common", kind.get_name()].map(|template| format!("{}/templates/{template}", language.sdk()));
    let mut written = Vec::new();
    for file in templates.iter().flat_map(|template| embedded::files(template)) {
        let text = String::from_utf8_lossy(file.contents).replace("{{name}}", &name);
        let path = folder.join(&file.path);
        embedded::write(&path, text.as_bytes()).or_failed(|| format!("writing {}", path.display()))?;
        written.push(path.display().to_string());
    }
    supply_sdk(folder, language)?;
    Ok(written)
}

/// It goes into manifests and source as it is.
fn is_good_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_'))
}

/// Gives a project the SDK and the contract, unless it has them.
pub(super) fn supply_sdk(project: &Path, language: Language) -> Result<()> {
    // Python plugins run on the binary's own SDK, so a project needs only the part that editors read.
    let sdk = if language == Language::Python { "sdk/python/crawlbox".into() } else { language.sdk() };
    for folder in [&sdk, "wit"].into_iter().filter(|folder| !project.join(folder).exists()) {
        let target = project.join(folder);
        embedded::unpack(folder, &target).or_failed(|| format!("writing {}", target.display()))?;
    }
    if language == Language::C { c::supply_bindings(project) } else { Ok(()) }
}

/// [`supply_sdk`] for a project whose manifest asks for it there, and not somewhere else.
pub(super) fn supply_sdk_named_in(project: &Path, manifest: &str, language: Language) -> Result<()> {
    let text = super::tool::read(&project.join(manifest))?;
    let is_local = |word: &str| word.trim_start_matches("./") == language.sdk();
    let is_wanted =
        String::from_utf8_lossy(&text).split(|c: char| c.is_whitespace() || c == '"').any(is_local);
    if is_wanted { supply_sdk(project, language) } else { Ok(()) }
}
