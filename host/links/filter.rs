//! Which links a spider wants. The contract's `links` interface lists the keys.

use regex::{RegexSet, RegexSetBuilder};
use serde::Deserialize;
use url::{Position, Url};

use super::{Resolver, scrapy};
use crate::document::{LinkKind, Query, Shape};
use crate::model::{is_within_domain, shortened, web_only};

/// These bound the time and memory of compiling a filter, which no budget can interrupt.
const MAX_FILTER_LENGTH: usize = 1 << 20;
const MAX_REGEX_SIZE: usize = 8 << 20;
/// A search cannot be interrupted either, so a longer URL passes no regular expression.
const MAX_SEARCHED: usize = 16 << 10;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    allow: Vec<String>,
    deny: Vec<String>,
    allow_domains: Vec<String>,
    deny_domains: Vec<String>,
    deny_extensions: Vec<String>,
    within: Vec<String>,
    kinds: Vec<String>,
    any_host: bool,
    skip_nofollow: bool,
    text: bool,
    scrapy: bool,
}

/// A compiled filter of links.
pub struct Filter {
    allow: Option<RegexSet>,
    deny: Option<RegexSet>,
    allow_domains: Vec<String>,
    deny_domains: Vec<String>,
    deny_extensions: Vec<String>,
    pub(super) within: Vec<Query>,
    pub(super) kinds: Vec<LinkKind>,
    pub(super) any_host: bool,
    pub(super) skip_nofollow: bool,
    pub(super) wants_text: bool,
    pub(super) is_scrapy: bool,
}

impl Filter {
    /// Compiles a filter from its JSON.
    pub fn parse(json: &str) -> Result<Self, String> {
        if json.len() > MAX_FILTER_LENGTH {
            return Err(format!("a link filter may be at most {MAX_FILTER_LENGTH} bytes long"));
        }
        let written: Written =
            serde_json::from_str(json).map_err(|cause| format!("invalid link filter: {cause}"))?;
        let normal =
            |names: Vec<String>| names.iter().map(|name| name.trim_matches('.').to_lowercase()).collect();
        let kinds = if written.kinds.is_empty() { vec!["anchor".into()] } else { written.kinds };
        let within =
            written.within.iter().map(|query| Query::parse(query).map_err(|error| error.to_string()));
        Ok(Self {
            allow: regex_set(&written.allow)?,
            deny: regex_set(&written.deny)?,
            allow_domains: normal(written.allow_domains),
            deny_domains: normal(written.deny_domains),
            deny_extensions: normal(written.deny_extensions),
            within: within.collect::<Result<_, _>>()?,
            kinds: kinds.iter().map(|kind| link_kind(kind)).collect::<Result<_, _>>()?,
            any_host: written.any_host,
            skip_nofollow: written.skip_nofollow,
            wants_text: written.text || written.scrapy,
            is_scrapy: written.scrapy,
        })
    }

    /// The tree that it needs of an HTML page, if the scan will not do.
    pub fn shape(&self) -> Option<Shape> {
        (self.wants_text || !self.within.is_empty()).then_some(if self.is_scrapy {
            Shape::Lxml
        } else {
            Shape::Browser
        })
    }

    /// Resolves a link to a web URL.
    pub(super) fn resolve(&self, resolver: &Resolver, href: &str) -> Result<Url, String> {
        let url = resolver.join(href).and_then(web_only)?;
        Ok(if self.is_scrapy { scrapy::respelled(url) } else { url })
    }

    /// Whether a resolved link passes.
    pub(super) fn admits(&self, url: &Url) -> bool {
        let host = &url
            [Position::BeforeHost..if self.is_scrapy { Position::AfterPort } else { Position::AfterHost }];
        let is_in = |domains: &[String]| domains.iter().any(|domain| is_within_domain(host, domain));
        let path = url.path().as_bytes();
        let has_extension = |extension: &String| {
            let dot = path.len().checked_sub(extension.len() + 1);
            dot.is_some_and(|dot| {
                path[dot] == b'.' && path[dot + 1..].eq_ignore_ascii_case(extension.as_bytes())
            })
        };
        (url.as_str().len() <= MAX_SEARCHED || (self.allow.is_none() && self.deny.is_none()))
            && self.allow.as_ref().is_none_or(|allow| allow.is_match(url.as_str()))
            && self.deny.as_ref().is_none_or(|deny| !deny.is_match(url.as_str()))
            && (self.allow_domains.is_empty() || is_in(&self.allow_domains))
            && !is_in(&self.deny_domains)
            && !self.deny_extensions.iter().any(has_extension)
    }
}

fn regex_set(patterns: &[String]) -> Result<Option<RegexSet>, String> {
    if patterns.is_empty() {
        return Ok(None);
    }
    let set = RegexSetBuilder::new(patterns).size_limit(MAX_REGEX_SIZE).build();
    set.map(Some).map_err(|cause| format!("invalid regular expression: {}", shortened(&cause.to_string())))
}

fn link_kind(name: &str) -> Result<LinkKind, String> {
    Ok(match name {
        "anchor" => LinkKind::Anchor,
        "frame" => LinkKind::Frame,
        "image" => LinkKind::Image,
        "script" => LinkKind::Script,
        "style" => LinkKind::Style,
        "media" => LinkKind::Media,
        other => return Err(format!("unknown kind of link {:?}", shortened(other))),
    })
}
