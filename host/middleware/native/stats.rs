//! Scrapy's `downloader/*` counters. The bytes that came in are counted by the downloader itself.

use std::sync::Arc;

use async_trait::async_trait;
use compact_str::format_compact;
use http::{Method, StatusCode};
use url::Position;

use super::Opened;
use crate::Result;
use crate::engine::Context;
use crate::middleware::{DownloaderMiddleware, Hooks, Verdict, Visit};
use crate::model::{Failure, Name, Response, header_bytes};

struct Stats;

pub(super) async fn open(_: Arc<Context>) -> Result<Opened> {
    Ok(Opened::downloader(
        850,
        Hooks::PROCESS_REQUEST | Hooks::PROCESS_RESPONSE | Hooks::PROCESS_EXCEPTION,
        Stats,
    ))
}

#[async_trait]
impl DownloaderMiddleware for Stats {
    async fn process_request(&self, visit: &mut Visit) -> Verdict {
        let (request, counts) = (&visit.request, &mut visit.commit.counts);
        let by_method = match &request.method {
            &Method::GET => Name::const_new("downloader/request_method_count/GET"),
            other => format_compact!("downloader/request_method_count/{other}"),
        };
        let first_lines = request.method.as_str().len()
            + request.url()[Position::BeforeHost..Position::AfterQuery].len()
            + "  HTTP/1.1\r\nHost: \r\n".len();
        let credentials =
            request.attempt.credentials.iter().map(|(name, value, _)| name.as_str().len() + value.len() + 4);
        let size =
            first_lines + header_bytes(&request.headers) + credentials.sum::<usize>() + request.body.len();
        counts.add("downloader/request_count", 1);
        counts.add_named(by_method, 1);
        counts.add("downloader/request_bytes", size);
        Verdict::Proceed
    }

    async fn process_response(&self, visit: &mut Visit, response: &mut Response) -> Verdict {
        let by_status = match response.status {
            StatusCode::OK => Name::const_new("downloader/response_status_count/200"),
            other => format_compact!("downloader/response_status_count/{}", other.as_str()),
        };
        visit.commit.counts.add("downloader/response_count", 1);
        visit.commit.counts.add_named(by_status, 1);
        Verdict::Proceed
    }

    async fn process_exception(&self, visit: &mut Visit, failure: &Failure) -> Verdict {
        let by_kind = format_compact!("downloader/exception_type_count/{}", failure.kind.as_str());
        visit.commit.counts.add("downloader/exception_count", 1);
        visit.commit.counts.add_named(by_kind, 1);
        Verdict::Proceed
    }
}
