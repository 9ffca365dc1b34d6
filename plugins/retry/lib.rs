//! Tries a request again after a failure that may pass, waiting longer each time or as long as the server asks.

use std::time::UNIX_EPOCH;

use crawlbox_sdk::prelude::*;

const PASSING_FAILURES: [&str; 6] = ["dns", "connect", "timeout", "network", "cut-body", "undecodable"];
const LONGEST_BACKOFF: f64 = 30.0;

#[derive(Deserialize)]
struct Retry {
    times: u32,
    statuses: Vec<u16>,
    priority_adjust: i32,
    backoff: f64,
}

impl Plugin for Retry {
    const STATELESS: bool = true;
}

impl Retry {
    fn retry(&self, request: &Request, reason: &str, least_wait: f64) -> Result<Verdict> {
        if request.meta_flag("dont_retry") {
            return Ok(Verdict::Proceed);
        }
        let times = request.meta::<u32>("retry_times").unwrap_or(0).saturating_add(1);
        if times > request.meta("max_retry_times").unwrap_or(self.times) {
            crawl::count("retry/max_reached", 1);
            return Ok(Verdict::Proceed);
        }
        let backoff = (self.backoff * f64::from(1 << (times - 1).min(20))).min(LONGEST_BACKOFF);
        let jitter = 1.0 + (crawl::random() % 500) as f64 / 1000.0;
        let adjust = request.meta("priority_adjust").unwrap_or(self.priority_adjust);
        let again = request.copy();
        again.set_meta("retry_times", times)?;
        again.set_dedupe(Dedupe::NotThisOnce);
        again.set_priority(request.priority().saturating_add(adjust));
        again.set_delay(least_wait.max(backoff * jitter));
        crawl::count("retry/count", 1);
        crawl::count(&format!("retry/reason_count/{reason}"), 1);
        debug!("retry {times} of {}: {reason}", request.url());
        Ok(Verdict::Reschedule(again))
    }
}

/// The seconds that Retry-After asks for. A date counts by the server's clock (RFC 9110, section 10.2.3).
fn asked_wait(response: &Response) -> Option<f64> {
    let date = |text: &str| {
        Some(httpdate::parse_http_date(text).ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs_f64())
    };
    let now = || response.header("date").and_then(|now| date(&now)).unwrap_or_else(crawl::now);
    let value = response.header("retry-after")?;
    value.parse().ok().or_else(|| Some(date(&value)? - now())).filter(|seconds| *seconds > 0.0)
}

/// A status as Scrapy's counters name it.
fn reason(status: u16) -> String {
    let phrase = match status {
        403 => "Forbidden",
        404 => "Not Found",
        408 => "Request Time-out",
        429 => "Too Many Requests",
        500 => "Internal Server Error",
        502 => "Bad Gateway",
        503 => "Service Unavailable",
        504 => "Gateway Time-out",
        _ => "Unknown Status",
    };
    format!("{status} {phrase}")
}

impl DownloaderMiddleware for Retry {
    fn part(&self) -> Part {
        Part::at(550)
            .hooks(Hooks::PROCESS_RESPONSE | Hooks::PROCESS_EXCEPTION)
            .only_statuses(self.statuses.clone())
    }

    fn process_response(&mut self, response: &Response) -> Result<Verdict> {
        let wait = asked_wait(response).unwrap_or(0.0);
        if wait > 0.0 {
            if wait > crawl::setting("downloader.max-wait").unwrap_or(f64::MAX) {
                warning!(
                    "{} asks for a wait of {} s, more than downloader.max-wait",
                    response.url(),
                    wait as u64
                );
                return Ok(Verdict::Proceed);
            }
            crawl::pause_host(&response.url(), wait);
        }
        self.retry(&response.request(), &reason(response.status()), wait)
    }

    fn process_exception(&mut self, failure: &Failure) -> Result<Verdict> {
        match failure.kind().as_str() {
            kind if PASSING_FAILURES.contains(&kind) => self.retry(&failure.request(), kind, 0.0),
            _ => Ok(Verdict::Proceed),
        }
    }
}

plugin!(Retry: DownloaderMiddleware);
