//! Marks and counts every request, and keeps the crawl out of /private.

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct Stamp;

impl Plugin for Stamp {
    const STATELESS: bool = true;
}

impl DownloaderMiddleware for Stamp {
    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        request.set_header("X-Plugin", "stamp")?;
        crawl::count("stamp/requests", 1);
        if urls::split(&request.url())?.path.starts_with("/private") {
            return Ok(Verdict::Discard("private".into()));
        }
        Ok(Verdict::Proceed)
    }
}

plugin!(Stamp: DownloaderMiddleware);
