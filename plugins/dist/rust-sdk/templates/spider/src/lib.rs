//! Emits each page's title and follows its link to the next page.

// Sends `println!` and its kin to the log.
#[allow(unused_imports)]
#[macro_use]
extern crate crawlbox_sdk;

use crawlbox_sdk::prelude::*;

/// Its fields are read from its config.
#[derive(Deserialize)]
struct Titles {}

impl Plugin for Titles {
    const STATELESS: bool = true;
}

impl Spider for Titles {
    fn parse(&mut self, page: &Response, _callback: &str) -> Result {
        emit(json!({ "url": page.url(), "title": page.css("title").get()? }))?;
        page.follow_links(&Links::at("a[rel=next], a.next, .next a"), "")
    }
}

plugin!(Titles: Spider);
