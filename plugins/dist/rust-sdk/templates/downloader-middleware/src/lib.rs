//! Sets a header on every request.

// Sends `println!` and its kin to the log.
#[allow(unused_imports)]
#[macro_use]
extern crate crawlbox_sdk;

use crawlbox_sdk::prelude::*;

/// Its fields are read from its config.
#[derive(Deserialize)]
struct Stamp {}

impl Plugin for Stamp {
    const STATELESS: bool = true;
}

impl DownloaderMiddleware for Stamp {
    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        request.set_header("X-Plugin", "{{name}}")?;
        Ok(Verdict::Proceed)
    }
}

plugin!(Stamp: DownloaderMiddleware);
