//! Prints, fails and panics.

#[macro_use]
extern crate crawlbox_sdk;

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct Noisy;

impl Plugin for Noisy {}

impl Spider for Noisy {
    fn parse(&mut self, page: &Response, _: &str) -> Result {
        let url = page.url();
        print!("in two ");
        println!("halves");
        eprintln!("built for {:?}", dbg!(cfg!(target_os = "wasi")));
        if url.ends_with("/wrong") {
            page.css("p[").get()?; // fails here
        }
        assert!(!url.ends_with("/crash")); // crashes here
        emit(json!({ "url": url }))
    }
}

plugin!(Noisy: Spider);
