//! Asks for the snapshot that a site offers of a page built by scripts, by the `_escaped_fragment_` scheme.

use crawlbox_sdk::prelude::*;

const PARAMETER: &str = "_escaped_fragment_=";

#[derive(Deserialize)]
struct AjaxCrawl;

impl Plugin for AjaxCrawl {
    const STATELESS: bool = true;
}

/// The request for the snapshot of one state of a page.
fn snapshot(request: &Request, page: &str, state: &str) -> Result<Request> {
    let separator = if page.ends_with('?') {
        ""
    } else if page.contains('?') {
        "&"
    } else {
        "?"
    };
    let mut url = [page, separator, PARAMETER].concat();
    for byte in percent_encoding::percent_decode_str(state) {
        url.extend(percent_encoding::percent_encode(&[byte], ESCAPED));
    }
    let snapshot = request.derive(&url)?;
    snapshot.set_meta("ajax_crawlable", true)?;
    Ok(snapshot)
}

const ESCAPED: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The snapshot in place of a `#!` URL.
fn of_hashbang(request: &Request) -> Result<Option<Request>> {
    let url = request.url();
    let parts = url.split_once('#').and_then(|(page, fragment)| Some((page, fragment.strip_prefix('!')?)));
    parts
        .filter(|(page, _)| !page.contains(PARAMETER))
        .map(|(page, state)| snapshot(request, page, state))
        .transpose()
}

/// The states of one page share a fingerprint, so they must be told apart before they are queued.
fn replace_hashbangs(requests: &mut [Request]) -> Result {
    for request in requests {
        if let Some(snapshot) = of_hashbang(request)? {
            *request = snapshot;
        }
    }
    Ok(())
}

impl DownloaderMiddleware for AjaxCrawl {
    fn part(&self) -> Part {
        Part::at(560).hooks(Hooks::PROCESS_REQUEST | Hooks::PROCESS_RESPONSE).only_statuses([200])
    }

    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        Ok(of_hashbang(request)?.map_or(Verdict::Proceed, Verdict::Reschedule))
    }

    fn process_response(&mut self, response: &Response) -> Result<Verdict> {
        if response.meta_tag("fragment").is_none_or(|content| content.trim() != "!") {
            return Ok(Verdict::Proceed);
        }
        let (request, url) = (response.request(), response.url());
        if request.method() != "GET" || request.meta_flag("ajax_crawlable") || url.contains(PARAMETER) {
            return Ok(Verdict::Proceed);
        }
        Ok(Verdict::Reschedule(snapshot(&request, url.split('#').next().unwrap_or(&url), "")?))
    }
}

impl SpiderMiddleware for AjaxCrawl {
    fn part(&self) -> Part {
        Part::at(560).hooks(Hooks::PROCESS_START_REQUESTS | Hooks::PROCESS_SPIDER_OUTPUT).only_requests()
    }

    fn process_start_requests(&mut self, requests: &mut Vec<Request>) -> Result {
        replace_hashbangs(requests)
    }

    fn process_spider_output(&mut self, _: &Request, _: Option<&Response>, output: &mut Output) -> Result {
        replace_hashbangs(&mut output.requests)
    }
}

plugin!(AjaxCrawl: DownloaderMiddleware + SpiderMiddleware);
