//! Which plugins a crawl has, and where the code of each comes from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::stock;
use crate::config::{PluginTable, Settings, did_you_mean, table};
use crate::error::Explain;
use crate::middleware::Origin;
use crate::middleware::native::{NATIVE, Open};
use crate::model::Name;
use crate::python::{Options, Program};
use crate::{Error, Result};

/// The code of a plugin.
#[derive(Debug, Clone)]
pub enum Source {
    /// Part of the host.
    Native(Open),
    /// A component that ships with the host.
    Stock(&'static [u8]),
    /// A component in a file.
    File(PathBuf),
    /// Python source, for the Python runtime.
    Python(Program, Options),
}

impl Source {
    pub(super) fn origin(&self) -> Origin {
        match self {
            Self::Native(_) => Origin::Native,
            Self::Stock(_) => Origin::Stock,
            Self::File(path) => Origin::File(path.clone()),
            Self::Python(program, _) => Origin::File(program.path()),
        }
    }
}

/// Every plugin by name: the stock ones, over them the folder's files, and over those the config's paths.
pub fn discover(folder: Option<&Path>, settings: &Settings) -> Result<BTreeMap<Name, Source>> {
    let mut sources: BTreeMap<_, _> = built_in().collect();
    for (name, paths) in claims(folder, settings)? {
        sources.extend(choose(&name, paths, settings)?.map(|source| (name, source)));
    }
    Ok(sources)
}

fn built_in() -> impl Iterator<Item = (Name, Source)> {
    let native = NATIVE.iter().map(|(name, open)| (Name::new(name), Source::Native(*open)));
    let wasm = stock::MIDDLEWARES.iter().chain(stock::SPIDERS);
    native.chain(wasm.map(|(name, bytes)| (Name::new(name), Source::Stock(bytes))))
}

/// The files that claim each name. Names that differ only in case are one, as on some file systems.
pub fn claims(folder: Option<&Path>, settings: &Settings) -> Result<BTreeMap<Name, Vec<PathBuf>>> {
    let named =
        settings.plugin_tables().filter_map(|(name, table)| Some((Name::new(name), table.path.clone()?)));
    let mut files: Vec<_> = named.collect();
    let mut dropped = folder.map(wasm_files).transpose()?.unwrap_or_default();
    dropped.retain(|path| !files.iter().any(|(_, named)| is_same_file(named, path)));
    files.extend(dropped.into_iter().map(|path| (name_of(&path), path)));
    let mut by_lower_case = BTreeMap::<_, Vec<_>>::new();
    for (name, path) in &files {
        by_lower_case.entry(name.to_lowercase()).or_default().push(path.clone());
    }
    Ok(files.iter().map(|(name, _)| (name.clone(), by_lower_case[&name.to_lowercase()].clone())).collect())
}

/// What stands under a name that these files claim.
pub fn choose(name: &str, paths: Vec<PathBuf>, settings: &Settings) -> Result<Option<Source>> {
    let built_in = built_in().find_map(|(other, source)| (other == name).then_some(source));
    let is_guard = name == stock::GUARDED || matches!(built_in, Some(Source::Native(_)));
    match &paths[..] {
        [] => Ok(built_in),
        [one, other, ..] => Err(same_name(one, other)),
        [path] if is_guard && settings.plugin(name).path.is_none() => {
            let path = path.display();
            Err(Error::Usage(format!(
                "plugin {path} takes the name of the guard {name}; rename it, or replace the guard on purpose with -s plugins.{name}.path={path}"
            )))
        }
        [path] if settings.has_secret_for(name) && settings.plugin(name).path.is_none() => {
            let path = path.display();
            Err(Error::Usage(format!(
                "plugin {path} would get what you set for {name}, which may hold secrets; rename it, or allow that with -s plugins.{name}.path={path}"
            )))
        }
        [path] => Ok(Some(Source::File(path.clone()))),
    }
}

/// Refuses a table that nothing would read, and grants that a stranger's file could pick up.
pub fn check_tables(
    sources: &BTreeMap<Name, Source>,
    spider: (&str, &Source),
    settings: &Settings,
) -> Result<()> {
    for (name, _) in settings.plugin_tables() {
        let Some(source) = (name == spider.0).then_some(spider.1).or(sources.get(name)) else {
            let hint = did_you_mean(name, sources.keys().map(Name::as_str));
            return Err(Error::Usage(format!(
                "there are settings for plugins.{name}, but no such plugin{hint}"
            )));
        };
        let is_spider = name == spider.0 || stock::SPIDERS.iter().any(|(stock, _)| *stock == name);
        check_table(name, source, is_spider, settings)?;
    }
    Ok(())
}

/// The same for one plugin.
pub fn check_table(name: &str, source: &Source, is_spider: bool, settings: &Settings) -> Result<()> {
    let plugin = settings.plugin(name);
    let is_named =
        |path| plugin.path.as_deref().is_some_and(|named| named == path || is_same_file(named, path));
    let fault = match (source, plugin.own.keys().next()) {
        (Source::File(path), _) if plugin.grants != Default::default() && !is_named(path) => {
            format!("plugins.{name} has grants, so it must name its file: add path = \"{}\"", path.display())
        }
        (Source::Native(_) | Source::Stock(_), _) if plugin.sha256.is_some() => {
            format!("plugins.{name}.sha256 pins a file that is not there; put it back, or remove the pin")
        }
        (Source::Python(..), _) if plugin.sha256.is_some() => {
            format!("plugins.{name}.sha256 can pin only a .wasm file; make one with `crawlbox build`")
        }
        (Source::Native(_) | Source::Stock(_), Some(key)) if !is_spider => {
            let hint =
                did_you_mean(key, table::of_plugin(name).map(|(key, _)| key).chain(PluginTable::HOST_KEYS));
            format!("unknown setting plugins.{name}.{key}{hint}")
        }
        _ => return Ok(()),
    };
    Err(Error::Usage(fault))
}

/// A plugin's name is the stem of its file.
pub fn name_of(path: &Path) -> Name {
    crate::model::printable(&path.file_stem().unwrap_or_default().to_string_lossy()).into()
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

fn same_name(one: &Path, other: &Path) -> Error {
    Error::Usage(format!(
        "the plugins {} and {} have one name; rename or remove one",
        one.display(),
        other.display()
    ))
}

/// Hidden files are left out: editors, archivers and copies in progress make them.
fn wasm_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.or_usage(|| format!("the plugins folder {}", folder.display()))?;
    paths.retain(|path| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"))
            && !name_of(path).starts_with('.')
            && path.is_file()
    });
    paths.sort();
    Ok(paths)
}
