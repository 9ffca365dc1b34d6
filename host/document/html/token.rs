//! What the tokenizer hands out, and the trait that takes it.

use std::ops::Range;

use super::super::names::{self, Name};

/// A stretch of the input.
#[derive(Debug, Clone, Copy, Default)]
pub struct Run {
    pub start: u32,
    pub end: u32,
    /// Known to hold no `&`, carriage return or NUL, so it needs no decoding.
    pub plain: bool,
}

impl Run {
    #[inline(always)]
    pub fn new(start: usize, end: usize, plain: bool) -> Self {
        Self { start: start as u32, end: end as u32, plain }
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Attribute {
    /// [`names::UNKNOWN`] unless the name has a fixed number.
    pub name: Name,
    pub spelling: Run,
    /// Starts at 0 when the attribute has no `=`.
    pub value: Run,
}

#[derive(Debug, Clone, Copy)]
pub struct Tag<'a> {
    /// [`names::UNKNOWN`] unless the name has a fixed number.
    pub name: Name,
    pub spelling: Run,
    /// As written, repeated names included.
    pub attributes: &'a [Attribute],
    pub self_closing: bool,
    /// The position after the `>`.
    pub end: u32,
}

impl Tag<'_> {
    /// A tag that the markup left out.
    pub fn implied(name: Name) -> Self {
        Self { name, spelling: Run::default(), attributes: &[], self_closing: false, end: 0 }
    }

    #[inline]
    pub fn attribute(&self, name: Name) -> Option<Run> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value)
    }
}

/// The ways in which an element's content can be text rather than markup.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Raw {
    /// With character references.
    Escapable,
    Literal,
    Script,
    /// To the end of the input.
    Endless,
}

impl Raw {
    /// How the content of this HTML element is read. Scripting is off, so `noscript` holds markup.
    #[inline]
    pub fn of(element: Name) -> Option<Self> {
        match element {
            names::TITLE | names::TEXTAREA => Some(Self::Escapable),
            names::STYLE | names::XMP | names::IFRAME | names::NOEMBED | names::NOFRAMES => {
                Some(Self::Literal)
            }
            names::SCRIPT => Some(Self::Script),
            names::PLAINTEXT => Some(Self::Endless),
            _ => None,
        }
    }
}

/// What follows a start tag.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Markup,
    Raw(Raw),
    Stop,
}

impl From<Option<Raw>> for Next {
    #[inline]
    fn from(raw: Option<Raw>) -> Self {
        raw.map_or(Self::Markup, Self::Raw)
    }
}

/// Takes tokens, and steers the tokenizer where the standard has the tree builder do so.
pub trait Sink {
    /// Whether [`Self::text`] is called.
    const WANTS_TEXT: bool = true;

    /// Whether this element's tag is given with its attributes.
    fn wants_attributes(&self, _element: Name) -> bool {
        true
    }

    fn start(&mut self, tag: &Tag) -> Next;

    fn end(&mut self, _tag: &Tag) {}

    fn text(&mut self, _run: Run) {}

    /// The whole content of the element just started. Its end tag is not reported.
    fn raw_text(&mut self, _run: Run, _raw: Raw) {}

    fn comment(&mut self, _run: Run) {}

    /// What stands between `<!doctype` and `>`.
    fn doctype(&mut self, _run: Run) {}

    /// Whether `<![CDATA[` starts text here, as it does in SVG and MathML, rather than a comment.
    fn allows_cdata(&mut self) -> bool {
        false
    }

    fn cdata(&mut self, _run: Run) {}

    /// Asked every few hundred tokens.
    fn may_continue(&mut self) -> bool {
        true
    }
}
