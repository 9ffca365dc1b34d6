//! A middleware whose hooks do nothing, to measure what calling one costs.

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct Passing;

impl Plugin for Passing {
    const STATELESS: bool = true;
}

impl DownloaderMiddleware for Passing {}

plugin!(Passing: DownloaderMiddleware);
