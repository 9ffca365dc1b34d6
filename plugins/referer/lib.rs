//! Tells each request which page it came from, as far as the Referrer Policy standard allows.

use crawlbox_sdk::prelude::*;

const BROWSERS_DEFAULT: &str = "strict-origin-when-cross-origin";
/// Under these, a request for the page's own origin gets the page's whole URL.
const OPEN_AT_HOME: [&str; 5] =
    [BROWSERS_DEFAULT, "no-referrer-when-downgrade", "same-origin", "origin-when-cross-origin", "unsafe-url"];

#[derive(Deserialize)]
struct Referer {
    policy: String,
}

impl Plugin for Referer {
    const STATELESS: bool = true;

    fn open(&mut self) -> Result {
        match urls::referrer(&self.policy, "http://a/", "http://a/") {
            Ok(_) => Ok(()),
            Err(_) => bail!(
                "REFERRER_POLICY must be a policy such as {BROWSERS_DEFAULT} or no-referrer, not {:?}",
                self.policy
            ),
        }
    }
}

/// The URL up to and with the slash that starts its path.
fn origin_of(url: &str) -> &str {
    let path = url.bytes().enumerate().filter(|(_, byte)| *byte == b'/').nth(2);
    path.map_or(url, |(at, _)| &url[..=at])
}

impl SpiderMiddleware for Referer {
    fn part(&self) -> Part {
        Part::at(700).hooks(Hooks::PROCESS_SPIDER_OUTPUT).only_requests()
    }

    fn process_spider_output(&mut self, _: &Request, page: Option<&Response>, output: &mut Output) -> Result {
        let Some(page) = page else { return Ok(()) };
        let (source, pages_own) = (page.url(), page.referrer_policy());
        let policy = pages_own.as_deref().unwrap_or(&self.policy);
        // Most links stay at home, and need no URL parsed.
        let is_sent_whole = OPEN_AT_HOME.contains(&policy) && source.len() <= 4096 && !source.contains('#');
        for request in &output.requests {
            let (target, own) = (request.url(), request.meta::<String>("referrer_policy"));
            if own.is_none() && is_sent_whole && target.starts_with(origin_of(&source)) {
                request.set_default_header("referer", &source)?;
            } else {
                let by_own = own.as_ref().and_then(|own| urls::referrer(own, &source, &target).ok());
                if let Some(referrer) = by_own.map_or_else(|| urls::referrer(policy, &source, &target), Ok)? {
                    request.set_default_header("referer", referrer)?;
                }
            }
            // A redirect to another origin cuts the header again, by this key.
            if own.is_none() && policy != BROWSERS_DEFAULT {
                request.set_meta("referrer_policy", policy)?;
            }
        }
        Ok(())
    }
}

plugin!(Referer: SpiderMiddleware);
