//! CSS and XPath, compared with parsel.

use fastrand::Rng;

use super::super::super::Shape;
use super::super::super::tests::corpus::{effort, jumble, real_pages};
use super::super::super::tests::parsel::{assert_same_answers, cases};

const SAMPLE: &str = include_str!("sample.html");

#[test]
fn written_queries_agree_on_real_pages() {
    let cases = cases(include_str!("queries.txt"));
    let pages = real_pages(120).map(|(_, page)| page).filter(|page| page.len() < 40_000);
    let pages: Vec<String> = pages.chain([SAMPLE.into()]).collect();
    let fruitful = assert_same_answers(Shape::Lxml, false, &pages, &cases);
    assert!(fruitful > 300, "only {fruitful} of {} queries found anything", cases.len());
}

#[test]
fn random_paths_agree() {
    #[rustfmt::skip]
    let axes = [
        "/", "//", "/ancestor::", "/ancestor-or-self::", "/descendant::", "/descendant-or-self::", "/following::",
        "/following-sibling::", "/parent::", "/preceding::", "/preceding-sibling::", "/self::",
    ];
    let tests = ["*", "*", "node()", "text()", "li", "p", "div", "a"];
    let predicates =
        ["", "", "", "[1]", "[2]", "[last()]", "[@class]", "[a]", "[position()>1]", "[*][1]", "[not(*)]"];
    let mut random = Rng::with_seed(1);
    let mut lines = String::new();
    for _ in 0..300 * effort() {
        lines += &format!("\nxpath //{}", jumble(&mut random, &tests, 1));
        for _ in 0..random.usize(1..4) {
            lines.extend([&axes[..], &tests, &predicates].map(|choices| jumble(&mut random, choices, 1)));
        }
    }
    assert!(assert_same_answers(Shape::Lxml, false, &[SAMPLE.into()], &cases(&lines)) > 100);
}

#[test]
fn random_selectors_agree() {
    let names = ["*", "*", "li", "p", "div", "a", "ul", "dd", "span"];
    #[rustfmt::skip]
    let conditions = [
        "", "", "", "", ".item", "[href]", ":first-child", ":last-child", ":nth-child(2n)", ":not(.item)", ":has(a)",
        ":has(> * + *)", ":not(div > *)", ":contains(e)", ":empty",
    ];
    let mut random = Rng::with_seed(2);
    let mut lines = String::new();
    for _ in 0..300 * effort() {
        let mut pick = |choices: &[&str]| jumble(&mut random, choices, 1);
        let mut selector = pick(&["", "", "li => "]) + &pick(&names) + &pick(&conditions);
        for _ in 0..2 {
            selector += &(pick(&[" ", " ", " > ", " + ", " ~ ", ", "]) + &pick(&names) + &pick(&conditions));
        }
        lines += &format!("css {selector}{}\n", pick(&["", "::text", " ::text", "::attr(class)"]));
    }
    assert!(assert_same_answers(Shape::Lxml, false, &[SAMPLE.into()], &cases(&lines)) > 50);
}
