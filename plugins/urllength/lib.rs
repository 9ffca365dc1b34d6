//! Drops requests with overlong URLs, which mostly come from a site that makes links without end.

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct UrlLength {
    limit: u64,
}

impl Plugin for UrlLength {
    const STATELESS: bool = true;
}

impl SpiderMiddleware for UrlLength {
    fn part(&self) -> Part {
        let output = Part::at(800).hooks(Hooks::PROCESS_SPIDER_OUTPUT).only_requests();
        output.only_urls_longer_than(self.limit).when(self.limit > 0)
    }

    fn process_spider_output(&mut self, _: &Request, _: Option<&Response>, output: &mut Output) -> Result {
        let before = output.requests.len();
        output.requests.retain(|request| request.url().len() as u64 <= self.limit);
        if output.requests.len() < before {
            crawl::count("urllength/request_ignored_count", (before - output.requests.len()) as i64);
        }
        Ok(())
    }
}

plugin!(UrlLength: SpiderMiddleware);
