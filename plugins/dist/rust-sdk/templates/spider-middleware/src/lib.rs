//! Counts the requests and items that the spider puts out. Remove some from the output to drop them.

// Sends `println!` and its kin to the log.
#[allow(unused_imports)]
#[macro_use]
extern crate crawlbox_sdk;

use crawlbox_sdk::prelude::*;

/// Its fields are read from its config.
#[derive(Deserialize)]
struct Tally {}

impl Plugin for Tally {
    const STATELESS: bool = true;
}

impl SpiderMiddleware for Tally {
    fn process_spider_output(&mut self, _: &Request, _: Option<&Response>, output: &mut Output) -> Result {
        crawl::count("{{name}}/requests", output.requests.len() as i64);
        crawl::count("{{name}}/items", output.items.len() as i64);
        Ok(())
    }
}

plugin!(Tally: SpiderMiddleware);
