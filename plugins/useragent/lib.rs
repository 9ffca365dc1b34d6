//! Gives a User-Agent to each request that has none.

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct UserAgent {
    value: String,
    spiders_own: Option<String>,
}

impl Plugin for UserAgent {
    const STATELESS: bool = true;

    fn open(&mut self) -> Result {
        if let Some(own) = self.spiders_own.take() {
            self.value = own;
        }
        if self.value.contains(char::is_control) {
            bail!("USER_AGENT must be one line of text");
        }
        Ok(())
    }
}

impl DownloaderMiddleware for UserAgent {
    fn part(&self) -> Part {
        Part::at(500)
            .hooks(Hooks::empty())
            .default_header("user-agent", &self.value)
            .when(!self.value.is_empty())
    }
}

plugin!(UserAgent: DownloaderMiddleware);
