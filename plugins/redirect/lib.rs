//! Follows HTTP redirects as browsers do (the Fetch standard, "HTTP-redirect fetch").

use crawlbox_sdk::Hop;
use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct Redirect {
    max_times: u32,
    priority_adjust: i32,
}

impl Plugin for Redirect {
    const STATELESS: bool = true;
}

fn spider_wants(request: &Request, status: u16) -> bool {
    request.meta_flag("dont_redirect")
        || request.meta_flag("handle_httpstatus_all")
        || request.meta::<Vec<u16>>("handle_httpstatus_list").is_some_and(|list| list.contains(&status))
}

/// The Location as a URL reference: its bytes escaped as they are, whatever their character set.
fn location(response: &Response) -> Option<String> {
    let mut location = String::new();
    for byte in response.header_bytes("location").filter(|value| !value.is_empty())? {
        if byte.is_ascii() { location.push(byte.into()) } else { location += &format!("%{byte:02X}") }
    }
    if let Some((_, fragment)) = response.url().split_once('#').filter(|_| !location.contains('#')) {
        location.extend(["#", fragment]);
    }
    Some(location)
}

impl DownloaderMiddleware for Redirect {
    fn part(&self) -> Part {
        Part::at(600).hooks(Hooks::PROCESS_RESPONSE).only_statuses([301, 302, 303, 307, 308])
    }

    fn process_response(&mut self, response: &Response) -> Result<Verdict> {
        let (from, status) = (response.request(), response.status());
        let location = location(response).filter(|_| !spider_wants(&from, status));
        // Only an http or https URL can be derived.
        let Some(Ok(to)) = location.map(|location| from.derive(&location)) else {
            return Ok(Verdict::Proceed);
        };
        if (status <= 302 && from.method() == "POST") || (status == 303 && !from.is_get_or_head()) {
            to.turn_into_get()?;
        }
        if let (Some(policy), Some(referrer)) = (response.header("referrer-policy"), to.header("referer")) {
            match urls::referrer(&policy, &referrer, &to.url()) {
                Ok(Some(allowed)) => to.set_header("referer", allowed)?,
                Ok(None) => to.remove_header("referer"),
                Err(_) => {}
            }
        }
        debug!("{} redirects ({status}) to {}", from.url(), to.url());
        let hop = Hop { from, to, reason: status, is_permanent: matches!(status, 301 | 308) };
        hop.take(self.max_times, self.priority_adjust)
    }
}

plugin!(Redirect: DownloaderMiddleware);
