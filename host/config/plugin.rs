//! A plugin's table in the config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{Definition, Grants, Kind};

/// What the operator said under `plugins.NAME`, apart from the settings of stock plugins.
#[derive(Debug, Clone, Default)]
pub struct PluginTable {
    /// Whether it runs.
    pub enabled: Option<bool>,
    /// Its place in its chain.
    pub order: Option<i32>,
    /// Its file. Only a plugin that is named in this way can have grants or replace a guard.
    pub path: Option<PathBuf>,
    /// The SHA-256 that its file must have, in lower-case hex.
    pub sha256: Option<String>,
    /// The rules that are lifted for it.
    pub grants: Grants,
    /// Limits that differ from the general ones, by the name of those.
    pub(super) limits: BTreeMap<&'static str, Value>,
    /// The keys that go to the plugin.
    pub own: Map<String, Value>,
}

impl PluginTable {
    /// The keys that are the host's.
    pub const HOST_KEYS: [&str; 6] = ["enabled", "order", "path", "sha256", "grants", "limits"];

    /// Sets `plugins.PLUGIN.KEY`. Paths are relative to `base`.
    pub(super) fn set(&mut self, plugin: &str, key: &str, value: Value, base: &Path) -> Result<(), String> {
        let name = format!("plugins.{plugin}.{key}");
        let checked = |kind: Kind| {
            kind.normalise(&value)
                .ok_or_else(|| format!("setting {name} must be {}, not {value}", kind.expectation()))
        };
        match key.split_once('.').unwrap_or((key, "")) {
            ("enabled", "") => self.enabled = checked(Kind::Switch)?.as_bool(),
            ("order", "") => self.order = checked(Kind::RANK)?.as_i64().map(|order| order as i32),
            ("path", "") => self.path = checked(Kind::Path)?.as_str().map(|path| base.join(path)),
            ("sha256", "") => {
                let digest = checked(Kind::Text)?.as_str().unwrap_or_default().trim().to_ascii_lowercase();
                if digest.len() != 64 || !digest.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                    return Err(format!("setting {name} must be 64 hex digits, as sha256sum prints them"));
                }
                self.sha256 = Some(digest);
            }
            ("grants", "") => {
                let mut grants = Grants::default();
                for grant in checked(Kind::List(&Kind::Text))?.as_array().into_iter().flatten() {
                    grants
                        .add(grant.as_str().unwrap_or_default())
                        .map_err(|cause| format!("{name}: {cause}"))?;
                }
                self.grants = Grants { files: grants.files.map(|folder| base.join(folder)), ..grants };
            }
            ("limits", "") => {
                let limits = value.as_object().ok_or_else(|| format!("setting {name} must be a table"))?;
                for (limit, value) in limits {
                    self.set(plugin, &format!("limits.{limit}"), value.clone(), base)?;
                }
            }
            ("limits", _) => {
                let row = Definition::named(key)
                    .ok_or_else(|| format!("unknown setting {name}{}", Definition::suggest(key)))?;
                self.limits.insert(row.name, row.check(&name, &value)?);
            }
            _ => insert_dotted(&mut self.own, key, value),
        }
        Ok(())
    }
}

fn insert_dotted(table: &mut Map<String, Value>, key: &str, value: Value) {
    let Some((outer, rest)) = key.split_once('.') else {
        table.insert(key.into(), value);
        return;
    };
    let mut inner = match table.remove(outer) {
        Some(Value::Object(inner)) => inner,
        _ => Map::new(),
    };
    insert_dotted(&mut inner, rest, value);
    table.insert(outer.into(), inner.into());
}
