//! Pages that are built to be costly.

use fastrand::Rng;
use url::Url;

use super::super::tree::Axis;
use super::super::{Budget, Form, Shape, Tree, markdown};
use super::corpus::*;

/// Each is an opening, and a piece to repeat in which `#` counts up.
const FLOODS: [(&str, &str); 22] = [
    ("", "<ul><li>"),
    ("", "<div>"),
    ("", "<table><td>"),
    ("", "<template>"),
    ("", "<svg><desc>"),
    ("", "<blockquote><b>x"),
    ("", "<form><div></form>"),
    ("", "<a><table><a>"),
    ("", "<b id=#>"),
    ("", "<p><b id=#>x"),
    ("", "<b><div>x</b>"),
    ("", "<table><td><object></table>"),
    ("", "<body a#>x"),
    ("", "<tag#></other#>"),
    ("", "&amp;</x>"),
    ("", "\0&amp;</x>"),
    ("", "</body><!--\r-->x"),
    ("<table>", "x<i>y</i>"),
    ("<frameset>", "&amp; </x>"),
    ("<a ", "a#='' "),
    ("<script>", "<!--<script>"),
    ("<p><b a b c d e f g h i j k l m n o p q r s t u v w x y z>", "<p>x"),
];

fn flood((opening, piece): (&str, &str), count: usize) -> String {
    let pieces: String = (0..count).map(|number| piece.replace('#', &number.to_string())).collect();
    format!("{opening}{pieces}>")
}

fn depth(tree: &Tree) -> usize {
    let mut depths = vec![0];
    for node in &tree.nodes()[1..] {
        depths.push(depths[node.parent as usize] + 1);
    }
    depths.into_iter().max().unwrap()
}

#[test]
fn memory_stays_linear_and_depth_bounded() {
    for page in FLOODS.map(|pattern| flood(pattern, 2500)) {
        let document = html(&page);
        for (shape, deepest) in [(Shape::Browser, 1100), (Shape::Lxml, 2050), (Shape::Xml, 2051)] {
            let tree = document.tree(shape, &mut Budget::unlimited()).unwrap();
            assert!(
                tree.memory() < 24 * page.len() + 100_000,
                "{shape:?} {page:.60}: {} bytes",
                tree.memory()
            );
            assert!(depth(tree) <= deepest, "{shape:?} {page:.60}: {} deep", depth(tree));
            assert!(tree.string(Tree::ROOT, Form::Markup, &mut Budget::unlimited()).is_ok());
        }
    }
}

#[test]
fn a_long_attribute_is_not_copied_into_every_paragraph() {
    let page = format!("<p><a href={}>{}", "x".repeat(20_000), "<p>y".repeat(5000));
    let markup =
        tree_of(&page, Shape::Browser).string(Tree::ROOT, Form::Markup, &mut Budget::unlimited()).unwrap();
    assert!(markup.len() < 10 * page.len(), "{} bytes", markup.len());
}

#[test]
fn what_follows_deep_nesting_is_kept() {
    for opening in ["<ul><li>", "<table><td>", "<b>", "<svg>"] {
        let document = html(&format!("<title>deep</title>{}<p><a href=/end>end</a>", opening.repeat(3000)));
        assert_eq!(
            select(document.tree(Shape::Browser, &mut Budget::unlimited()).unwrap(), "a::text, title").len(),
            2
        );
        assert_eq!(document.scan().links().count(), 1);
        let text = markdown(&document, &Url::parse("http://example.com/").unwrap(), &mut Budget::unlimited())
            .unwrap();
        assert!(text.contains("end"), "{opening}: {text:.200}");
    }
}

/// The differential tests stay above the depth limit, where elements are closed early.
#[test]
fn soup_at_the_depth_limit_makes_a_sound_tree() {
    let mut random = Rng::with_seed(1);
    let elements = format!("{ELEMENTS} {FOREIGN} template frameset plaintext");
    for _ in 0..150 * effort() {
        let opening = ["<div>", "<span>", "<template>"][random.usize(..3)].repeat(random.usize(500..512));
        let names = [TABLES, FORMATTING, &elements][random.usize(..3)];
        let page = opening + &soup(&mut random, names, &TEXTS) + &soup(&mut random, &elements, &TEXTS);
        let tree = tree_of(&page, Shape::Browser);
        let mut children = 0;
        for node in tree.walk(Axis::DescendantOrSelf, Tree::ROOT) {
            for child in tree.walk(Axis::Child, node) {
                assert_eq!(tree.node(child).parent, node, "{page:?}");
                children += 1;
            }
        }
        assert_eq!(children, tree.walk(Axis::Descendant, Tree::ROOT).count(), "{page:?}");
    }
}
