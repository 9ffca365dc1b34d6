//! The browser's tree and the scan, compared with html5ever's tree.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::super::super::tests::corpus::*;
use super::super::super::{Budget, LinkKind, Shape};
use super::reference;

const CASES: usize = 1500;

fn anchors(page: &str) -> Vec<String> {
    let document = html(page);
    let links = document.scan().links().filter(|link| link.kind == LinkKind::Anchor);
    links.map(|link| format!("{:?}", link.href)).collect()
}

fn anchors_in(outline: &[String]) -> Vec<String> {
    let mut in_anchor = false;
    let href = |line: &String| {
        let node = line.split_once(' ').unwrap().1;
        if node.starts_with('<') && node.ends_with('>') {
            in_anchor = matches!(node, "<a>" | "<area>");
        }
        node.strip_prefix("href=").filter(|_| in_anchor).map(str::to_owned)
    };
    outline.iter().filter_map(href).collect()
}

fn trees_differ(page: &str) -> bool {
    let document = html(page);
    let ours = outline(document.tree(Shape::Browser, &mut Budget::unlimited()).unwrap());
    ours != reference::outline(page) || document.scan() != html(page).scan()
}

/// The tree copies and moves misnested links, so only the sets can be equal.
fn links_differ(page: &str) -> bool {
    BTreeSet::from_iter(anchors(page)) != BTreeSet::from_iter(anchors_in(&reference::outline(page)))
}

fn fuzz(seed: u64, differs: fn(&str) -> bool, make: impl Fn(&mut Rng) -> String) {
    let mut random = Rng::with_seed(seed);
    if let Some(page) = (0..CASES * effort()).map(|_| make(&mut random)).find(|page| differs(page)) {
        let page = shrink(&page, differs);
        let (ours, theirs) = (outline(&tree_of(&page, Shape::Browser)), reference::outline(&page));
        panic!("{page:?}\n     ours: {}\nhtml5ever: {}", ours.join(", "), theirs.join(", "));
    }
}

#[test]
fn real_pages_agree() {
    for (path, page) in real_pages(100) {
        let theirs = reference::outline(&page);
        let ours = outline(&tree_of(&page, Shape::Browser));
        assert_eq!(
            ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs),
            None,
            "{}",
            path.display()
        );
        assert_eq!(ours.len(), theirs.len(), "{}", path.display());
        assert!(anchors(&page) == anchors_in(&theirs) || !links_differ(&page), "{}", path.display());
    }
}

#[test]
fn soup_of_all_elements_agrees() {
    fuzz(1, trees_differ, |random| soup(random, ELEMENTS, &TEXTS));
}

#[test]
fn misnested_tables_agree() {
    fuzz(2, trees_differ, |random| soup(random, TABLES, &TEXTS));
}

#[test]
fn misnested_formatting_agrees() {
    fuzz(3, trees_differ, |random| {
        soup(random, FORMATTING, &TEXTS) + &soup(random, FORMATTING, &["x"]).replace("<!", "")
    });
}

#[test]
fn svg_and_mathml_agree() {
    fuzz(4, trees_differ, |random| {
        soup(random, FOREIGN, &["x", " ", "\0", "<![CDATA[<a>&amp;]]>", "<!--c-->"])
    });
}

#[test]
fn templates_and_framesets_agree() {
    // Without `thead`, which html5ever does not close inside a template although the standard does.
    let elements = "b body caption col div form frame frameset head html meta noframes plaintext table tbody td template tr";
    fuzz(5, trees_differ, |random| soup(random, elements, &TEXTS));
}

#[test]
fn broken_syntax_agrees() {
    fuzz(6, trees_differ, |random| jumble(random, &FRAGMENTS, 30));
}

#[test]
fn doctypes_agree() {
    #[rustfmt::skip]
    let pieces = [
        " ", " html", "html", " PUBLIC", " system", "x", " \"-//W3C//DTD HTML 4.01 Transitional//EN\"", " ''", "\"",
        "'-//W3C//DTD HTML 3.2 Final//EN'", " \"-//W3C//DTD XHTML 1.0 Transitional//EN\"", " 'about:legacy-compat'",
    ];
    fuzz(7, trees_differ, |random| {
        let opening = ["", " html", " html public"][random.usize(..3)];
        format!("<!doctype{opening}{}><p><table>", jumble(random, &pieces, 3))
    });
}

#[test]
fn links_agree() {
    fuzz(8, links_differ, |random| soup(random, ELEMENTS, &TEXTS));
    fuzz(9, links_differ, |random| jumble(random, &FRAGMENTS, 30));
    let drawings = [
        "<svg><title/><style><a href=in></a></style></svg>",
        "<svg><desc><style><a href=no></style></desc></svg>",
    ];
    fuzz(10, links_differ, |random| soup(random, "a div p style", &drawings));
}
