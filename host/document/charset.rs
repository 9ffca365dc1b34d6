//! Finding a body's encoding (HTML standard 13.2.3) and decoding it.

use bytes::Bytes;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};

use super::Kind;
use super::html::{self, Next, Raw, Sink, Tag};
use super::kind::starts_with_ignoring_case;
use super::names::{self, Name};
use super::source::Source;

/// A declaration counts anywhere in this many bytes, and after them for as long as the head lasts.
const PRESCAN_BYTES: usize = 1024;
/// The detector is slow, and has made up its mind long before this.
const DETECTED_BYTES: usize = 32 * 1024;

/// A body as text, with the encoding that it had.
#[derive(Debug)]
pub struct Decoded {
    pub encoding: &'static Encoding,
    pub source: Source,
}

/// Decodes by the first of: a byte order mark, the header, a declaration in the body, a guess.
pub fn decode(body: &Bytes, kind: Kind, header: Option<&'static Encoding>, tld: Option<&[u8]>) -> Decoded {
    let bom = Encoding::for_bom(body);
    let body = &body.slice(bom.map_or_default(|(_, length)| length)..);
    let declared = bom.map(|(encoding, _)| encoding).or(header).or_else(|| match kind {
        Kind::Html => in_meta(body).or_else(|| in_xml_declaration(body)),
        Kind::Xml => in_xml_declaration(body),
        Kind::Text | Kind::Binary => None,
    });
    let reads_as_utf8 = declared
        .is_none_or(|encoding| encoding == UTF_8 || encoding.is_ascii_compatible() && body.is_ascii());
    if reads_as_utf8 && let Some(source) = Source::from_utf8(body) {
        return Decoded { encoding: declared.unwrap_or(UTF_8), source };
    }
    let encoding = declared.unwrap_or_else(|| guess(body, tld));
    Decoded { encoding, source: encoding.decode_without_bom_handling(body).0.into_owned().into() }
}

/// The encoding that `charset=` names in a Content-Type value.
pub fn in_content_type(value: &[u8]) -> Option<&'static Encoding> {
    labelled(value, "charset")
}

fn labelled(text: &[u8], key: &str) -> Option<&'static Encoding> {
    let value = (0..text.len())
        .filter(|&at| starts_with_ignoring_case(&text[at..], key))
        .find_map(|at| text[at + key.len()..].trim_ascii_start().strip_prefix(b"="))?;
    let label = match value.trim_ascii_start() {
        [quote @ (b'"' | b'\''), rest @ ..] => &rest[..memchr::memchr(*quote, rest)?],
        bare => bare.split(|&byte| matches!(byte, b';' | b',') || byte.is_ascii_whitespace()).next()?,
    };
    Encoding::for_label(label)
}

fn in_xml_declaration(body: &[u8]) -> Option<&'static Encoding> {
    let start = &body[..body.len().min(PRESCAN_BYTES)];
    match start {
        [b'<', 0, b'?', 0, ..] => Some(encoding_rs::UTF_16LE),
        [0, b'<', 0, b'?', ..] => Some(encoding_rs::UTF_16BE),
        _ => {
            let declaration = start.trim_ascii_start().strip_prefix(b"<?xml")?;
            labelled(&declaration[..memchr::memchr(b'>', declaration)?], "encoding").map(readable_as_ascii)
        }
    }
}

/// A declaration that could be read as ASCII is wrong if it says UTF-16.
fn readable_as_ascii(encoding: &'static Encoding) -> &'static Encoding {
    if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding.output_encoding() }
}

fn in_meta(body: &[u8]) -> Option<&'static Encoding> {
    let mut search = MetaSearch { body, found: None };
    html::tokenize(body, &mut search);
    search.found.map(readable_as_ascii)
}

struct MetaSearch<'a> {
    body: &'a [u8],
    found: Option<&'static Encoding>,
}

impl Sink for MetaSearch<'_> {
    const WANTS_TEXT: bool = false;

    fn wants_attributes(&self, element: Name) -> bool {
        element == names::META
    }

    fn start(&mut self, tag: &Tag) -> Next {
        use names::{BASE, HEAD, HTML, LINK, META, NOSCRIPT, OBJECT, SCRIPT, STYLE, TITLE};
        let value = |name| tag.attribute(name).map(|value| &self.body[value.range()]);
        if tag.name == META {
            self.found = value(names::CHARSET).and_then(Encoding::for_label).or_else(|| {
                value(names::HTTP_EQUIV).filter(|header| header.eq_ignore_ascii_case(b"content-type"))?;
                in_content_type(value(names::CONTENT)?)
            });
        }
        let in_head =
            matches!(tag.name, HTML | HEAD | META | LINK | BASE | TITLE | SCRIPT | NOSCRIPT | STYLE | OBJECT);
        if self.found.is_some() || !in_head && tag.end as usize > PRESCAN_BYTES {
            return Next::Stop;
        }
        Raw::of(tag.name).into()
    }
}

fn guess(body: &[u8], tld: Option<&[u8]>) -> &'static Encoding {
    let end = body.len().min(Encoding::ascii_valid_up_to(body) + DETECTED_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Never the last piece: a body that was cut inside a character keeps its encoding.
    detector.feed(&body[..end], false);
    detector.guess(tld, Utf8Detection::Allow)
}
