//! Which of a page's links to take.

use std::cell::OnceCell;

use serde_json::{Map, Value};

use crate::Result;
use crate::bindings::crawlbox::plugin::links;

/// A filter of links. By default, every `<a href>` and `<area href>` in the operator's scope.
#[derive(Clone, Default)]
pub struct Links {
    keys: Map<String, Value>,
    json: OnceCell<String>,
}

macro_rules! keys {
    (lists { $($(#[$list_doc:meta])* $list:ident $list_key:literal)* } switches { $($(#[$doc:meta])* $switch:ident $key:literal)* }) => {
        $($(#[$list_doc])*
        pub fn $list<T: Into<String>>(self, entries: impl IntoIterator<Item = T>) -> Self {
            self.with($list_key, entries.into_iter().map(Into::into).collect::<Vec<String>>().into())
        })*
        $($(#[$doc])*
        pub fn $switch(self) -> Self {
            self.with($key, true.into())
        })*
    };
}

impl Links {
    /// The links at or below what a selector matches.
    pub fn at(selector: &str) -> Self {
        Self::default().within([selector])
    }

    keys! {
        lists {
            /// Only links at or below what one of these selectors matches.
            within "within"
            /// Only URLs in which one of these regular expressions is found.
            allow "allow"
            /// No URL in which one of these regular expressions is found.
            deny "deny"
            /// Only these domains and their subdomains.
            allow_domains "allow-domains"
            /// None of these domains or their subdomains.
            deny_domains "deny-domains"
            /// No path that ends in one of these extensions.
            deny_extensions "deny-extensions"
            /// Any of `anchor`, `frame`, `image`, `script`, `style` and `media`.
            kinds "kinds"
        }
        switches {
            /// Also links outside the operator's scope.
            any_host "any-host"
            /// No link that is marked `rel=nofollow`.
            skip_nofollow "skip-nofollow"
            /// Fills in the text of each link.
            with_text "text"
        }
    }

    fn with(mut self, key: &str, value: Value) -> Self {
        self.keys.insert(key.into(), value);
        Self { keys: self.keys, json: OnceCell::new() }
    }

    /// Fails if a selector or a regular expression is wrong.
    #[track_caller]
    pub fn check(&self) -> Result {
        Ok(links::check_filter(self.json())?)
    }

    pub(crate) fn json(&self) -> &str {
        self.json.get_or_init(|| serde_json::to_string(&self.keys).unwrap_or_default())
    }
}
