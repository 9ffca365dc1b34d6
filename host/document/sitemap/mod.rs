//! Sitemaps (sitemaps.org), known by their content.
//!
//! Generators often forget to escape `&` or to declare a namespace, so the forgiving HTML tokenizer reads
//! them, and no tree is built.

#[cfg(test)]
mod tests;

use std::io::Read;

use bytes::Bytes;
use flate2::read::MultiGzDecoder;

use super::html::{self, Context, Next, Run, Sink, Tag, decode_into};
use super::kind::starts_with_ignoring_case;
use super::{Kind, charset, names};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Some servers compress a `.gz` file again without saying so.
const MAX_GZIP_LAYERS: usize = 2;
/// Forty times what the protocol allows. An entry takes many times the room of a short line.
const MAX_LINES: usize = 2_000_000;

/// The content of a sitemap or a sitemap index.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sitemap {
    /// Whether the entries are further sitemaps rather than pages.
    pub is_index: bool,
    /// The entries that have a location, in the order written.
    pub entries: Vec<SitemapEntry>,
}

/// One `<url>` or `<sitemap>`. The values are trimmed, and otherwise as written.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SitemapEntry {
    /// The URL.
    pub loc: String,
    /// When it last changed.
    pub lastmod: Option<String>,
    /// How often it changes.
    pub changefreq: Option<String>,
    /// Its weight among the site's pages.
    pub priority: Option<String>,
    /// The `href` of each `<xhtml:link>`: the page in other languages.
    pub alternates: Vec<String>,
}

/// Reads a sitemap in XML or plain text, compressed or not. It gives `None` for anything else, and for one
/// that is larger than `max_bytes` when inflated. Of one that was cut short, it gives the whole entries.
pub fn sitemap(body: &[u8], max_bytes: usize) -> Option<Sitemap> {
    let mut body = Bytes::copy_from_slice(body);
    for _ in 0..MAX_GZIP_LAYERS {
        if body.starts_with(&GZIP_MAGIC) {
            let mut inflated = Vec::new();
            // What came before an error is still of use.
            _ = MultiGzDecoder::new(&body[..])
                .take((max_bytes as u64).saturating_add(1))
                .read_to_end(&mut inflated);
            body = inflated.into();
        }
    }
    if body.len() > max_bytes {
        return None;
    }
    let source = charset::decode(&body, Kind::Xml, None, None).source;
    let input = source.as_str();
    from_lines(input).or_else(|| {
        let mut reader = Reader { input, sitemap: None, entry: None, field: None, text: String::new() };
        html::tokenize(input.as_bytes(), &mut reader);
        reader.sitemap
    })
}

fn from_lines(text: &str) -> Option<Sitemap> {
    let is_url = |line: &&str| {
        ["http://", "https://"].iter().any(|scheme| starts_with_ignoring_case(line.as_bytes(), scheme))
    };
    let lines =
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.clone().next().filter(|first| is_url(first) && lines.clone().nth(MAX_LINES).is_none())?;
    let entries = lines.filter(is_url).map(|url| SitemapEntry { loc: url.into(), ..SitemapEntry::default() });
    Some(Sitemap { is_index: false, entries: entries.collect() })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Pages,
    Index,
    Entry,
    Alternate,
    Loc,
    Lastmod,
    Changefreq,
    Priority,
}

const ELEMENTS: [(&str, Element); 9] = [
    ("loc", Element::Loc),
    ("url", Element::Entry),
    ("lastmod", Element::Lastmod),
    ("changefreq", Element::Changefreq),
    ("priority", Element::Priority),
    ("link", Element::Alternate),
    ("sitemap", Element::Entry),
    ("urlset", Element::Pages),
    ("sitemapindex", Element::Index),
];

struct Reader<'a> {
    input: &'a str,
    sitemap: Option<Sitemap>,
    /// The open entry, and the prefix of its tag. Under other prefixes, `loc` is that of an image or video.
    entry: Option<(SitemapEntry, &'a str)>,
    field: Option<Element>,
    text: String,
}

impl<'a> Reader<'a> {
    fn identify(&self, tag: &Tag) -> Option<(&'a str, Element)> {
        let name = &self.input[tag.spelling.range()];
        let (prefix, local) = name.rsplit_once(':').unwrap_or(("", name));
        Some((prefix, ELEMENTS.iter().find(|known| known.0.eq_ignore_ascii_case(local))?.1))
    }

    fn finish_field(&mut self) {
        let (Some(field), Some((entry, _))) = (self.field.take(), &mut self.entry) else { return };
        let value = self.text.trim().to_owned();
        match field {
            Element::Lastmod => entry.lastmod = Some(value),
            Element::Changefreq => entry.changefreq = Some(value),
            Element::Priority => entry.priority = Some(value),
            _ if entry.loc.is_empty() => entry.loc = value,
            _ => {}
        }
    }

    fn finish_entry(&mut self) {
        if let (Some(sitemap), Some((entry, _))) = (&mut self.sitemap, self.entry.take())
            && !entry.loc.is_empty()
        {
            sitemap.entries.push(entry);
        }
    }
}

impl Sink for Reader<'_> {
    fn start(&mut self, tag: &Tag) -> Next {
        self.finish_field();
        match (self.identify(tag), &mut self.entry) {
            (Some((_, root @ (Element::Pages | Element::Index))), _) => {
                self.sitemap.get_or_insert(Sitemap { is_index: root == Element::Index, entries: Vec::new() });
            }
            // A server's warning may come first, as text and `<br>`, but a whole page is no sitemap.
            _ if self.sitemap.is_none() && !matches!(tag.name, names::B | names::BR) => return Next::Stop,
            (Some((prefix, Element::Entry)), open) if open.as_ref().is_none_or(|open| open.1 == prefix) => {
                self.finish_entry();
                self.entry = Some((SitemapEntry::default(), prefix));
            }
            (Some((_, Element::Alternate)), Some((entry, _))) => {
                let href = tag.attribute(names::HREF).map(|href| html::attribute_value(self.input, href));
                entry.alternates.extend(href.map(|href| href.trim().to_owned()));
            }
            (Some((prefix, field)), Some((_, own))) if prefix == *own && !tag.self_closing => {
                self.field = Some(field);
                self.text.clear();
            }
            _ => {}
        }
        Next::Markup
    }

    fn end(&mut self, tag: &Tag) {
        self.finish_field();
        if let (Some((prefix, Element::Entry | Element::Pages | Element::Index)), Some((_, own))) =
            (self.identify(tag), &self.entry)
            && prefix == *own
        {
            self.finish_entry();
        }
    }

    fn text(&mut self, run: Run) {
        if self.field.is_some() {
            // As in an attribute, so that `?a=1&copy=2` survives.
            decode_into(&mut self.text, &self.input[run.range()], Context::Attribute);
        }
    }

    fn allows_cdata(&mut self) -> bool {
        true
    }

    fn cdata(&mut self, run: Run) {
        if self.field.is_some() {
            self.text.push_str(&self.input[run.range()]);
        }
    }
}
