//! What libxml2 2.14, the parser under lxml, knows about HTML. Its tokenizer follows the standard, but its
//! tree still follows rules of its own from the days of HTML 4.

use super::super::names::*;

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
