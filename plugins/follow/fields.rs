//! The operator's fields, and the item that holds them.

use crawlbox_sdk::prelude::*;
use crawlbox_sdk::{Query, check_selector};
use serde::ser::{SerializeMap, Serializer};

const OWN_FIELDS: [&str; 4] = ["url", "status", "referer", "error"];

#[derive(Deserialize)]
pub struct Field {
    name: String,
    selector: String,
    /// Whether it takes all matches and not the first.
    #[serde(default)]
    list: bool,
}

pub fn check(fields: &[Field], each: Option<&str>) -> Result {
    for (index, Field { name, selector, .. }) in fields.iter().enumerate() {
        if fields[..index].iter().any(|earlier| earlier.name == *name) {
            bail!("the field {name} is given twice");
        }
        if OWN_FIELDS.contains(&name.as_str()) {
            bail!("every item already has the field {name}; choose another name");
        }
        if let Err(error) = check_selector(selector) {
            bail!("field {name}: {}", error.message());
        }
    }
    each.map_or(Ok(()), check_selector)
}

/// One item. Every field is there in every item, so that a table of them has no holes.
pub struct Row<'a> {
    url: &'a str,
    status: Option<u16>,
    referer: Option<&'a str>,
    error: Option<String>,
    fields: &'a [Field],
    values: Vec<Vec<String>>,
}

impl<'a> Row<'a> {
    pub fn new(url: &'a str, status: Option<u16>, referer: Option<&'a str>, fields: &'a [Field]) -> Self {
        Self { url, status, referer, error: None, fields, values: Vec::new() }
    }

    pub fn with_error(self, error: String) -> Self {
        Self { error: Some(error), ..self }
    }

    pub fn filled(&self, select: impl Fn(&'a str) -> Query<'a>) -> Result<Self> {
        let value = |field: &'a Field| match select(&field.selector) {
            query if field.list => query.all(),
            query => Ok(query.get()?.into_iter().collect()),
        };
        Ok(Self { values: self.fields.iter().map(value).collect::<Result<_>>()?, error: None, ..*self })
    }
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut item = serializer.serialize_map(None)?;
        item.serialize_entry("url", self.url)?;
        item.serialize_entry("status", &self.status)?;
        item.serialize_entry("referer", &self.referer)?;
        for (index, field) in self.fields.iter().enumerate() {
            let matches = self.values.get(index).map_or(&[][..], Vec::as_slice);
            if field.list {
                item.serialize_entry(&field.name, matches)?;
            } else {
                item.serialize_entry(&field.name, &matches.first())?;
            }
        }
        if let Some(error) = &self.error {
            item.serialize_entry("error", error)?;
        }
        item.end()
    }
}
