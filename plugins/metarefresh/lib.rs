//! Follows a page's refresh tag or Refresh header as if it were a temporary redirect.

use crawlbox_sdk::prelude::*;
use crawlbox_sdk::{Hop, Refresh};

#[derive(Deserialize)]
struct MetaRefresh {
    max_delay: f64,
}

impl Plugin for MetaRefresh {
    const STATELESS: bool = true;
}

impl DownloaderMiddleware for MetaRefresh {
    fn part(&self) -> Part {
        Part::at(580).hooks(Hooks::PROCESS_RESPONSE).only_refreshes()
    }

    fn process_response(&mut self, response: &Response) -> Result<Verdict> {
        let from = response.request();
        let Some(Refresh { seconds, url: Some(url) }) = response.refresh() else {
            return Ok(Verdict::Proceed);
        };
        let reloads_itself = urls::canonical(&url) == urls::canonical(&from.url());
        let is_unwanted = from.meta_flag("dont_redirect") || from.method() == "HEAD";
        let to = match from.derive(&url) {
            Ok(to) if seconds < self.max_delay && !reloads_itself && !is_unwanted => to,
            _ => return Ok(Verdict::Proceed),
        };
        to.turn_into_get()?;
        // Unlike an HTTP redirect, this is a step from the page itself.
        if crawl::setting("REFERER_ENABLED") == Some(true) {
            let policy = response.referrer_policy().or_else(|| crawl::setting("REFERRER_POLICY"));
            to.remove_header("referer");
            if let Ok(Some(referrer)) = urls::referrer(&policy.unwrap_or_default(), &from.url(), &url) {
                to.set_header("referer", referrer)?;
            }
        }
        debug!("{} refreshes to {url}", from.url());
        Hop { from, to, reason: "meta refresh", is_permanent: false }.take(
            crawl::setting("REDIRECT_MAX_TIMES").unwrap_or_default(),
            crawl::setting("REDIRECT_PRIORITY_ADJUST").unwrap_or_default(),
        )
    }
}

plugin!(MetaRefresh: DownloaderMiddleware);
