//! A middleware that marks requests. Tests make versions of it by changing the mark in the built file.

use std::hint::black_box;

use crawlbox_sdk::prelude::*;

fn mark() -> &'static str {
    black_box("mark-?")
}

#[derive(Deserialize)]
struct Marker {
    /// Makes an instance that is never freed show in the host's memory.
    #[serde(skip)]
    ballast: Vec<u8>,
}

impl Plugin for Marker {
    fn open(&mut self) -> Result {
        self.ballast = black_box(vec![1; 1 << 20]);
        Ok(())
    }

    fn close(&mut self, reason: &str) -> Result {
        info!("{} closed: {reason}", mark());
        Ok(())
    }
}

impl DownloaderMiddleware for Marker {
    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        request.set_header("x-mark", mark())?;
        Ok(Verdict::Proceed)
    }

    fn process_response(&mut self, response: &Response) -> Result<Verdict> {
        if response.request().header("x-mark").as_deref() != Some(mark()) {
            bail!("a request came back on another chain than it left on");
        }
        Ok(Verdict::Proceed)
    }
}

plugin!(Marker: DownloaderMiddleware);
