//! What a spider's own settings may change.

use serde_json::Value;

use super::{Definition, Grants, Kind, Settings, SpiderMay, table};
use crate::{Error, Result};

/// A setting that a spider asked for, checked against its kind but not yet against its grants.
#[derive(Debug, Clone)]
pub struct SpiderSetting {
    written_name: String,
    row: &'static Definition,
    value: Value,
}

impl SpiderSetting {
    /// Fails if there is no such setting or the value does not fit it.
    pub fn new(name: &str, value: &Value) -> Result<Self, String> {
        let unknown =
            || format!("unknown setting {}{}", crate::model::shortened(name), Definition::suggest(name));
        let row = Definition::named(name).ok_or_else(unknown)?;
        Ok(Self { written_name: name.into(), row, value: row.check(name, value)? })
    }

    /// Whether both are values of one setting.
    pub fn is_same_setting(&self, other: &Self) -> bool {
        self.row.name == other.row.name
    }
}

impl Settings {
    /// Lays a spider's settings under the operator's, as far as its grants reach. An error has a line for each
    /// one that it may not give.
    pub fn adopt(&mut self, spider: &str, wanted: &[SpiderSetting], grants: &Grants) -> Result<()> {
        let mut refusals = Vec::new();
        for SpiderSetting { written_name, row, value } in wanted {
            let current = self.value(row);
            if *value == current || self.operator.contains_key(row.name) || self.guards_operators_secret(row)
            {
                continue;
            }
            let mut refuse =
                |cure: String| refusals.push(format!("spider {spider} sets {written_name}, {cure}"));
            let (old, new) = (magnitude(&current), magnitude(value));
            let is_milder = match row.spider_may {
                SpiderMay::Set | SpiderMay::SetSecret => true,
                SpiderMay::Lower => new <= old,
                SpiderMay::Tighten => new != 0.0 && (old == 0.0 || new <= old),
                SpiderMay::Raise => new >= old,
                SpiderMay::SetWith(grant) if grants.has(grant) => true,
                SpiderMay::SetWith(grant) => {
                    refuse(format!("which needs a grant; add --grant {grant} to allow it"));
                    continue;
                }
                SpiderMay::Read | SpiderMay::Nothing => {
                    refuse(format!("which only the operator may; add -s {written_name}=VALUE to set it"));
                    continue;
                }
            };
            if is_milder || grants.limits {
                self.spider.insert(row.name, value.clone());
            } else {
                tracing::warn!(
                    "spider {spider} sets {written_name} to {value}; it stays at {current} without --grant limits"
                );
            }
        }
        if refusals.is_empty() { Ok(()) } else { Err(Error::Usage(refusals.join("\n"))) }
    }

    /// A plugin that holds the operator's secret takes nothing from the spider, which could redirect it.
    fn guards_operators_secret(&self, row: &Definition) -> bool {
        let plugin = row.name.strip_prefix("plugins.").and_then(|rest| rest.split_once('.'));
        plugin.is_some_and(|(plugin, _)| {
            table::of_plugin(plugin).any(|(_, sibling)| {
                sibling.spider_may == SpiderMay::SetSecret
                    && sibling.kind == Kind::Text
                    && self.operator.contains_key(sibling.name)
            })
        })
    }
}

fn magnitude(value: &Value) -> f64 {
    value.as_f64().or(value.as_bool().map(f64::from)).unwrap_or(0.0)
}
