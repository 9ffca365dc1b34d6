//! The spider behind `crawlbox crawl URL`: visits each link in scope once and emits an item per page.

mod broken;
mod fields;
mod lastmod;
mod patterns;
mod sitemaps;

use crawlbox_sdk::prelude::*;
use fields::{Field, Matches, Row};
use patterns::Patterns;

/// The host gives the requests of a start list the same one.
const ERRBACK: &str = "failed";

#[derive(Deserialize, Default)]
#[serde(default)]
struct Follow {
    fields: Vec<Field>,
    each: Option<String>,
    markdown: bool,
    follow: Vec<String>,
    no_follow: bool,
    allow: Vec<String>,
    deny: Vec<String>,
    sitemap: bool,
    since: Option<String>,
    check_links: bool,
    only_broken: bool,
    #[serde(skip)]
    links: Vec<Links>,
    #[serde(skip)]
    patterns: Patterns,
    #[serde(skip)]
    earliest: Option<i64>,
    #[serde(skip)]
    matches: Matches,
}

impl Plugin for Follow {
    const STATELESS: bool = true;

    fn open(&mut self) -> Result {
        fields::check(&self.fields, self.each.as_deref(), self.markdown)?;
        self.earliest = self.since.as_deref().map(lastmod::earliest).transpose()?;
        let anchors = Links::default().within(&self.follow).deny(&self.deny);
        let followed = anchors.clone().allow(&self.allow);
        followed.check()?;
        if self.sitemap || self.check_links {
            self.patterns = Patterns::new(&self.allow, &self.deny)?;
        }
        self.links = if self.check_links {
            let embedded = Links::default().kinds(["image", "script", "style", "frame", "media"]);
            vec![anchors.any_host(), embedded.deny(&self.deny).any_host()]
        } else if self.no_follow || (self.sitemap && self.follow.is_empty()) {
            Vec::new()
        } else {
            vec![followed]
        };
        Ok(())
    }

    fn close(&mut self, reason: &str) -> Result {
        if self.check_links && reason != "finished" { broken::mention_unreported() } else { Ok(()) }
    }
}

/// The page that linked to a request travels with it, since its Referer header may be cut or absent.
fn prepared(request: Request, referer: &str) -> Request {
    request.set_errback(ERRBACK);
    request.set_html_only(true);
    request.set_spider_data(referer.as_bytes());
    request
}

fn referer_of(request: &Request) -> Option<String> {
    String::from_utf8(request.spider_data()).ok().filter(|referer| !referer.is_empty())
}

/// What a rule kept us from is no page of the crawl. The summary counts it.
fn is_ruled_out(failure: &Failure) -> bool {
    matches!(failure.kind().as_str(), "robots" | "refused" | "offsite")
}

impl Follow {
    /// A check of links fetches more than the site's own pages, and must not go on from the rest.
    fn is_only_checked(&self, url: &str, referer: Option<&str>) -> bool {
        self.check_links
            && referer.is_some()
            && (self.no_follow || !crawl::in_scope(url) || !self.patterns.admit(url))
    }

    fn handle_page(&mut self, page: &Response) -> Result {
        let (url, status, referer) = (page.url(), page.status(), referer_of(&page.request()));
        if self.check_links && status >= 400 {
            return broken::note(&page.request(), Some(status), format!("HTTP status {status}"));
        }
        let is_own = !self.is_only_checked(&url, referer.as_deref());
        if is_own && (200..300).contains(&status) {
            for links in &self.links {
                page.follow_links_like(links, prepared(Request::get(&url)?, &url))?;
            }
            if self.check_links {
                broken::note_links(page, &self.links)?;
            }
        }
        if self.only_broken {
            return Ok(());
        }
        let row = Row::new(&url, Some(status), referer.as_deref(), &self.fields, self.markdown);
        let wants_content = !self.fields.is_empty() || self.each.is_some() || self.markdown;
        if !(wants_content && is_own && matches!(page.kind().as_str(), "html" | "xml")) {
            return emit(row);
        }
        let Some(each) = &self.each else {
            return emit(
                row.filled(&mut self.matches, |selector| page.select(selector))?.with_markdown(page),
            );
        };
        for node in page.select(each).nodes()? {
            self.matches.note_each();
            emit(row.filled(&mut self.matches, |selector| node.select(selector))?)?;
        }
        Ok(())
    }

    fn handle_failure(&mut self, failure: &Failure) -> Result {
        if let Some(page) = failure.response() {
            return self.handle_page(&page);
        }
        let request = failure.request();
        if is_ruled_out(failure) {
            Ok(())
        } else if self.check_links && failure.kind() != "too-large" {
            broken::note(&request, None, failure.message())
        } else if self.only_broken {
            Ok(())
        } else {
            let (url, referer) = (request.url(), referer_of(&request));
            let row = Row::new(&url, None, referer.as_deref(), &self.fields, self.markdown);
            emit(row.with_error(failure.message()))
        }
    }
}

impl Spider for Follow {
    fn start(&mut self) -> Result<Start> {
        for url in crawl::start_urls() {
            if self.sitemap { sitemaps::start(&url)? } else { prepared(Request::get(&url)?, "").schedule() }
        }
        Ok(Start::Done)
    }

    fn parse(&mut self, page: &Response, callback: &str) -> Result {
        match sitemaps::Step::named(callback) {
            Some(step) => sitemaps::read(step, page, &self.patterns, self.earliest),
            None => self.handle_page(page),
        }
    }

    fn on_error(&mut self, failure: &Failure, _: &str) -> Result {
        let request = failure.request();
        match sitemaps::Step::named(&request.callback()) {
            Some(sitemaps::Step::Listed) | None => self.handle_failure(failure),
            Some(step) => sitemaps::look_further(step, &request),
        }
    }

    fn on_idle(&mut self) -> Result<bool> {
        if self.check_links && !broken::report(&self.fields, self.markdown)? {
            return Ok(true);
        }
        if self.sitemap {
            sitemaps::explain_outcome();
        }
        if !self.only_broken {
            Matches::warn_of_misses(&self.fields, self.each.as_deref());
        }
        Ok(false)
    }
}

/// A redirect to a URL that the crawl has met ends in the frontier, so the spider alone would never learn of it.
impl DownloaderMiddleware for Follow {
    fn part(&self) -> Part {
        let redirects = Part::at(610).hooks(Hooks::PROCESS_RESPONSE).only_statuses([301, 302, 303, 307, 308]);
        redirects.when(self.check_links)
    }

    fn process_response(&mut self, response: &Response) -> Result<Verdict> {
        let from = response.url();
        if let Some(to) = response.header("location").and_then(|location| urls::join(&from, &location).ok()) {
            broken::note_redirect(&from, &to)?;
        }
        Ok(Verdict::Proceed)
    }
}

plugin!(Follow: Spider + DownloaderMiddleware);
