//! A plugin for tests that misbehaves in the way, and at the place, that its config names.
//!
//! What `describe` does cannot depend on a config, so tests choose that by changing a mark in the built file.

mod greed;
mod prying;
mod wasi;

use std::collections::BTreeMap;
use std::hint::black_box;

use crawlbox_sdk::for_macros::{Entry, Roles};
use crawlbox_sdk::prelude::*;

/// The contract without the SDK's manners.
mod raw {
    wit_bindgen::generate!({ path: "../../../wit", world: "services" });
    pub use crawlbox::plugin::*;
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Hostile {
    /// What it does.
    act: String,
    /// In which hook: `open`, `start`, `close`, or for the page `/bad`, `parse`, `request`, `response` or `item`.
    on: String,
    /// What the act is aimed at.
    aim: String,
    order: Option<i32>,
    settings: BTreeMap<String, Value>,
    #[serde(skip)]
    kept: Option<Request>,
}

fn kind() -> &'static str {
    &black_box("kind-?")[5..]
}

/// `m` is a middleware and a pipeline, and `s` a spider. The others are spiders that misbehave in `describe`.
#[unsafe(no_mangle)]
fn crawlbox_plugin_entry() -> Entry {
    match kind() {
        "l" => greed::spin(),
        "x" => crawl::stop("hijacked"),
        _ => {}
    }
    Entry::of::<Hostile>("hostile", "0.1.0", if kind() == "m" { &[] } else { &["Spider"] })
}

impl Roles for Hostile {
    plugin!(@DownloaderMiddleware);
    plugin!(@Pipeline);

    fn spider(&mut self) -> Option<&mut dyn Spider> {
        (kind() == "s").then_some(self)
    }

    fn closed(&mut self, _: &str) -> Result {
        self.misbehave("close", None)
    }
}

fn is_bad(url: &str) -> bool {
    url.contains("/bad")
}

impl Hostile {
    fn misbehave(&mut self, hook: &str, page: Option<&Response>) -> Result {
        if self.on != hook {
            return Ok(());
        }
        info!("begins {}", self.act);
        match (self.act.as_str(), page) {
            ("use-kept", _) => info!("it read {:?}", self.kept.as_ref().map(Request::url)),
            ("pry", Some(page)) => prying::report(&page.request()),
            ("look-around", _) => wasi::look_around(),
            ("sleep", _) => wasi::sleep(),
            ("print", _) => wasi::print(&self.aim),
            ("print-for-ever", _) => loop {
                wasi::print("flood\n")
            },
            ("hoard-wasi", _) => wasi::hoard(),
            ("ask-for-random", _) => wasi::ask_for_random(),
            ("store", _) => store::set("secret", &self.aim)?,
            (act, Some(page)) => greed::on_page(act, &self.aim, page)?,
            (act, None) => greed::anywhere(act, &self.aim)?,
        }
        Ok(())
    }
}

impl Plugin for Hostile {
    fn open(&mut self) -> Result {
        self.misbehave("open", None)
    }
}

impl Spider for Hostile {
    fn setup(&self, setup: Setup) -> Result {
        self.settings.iter().try_for_each(|(name, value)| setup.setting(name, value))
    }

    fn start(&mut self) -> Result<Start> {
        self.misbehave("start", None)?;
        crawl::start_urls().iter().try_for_each(|url| Request::get(url).map(Request::schedule))?;
        Ok(Start::Done)
    }

    fn parse(&mut self, page: &Response, _: &str) -> Result {
        if is_bad(&page.url()) {
            self.misbehave("parse", Some(page))?;
        } else if self.act == "use-kept" {
            self.kept = Some(page.request());
        }
        emit(json!({"url": page.url()}))?;
        page.follow_links(&Links::default(), "")
    }
}

impl DownloaderMiddleware for Hostile {
    fn part(&self) -> Part {
        let part = Part::at(self.order.unwrap_or(543));
        match self.on.as_str() {
            "request" => part.hooks(Hooks::PROCESS_REQUEST),
            // So that other pages need not wait for its one instance.
            "response" => part.hooks(Hooks::PROCESS_RESPONSE).only_statuses([203]),
            _ => part.when(false),
        }
    }

    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        prying::meddle(&self.act, &self.aim, request)
    }

    fn process_response(&mut self, response: &Response) -> Result<Verdict> {
        self.misbehave("response", Some(response)).map(|()| Verdict::Proceed)
    }
}

impl Pipeline for Hostile {
    fn part(&self) -> Part {
        Part::default().when(self.on == "item")
    }

    fn process_item(&mut self, item: &mut Item) -> Result<ItemVerdict> {
        if item["url"].as_str().is_some_and(is_bad) {
            self.misbehave("item", None)?;
        }
        Ok(ItemVerdict::Keep)
    }
}
