//! `--urls`, and files as people save them.

use std::io::Write;

use super::*;

fn any_page() -> Site {
    let site = Site::new();
    site.route("*", page("", ["/linked"]));
    site
}

#[test]
fn a_list_as_people_save_it_works_and_a_bad_line_is_named() {
    let (site, scratch) = (any_page(), Scratch::new());
    let [a, b, c] = ["/a", "/b", "/c"].map(|path| site.url(path));
    let list = format!("\u{feff}{a}\r\n\r\n# a note\r\n \t{b} \r\nhttp://[bad\r\n\"{c}\"\r\n{a}");
    scratch
        .write("utf8.txt", &list)
        .write("utf16.txt", Vec::from_iter(list.encode_utf16().flat_map(u16::to_le_bytes)));
    for name in ["utf8.txt", "utf16.txt"] {
        assert_eq!(
            scratch.crawl(&["--urls", name, "--no-follow"]).says("line 5").paths(),
            ["/a", "/b", "/c"]
        );
    }
    scratch.crawl(&["--urls", "missing.txt"]).exits(2).says("missing.txt");
}

#[test]
fn a_pipe_is_crawled_as_its_lines_arrive() {
    let (site, scratch) = (any_page(), Scratch::new());
    let mut command = scratch.command(&["crawl", "--urls", "-", "--no-follow"]);
    command.stdin(std::process::Stdio::piped());
    let mut running = scratch.spawn(command);
    let mut pipe = running.child.stdin.take().unwrap();
    for path in ["/a", "/b"] {
        writeln!(pipe, "{}", site.url(path)).unwrap();
        eventually("the line is crawled", || !site.asked(path).is_empty());
    }
    drop(pipe);
    assert_eq!(running.wait().exits(0).paths(), ["/a", "/b"]);
}

#[test]
fn a_config_as_people_save_it_works() {
    let (site, scratch) = (any_page(), Scratch::new());
    scratch.write("saved.toml", "\u{feff}\r\n  USER_AGENT = \"mine\"  \r\n\r\n[downloader]\r\nper-host = 1");
    scratch.crawl(&[&site.url("/"), "-c", "saved.toml"]).exits(0);
    assert_eq!(site.asked("/")[0].header("user-agent"), Some("mine"));
}
