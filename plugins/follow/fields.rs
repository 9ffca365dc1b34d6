//! The operator's fields, and the item that holds them.

use crawlbox_sdk::prelude::*;
use crawlbox_sdk::{Query, check_selector};
use serde::ser::{SerializeMap, Serializer};

const OWN_FIELDS: [&str; 6] = ["url", "status", "referer", "error", "referers", "redirected_from"];
const MARKDOWN: &str = "markdown";
const EACH_MATCHED: &str = "follow/each_matched";

#[derive(Deserialize)]
pub struct Field {
    name: String,
    selector: String,
    /// Whether it takes all matches and not the first.
    #[serde(default)]
    list: bool,
}

pub fn check(fields: &[Field], each: Option<&str>, has_markdown: bool) -> Result {
    if has_markdown && each.is_some() {
        bail!("--markdown gives whole pages and --each gives parts of them; choose one");
    }
    for (index, Field { name, selector, .. }) in fields.iter().enumerate() {
        if fields[..index].iter().any(|earlier| earlier.name == *name) {
            bail!("the field {name} is given twice");
        }
        if OWN_FIELDS.contains(&name.as_str()) || (has_markdown && name == MARKDOWN) {
            bail!("every item already has the field {name}; choose another name");
        }
        if let Err(error) = check_selector(selector) {
            bail!("field {name}: {}", error.message());
        }
    }
    each.map_or(Ok(()), check_selector)
}

/// The selectors that this instance has seen match. The counters, which a job keeps, are told once.
#[derive(Default)]
pub struct Matches {
    each: bool,
    fields: Vec<bool>,
}

impl Matches {
    pub fn note_each(&mut self) {
        if !std::mem::replace(&mut self.each, true) {
            crawl::count_max(EACH_MATCHED, 1);
        }
    }

    fn note_fields(&mut self, values: &[Vec<String>]) {
        self.fields.resize(values.len(), false);
        for (index, (is_known, matches)) in self.fields.iter_mut().zip(values).enumerate() {
            if !matches.is_empty() && !std::mem::replace(is_known, true) {
                crawl::count_max(&Self::counter(index), 1);
            }
        }
    }

    fn counter(index: usize) -> String {
        format!("follow/field_matched/{}", index + 1)
    }

    pub fn warn_of_misses(fields: &[Field], each: Option<&str>) {
        let is_counted = |counter: &str| crawl::stat::<u64>(counter).is_some_and(|count| count > 0);
        let advice =
            "matched nothing on any page; try it with `crawlbox select URL SELECTOR` (no scripts are run)";
        if !is_counted("response_received_count") {
            return;
        }
        if let Some(each) = each.filter(|_| !is_counted(EACH_MATCHED)) {
            return warning!("--each {each:?} {advice}");
        }
        for (index, Field { name, selector, .. }) in fields.iter().enumerate() {
            if !is_counted(&Self::counter(index)) {
                warning!("the field {name} ({selector}) {advice}");
            }
        }
    }
}

/// One item. Every field is there in every item, so that a table of them has no holes.
#[derive(Default)]
pub struct Row<'a> {
    url: &'a str,
    status: Option<u16>,
    referer: Option<&'a str>,
    error: Option<String>,
    fields: &'a [Field],
    values: Vec<Vec<String>>,
    has_markdown: bool,
    markdown: Option<String>,
    /// Of a broken URL: the pages that refer to it, and the URLs that redirect to it.
    sources: Option<(&'a [String], &'a [String])>,
}

impl<'a> Row<'a> {
    pub fn new(
        url: &'a str,
        status: Option<u16>,
        referer: Option<&'a str>,
        fields: &'a [Field],
        has_markdown: bool,
    ) -> Self {
        Self { url, status, referer, fields, has_markdown, ..Self::default() }
    }

    pub fn with_error(self, error: String) -> Self {
        Self { error: Some(error), ..self }
    }

    pub fn with_sources(self, referers: &'a [String], redirects: &'a [String]) -> Self {
        Self { sources: Some((referers, redirects)), ..self }
    }

    pub fn with_markdown(self, page: &Response) -> Self {
        match (self.has_markdown && page.kind() == "html").then(|| page.markdown()).transpose() {
            Ok(markdown) => Self { markdown, ..self },
            Err(error) => self.with_error(error.message().to_string()),
        }
    }

    pub fn filled(&self, matches: &mut Matches, select: impl Fn(&'a str) -> Query<'a>) -> Result<Self> {
        let value = |field: &'a Field| match select(&field.selector) {
            query if field.list => query.all(),
            query => Ok(query.get()?.into_iter().collect()),
        };
        let values: Vec<_> = self.fields.iter().map(value).collect::<Result<_>>()?;
        matches.note_fields(&values);
        Ok(Self { values, error: None, markdown: None, ..*self })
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
        if self.has_markdown {
            item.serialize_entry(MARKDOWN, &self.markdown)?;
        }
        if let Some(error) = &self.error {
            item.serialize_entry("error", error)?;
        }
        if let Some((referers, redirects)) = self.sources {
            item.serialize_entry("referers", referers)?;
            item.serialize_entry("redirected_from", redirects)?;
        }
        item.end()
    }
}
