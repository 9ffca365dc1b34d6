//! The values of all settings.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Definition, Key, Kind, PluginTable, SpiderMay, table};
use crate::{Error, Result};

/// The operator's settings, over the spider's, over the defaults.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub(super) operator: BTreeMap<&'static str, Value>,
    pub(super) spider: BTreeMap<&'static str, Value>,
    plugins: BTreeMap<String, PluginTable>,
    custom: BTreeMap<String, Value>,
}

impl Settings {
    /// Sets one of the operator's settings, by dotted name or by Scrapy's. Text is read as on the command line.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<&mut Self> {
        self.assign(name.trim(), value.into(), Path::new("")).map_err(Error::Usage)?;
        Ok(self)
    }

    /// Sets `NAME=VALUE` as `-s` does. For a plugin's own key, a list or a table may be written as JSON.
    pub fn set_written(&mut self, name: &str, written: &str) -> Result<&mut Self> {
        let is_compound = name.starts_with("plugins.") && written.starts_with(['[', '{']);
        let compound =
            (is_compound && Definition::named(name).is_none()).then(|| serde_json::from_str(written).ok());
        self.set(name, compound.flatten().unwrap_or_else(|| Value::from(written)))
    }

    pub(super) fn assign(&mut self, name: &str, value: Value, base: &Path) -> Result<(), String> {
        let entry_of_table = || {
            let (table, entry) = name.rsplit_once('.')?;
            Some((Definition::named(table).filter(|row| matches!(row.kind, Kind::Table(_)))?, entry))
        };
        if let Some(row) = Definition::named(name) {
            let value = match (row.kind, row.check(name, &value)?) {
                (Kind::Path, Value::String(path)) => base.join(path).to_string_lossy().into(),
                (_, value) => value,
            };
            self.operator.insert(row.name, value);
        } else if let Some((row, entry)) = entry_of_table() {
            let mut whole = self.value(row);
            whole[entry] = value;
            self.operator.insert(row.name, row.check(name, &whole)?);
        } else if let Some((plugin, key)) =
            name.strip_prefix("plugins.").and_then(|rest| rest.split_once('.'))
        {
            self.plugins.entry(plugin.into()).or_default().set(plugin, key, value, base)?;
        } else if is_custom_name(name) {
            self.custom.insert(name.into(), value);
        } else {
            return Err(format!("unknown setting {name}{}", Definition::suggest(name)));
        }
        Ok(())
    }

    /// The value of a setting.
    pub fn get<T: DeserializeOwned>(&self, key: &Key<T>) -> T {
        typed(self.value(&key.0))
    }

    /// The value of a limit for one plugin.
    pub fn limit<T: DeserializeOwned>(&self, plugin: &str, key: &Key<T>) -> T {
        let own = self.plugins.get(plugin).and_then(|table| table.limits.get(key.0.name));
        own.map_or_else(|| self.get(key), |value| typed(value.clone()))
    }

    /// Whether the operator gave this setting.
    pub fn is_operators<T>(&self, key: &Key<T>) -> bool {
        self.operator.contains_key(key.0.name)
    }

    pub(super) fn value(&self, row: &Definition) -> Value {
        self.given(row).cloned().unwrap_or_else(|| row.default_value())
    }

    fn given(&self, row: &Definition) -> Option<&Value> {
        self.operator.get(row.name).or_else(|| self.spider.get(row.name))
    }

    /// A setting as a plugin may see it. Only the spider sees custom ones.
    pub fn visible(&self, name: &str, is_spider: bool) -> Option<Value> {
        match Definition::named(name) {
            Some(row) if matches!(row.spider_may, SpiderMay::SetSecret | SpiderMay::Nothing) => None,
            Some(row) => Some(self.value(row)),
            None => self.custom.get(name).filter(|_| is_spider).cloned(),
        }
    }

    /// The upper-case names that the operator gave and that only a spider can know.
    pub fn custom_names(&self) -> impl Iterator<Item = &str> {
        self.custom.keys().map(String::as_str)
    }

    /// Scrapy's names of the settings that the operator gave, and the custom ones.
    pub fn operator_names(&self) -> impl Iterator<Item = &str> {
        let given = table::all().filter(|row| self.operator.contains_key(row.name));
        given.flat_map(|row| row.scrapy_names).map(|name| &**name).chain(self.custom_names())
    }

    /// The plugins that have a table.
    pub fn plugin_tables(&self) -> impl Iterator<Item = (&str, &PluginTable)> {
        self.plugins.iter().map(|(name, table)| (name.as_str(), table))
    }

    /// A plugin's table, with `enabled` filled in for a stock plugin that has it as a setting.
    pub fn plugin(&self, name: &str) -> PluginTable {
        let mut table = self.plugins.get(name).cloned().unwrap_or_default();
        if let Some(row) = Definition::named(&format!("plugins.{name}.enabled")) {
            // Whoever names a file for a plugin that is off by default wants it to run.
            table.enabled = self
                .given(row)
                .map_or(table.path.is_some() || row.default_value() == true, |on| on == true)
                .into();
        }
        table
    }

    /// The config that a plugin is opened with. Only a stock plugin gets the defaults of its settings.
    pub fn plugin_config(&self, name: &str, is_stock: bool) -> Map<String, Value> {
        let mut config = self.plugin(name).own;
        for (key, row) in table::of_plugin(name).filter(|(key, _)| *key != "enabled") {
            let value = if is_stock { Some(self.value(row)) } else { self.given(row).cloned() };
            config.extend(value.filter(|value| !value.is_null()).map(|value| (key.to_owned(), value)));
        }
        config
    }
}

fn typed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value)
        .expect("a key's type fits its kind, and values are checked when they are set")
}

/// An upper-case name may be a spider's own, unless it is a slip of the finger away from one of ours.
fn is_custom_name(name: &str) -> bool {
    let is_upper_case = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    let mut known = table::all().flat_map(|row| row.scrapy_names);
    !name.is_empty()
        && name.chars().all(is_upper_case)
        && known.all(|known| strsim::damerau_levenshtein(name, known) > 1)
}
