//! What a spider's own settings may change.

use serde_json::Value;

use super::table::{middleware, network};
use super::{Definition, Grants, Kind, Settings, SpiderMay, table};
use crate::{Error, Result};

/// A server answers a much longer User-Agent or login with an error, which for robots.txt allows everything.
const MAX_TEXT: usize = 2048;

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
        let value = row.check(name, value)?;
        let mut entries = value.as_object().into_iter().flatten();
        let agent = entries.find(|(header, _)| header.eq_ignore_ascii_case("user-agent"));
        if agent.map_or(&value, |(_, agent)| agent).as_str().is_some_and(|text| text.len() > MAX_TEXT) {
            return Err(format!("a text in a spider's setting {name} may be at most {MAX_TEXT} bytes long"));
        }
        Ok(Self { written_name: name.into(), row, value })
    }

    /// Whether both are values of one setting.
    pub fn is_same_setting(&self, other: &Self) -> bool {
        self.row.name == other.row.name
    }
}

/// Each continues a sentence that starts with "spider NAME sets".
struct Objections {
    refusals: Vec<String>,
    warnings: Vec<String>,
}

impl Settings {
    /// Lays a spider's settings under the operator's, as far as its grants reach. An error has a line for each
    /// one that it may not give.
    pub fn adopt(&mut self, spider: &str, wanted: &[SpiderSetting], grants: &Grants) -> Result<()> {
        let Objections { refusals, warnings } = self.lay_under(wanted, grants);
        warnings.iter().for_each(|warning| tracing::warn!("spider {spider} sets {warning}"));
        let refusals: Vec<_> =
            refusals.iter().map(|refusal| format!("spider {spider} sets {refusal}")).collect();
        if refusals.is_empty() { Ok(()) } else { Err(Error::Usage(refusals.join("\n"))) }
    }

    /// The settings as [`Self::adopt`] would leave them.
    pub fn adopted(&self, wanted: &[SpiderSetting], grants: &Grants) -> Self {
        let mut settings = self.clone();
        settings.lay_under(wanted, grants);
        settings
    }

    /// The default headers that the spider chose, apart from its User-Agent.
    pub fn spiders_headers(&self) -> impl Iterator<Item = &str> {
        let headers = self.spider.get(middleware::DEFAULT_HEADERS.0.name).and_then(Value::as_object);
        let names = headers.into_iter().flat_map(|headers| headers.keys().map(String::as_str));
        names.filter(|name| !name.eq_ignore_ascii_case("user-agent"))
    }

    /// Whether the operator gave a plugin's settings a value that other plugins may not see.
    pub fn has_secret_for(&self, plugin: &str) -> bool {
        table::of_plugin(plugin).any(|(_, row)| row.is_secret() && self.operator.contains_key(row.name))
    }

    fn lay_under(&mut self, wanted: &[SpiderSetting], grants: &Grants) -> Objections {
        let (mut refusals, mut warnings) = (Vec::new(), Vec::new());
        for SpiderSetting { written_name, row, value } in wanted {
            let current = self.value(row);
            if *value == current || self.operator.contains_key(row.name) || self.guards_operators_secret(row)
            {
                continue;
            }
            let mut refuse = |cure: String| refusals.push(format!("{written_name}, {cure}"));
            let (old, new) = (magnitude(&current), magnitude(value));
            let is_milder = match self.rule_for(row) {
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
                warnings
                    .push(format!("{written_name} to {value}; it stays at {current} without --grant limits"));
            }
        }
        Objections { refusals, warnings }
    }

    /// A throttle of the spider's own can only slow the crawl. The operator's is part of the pace.
    fn rule_for(&self, row: &Definition) -> SpiderMay {
        let is = |other: &Definition| row.name == other.name;
        match self.operator.get(network::AUTOTHROTTLE.0.name) {
            Some(Value::Bool(true)) if is(&network::AUTOTHROTTLE_TARGET.0) => SpiderMay::Lower,
            Some(Value::Bool(true))
                if is(&network::AUTOTHROTTLE_START.0) || is(&network::AUTOTHROTTLE_MAX.0) =>
            {
                SpiderMay::Raise
            }
            _ => row.spider_may,
        }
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
