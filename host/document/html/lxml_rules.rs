//! What libxml2 2.14, the parser under lxml, knows about HTML. Its tokenizer follows the standard, but its
//! tree still follows rules of its own from the days of HTML 4.

use super::super::names::*;

/// How many elements may be open at once, in HTML and XML alike.
pub const MAX_DEPTH: usize = 2048;

/// Elements that never have content. Those new in HTML5, such as `source`, are not among them.
pub fn is_void(element: Name) -> bool {
    matches!(
        element,
        AREA | BASE | BASEFONT | BR | COL | FRAME | HR | IMG | INPUT | ISINDEX | LINK | META | PARAM
    )
}

/// Attributes whose value defaults to their name, and is never written out.
#[rustfmt::skip]
pub fn is_boolean(attribute: &str) -> bool {
    matches!(
        attribute,
        "checked" | "compact" | "declare" | "defer" | "disabled" | "ismap" | "multiple" | "nohref" | "noresize"
            | "noshade" | "nowrap" | "readonly" | "selected"
    )
}

/// Whether the start tag `next` closes `open` when that is the innermost element.
#[rustfmt::skip]
#[inline]
pub fn closes(next: Name, open: Name) -> bool {
    match open {
        A => matches!(next, A | FIELDSET | TABLE | TD | TH),
        ADDRESS => matches!(next, DD | DL | DT | FORM | LI | UL),
        B | I => matches!(next, CENTER | P | TD | TH),
        BIG | S | SMALL | STRIKE | TT => next == P,
        CAPTION => matches!(next, COL | COLGROUP | TBODY | TFOOT | THEAD | TR),
        COLGROUP => matches!(next, COLGROUP | TBODY | TFOOT | THEAD | TR),
        DD => next == DT,
        DIR | MENU => matches!(next, DD | DL | DT | FORM | UL),
        DL => matches!(next, FORM | LI),
        DT => matches!(next, DD | DL),
        FONT => matches!(next, CENTER | TD | TH),
        FORM | OL => next == FORM,
        H1 | H2 | H3 | H4 | H5 | H6 => matches!(next, FIELDSET | FORM | LI | P | TABLE),
        HEAD => matches!(
            next,
            A | ABBR | ACRONYM | ADDRESS | B | BDO | BIG | BLOCKQUOTE | BODY | BR | CENTER | CITE | CODE | DD
                | DFN | DIR | DIV | DL | DT | EM | FIELDSET | FONT | FORM | FRAMESET | H1 | H2 | H3 | H4 | H5
                | H6 | HR | I | IFRAME | IMG | KBD | LI | LISTING | MAP | MENU | OL | P | PRE | Q | S | SAMP
                | SMALL | SPAN | STRIKE | STRONG | SUB | SUP | TABLE | TT | U | UL | VAR | XMP
        ),
        LEGEND => next == FIELDSET,
        LI => next == LI,
        LISTING | PRE => matches!(next, DD | DL | DT | FIELDSET | FORM | LI | TABLE | UL),
        OPTION => matches!(next, OPTGROUP | OPTION),
        P => matches!(
            next,
            ADDRESS | BLOCKQUOTE | BODY | CAPTION | CENTER | COL | COLGROUP | DD | DIR | DIV | DL | DT
                | FIELDSET | FORM | FRAMESET | H1 | H2 | H3 | H4 | H5 | H6 | HEAD | HR | LI | LISTING | MENU
                | OL | P | PRE | TABLE | TBODY | TD | TFOOT | TH | TITLE | TR | UL | XMP
        ),
        SPAN => matches!(next, TD | TH),
        TBODY | THEAD => matches!(next, TBODY | TFOOT),
        TD | TH => matches!(next, TBODY | TD | TFOOT | TH | TR),
        TFOOT => next == TBODY,
        TR => matches!(next, TBODY | TFOOT | TR),
        U => matches!(next, P | TD | TH),
        UL => matches!(next, ADDRESS | FORM | MENU | PRE),
        _ => false,
    }
}

/// An end tag is ignored while an element of a higher rank is open inside its own.
#[inline]
pub fn rank(element: Name) -> u8 {
    match element {
        DIV => 1,
        TD | TH => 2,
        TR => 3,
        TBODY | TFOOT | THEAD => 4,
        TABLE => 5,
        BODY | HEAD => 6,
        HTML => 7,
        _ => 0,
    }
}
