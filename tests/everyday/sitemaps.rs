//! `--sitemap`.

use super::*;

fn urlset(site: &Site, entries: &[(&str, &str)]) -> String {
    let entry = |(path, date): &(&str, &str)| {
        format!("<url><loc> {} </loc><lastmod>{date}</lastmod></url>", site.url(path))
    };
    let entries = String::from_iter(entries.iter().map(entry));
    format!(
        "<?xml version='1.0'?><urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</urlset>"
    )
}

#[test]
fn indexes_gzip_and_text_are_known_by_content_and_filtered_by_date() {
    let site = Site::new();
    let index = String::from_iter(
        ["/packed", "/list.xml", "/index"]
            .map(|path| format!("<sitemap><loc>{}</loc></sitemap>", site.url(path))),
    );
    site.route("/robots.txt", html(format!("sitemap: {}\r\n", site.url("/index"))));
    site.route("/index", html(format!("<sitemapindex>{index}</sitemapindex>")));
    let dated = [
        ("/old", "2025-12-31T23:30:00Z"),
        ("/new?a=1&amp;b=2", "2025-12-31T23:30:00-01:00"),
        ("/undated", ""),
    ];
    site.route("/packed", reply(200, &["Content-Type: image/png"], gzipped(&urlset(&site, &dated))));
    site.route("/list.xml", html(format!("\u{feff}{}\r\n\r\n", site.url("/plain"))));
    site.route("*", page("", ["/unlisted"]));
    let paths = |more: &[&str]| crawl(&[&[&site.url("/"), "--sitemap"], more].concat()).exits(0).paths();
    assert_eq!(paths(&[]), ["/new?a=1&b=2", "/old", "/plain", "/undated"]);
    assert_eq!(paths(&["--since", "2026-01-01"]), ["/new?a=1&b=2", "/plain", "/undated"]);
    assert_eq!(paths(&["--allow", "plain|unlisted", "--follow", "a"]), ["/plain", "/unlisted"]);
    crawl(&[&site.url("/"), "--sitemap", "--since", "yesterday"]).exits(2).says("yesterday");
}

#[test]
fn the_usual_path_is_tried_and_having_none_is_said() {
    let site = Site::new();
    site.route("*", leaf(""));
    crawl(&[&site.url("/"), "--sitemap"]).says("no sitemap was found");
    site.route("/sitemap.xml", html(urlset(&site, &[("/page", "")])));
    assert_eq!(crawl(&[&site.url("/"), "--sitemap"]).exits(0).paths(), ["/page"]);
}
