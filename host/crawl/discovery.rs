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
    let native = NATIVE.iter().map(|(name, open)| (Name::new(name), Source::Native(*open)));
    let wasm = stock::MIDDLEWARES
        .iter()
        .chain(stock::SPIDERS)
        .map(|(name, bytes)| (Name::new(name), Source::Stock(bytes)));
    let mut sources: BTreeMap<_, _> = native.chain(wasm).collect();
    let mut dropped = BTreeMap::new();
    for path in folder.map(wasm_files).transpose()?.unwrap_or_default() {
        let name = name_of(&path);
        if let Some(other) = dropped.insert(name.to_lowercase(), path.clone()) {
            return Err(same_name(&other, &path));
        }
        let is_named_by =
            |table: &PluginTable| table.path.as_deref().is_some_and(|named| is_same_file(named, &path));
        if settings.plugin_tables().any(|(_, table)| is_named_by(table)) {
            continue;
        }
        if let Some(other) = settings.plugin(&name).path {
            return Err(same_name(&other, &path));
        }
        if name == stock::GUARDED || matches!(sources.get(&name), Some(Source::Native(_))) {
            let path = path.display();
            return Err(Error::Usage(format!(
                "plugin {path} takes the name of the guard {name}; rename it, or replace the guard on purpose with -s plugins.{name}.path={path}"
            )));
        }
        sources.insert(name, Source::File(path));
    }
    sources.extend(
        settings
            .plugin_tables()
            .filter_map(|(name, table)| Some((name.into(), Source::File(table.path.clone()?)))),
    );
    Ok(sources)
}

/// Refuses a table that nothing would read, and grants that a stranger's file could pick up.
pub fn check_tables(
    sources: &BTreeMap<Name, Source>,
    spider: (&str, &Source),
    settings: &Settings,
) -> Result<()> {
    for (name, plugin) in settings.plugin_tables() {
        let Some(source) = Some(spider.1).filter(|_| name == spider.0).or(sources.get(name)) else {
            let hint = did_you_mean(name, sources.keys().map(Name::as_str));
            return Err(Error::Usage(format!(
                "there are settings for plugins.{name}, but no such plugin{hint}"
            )));
        };
        let is_spider = name == spider.0 || stock::SPIDERS.iter().any(|(stock, _)| *stock == name);
        match (source, plugin.own.keys().next()) {
            (Source::File(path), _)
                if plugin.grants != Default::default()
                    && !plugin.path.as_deref().is_some_and(|named| is_same_file(named, path)) =>
            {
                let path = path.display();
                return Err(Error::Usage(format!(
                    "plugins.{name} has grants, so it must name its file: add path = \"{path}\""
                )));
            }
            (Source::Native(_) | Source::Stock(_), Some(key)) if !is_spider => {
                let hint = did_you_mean(
                    key,
                    table::of_plugin(name).map(|(key, _)| key).chain(PluginTable::HOST_KEYS),
                );
                return Err(Error::Usage(format!("unknown setting plugins.{name}.{key}{hint}")));
            }
            _ => {}
        }
    }
    Ok(())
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
