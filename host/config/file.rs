//! The TOML config file.

use std::path::Path;

use serde_json::Value;

use super::{Definition, Settings};
use crate::Result;
use crate::error::Explain;

impl Settings {
    /// Reads the operator's settings from a TOML file. Paths in it are relative to the file.
    pub fn load(&mut self, path: &Path) -> Result<&mut Self> {
        let in_file = || format!("config {}", path.display());
        let bytes = std::fs::read(path).or_usage(in_file)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            Err("it is not UTF-8; save it as UTF-8").or_usage(in_file)?;
        }
        let root: serde_json::Map<String, Value> = toml::from_str(&text)
            // The library's own message quotes the line, which may hold a password.
            .map_err(|error| {
                let line = text[..error.span().map_or_default(|span| span.start)].matches('\n').count() + 1;
                format!("line {line}: {}", error.message())
            })
            .or_usage(in_file)?;
        let base = path.parent().unwrap_or(Path::new(""));
        for (name, value) in root {
            self.assign_nested(&name, value, base).or_usage(in_file)?;
        }
        Ok(self)
    }

    fn assign_nested(&mut self, name: &str, value: Value, base: &Path) -> Result<(), String> {
        let is_plugins_key = name.starts_with("plugins.") && name.matches('.').count() > 1;
        let is_section =
            Definition::named(name).is_none() && !is_plugins_key && name.contains(char::is_lowercase);
        match value {
            Value::Object(entries) if is_section => entries
                .into_iter()
                .try_for_each(|(key, value)| self.assign_nested(&format!("{name}.{key}"), value, base)),
            value => self.assign(name, value, base),
        }
    }
}
