use super::super::super::tests::corpus::html;
use super::super::LinkKind::*;
use super::super::{Refresh, parse_refresh};

#[test]
fn links_of_every_kind() {
    let document = html(
        "<link rel='Preload StyleSheet' href=a.css><link rel='shortcut icon' href=i.ico><link rel=preconnect href=no>\
         <script src=s.js>'<a href=no>'</script><a href=' /x?a=1&amp;b=2&copy=3'><a name=no><area href=''>\0\
         <iframe src=f></iframe><img src=1.png srcset='2.png 2x, 3,4.png,  5.png 100w,6.png'><!-- <a href=no> -->\
         <video src=v poster=p><source src=m></video><noscript><a href=n></noscript><textarea><a href=no>",
    );
    let links: Vec<_> = document.scan().links().map(|link| (link.href, link.kind)).collect();
    #[rustfmt::skip]
    assert_eq!(links, [
        ("a.css", Style), ("i.ico", Image), ("s.js", Script), (" /x?a=1&b=2&copy=3", Anchor), ("", Anchor),
        ("f", Frame), ("1.png", Image), ("2.png", Image), ("3,4.png", Image), ("5.png", Image), ("6.png", Image),
        ("v", Media), ("p", Image), ("m", Media), ("n", Anchor),
    ]);
}

#[test]
fn rel_and_referrer_policy() {
    let document = html(
        "<a href rel='ugc NOFOLLOW'><a href rel=noreferrer><a href referrerpolicy=no-referrer><a href rel=nofollowing>",
    );
    let flags: Vec<_> = document.scan().links().map(|link| (link.nofollow, link.no_referrer)).collect();
    assert_eq!(flags, [(true, false), (false, true), (false, true), (false, false)]);
}

#[test]
fn a_drawing_that_is_left_open_hides_nothing() {
    let document =
        html("<div><svg><path></div><script>'<a href=no>'</script><svg><title/></svg><a href=yes>");
    assert_eq!(document.scan().links().map(|link| link.href).collect::<Vec<_>>(), ["yes"]);
}

#[test]
fn the_first_real_base_counts() {
    let page = "<!-- <base href=/a> --><template><base href=/b></template><base target=x><p><base href=/c><base href=/d>";
    assert_eq!(html(page).scan().base(), Some("/c"));
}

#[test]
fn the_first_usable_refresh_counts() {
    let document = html(
        "<noscript><meta http-equiv=refresh content='0; url=/no-js'></noscript><meta http-equiv=refresh content=soon>\
         <meta content='3; url=/next?a&amp;b' http-equiv=Refresh><meta http-equiv=refresh content='0; url=/later'>",
    );
    assert_eq!(document.scan().refresh(), Some(Refresh { seconds: 3.0, url: Some("/next?a&b") }));
}

#[test]
fn refresh_values() {
    for (value, expected) in [
        ("5", Some((5.0, None))),
        (" 1.9 ; ", Some((1.0, None))),
        (".5,/a", Some((0.0, Some("/a")))),
        ("0 URL = '/a b' c", Some((0.0, Some("/a b")))),
        ("0;url=\"/a", Some((0.0, Some("/a")))),
        ("0; url.html", Some((0.0, Some("url.html")))),
        ("0; é", Some((0.0, Some("é")))),
        ("0url=/a", None),
        ("-1; url=/a", None),
        ("url=/a", None),
        ("", None),
    ] {
        assert_eq!(parse_refresh(value).map(|refresh| (refresh.seconds, refresh.url)), expected, "{value}");
    }
}

#[test]
fn meta_tags() {
    let document = html(
        "<meta name=ROBOTS content=noindex><meta name=robots content=nofollow><meta name=referrer content=origin>\
         <meta name=referrer content=same-origin><meta name=author content=x>",
    );
    let found = ["robots", "referrer", "fragment", "author"].map(|name| document.scan().meta(name));
    assert_eq!(found, [Some("noindex, nofollow"), Some("same-origin"), None, None]);
}
