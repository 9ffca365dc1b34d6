//! Gives a request the timeout that its meta asks for. The downloader gives all others that of the settings.

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct DownloadTimeout {
    seconds: f64,
}

impl Plugin for DownloadTimeout {
    const STATELESS: bool = true;
    /// The key was already held to the limit when a plugin without this grant set it.
    const WANTED_GRANTS: &[&str] = &["limits"];
}

impl DownloaderMiddleware for DownloadTimeout {
    fn part(&self) -> Part {
        Part::at(350).hooks(Hooks::PROCESS_REQUEST).only_with_meta(&["download_timeout"])
    }

    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        request.set_timeout(request.meta("download_timeout").unwrap_or(self.seconds));
        Ok(Verdict::Proceed)
    }
}

plugin!(DownloadTimeout: DownloaderMiddleware);
