//! The spider behind `crawlbox crawl URL`: visits each link in scope once and emits an item per page.

mod fields;

use crawlbox_sdk::prelude::*;
use fields::{Field, Row};

const ERRBACK: &str = "failed";

#[derive(Deserialize, Default)]
#[serde(default)]
struct Follow {
    fields: Vec<Field>,
    each: Option<String>,
    follow: Vec<String>,
    allow: Vec<String>,
    deny: Vec<String>,
    #[serde(skip)]
    links: Links,
}

impl Plugin for Follow {
    const STATELESS: bool = true;

    fn open(&mut self) -> Result {
        fields::check(&self.fields, self.each.as_deref())?;
        self.links = Links::default().within(&self.follow).allow(&self.allow).deny(&self.deny);
        self.links.check()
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

impl Follow {
    fn emit_page(&self, page: &Response, url: &str) -> Result {
        let referer = referer_of(&page.request());
        let row = Row::new(url, Some(page.status()), referer.as_deref(), &self.fields);
        let is_markup = || matches!(page.kind().as_str(), "html" | "xml");
        if (self.fields.is_empty() && self.each.is_none()) || !is_markup() {
            return emit(row);
        }
        match &self.each {
            None => emit(row.filled(|selector| page.select(selector))?),
            Some(each) => page
                .select(each)
                .nodes()?
                .iter()
                .try_for_each(|node| emit(row.filled(|selector| node.select(selector))?)),
        }
    }
}

impl Spider for Follow {
    fn start(&mut self) -> Result<Start> {
        for url in crawl::start_urls() {
            prepared(Request::get(&url)?, "").schedule();
        }
        Ok(Start::Done)
    }

    fn parse(&mut self, page: &Response, _: &str) -> Result {
        let url = page.url();
        if (200..300).contains(&page.status()) {
            page.follow_links_like(&self.links, prepared(Request::get(&url)?, &url))?;
        }
        self.emit_page(page, &url)
    }

    fn on_error(&mut self, failure: &Failure, _: &str) -> Result {
        let request = failure.request();
        let url = request.url();
        if let Some(page) = failure.response() {
            return self.emit_page(&page, &url);
        }
        // What a rule kept us from is no page of the crawl. The summary counts it.
        if matches!(failure.kind().as_str(), "robots" | "refused" | "offsite") {
            return Ok(());
        }
        emit(
            Row::new(&url, None, referer_of(&request).as_deref(), &self.fields).with_error(failure.message()),
        )
    }
}

plugin!(Follow: Spider);
