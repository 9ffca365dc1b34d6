//! An item's files and images.

use sha2::{Digest, Sha256};

use super::*;

fn crawl_images(scratch: &Scratch, site: &Site, more: &[&str]) -> Value {
    let own = [&site.url("/"), "--list", "image_urls=img::attr(src)", "--files", "downloads"];
    scratch.crawl(&[&own[..], more].concat()).exits(0).item("/")
}

fn image(content: impl AsRef<[u8]>) -> Vec<u8> {
    reply(200, &["Content-Type: image/png"], content)
}

#[test]
fn files_get_names_of_the_hosts_and_are_fetched_once() {
    let (site, scratch) = (Site::new(), Scratch::new());
    let large = vec![7; 3 << 20];
    site.route("/", html("<img src=large.png><img src='/..%2f..%2fescape'><img src=/moved>"));
    site.route("/large.png", image(&large))
        .route("/moved", redirect(302, "/small"))
        .route("*", image("small"));
    let item = crawl_images(&scratch, &site, &["-s", "downloader.max-size=1MiB"]);
    let images = item["images"].as_array().unwrap();
    assert_eq!(images.len(), 3, "{item}");
    let hashed = regex::Regex::new(r"^full/[0-9a-f]{40}\.png$").unwrap();
    for (image, content) in images.iter().zip([&large[..], b"small", b"small"]) {
        let path = image["path"].as_str().unwrap();
        assert!(hashed.is_match(path), "{path}");
        assert!(std::fs::read(scratch.path("downloads").join(path)).unwrap() == content);
        assert_eq!(image["checksum"], data_encoding::HEXLOWER.encode(&Sha256::digest(content)));
    }
    let again = crawl_images(&scratch, &site, &[]);
    assert_eq!(again["images"].to_string(), item["images"].to_string().replace("downloaded", "uptodate"));
    assert_eq!(site.asked("/large.png").len(), 1);
}

#[test]
fn a_file_that_cannot_be_had_is_named_in_its_item_and_leaves_nothing() {
    let (site, other, scratch) = (Site::new(), Site::new(), Scratch::new());
    let sources = [&other.url("/a.png"), "/private", "/missing", "/large", "/stalled", "file:///etc/hosts"];
    site.route("/", html(String::from_iter(sources.map(|source| format!("<img src={source}>")))));
    site.route("/robots.txt", html("User-agent: *\nDisallow: /private")).route("/large", image([0; 2000]));
    site.route("/stalled", reply(200, &["Content-Length: 100"], "half"));
    let limits = ["-s", "files.max-size=1000", "-s", "files.idle-timeout=1", "-s", "RETRY_ENABLED=0"];
    let item = crawl_images(&scratch, &site, &limits);
    let causes = ["--allow-host", "robots.txt", "404", "files.max-size", "files.idle-timeout", "file"];
    assert_eq!(item["image_errors"].as_array().unwrap().len(), causes.len(), "{item}");
    for (index, cause) in causes.iter().enumerate() {
        assert!(item["image_errors"][index]["error"].as_str().unwrap().contains(cause), "{cause}: {item}");
    }
    assert!(other.hits().is_empty() && site.asked("/private").is_empty());
    assert_eq!(
        read_with_python(&scratch, "import os; print(sum(len(f) for *_, f in os.walk('downloads')))"),
        "0\n"
    );
}
