//! Asks for compressed bodies and decodes them, within the size limit and the cap on bytes held.

mod codings;

use std::io::{self, Read};
use std::sync::Arc;

use async_trait::async_trait;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING};
use http::{HeaderMap, HeaderValue};

use super::Opened;
use crate::Result;
use crate::config::table::middleware;
use crate::download::SizeLimit;
use crate::engine::{Context, Reservation};
use crate::middleware::{DownloaderMiddleware, Hooks, Verdict, Visit};
use crate::model::{Failure, FailureKind, Request, Response};
use codings::Coding;

const MAX_CODINGS: usize = 5;
/// How much is decoded between two looks at the limits.
const STEP: usize = 256 << 10;

struct HttpCompression {
    context: Arc<Context>,
    limit: SizeLimit,
    retries_are_on: bool,
}

pub(super) async fn open(context: Arc<Context>) -> Result<Opened> {
    let settings = context.settings();
    let retries_are_on = settings.get(&middleware::RETRY) && settings.get(&middleware::RETRY_TIMES) > 0;
    let middleware = HttpCompression { context, limit: SizeLimit::new(&settings), retries_are_on };
    Ok(Opened::downloader(590, Hooks::PROCESS_REQUEST | Hooks::PROCESS_RESPONSE, middleware))
}

/// The codings, outermost first. Servers also put `identity`, `none` or a character set here, which mean nothing.
fn codings(headers: &HeaderMap) -> Vec<Coding> {
    let names = headers
        .get_all(CONTENT_ENCODING)
        .iter()
        .flat_map(|value| value.as_bytes().split(|byte| *byte == b','));
    names.rev().filter_map(|name| Coding::named(name.trim_ascii())).collect()
}

/// Gives all that can be decoded, and the damage that ended it early.
async fn decode(
    coding: Coding,
    body: &[u8],
    limit: SizeLimit,
    reservation: &mut Reservation,
) -> Result<(Vec<u8>, Option<io::Error>), Failure> {
    let mut decoded = Vec::with_capacity(body.len().saturating_mul(5).min(STEP));
    let mut reader = match coding.reader(body) {
        Ok(reader) => reader,
        Err(damage) => return Ok((decoded, Some(damage))),
    };
    loop {
        let read = reader.by_ref().take(STEP as u64).read_to_end(&mut decoded);
        if limit.is_reached(decoded.len())? || !matches!(read, Ok(STEP)) {
            return Ok((decoded, read.err()));
        }
        reservation.grow(body.len() + decoded.len()).await;
        tokio::task::yield_now().await;
    }
}

impl HttpCompression {
    async fn decode_body(
        &self,
        visit: &mut Visit,
        response: &mut Response,
        codings: &[Coding],
    ) -> Result<(), Failure> {
        let undecodable = |why: &dyn std::fmt::Display| {
            Failure::new(FailureKind::Undecodable, format!("the body cannot be decoded: {why}"))
        };
        if codings.len() > MAX_CODINGS {
            return Err(undecodable(&format!("it has {} content codings", codings.len())));
        }
        let limit = self.limit.for_request(&visit.request);
        let mut reservation = self.context.held.reservation_of(response, visit.is_hosts);
        let mut body = response.body().clone();
        for coding in codings {
            let (decoded, damage) = decode(*coding, &body, limit, &mut reservation).await?;
            match damage {
                Some(damage) if decoded.is_empty() || self.will_be_retried(&visit.request) => {
                    return Err(undecodable(&damage));
                }
                Some(damage) => tracing::warn!(
                    "{} is damaged after {} bytes: {damage}",
                    visit.request.url(),
                    decoded.len()
                ),
                None => {}
            }
            body = decoded.into();
        }
        visit.commit.counts.add("httpcompression/response_count", 1);
        visit.commit.counts.add("httpcompression/response_bytes", body.len());
        response.headers_mut().remove(CONTENT_ENCODING);
        response.set_body(body);
        reservation.attach_to(response);
        Ok(())
    }

    /// A browser shows what it could decode of a damaged body. So do we, once a second try was no better.
    fn will_be_retried(&self, request: &Request) -> bool {
        let meta = &request.meta;
        self.retries_are_on
            && !meta.flag("retry_times")
            && !meta.flag("dont_retry")
            && meta.get("max_retry_times") != Some(0)
    }
}

#[async_trait]
impl DownloaderMiddleware for HttpCompression {
    async fn process_request(&self, visit: &mut Visit) -> Verdict {
        if let Ok(entry) = visit.request.headers.try_entry(ACCEPT_ENCODING) {
            let _ = entry.or_try_insert(const { HeaderValue::from_static("gzip, deflate, br, zstd") });
        }
        Verdict::Proceed
    }

    async fn process_response(&self, visit: &mut Visit, response: &mut Response) -> Verdict {
        let codings = codings(response.headers());
        if codings.is_empty() || response.body().is_empty() {
            return Verdict::Proceed;
        }
        // Boxed, so that the pages that need no decoding do not pay for the size of its future.
        match Box::pin(self.decode_body(visit, response, &codings)).await {
            Ok(()) => {}
            Err(_) if response.is_redirect() => response.set_body(Default::default()),
            Err(failure) => return Verdict::Fail(failure),
        }
        Verdict::Proceed
    }
}
