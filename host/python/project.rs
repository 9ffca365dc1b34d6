//! A Scrapy project: the folder of a `scrapy.cfg`.

use std::path::{Path, PathBuf};

use super::{files, is_python_file};
use crate::error::Explain;
use crate::sandbox::Assets;
use crate::{Error, Result};

/// Where a project is, and where its settings are.
#[derive(Debug, Clone)]
pub struct Project {
    pub(super) root: PathBuf,
    /// The name of its settings module.
    pub(super) settings: String,
}

impl Project {
    /// The project whose `scrapy.cfg` is in this folder.
    pub fn at(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join("scrapy.cfg");
        if !path.is_file() {
            return Ok(None);
        }
        let text = std::fs::read(&path).or_usage(|| path.display().to_string())?;
        let settings = settings_module(&String::from_utf8_lossy(&text)).ok_or_else(|| {
            Error::Usage(format!(
                "{} names no settings; it needs `default = MODULE` under [settings]",
                path.display()
            ))
        })?;
        Ok(Some(Self { root: folder.into(), settings }))
    }

    /// The nearest project at or above a path.
    pub fn around(path: &Path) -> Result<Option<Self>> {
        let Ok(path) = path.canonicalize() else { return Ok(None) };
        path.ancestors().find_map(|folder| Self::at(folder).transpose()).transpose()
    }

    /// Adds its modules and packages, with their data files, and nothing else that lies in its folder.
    pub(super) fn add_to(&self, assets: &mut Assets) -> Result<()> {
        let package = self.settings.split('.').next().unwrap_or_default();
        files::add_tree(assets, &self.root, "", &|path| {
            let is_package =
                path.join("__init__.py").is_file() || path.ends_with(package) || path.ends_with("spiders");
            if path.is_dir() { is_package } else { is_python_file(path) }
        })
    }

    /// Whether a class in its source plainly has this name. Such a name may look like a host's or a plugin's.
    pub fn names_spider(&self, name: &str) -> Result<bool> {
        let pattern = format!(r#"(?m)^[ \t]+name\s*(:[^=\n]*)?=\s*[ru]?["']{}["']"#, regex::escape(name));
        let Ok(pattern) = regex::bytes::Regex::new(&pattern) else { return Ok(false) };
        let mut assets = Assets::default();
        self.add_to(&mut assets)?;
        let mut modules = assets.names().filter(|name| is_python_file(Path::new(name)));
        Ok(modules.any(|name| assets.get(name).is_some_and(|source| pattern.is_match(source))))
    }
}

fn settings_module(config: &str) -> Option<String> {
    let lines = config.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    let mut section =
        lines.skip_while(|line| *line != "[settings]").skip(1).take_while(|line| !line.starts_with('['));
    section.find_map(|line| {
        let (key, module) = line.split_once(['=', ':'])?;
        (key.trim().eq_ignore_ascii_case("default") && !module.trim().is_empty())
            .then(|| module.trim().into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_module_is_the_default_of_its_section() {
        let config =
            "\u{feff}[settings]\r\n# default = old.settings\r\nother = b.settings\r\ndefault=a.settings \r\n";
        assert_eq!(settings_module(config).as_deref(), Some("a.settings"));
        assert_eq!(settings_module("[settings]\n[deploy]\ndefault = a.settings\n"), None);
    }
}
