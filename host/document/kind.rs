//! What sort of document a response is (the MIME Sniffing standard).

use encoding_rs::{Encoding, UTF_8};

/// How much of a body is looked at: the standard's "resource header".
const SNIFFED_BYTES: usize = 1445;

const HTML_OPENINGS: [&str; 16] = [
    "!doctype html",
    "html",
    "head",
    "script",
    "iframe",
    "h1",
    "div",
    "font",
    "table",
    "a",
    "style",
    "title",
    "b",
    "body",
    "br",
    "p",
];

/// The broad type of a document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// HTML or XHTML.
    Html,
    /// Any other XML, feeds and SVG included.
    Xml,
    /// Plain text, JSON, scripts and styles.
    Text,
    /// Everything else.
    Binary,
}

impl Kind {
    /// The kind that a Content-Type names, or `None` when only the body can tell.
    pub fn declared(content_type: &[u8]) -> Option<Self> {
        let essence = content_type.split(|byte| matches!(byte, b';' | b',')).next()?.trim_ascii();
        let essence = essence.split(u8::is_ascii_whitespace).next()?;
        let is = |names: &[&str]| names.iter().any(|name| essence.eq_ignore_ascii_case(name.as_bytes()));
        let ends = |endings: &[&str]| {
            endings.iter().any(|ending| {
                essence[essence.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes())
            })
        };
        if is(&["text/html", "application/xhtml+xml", "application/vnd.wap.xhtml+xml"]) {
            Some(Self::Html)
        } else if !essence.contains(&b'/') || ends(&["/unknown", "/*", "/octet-stream"]) {
            None
        } else if ends(&["/xml", "+xml"]) {
            Some(Self::Xml)
        } else if starts_with_ignoring_case(essence, "text/") || ends(&["json", "javascript", "ecmascript"]) {
            Some(Self::Text)
        } else {
            Some(Self::Binary)
        }
    }

    pub(super) fn sniff(body: &[u8]) -> Self {
        let head = &body[..body.len().min(SNIFFED_BYTES)];
        let (encoding, bom) = Encoding::for_bom(head).unwrap_or((UTF_8, 0));
        let (text, _) = encoding.decode_without_bom_handling(&head[bom..]);
        let text = text.trim_ascii_start().as_bytes();
        let opens = |tag: &str| {
            starts_with_ignoring_case(&text[1..], tag)
                && text.get(tag.len() + 1).is_some_and(|&next| next == b'>' || next.is_ascii_whitespace())
        };
        let is_binary = |byte: &u8| matches!(byte, 0..=8 | 0x0b | 0x0e..=0x1a | 0x1c..=0x1f);
        if text.starts_with(b"<!--") || text.starts_with(b"<") && HTML_OPENINGS.into_iter().any(opens) {
            Self::Html
        } else if text.starts_with(b"<?xml") {
            let is_xhtml = memchr::memmem::find(text, b"<html").is_some()
                && memchr::memmem::find(text, b"/1999/xhtml").is_some();
            if is_xhtml { Self::Html } else { Self::Xml }
        } else if text.starts_with(b"%PDF-") || text.iter().any(is_binary) {
            Self::Binary
        } else {
            Self::Text
        }
    }
}

pub(super) fn starts_with_ignoring_case(text: &[u8], prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}
