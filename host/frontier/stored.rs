//! A request as jobs keep it. A change to these bytes needs a new format number in host/job/record.rs.

use std::time::Duration;

use crate::Result;
use crate::error::Explain;
use crate::model::{Dedupe, Request, RequestDetails};

/// Adds a request to some bytes.
pub fn encode(request: &Request, bytes: Vec<u8>) -> Result<Vec<u8>> {
    let parts: (&str, &RequestDetails) = (request.url().as_str(), request);
    postcard::to_extend(&parts, bytes).or_failed(|| format!("queueing {}", request.url()))
}

pub fn decode(bytes: &[u8]) -> Result<Request> {
    let reading = || "the job is damaged: reading a queued request".to_owned();
    let (url, details): (&str, _) = postcard::from_bytes(bytes).or_failed(reading)?;
    Ok(Request::with_details(crate::model::parse_web_url(url, None).or_failed(reading)?, details, None))
}

/// A failed request, ready for as many tries as a new one. Its own mark must not keep it out.
pub fn for_retry(mut request: Request) -> Request {
    request.meta.remove("retry_times");
    request.delay = Duration::ZERO;
    request.dedupe =
        Dedupe { dont_filter: request.dedupe.dont_filter, not_this_once: true, on_arrival: false };
    request
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Cookie, Credential, Fingerprint};

    #[test]
    fn the_bytes_of_format_1_never_change() {
        let mut request = Request::new("http://a.test/p".parse().unwrap());
        request.method = http::Method::POST;
        request.headers.insert("x-a", "b".parse().unwrap());
        request.body = "q=1".into();
        request.cookies.push(Cookie {
            name: "k".into(),
            value: "v".into(),
            domain: Some("d".into()),
            path: None,
        });
        (request.callback, request.errback, request.priority) = ("cb".into(), "eb".into(), -2);
        (request.delay, request.timeout) = (Duration::new(1, 2), Some(Duration::from_secs(3)));
        request.html_only = true;
        request.dedupe.not_this_once = true;
        request.dedupe_key = Some(Fingerprint([7; 20]));
        request.meta.set("m", 1);
        request.spider_data = "s".into();
        request.owners.set(Credential::Cookies, Some("o"));
        let bytes = [
            &b"\x0fhttp://a.test/p\x04POST\x01\x03x-a\x01b\x03q=1\x01\x01k\x01v\x01\x01d\x00\x02cb\x02eb\x03"
                [..],
            b"\x01\x02\x01\x03\x00\x01\x00\x01\x00\x01",
            &[7; 20],
            b"\x01\x01m\x011\x01s\x01\x03\x01o",
        ]
        .concat();
        assert_eq!(encode(&request, Vec::new()).unwrap(), bytes);
        assert_eq!(decode(&bytes).unwrap().into_parts(), request.into_parts());
        assert!((0..bytes.len()).all(|length| decode(&bytes[..length]).is_err()));
    }
}
