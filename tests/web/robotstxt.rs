use super::*;

const RULES: &str = "User-agent: *\nDisallow: /private\n";

fn site_with(robots: Vec<u8>) -> Site {
    let site = Site::new();
    site.route("/robots.txt", robots)
        .route("/", page("home", ["/private", "/a", "/b"]))
        .route("*", leaf("ok"));
    site
}

#[test]
fn it_is_fetched_once_and_obeyed_however_it_is_served() {
    let utf16: Vec<_> = format!("\u{feff}{RULES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let huge = RULES.to_owned() + &"# filler\n".repeat(400_000);
    for robots in [html(format!("\u{feff}{RULES}")), html(utf16), html(huge), redirect(301, "/moved")] {
        let site = site_with(robots);
        site.route("/moved", html(RULES));
        assert_eq!(
            follow(&site, &["REDIRECT_ENABLED=0", "DOWNLOAD_MAXSIZE=1000"]).exits(0).paths(),
            ["/", "/a", "/b"]
        );
        assert_eq!((site.asked("/robots.txt").len(), site.asked("/private").len()), (1, 0));
    }
}

#[test]
fn a_4xx_or_an_endless_redirect_allows_all_and_no_answer_allows_nothing() {
    for robots in [reply(403, &[], RULES), redirect(302, "/robots.txt")] {
        assert_eq!(follow(&site_with(robots), &[]).exits(0).items().len(), 4);
    }
    for robots in [reply(500, &[], ""), reply(429, &[], ""), Vec::new()] {
        let site = site_with(robots);
        assert!(
            follow(&site, &[]).exits(1).item("/")["error"]
                .as_str()
                .unwrap()
                .contains("cannot get robots.txt")
        );
        assert!(site.paths().is_empty());
    }
}

#[test]
fn the_last_good_rules_outlive_a_failed_renewal() {
    let site = site_with(Vec::new());
    in_turn(&site, "/robots.txt", [html(RULES), reply(500, &[], "")]);
    assert_eq!(follow(&site, &["plugins.robotstxt.lifetime=0"]).exits(0).paths(), ["/", "/a", "/b"]);
    assert!(site.asked("/robots.txt").len() > 1);
}

#[test]
fn crawl_delay_sets_the_pace_up_to_the_ceiling() {
    let site = site_with(html("User-agent: crawlbox\nCrawl-delay: 0.3\nUser-agent: *\nDisallow: /"));
    assert_eq!(follow(&site, &[]).exits(0).items().len(), 4);
    assert!(seconds_between(&site.asked("/")[0], &site.asked("/b")[0]) > 0.75);
    let site = site_with(html("User-agent: *\nCrawl-delay: 99999"));
    assert!(follow(&site, &[]).item("/a")["error"].as_str().unwrap().contains("downloader.max-wait"));
    assert_eq!(site.paths(), ["/"]);
}
