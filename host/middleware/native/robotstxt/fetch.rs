//! Fetches one robots.txt (RFC 9309, section 2.3.1).

use super::rules::{MAX_SIZE, Rules};
use crate::engine::Context;
use crate::middleware::Visit;
use crate::model::{Failure, FailureKind, Request, Source};

/// The RFC asks for at least five.
const MAX_REDIRECTS: usize = 10;

/// The rules for the origin of the request in hand, or why that origin cannot be crawled just now.
pub(super) async fn fetch(context: &Context, visit: &mut Visit) -> Result<Rules, Failure> {
    let mut url = visit.request.url().clone();
    url.set_path("/robots.txt");
    url.set_query(None);
    url.set_fragment(None);
    let mut request = Request::new(url);
    // Its redirects are followed here, whatever has become of the redirect plugin.
    request.meta.set("dont_redirect", true);
    request.meta.set("dont_obey_robotstxt", true);
    request.meta.set("download_maxsize", MAX_SIZE);
    request.meta.set("download_truncate", true);
    let mut chain = Vec::new();
    visit.commit.counts.add("robotstxt/request_count", 1);
    while chain.len() <= MAX_REDIRECTS {
        let own = Visit { may_leave_scope: !chain.is_empty(), ..Visit::new(request) };
        let (sent, response) = match context.fetch_visit(visit, own).await {
            Ok(fetched) => fetched,
            // Only the offline cache drops it, and then nothing else reaches the network either.
            Err(failure) if failure.kind == FailureKind::Dropped => break,
            Err(failure) if failure.kind == FailureKind::Refused && !chain.is_empty() => {
                return Err(Failure::new(
                    FailureKind::HostDown,
                    format!("its redirect was refused: {failure}"),
                ));
            }
            Err(failure) => return Err(failure),
        };
        let (response, status) = (&response, response.status);
        if response.source == Source::Plugin || status.is_server_error() || status == 429 {
            return Err(Failure::new(
                FailureKind::Network,
                format!("it was answered with status {}", status.as_u16()),
            ));
        }
        let Some(next) = response.redirect_target(sent.url()) else {
            visit.commit.counts.add("robotstxt/response_count", 1);
            visit
                .commit
                .counts
                .add_named(format!("robotstxt/response_status_count/{}", status.as_u16()).into(), 1);
            return Ok(if status.is_success() { parse(response.body()) } else { Rules::default() });
        };
        chain.push(sent.url().to_string());
        request = sent.derive(next, None);
        request.meta.set("redirect_urls", chain.clone());
    }
    Ok(Rules::default())
}

/// Windows editors save it as UTF-16.
fn parse(body: &[u8]) -> Rules {
    match encoding_rs::Encoding::for_bom(body).filter(|(encoding, _)| *encoding != encoding_rs::UTF_8) {
        Some((encoding, _)) => Rules::parse(encoding.decode(body).0.as_bytes()),
        None => Rules::parse(body),
    }
}
