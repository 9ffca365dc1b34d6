//! Inputs that the tests share: real manuals, and seeded tag soup.

use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::super::{Bindings, Budget, Document, Kind, NodeId, Query, Shape, Tree, Value};

const MANUALS: [&str; 2] = ["/usr/share/doc/postgresql-doc-15/html", "/usr/share/doc/python3.11/html"];

/// Multiplies the work of the differential tests: set `CRAWLBOX_TEST_EFFORT=100` for a long run.
pub fn effort() -> usize {
    std::env::var("CRAWLBOX_TEST_EFFORT").map_or(1, |effort| effort.parse().expect("the effort is a number"))
}

/// Every `stride`th page of the manuals, and of the folder that `CRAWLBOX_TEST_PAGES` names.
pub fn real_pages(stride: usize) -> impl Iterator<Item = (PathBuf, String)> {
    let mut paths = Vec::new();
    for folder in
        MANUALS.map(PathBuf::from).into_iter().chain(std::env::var_os("CRAWLBOX_TEST_PAGES").map(Into::into))
    {
        assert!(
            folder.is_dir(),
            "{} is missing: install postgresql-doc-15 and python3.11-doc",
            folder.display()
        );
        find_pages(&folder, &mut paths);
    }
    paths.sort();
    paths.into_iter().step_by((stride / effort()).max(1)).map(|path| {
        let page = String::from_utf8_lossy_owned(std::fs::read(&path).unwrap());
        (path, page)
    })
}

fn find_pages(folder: &Path, paths: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            find_pages(&path, paths);
        } else if path.extension().is_some_and(|extension| extension == "html") && path.is_file() {
            paths.push(path);
        }
    }
}

pub fn html(text: &str) -> Document {
    Document::from_text(text.to_owned(), Kind::Html)
}

pub fn tree_of(text: &str, shape: Shape) -> Tree {
    html(text).tree(shape, &mut Budget::unlimited()).unwrap().clone()
}

pub const ELEMENTS: &str = "a address applet area article b base basefont big blockquote body br button caption \
    center code col colgroup dd details dialog dir div dl dt em embed fieldset font form h1 h2 h3 h4 h5 h6 head \
    hr html i iframe image img input keygen legend li link listing marquee menu meta nav nobr noembed noframes \
    noscript object ol optgroup option p param pre rb rp rt rtc ruby s script select small source span strike \
    strong style sub table tbody td textarea tfoot th thead title tr tt u ul xmp my-widget o:p DIV A";
pub const TABLES: &str = "a b caption col colgroup div form i input p table tbody td th thead tr";
pub const FORMATTING: &str = "a b div em font i li nobr object p span table td u";
pub const FOREIGN: &str =
    "a annotation-xml b desc div font foreignObject g math mglyph mi p script style svg table td title";

const ATTRIBUTES: [&str; 18] = [
    " href=/a",
    " href=\"/b?x=1&amp;y=2&copy=3&reg\"",
    " HREF = ' /c\r\n'",
    " class=\"one two\"",
    " class=one",
    " id=x id=y",
    " checked",
    " type=hidden",
    " color=red",
    " encoding=text/html",
    " data-é=\"<é>\"",
    " title='\"&lt;\0'",
    " a= b",
    " =",
    " src=a&amp;b\u{1}c",
    "/",
    " /",
    "\n",
];

pub const TEXTS: [&str; 16] = [
    "x", "word ", " ", "\n", "\r\n", "é", "&amp;", "&notit; ", "&#x41;", "&#32;", "&#150;", "a < b", "&",
    "\0", "<!--c-->", "<?pi?>",
];

/// Pieces of syntax, for pages that keep the tokenizer busy.
#[rustfmt::skip]
pub const FRAGMENTS: [&str; 44] = [
    "<", "<", ">", ">", "</", "/", "<!", "<!--", "-->", "--", "-", "!", "?", "=", "\"", "'", " ", "\n", "\r", "\0",
    "\x0c", "\x0b", "a", "B", "é", "<a ", "href", "href=", "script", "<script>", "</script", "<title>", "</title",
    "&", "&#", "x", "9", "128", ";", "amp", "not", "in", "NotEqualTilde;", "<![CDATA[",
];

/// Random tags and text. Each page uses only a few of `elements`, so that they meet often.
pub fn soup(random: &mut Rng, elements: &str, texts: &[&str]) -> String {
    let all: Vec<&str> = elements.split(' ').collect();
    let names: Vec<&str> = (0..random.usize(2..10)).map(|_| all[random.usize(..all.len())]).collect();
    let mut page = String::from(if random.bool() { "<!DOCTYPE html>" } else { "" });
    for _ in 0..random.usize(1..40) {
        let name = names[random.usize(..names.len())];
        match random.u8(..10) {
            0..5 => {
                page.extend(["<", name]);
                while random.u8(..3) == 0 {
                    page += ATTRIBUTES[random.usize(..ATTRIBUTES.len())];
                }
                page += ">";
            }
            5..8 => page.extend(["</", name, ">"]),
            _ => page += texts[random.usize(..texts.len())],
        }
    }
    page
}

/// Up to `most` random pieces in a row.
pub fn jumble(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(1..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

/// Removes characters from `input` for as long as it still `fails`.
pub fn shrink(input: &str, fails: impl Fn(&str) -> bool) -> String {
    let mut characters: Vec<char> = input.chars().collect();
    for length in (1..=24).rev() {
        let mut at = 0;
        while at + length <= characters.len() {
            let shorter: String = characters[..at].iter().chain(&characters[at + length..]).collect();
            if fails(&shorter) { characters = shorter.chars().collect() } else { at += 1 }
        }
    }
    characters.into_iter().collect()
}

/// The tree as one line a node, each with its depth.
pub fn outline(tree: &Tree) -> Vec<String> {
    use super::super::tree::{Axis, NodeKind};
    let line = |node| {
        let depth = tree.walk(Axis::Ancestor, node).count();
        let text = match tree.kind(node) {
            NodeKind::Element => format!("<{}>", tree.spelling(node)),
            NodeKind::Text => format!("{:?}", tree.value(node)),
            NodeKind::Comment => format!("<!--{:?}-->", tree.value(node)),
            _ => format!("{}={:?}", tree.spelling(node), tree.value(node)),
        };
        format!("{depth} {text}")
    };
    (1..tree.nodes().len() as u32).map(line).collect()
}

/// The nodes that a CSS or XPath query finds from the root.
pub fn select(tree: &Tree, query: &str) -> Vec<NodeId> {
    let query = Query::parse(query).unwrap();
    match tree.select(&query, Tree::ROOT, &Bindings::default(), None, &mut Budget::unlimited()).unwrap() {
        Value::Nodes(nodes) => nodes,
        Value::Scalar(scalar) => panic!("expected nodes, got {scalar:?}"),
    }
}
