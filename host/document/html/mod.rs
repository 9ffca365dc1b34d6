//! HTML: one tokenizer, and the scan and tree builders that it feeds.

mod browser;
mod build;
mod decode;
mod elements;
mod foreign;
mod lxml;
pub mod lxml_rules;
mod raw_text;
mod refresh;
mod scan;
mod search;
mod token;
mod tokenizer;

#[cfg(test)]
mod tests;

pub use browser::BrowserBuilder;
pub use build::build;
pub use decode::{Context, attribute_value, decode_into};
pub use elements::Traits;
pub use lxml::LxmlBuilder;
pub use refresh::{Refresh, parse_refresh};
pub use scan::{Link, LinkKind, Scan};
pub use token::{Next, Raw, Run, Sink, Tag};
pub use tokenizer::{MAX_INPUT, tokenize};

/// How many elements may be open at once, as in browsers. A deeper one becomes a sibling.
const MAX_DEPTH: usize = 512;
