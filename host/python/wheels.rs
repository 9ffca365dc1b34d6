//! A plugin's dependencies, as `--with` names them.

use std::collections::BTreeSet;
use std::path::Path;

use super::pip::{self, Platform};
use super::{files, is_python_file, runtime};
use crate::error::Explain;
use crate::sandbox::Assets;
use crate::{Error, Result};

const PREFIX: &str = "site-packages/";
/// Packages that the runtime stands in for.
const OURS: [&str; 4] = ["crawlbox", "parsel", "scrapy", "twisted"];

/// Adds folders, modules and wheels by path, and packages by name with what they require.
pub fn add(assets: &mut Assets, wanted: &[String]) -> Result<()> {
    let mut packages = Vec::new();
    for each in wanted {
        let path = Path::new(each);
        let name = || {
            path.canonicalize().ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()))
        };
        if path.is_dir() {
            let package = name().filter(|_| path.join("__init__.py").exists()).map(|name| name + "/");
            files::add_tree(assets, path, &(PREFIX.to_owned() + &package.unwrap_or_default()), &|_| true)?;
        } else if is_python_file(path) {
            let source = std::fs::read(path).or_usage(|| format!("--with {each}"))?;
            assets.insert(PREFIX.to_owned() + &name().unwrap_or_default(), source);
        } else if path.extension().is_some_and(|extension| extension == "whl") {
            let wheel = path.canonicalize().or_usage(|| format!("--with {each}"))?;
            packages.push(wheel.to_string_lossy().into_owned());
        } else if project_name(each).is_some() {
            packages.push(each.clone());
        } else {
            return Err(Error::Usage(format!("--with {each} is no folder, wheel or name of a package")));
        }
    }
    if packages.is_empty() {
        return Ok(());
    }
    let contents =
        |package: &String| Path::new(package).is_absolute().then(|| std::fs::read(package).ok()).flatten();
    let inputs = packages.iter().map(|package| contents(package).unwrap_or_else(|| package.clone().into()));
    let folder = pip::cached("with", inputs, |folder| install(folder, packages.clone()))?;
    files::add_tree(assets, &folder, PREFIX, &|path| !path.ends_with("bin"))
}

/// pip would also look for what the runtime has, such as Scrapy with its native parts, so this walks the requirements.
fn install(folder: &Path, mut round: Vec<String>) -> Result<()> {
    let mut present: BTreeSet<_> =
        runtime::libraries().into_iter().chain(OURS).filter_map(project_name).collect();
    let mut tried = BTreeSet::new();
    loop {
        round.retain(|each| {
            project_name(each).is_none_or(|name| !present.contains(&name)) && tried.insert(each.clone())
        });
        if round.is_empty() {
            return Ok(());
        }
        tracing::info!("installing {} into crawlbox's cache", round.join(", "));
        pip::install(folder, &round.iter().map(String::as_str).collect::<Vec<_>>(), Platform::Sandbox)
            .map_err(|cause| {
                Error::Usage(format!("--with takes only packages that have a pure-Python wheel: {cause}"))
            })?;
        round.clear();
        for entry in files::entries(folder)? {
            let metadata = std::fs::read(entry.path().join("METADATA")).unwrap_or_default();
            let metadata = String::from_utf8_lossy(&metadata);
            let field = |name| {
                metadata
                    .lines()
                    .take_while(|line| !line.is_empty())
                    .filter_map(move |line| line.strip_prefix(name))
            };
            present.extend(field("Name: ").filter_map(project_name));
            let required = field("Requires-Dist: ")
                .filter(|each| project_name(each).is_some() && !each.contains("extra =="));
            round.extend(required.map(String::from));
        }
    }
}

/// The normal form of the name in a requirement. None for a URL, a path or an archive, whose code pip would run.
fn project_name(requirement: &str) -> Option<String> {
    let end = requirement
        .find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
        .unwrap_or(requirement.len());
    let name = requirement[..end].to_lowercase();
    let is_archive =
        [".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".lz", ".tlz", ".lzma", ".whl"]
            .iter()
            .any(|extension| {
                requirement
                    .to_lowercase()
                    .split([';', '['])
                    .next()
                    .is_some_and(|head| head.trim().ends_with(extension))
            });
    let is_plain =
        name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !requirement.contains(['@', '/', '\\', ':']);
    (is_plain && !is_archive).then(|| name.replace(['_', '.'], "-"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_with_versions_is_a_requirement() {
        assert_eq!(
            project_name("Python_Dateutil>=2; python_version > '3'").as_deref(),
            Some("python-dateutil")
        );
        for other in [
            "-e.",
            "--index-url=x",
            "a @ https://a.test/a.tar.gz",
            "git+ssh:a",
            "./a",
            "a-1.tar.gz",
            "a.zip[b]",
            "",
        ] {
            assert_eq!(project_name(other), None, "{other}");
        }
    }
}
