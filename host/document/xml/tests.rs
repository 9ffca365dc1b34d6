use fastrand::Rng;

use super::super::tests::corpus::{effort, jumble, real_pages, tree_of};
use super::super::tests::parsel::{assert_same_answers, cases};
use super::super::{Budget, Form, Shape, Tree};

const FEED: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet href="feed.xsl"?><!-- before -->
<feed xmlns="urn:atom" xmlns:media="urn:media" xmlns:unused="urn:unused" xml:lang="en-GB">
  <title type='text'>Tools &amp; more &#233;</title>
  <entry xml:id="first"><link href="/a?x=1&amp;y=2" rel="alternate"/><pubDate>2024</pubDate>
    <media:content width="10" media:url="a.jpg"><media:title>A</media:title></media:content>
    <summary><![CDATA[<b>bold</b>]]> and plain</summary></entry>
  <entry xml:lang="de"><other:content xmlns:other="urn:media" other:url="b.jpg"/><plain xmlns="">x<Price>2.5</Price></plain>
    <dc:creator>Ann</dc:creator><?note keep?></entry>
</feed><!-- after -->"#;

const QUERIES: &str = r#"
xpath /node()
xpath //*
xpath //@*
xpath //text()
xpath //entry
xpath //a:entry/a:link/@href
xpath //m:content
xpath //m:*
xpath //@m:url
xpath //@m:*
xpath //@url
xpath //pubDate/text()
xpath //plain/Price
xpath //*[local-name()='title']/text()
xpath //*[name()='dc:creator']
xpath //*[namespace-uri()='urn:media']
xpath //*[lang('en')]/@*
xpath //processing-instruction()
xpath //processing-instruction('note')
xpath //comment()
xpath name(//*[@width])
xpath local-name(//@m:url)
xpath sum(//Price)
xpath string(//a:summary)
xpath //undeclared:name
css a|entry > a|link::attr(href)
css *|title::text
css m|*
css [m|url]
css media\:content
css dc\:creator::text
css Price
css price
css pubDate::text
css entry link::attr(href)
css :lang(de)
"#;

#[test]
fn queries_on_a_feed_agree_with_parsel() {
    for strip_namespaces in [false, true] {
        assert!(assert_same_answers(Shape::Xml, strip_namespaces, &[FEED.into()], &cases(QUERIES)) > 15);
    }
}

#[test]
fn real_pages_agree_with_parsel() {
    let pages = real_pages(100).map(|(_, page)| page).filter(|page| page.starts_with("<?xml"));
    // Under an XHTML doctype, lxml would write markup in a style of its own.
    let pages = pages.map(|page| page.replacen("DTD XHTML", "DTD Other", 1).replacen("xhtml1-", "other-", 1));
    let queries = cases("xpath /node()\nxpath //h:a/@href\nxpath //h:p");
    assert_eq!(assert_same_answers(Shape::Xml, false, &Vec::from_iter(pages), &queries), 3);
}

#[test]
fn recovery_agrees_with_parsel() {
    #[rustfmt::skip]
    let pieces = [
        "<b>", "</b>", "<c x='1'>", "</c>", "<p:d/>", "<e xmlns:p='urn:p'>", "<f xmlns='urn:f'>", "<g y=\"a\r\n&lt;&z;\"/>",
        "<h i=j>", "<k l>", "<m n='<'/>", "</b c>", "text", " ", "\r\n", "é", "\u{1}", "& ", "&amp;", "&nbsp;", "&q=1",
        "&#65;", "&#0;", "< ", "<![CDATA[<&]]>", "<!--c-->", "<?pi x?>", ">",
    ];
    let openings = ["<a>", "<?xml version='1.0'?>\n<a>", "<!DOCTYPE a SYSTEM 'a.dtd'><a>", "<!--c--><a>", ""];
    let mut random = Rng::with_seed(1);
    let mut page = |_| jumble(&mut random, &openings, 1) + &jumble(&mut random, &pieces, 12);
    let pages: Vec<String> = (0..1500 * effort()).map(&mut page).collect();
    assert_same_answers(Shape::Xml, false, &pages, &cases("xpath /node()\nxpath //text()\nxpath //@*"));
}

#[test]
fn entities_are_never_resolved() {
    let page = r#"<!DOCTYPE a [<!ENTITY x SYSTEM "other.xml"><!ENTITY y "]>yes"><!ENTITY z "&y;&y;">]><a b="&z;">1&x;2&z;3</a>"#;
    let tree = tree_of(page, Shape::Xml);
    assert_eq!(tree.string(Tree::ROOT, Form::Text, &mut Budget::unlimited()).unwrap(), "123");
    assert_eq!(tree.attribute(Tree::ROOT, "b").unwrap(), Some("&z;"));
}
