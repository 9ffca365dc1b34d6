//! Kinds and encodings.

use bytes::Bytes;
use encoding_rs::*;
use url::Url;

use super::super::{Document, Kind};

fn document(body: impl AsRef<[u8]>, content_type: Option<&str>) -> Document {
    let url = Url::parse("http://127.0.0.1/").unwrap();
    Document::new(Bytes::copy_from_slice(body.as_ref()), content_type.map(str::as_bytes), &url)
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn the_header_names_the_kind() {
    for (content_type, kind) in [
        (" TEXT/HTML ; charset=utf-8", Kind::Html),
        ("text/html, text/html", Kind::Html),
        ("text/html charset=utf-8", Kind::Html),
        ("application/xhtml+xml", Kind::Html),
        ("text/xml", Kind::Xml),
        ("image/svg+xml", Kind::Xml),
        ("text/plain", Kind::Text),
        ("application/ld+json", Kind::Text),
        ("image/png", Kind::Binary),
    ] {
        assert_eq!(document("<p>", Some(content_type)).kind(), kind, "{content_type}");
    }
}

#[test]
fn the_body_shows_the_kind_when_the_header_does_not() {
    let bodies: [(&[u8], Kind); 10] = [
        (b"\xef\xbb\xbf\n<!DOCTYPE HTML>", Kind::Html),
        (b"<a href=x>", Kind::Html),
        (&utf16("\u{feff}<html>"), Kind::Html),
        (b"<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'>", Kind::Html),
        (b"<?xml version='1.0'?><rss>", Kind::Xml),
        (b"<abc>", Kind::Text),
        (b"<", Kind::Text),
        (b"", Kind::Text),
        (b"\x89PNG\r\n\x1a\n", Kind::Binary),
        (b"%PDF-1.7", Kind::Binary),
    ];
    for content_type in [None, Some(""), Some("*/*"), Some("html"), Some("application/octet-stream")] {
        for (body, kind) in bodies {
            assert_eq!(document(body, content_type).kind(), kind, "{body:?} as {content_type:?}");
        }
    }
}

#[test]
fn a_byte_order_mark_beats_the_header_which_beats_the_page() {
    let header = Some("text/html; Charset=\"windows-1251\"");
    assert_eq!(document("\u{feff}Привет", header).text(), "Привет");
    assert_eq!(document(utf16("\u{feff}Привет"), header).text(), "Привет");
    let page = WINDOWS_1251.encode("<meta charset=koi8-r>Привет").0;
    assert!(document(&page, header).text().ends_with("Привет"));
    assert_eq!(document(&page, Some("text/html; charset=nonsense")).encoding(), KOI8_R);
}

#[test]
fn the_page_declares_its_encoding() {
    let late = format!("<head><style>{}</style><meta charset=koi8-r>", "p{}".repeat(900));
    let too_late = format!("<body>{}<meta charset=koi8-r>", "<p>text".repeat(900));
    for (page, encoding) in [
        ("<META CHARSET=' GB2312 '>", GBK),
        ("<meta content='text/html; charset = latin1' http-equiv=Content-Type>", WINDOWS_1252),
        ("<meta content='text/html; charset=latin1'>", UTF_8),
        ("<meta charset=nonsense><meta charset=sjis>", SHIFT_JIS),
        ("<!-- <meta charset=sjis> --><script>'<meta charset=sjis>'</script>", UTF_8),
        ("<meta charset=utf-16>", UTF_8),
        ("<meta charset=x-user-defined>", WINDOWS_1252),
        ("<?xml version='1.0' encoding='euc-kr'?><html>", EUC_KR),
        (&late, KOI8_R),
        (&too_late, UTF_8),
    ] {
        assert_eq!(document(page, Some("text/html")).encoding(), encoding, "{page:.80}");
    }
}

#[test]
fn xml_declares_its_encoding() {
    assert!(
        document(b"<?xml version='1.0' encoding='ISO-8859-1'?><a>\xe9", Some("text/xml"))
            .text()
            .ends_with('é')
    );
    assert!(document(utf16("<?xml version='1.0'?><a>é"), Some("text/xml")).text().ends_with('é'));
}

#[test]
fn an_undeclared_encoding_is_guessed() {
    let japanese = "今日は天気がとても良いので、公園へ散歩に行きました。";
    for (text, encoding) in
        [(japanese, SHIFT_JIS), (japanese, UTF_8), ("Сегодня очень хорошая погода", WINDOWS_1251)]
    {
        let document = document(encoding.encode(text).0, Some("text/html"));
        assert_eq!((document.text(), document.encoding()), (text, encoding));
    }
    assert_eq!(document(&japanese.as_bytes()[..10], Some("text/html")).text(), "今日は\u{fffd}");
}

#[test]
fn any_host_may_be_the_hint() {
    for url in
        ["http://example.ru./", "http://пример.рф/", "other://EXAMPLE.RU/", "http://[::1]/", "file:///a"]
    {
        let document = Document::new(Bytes::from_static(b"caf\xe9 au lait"), None, &Url::parse(url).unwrap());
        assert!(document.text().ends_with("au lait"), "{url}");
    }
}

#[test]
fn utf8_is_not_copied() {
    let body = Bytes::from("<p>café");
    let document =
        Document::new(body.clone(), Some(b"text/html"), &Url::parse("http://example.com/").unwrap());
    assert_eq!(document.text().as_ptr(), body.as_ptr());
}

#[test]
fn only_html_has_links() {
    assert_eq!(document("<a href=x>", Some("text/plain")).scan().links().count(), 0);
    assert_eq!(document("<a href=x>", Some("text/html")).scan().links().count(), 1);
}
