//! `--allow` and `--deny`, for URLs that the host does not filter as a page's links.

use crawlbox_sdk::prelude::*;
use regex_lite::Regex;

#[derive(Default)]
pub struct Patterns {
    allow: Vec<Regex>,
    deny: Vec<Regex>,
}

impl Patterns {
    pub fn new(allow: &[String], deny: &[String]) -> Result<Self> {
        let compile =
            |patterns: &[String]| patterns.iter().map(|one| Regex::new(one)).collect::<Result<_, _>>();
        Ok(Self { allow: compile(allow)?, deny: compile(deny)? })
    }

    pub fn admit(&self, url: &str) -> bool {
        let is_in = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(url));
        (self.allow.is_empty() || is_in(&self.allow)) && !is_in(&self.deny)
    }
}
