//! Where SVG and MathML begin and end (HTML standard 13.2.6.5), for both the scan and the tree.

use super::super::names::*;
use super::decode::attribute_value;
use super::token::Tag;

/// An element's vocabulary, and which of its children are HTML again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Html,
    Svg,
    MathMl,
    /// `foreignObject`, `desc` and `title`.
    SvgHoldingHtml,
    /// `mi`, `mo`, `mn`, `ms` and `mtext`.
    MathMlText,
    Annotation,
    AnnotationHoldingHtml,
}

impl Space {
    /// The space of a foreign element that starts inside this one.
    pub fn of_child(self, tag: &Tag, input: &str) -> Self {
        let is_svg = if self.takes_as_html(tag.name) { tag.name == SVG } else { self == Self::Svg };
        let holds_html = || {
            tag.attribute(ENCODING).map(|value| attribute_value(input, value)).is_some_and(|encoding| {
                ["text/html", "application/xhtml+xml"].iter().any(|html| encoding.eq_ignore_ascii_case(html))
            })
        };
        match (is_svg, tag.name) {
            (true, FOREIGNOBJECT | DESC | TITLE) => Self::SvgHoldingHtml,
            (true, _) => Self::Svg,
            (false, MI | MO | MN | MS | MTEXT) => Self::MathMlText,
            (false, ANNOTATION_XML) if holds_html() => Self::AnnotationHoldingHtml,
            (false, ANNOTATION_XML) => Self::Annotation,
            (false, _) => Self::MathMl,
        }
    }

    /// Whether text directly inside follows the rules of HTML.
    #[inline]
    pub fn holds_html(self) -> bool {
        !matches!(self, Self::Svg | Self::MathMl | Self::Annotation)
    }

    /// Whether a start tag directly inside follows the rules of HTML.
    #[inline]
    pub fn takes_as_html(self, child: Name) -> bool {
        match self {
            Self::MathMlText => !matches!(child, MGLYPH | MALIGNMARK),
            Self::Annotation => child == SVG,
            _ => self.holds_html(),
        }
    }
}

/// Whether this start tag closes the foreign elements around it.
#[rustfmt::skip]
pub fn breaks_out(tag: &Tag) -> bool {
    match tag.name {
        B | BIG | BLOCKQUOTE | BODY | BR | CENTER | CODE | DD | DIV | DL | DT | EM | EMBED | H1 | H2 | H3 | H4
        | H5 | H6 | HEAD | HR | I | IMG | LI | LISTING | MENU | META | NOBR | OL | P | PRE | RUBY | S | SMALL
        | SPAN | STRIKE | STRONG | SUB | SUP | TABLE | TT | U | UL | VAR => true,
        FONT => tag.attributes.iter().any(|attribute| matches!(attribute.name, COLOR | FACE | SIZE)),
        _ => false,
    }
}
