//! Telling a page's content from the chrome around it, by what its markup declares.

use super::super::names::*;
use super::super::tree::{Axis, NodeKind};
use super::super::{Error, NodeId, Tree};

const CHROME_ROLES: [&str; 8] =
    ["banner", "complementary", "contentinfo", "dialog", "menu", "menubar", "navigation", "search"];
/// For pages from before `<nav>`. DocBook writes the last two.
const CHROME_CLASSES: [&str; 5] = ["breadcrumb", "breadcrumbs", "navbar", "navfooter", "navheader"];

pub fn name(tree: &Tree, node: NodeId) -> Name {
    if tree.kind(node) == NodeKind::Element { tree.node(node).key.name() } else { UNKNOWN }
}

fn has_word(tree: &Tree, element: NodeId, attribute: Name, words: &[&str]) -> bool {
    tree.attribute_named(element, attribute)
        .is_some_and(|value| value.split_ascii_whitespace().any(|word| words.contains(&word)))
}

fn is_main(tree: &Tree, node: NodeId) -> bool {
    name(tree, node) == MAIN || has_word(tree, node, ROLE, &["main"])
}

/// The page's main element if it has just one, or else all of it.
pub fn root(tree: &Tree) -> Result<NodeId, Error> {
    let mut mains = tree.walk(Axis::Descendant, Tree::ROOT).filter(|&node| is_main(tree, node));
    match mains.next() {
        Some(first) if mains.all(|other| other < tree.node(first).end) => Ok(first),
        _ => tree.resolve(Tree::ROOT),
    }
}

/// Whether a header, footer or aside inside this element belongs to the content rather than to the site.
pub fn is_section(tree: &Tree, element: NodeId) -> bool {
    matches!(name(tree, element), ARTICLE | SECTION) || is_main(tree, element)
}

#[rustfmt::skip]
pub fn is_chrome(tree: &Tree, element: NodeId, in_section: bool) -> bool {
    match name(tree, element) {
        AUDIO | BUTTON | DIALOG | HEAD | IFRAME | NAV | NOEMBED | NOFRAMES | NOSCRIPT | SCRIPT | SELECT | STYLE
        | SVG | TEMPLATE | TEXTAREA | TITLE | VIDEO => true,
        ASIDE | FOOTER | HEADER if !in_section => true,
        A if is_permalink(tree, element) => true,
        BODY => false,
        _ => {
            tree.attribute_named(element, HIDDEN).is_some_and(|hidden| hidden != "until-found")
                || has_word(tree, element, ARIA_HIDDEN, &["true"])
                || has_word(tree, element, ROLE, &CHROME_ROLES)
                || has_word(tree, element, CLASS, &CHROME_CLASSES)
        }
    }
}

/// The sign that documentation puts beside a heading.
fn is_permalink(tree: &Tree, link: NodeId) -> bool {
    let is_sign = |child| tree.kind(child) == NodeKind::Text && matches!(tree.value(child), "¶" | "§" | "#");
    tree.attribute_named(link, HREF).is_some_and(|href| href.starts_with('#'))
        && tree.walk(Axis::Child, link).all(is_sign)
}
