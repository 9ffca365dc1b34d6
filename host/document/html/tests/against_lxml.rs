//! lxml's shape and its serialisation, compared with parsel's.

use fastrand::Rng;

use super::super::super::Shape;
use super::super::super::tests::corpus::*;
use super::super::super::tests::parsel::{assert_same_answers, cases};

fn assert_same_trees(pages: &[String]) {
    assert_same_answers(Shape::Lxml, false, pages, &cases("xpath /node()\nxpath //text()\nxpath //@*"));
}

#[test]
fn real_pages_agree() {
    let pages: Vec<String> = real_pages(100).map(|(_, page)| page).collect();
    pages.chunks(200).for_each(assert_same_trees);
}

#[test]
fn soup_agrees() {
    let mut random = Rng::with_seed(1);
    let outline =
        "body div frame frameset head html meta noframes noscript p plaintext script textarea title";
    // Directly inside a frameset, lxml starts a body at a `<` that is text.
    let outline_texts: Vec<&str> = TEXTS.into_iter().filter(|text| !text.contains("< ")).collect();
    for (elements, texts) in [(ELEMENTS, &TEXTS[..]), (TABLES, &TEXTS), (outline, &outline_texts)] {
        assert_same_trees(&Vec::from_iter((0..700 * effort()).map(|_| soup(&mut random, elements, texts))));
    }
}

#[test]
fn broken_syntax_agrees() {
    let mut random = Rng::with_seed(2);
    // After `<p>`, since lxml implies a body even for a first tag that the page ends in.
    let page = |_| format!("<p>{}", jumble(&mut random, &FRAGMENTS, 20));
    assert_same_trees(&Vec::from_iter((0..1000 * effort()).map(page)));
}
