use std::time::{Duration, Instant};

use url::Url;

use super::super::tests::corpus::{ELEMENTS, TEXTS, effort, html, real_pages, soup};
use super::super::{Budget, Document, Error, Kind};
use super::markdown;

fn convert_within(document: &Document, budget: &mut Budget) -> Result<String, Error> {
    markdown(document, &Url::parse("http://example.com/docs/page").unwrap(), budget)
}

fn convert(page: &str) -> String {
    convert_within(&html(page), &mut Budget::unlimited()).unwrap()
}

#[test]
fn structure_is_kept() {
    let page = "<h1>Title<a href=#t>¶</a></h1><p>Some <b>bold</b> <span>and</span> <code>a&lt;b</code></p>\
        <ul><li>one<li>two</ul><div>left</div><div>right</div><pre><code class=language-rust>fn x() {\n}</code></pre>\
        <table><tr><th>k<th>v<tr><td>1<td>2</table>";
    let expected = "# Title\n\nSome **bold** and `a<b`\n\n- one\n- two\n\nleft\n\nright\n\n```rust\nfn x() {\n}\n```\n\n\
        | k | v |\n| - | - |\n| 1 | 2 |";
    assert_eq!(convert(page), expected);
}

#[test]
fn no_cell_is_lost() {
    let rows = "<tr><th>size<td>L<tr><th>colour<td>red";
    assert_eq!(convert(&format!("<table>{rows}")), "|   |   |\n| - | - |\n| size | L |\n| colour | red |");
    assert_eq!(convert("<table><tr><th>a<tfoot><tr><td>b<td>c"), "| a |   |\n| - | - |\n| b | c |");
    assert_eq!(
        convert("<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g"),
        "| a |   | b |\n| - | - | - |\n| c | d | e |\n|   | f | g |"
    );
    assert_eq!(convert("<table><tr><td><h1>layout</h1><td>text"), "# layout\n\ntext");
}

#[test]
fn a_ragged_table_is_not_padded() {
    let page = format!("<table><tr>{}{}", "<th>x".repeat(500), "<tr><td>y".repeat(500));
    assert_eq!(convert(&page).split_whitespace().count(), 1000);
}

#[test]
fn code_holds_only_text() {
    assert_eq!(convert("<pre>\n\nfn <a href=f><b>f</b></a>()</pre>"), "```\n\nfn f()\n```");
}

#[test]
fn links_are_absolute() {
    let page = "<a href=../a>a</a> <img src=b.png alt=b> <a href='javascript:x()'>c</a><img src='data:image/png;base64,AAAA'>";
    assert_eq!(convert(page), "[a](http://example.com/a) ![b](http://example.com/docs/b.png) c");
}

#[test]
fn chrome_is_dropped() {
    let page = "<title>no</title><style>no</style><header>no</header><nav>no</nav><div role=navigation>no</div>\
        <article><header>one</header><script>no</script><p hidden>no</p>two</article><footer>no</footer>";
    assert_eq!(convert(page), "one\n\ntwo");
    assert_eq!(convert("<div>no</div><main><aside>yes</aside></main>"), "yes");
}

#[test]
fn a_long_page_is_the_same_in_pieces() {
    let paragraphs: Vec<String> = (0..9000).map(|number| format!("paragraph {number}")).collect();
    assert_eq!(convert(&format!("<div><p>{}", paragraphs.join("<p>"))), paragraphs.join("\n\n"));
}

#[test]
fn conversion_is_charged() {
    let document = html(&"<p>text".repeat(5000));
    let mut budget = Budget::new(Instant::now() + Duration::from_secs(3600), 500_000);
    assert_eq!(convert_within(&document, &mut budget), Err(Error::OutOfMemory));
}

#[test]
fn other_kinds_are_not_converted() {
    let convert =
        |kind| convert_within(&Document::from_text("<b>".into(), kind), &mut Budget::unlimited()).unwrap();
    assert_eq!([Kind::Text, Kind::Binary].map(convert), ["<b>", ""]);
}

#[test]
fn real_pages_have_content_and_soup_converts() {
    for (path, page) in real_pages(150).filter(|(_, page)| page.contains("<h1") || page.contains("<h2")) {
        assert!(convert(&page).contains("# "), "{} has no heading", path.display());
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 * effort() {
        let page = soup(&mut random, ELEMENTS, &TEXTS);
        assert!(convert(&format!("<p>start</p>{page}")).starts_with("start"), "{page:?}");
    }
}
