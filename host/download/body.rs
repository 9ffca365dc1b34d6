//! Reads a body within its limits of size, time and memory.

use std::pin::Pin;

use bytes::Bytes;
use http::header::{CONTENT_ENCODING, CONTENT_TYPE, TRANSFER_ENCODING};
use http::{HeaderMap, Version};
use tokio::time::{Instant, Sleep};
use url::Url;

use super::{SizeLimit, explain};
use crate::document::{Document, Kind};
use crate::engine::Reservation;
use crate::model::{Failure, FailureKind};

/// From this size on, a body that is not HTML is left out for a request that wants only HTML.
const LARGE: usize = 1 << 20;

/// How the reading of a body ended well.
#[derive(PartialEq)]
pub(super) enum Read {
    Whole,
    Skipped,
}

pub(super) struct BodyReader<'a> {
    pub(super) url: &'a Url,
    pub(super) headers: &'a HeaderMap,
    pub(super) limit: SizeLimit,
    pub(super) html_only: bool,
    pub(super) reservation: Reservation,
    pub(super) received: Received,
}

/// Most bodies come in one piece, which needs no copy.
#[derive(Default)]
pub(super) struct Received {
    only: Bytes,
    joined: Vec<u8>,
}

impl Received {
    fn push(&mut self, chunk: Bytes, expected: usize) {
        if self.bytes().is_empty() && chunk.len() == expected {
            self.only = chunk;
        } else {
            self.joined.reserve(expected.saturating_sub(self.joined.len()));
            self.joined.extend_from_slice(&std::mem::take(&mut self.only));
            self.joined.extend_from_slice(&chunk);
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        if self.joined.is_empty() { &self.only } else { &self.joined }
    }

    pub(super) fn into_bytes(self) -> Bytes {
        if self.joined.is_empty() { self.only } else { self.joined.into() }
    }
}

impl BodyReader<'_> {
    /// The time spent waiting for memory is not the server's, and moves the deadline.
    pub(super) async fn read(
        &mut self,
        from: &mut reqwest::Response,
        mut deadline: Pin<&mut Sleep>,
    ) -> Result<Read, Failure> {
        let declared = from.content_length().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
        let expected = declared.unwrap_or(0);
        if expected >= LARGE && self.html_only && self.declared_kind().is_some_and(|kind| kind != Kind::Html)
        {
            return Ok(Read::Skipped);
        }
        let mut must_sniff = self.html_only;
        if !must_sniff || self.declared_kind().is_some() {
            self.limit.is_reached(expected)?;
        }
        loop {
            let size = self.received.bytes().len();
            let chunk = tokio::select! {
                biased;
                chunk = from.chunk() => chunk,
                () = &mut deadline => {
                    return Err(Failure::new(FailureKind::Timeout, format!("the download timed out after {size} bytes")));
                }
            };
            let chunk = match chunk {
                Ok(Some(chunk)) => chunk,
                Ok(None) => return Ok(Read::Whole),
                Err(error)
                    if declared.is_none()
                        && self.ends_by_closing(from)
                        && explain::is_abrupt_close(&error) =>
                {
                    return Ok(Read::Whole);
                }
                Err(error) => return Err(explain::cut_body(&error, size)),
            };
            let size = size + chunk.len();
            // A declared length is only a claim, and gets no more room ahead than an ordinary page needs.
            self.received.push(chunk, expected.min(LARGE));
            if size >= LARGE && std::mem::take(&mut must_sniff) && !self.may_be_html() {
                return Ok(Read::Skipped);
            }
            if self.limit.is_reached(size)? {
                return Ok(Read::Whole);
            }
            if !self.reservation.try_grow(size) {
                let left = deadline.deadline().saturating_duration_since(Instant::now());
                self.reservation.grow(size).await;
                deadline.as_mut().reset(Instant::now() + left);
            }
        }
    }

    fn ends_by_closing(&self, response: &reqwest::Response) -> bool {
        response.version() <= Version::HTTP_11 && !self.headers.contains_key(TRANSFER_ENCODING)
    }

    fn declared_kind(&self) -> Option<Kind> {
        Kind::declared(self.headers.get_all(CONTENT_TYPE).iter().next_back()?.as_bytes())
    }

    fn may_be_html(&self) -> bool {
        let start = || Bytes::copy_from_slice(&self.received.bytes()[..2048]);
        match self.declared_kind() {
            Some(kind) => kind == Kind::Html,
            None => {
                self.headers.contains_key(CONTENT_ENCODING)
                    || Document::new(start(), None, self.url).kind() == Kind::Html
            }
        }
    }
}
