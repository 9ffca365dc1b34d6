//! Response bodies as documents: charset, links, trees, CSS, XPath, sitemaps and Markdown.
//!
//! A [`Document`] does each piece of work on first use and keeps the result. One tokenizer feeds the link
//! [`Scan`] and both shapes of HTML [`Tree`]. A tree is one flat array whose text points into the body, and
//! CSS compiles to the same program as XPath, so one evaluator serves both.

mod budget;
mod charset;
mod error;
mod html;
mod kind;
mod markdown;
mod names;
mod query;
mod sitemap;
mod source;
mod tree;
mod xml;

#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use bytes::Bytes;
use compact_str::CompactString;
use encoding_rs::{Encoding, UTF_8};
use url::Url;

pub use budget::Budget;
use charset::Decoded;
pub use error::Error;
pub use html::{Link, LinkKind, Refresh, Scan, parse_refresh};
pub use kind::Kind;
pub use markdown::markdown;
pub use query::{Bindings, Query, Scalar, Value};
pub use sitemap::{Sitemap, SitemapEntry, sitemap};
pub use tree::{Form, NodeId, Shape, Tree};

/// A response body, and what has been worked out about it so far.
#[derive(Debug, Default)]
pub struct Document {
    body: Bytes,
    header_encoding: Option<&'static Encoding>,
    tld: Option<CompactString>,
    kind: OnceLock<Kind>,
    decoded: OnceLock<Decoded>,
    scan: OnceLock<Scan>,
    trees: [OnceLock<Box<Tree>>; 3],
}

impl Document {
    /// Wraps a body without reading it. The URL's top-level domain helps to guess an undeclared encoding.
    pub fn new(body: Bytes, content_type: Option<&[u8]>, url: &Url) -> Self {
        let tld = url.domain().and_then(|domain| domain.trim_end_matches('.').rsplit('.').next());
        Self {
            body,
            header_encoding: content_type.and_then(charset::in_content_type),
            // The detector panics on upper case, which a URL of an unusual scheme may have.
            tld: tld.filter(|tld| !tld.bytes().any(|byte| byte.is_ascii_uppercase())).map(Into::into),
            kind: content_type.and_then(Kind::declared).map_or_default(OnceLock::from),
            ..Self::default()
        }
    }

    /// A document from text that is already decoded.
    pub fn from_text(text: String, kind: Kind) -> Self {
        Self { body: text.into(), header_encoding: Some(UTF_8), kind: kind.into(), ..Self::default() }
    }

    /// The type that the header names, or else the one that the body's first bytes show.
    pub fn kind(&self) -> Kind {
        *self.kind.get_or_init(|| Kind::sniff(&self.body))
    }

    fn decoded(&self) -> &Decoded {
        let tld = self.tld.as_ref().map(|tld| tld.as_bytes());
        self.decoded.get_or_init(|| charset::decode(&self.body, self.kind(), self.header_encoding, tld))
    }

    /// The encoding of the body: by byte order mark, header, declaration or guess, in that order.
    pub fn encoding(&self) -> &'static Encoding {
        self.decoded().encoding
    }

    /// The body as text. Malformed bytes become U+FFFD, and valid UTF-8 is not copied.
    pub fn text(&self) -> &str {
        self.decoded().source.as_str()
    }

    /// The page's links and crawling hints. It is empty unless the document is HTML.
    pub fn scan(&self) -> &Scan {
        self.scan
            .get_or_init(|| if self.kind() == Kind::Html { Scan::of(self.text()) } else { Scan::default() })
    }

    /// The document as a tree. Ask for it before [`Self::scan`], and one pass makes both.
    ///
    /// Building it is charged to `budget`. A failure is not kept, so a larger budget may succeed.
    pub fn tree(&self, shape: Shape, budget: &mut Budget) -> Result<&Tree, Error> {
        let slot = &self.trees[shape as usize];
        if let Some(tree) = slot.get() {
            return Ok(tree);
        }
        let source = &self.decoded().source;
        if source.as_str().len() > html::MAX_INPUT {
            return Err(Error::OutOfMemory);
        }
        let wants_scan = self.kind() == Kind::Html && self.scan.get().is_none();
        let (tree, scan) = match shape {
            Shape::Browser => {
                html::build(source.as_str(), html::BrowserBuilder::new(source), wants_scan, budget)?
            }
            Shape::Lxml => {
                let (source, had_nul) = source.cleaned_for_lxml();
                html::build(source.as_str(), html::LxmlBuilder::new(&source), wants_scan && !had_nul, budget)?
            }
            Shape::Xml => (xml::parse(&source.cleaned_for_lxml().0, budget)?, None),
        };
        budget.charge(tree.memory())?;
        if let Some(scan) = scan {
            self.scan.get_or_init(|| scan);
        }
        Ok(slot.get_or_init(|| Box::new(tree)))
    }
}
