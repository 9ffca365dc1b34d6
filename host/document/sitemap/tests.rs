use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{SitemapEntry, sitemap};

const PAGES: &str = r#"<?xml version="1.0" encoding="UTF-8"?><?xml-stylesheet href="s.xsl"?><!-- generated -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="x" xmlns:image="i">
  <url>
    <image:image><image:loc>http://example.com/a.png</image:loc></image:image>
    <loc>
      http://example.com/é?a=1&amp;b=2
    </loc>
    <lastmod>2024-05-01</lastmod><changefreq>daily</changefreq><priority>0.8</priority>
    <xhtml:link rel="alternate" hreflang="de" href="http://example.com/de?a&amp;b"/>
  </url>
  <url><lastmod>2024-05-02</lastmod></url>
  <url><loc><![CDATA[http://example.com/b?c&amp;d]]></loc></url>
</urlset>"#;

fn locations(body: impl AsRef<[u8]>) -> Vec<String> {
    sitemap(body.as_ref(), 1 << 20).unwrap().entries.into_iter().map(|entry| entry.loc).collect()
}

fn gzip(body: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(body).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_field_is_read() {
    let first = SitemapEntry {
        loc: "http://example.com/é?a=1&b=2".into(),
        lastmod: Some("2024-05-01".into()),
        changefreq: Some("daily".into()),
        priority: Some("0.8".into()),
        alternates: vec!["http://example.com/de?a&b".into()],
    };
    let second = SitemapEntry { loc: "http://example.com/b?c&amp;d".into(), ..SitemapEntry::default() };
    let read = sitemap(PAGES.as_bytes(), 1 << 20).unwrap();
    assert_eq!((read.is_index, read.entries), (false, vec![first, second]));
}

#[test]
fn an_index_may_use_a_prefix() {
    let index = "<s:sitemapindex xmlns:s='x'><s:sitemap><s:loc>/a.xml</s:loc></s:sitemap></s:sitemapindex>";
    assert!(sitemap(index.as_bytes(), 1000).unwrap().is_index);
    assert_eq!(locations(index), ["/a.xml"]);
}

#[test]
fn the_packaging_does_not_matter() {
    let marked = format!("\u{feff}{PAGES}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let warned = format!("<br />\n<b>Notice</b>: oops<br />\n{PAGES}").into_bytes();
    for body in [gzip(PAGES.as_bytes()), gzip(&gzip(PAGES.as_bytes())), marked.into_bytes(), utf16, warned] {
        assert_eq!(locations(body), locations(PAGES));
    }
}

#[test]
fn sloppy_xml_loses_no_whole_entry() {
    let sloppy =
        "\n <URLSET><url><loc>/a?x=1&copy=2&y</loc><url><loc>/b</url><url><loc/></url><url><loc>/cut";
    assert_eq!(locations(sloppy), ["/a?x=1&copy=2&y", "/b"]);
    let packed = gzip(PAGES.as_bytes());
    assert_eq!(locations(&packed[..packed.len() - 6]), locations(PAGES));
}

#[test]
fn plain_text_lists_one_url_a_line() {
    let list = "\u{feff}# pages\r\nhttp://example.com/a \r\n\r\nnonsense\nHTTPS://example.com/b";
    assert_eq!(locations(list), ["http://example.com/a", "HTTPS://example.com/b"]);
}

#[test]
fn other_bodies_are_no_sitemaps() {
    let bodies: [&[u8]; 5] =
        [b"", b"Not found", b"<html><urlset>", b"<rss><url><loc>x</loc></url></rss>", b"\x1f\x8bxx"];
    for body in bodies {
        assert_eq!(sitemap(body, 1000), None);
    }
}

#[test]
fn inflating_stops_at_the_limit() {
    let packed = gzip(PAGES.as_bytes());
    assert!(sitemap(&packed, PAGES.len()).is_some());
    assert_eq!(sitemap(&packed, PAGES.len() - 1), None);
}
