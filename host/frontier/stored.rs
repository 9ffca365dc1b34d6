//! A request as jobs keep it. A change to these bytes needs a new format number in host/job/record.rs.

use std::borrow::Cow;
use std::time::Duration;

use crate::Result;
use crate::error::Explain;
use crate::model::{Dedupe, Request, RequestDetails, secrets};

/// The meta key with a URL that holds a secret, masked. Whoever lists a job's requests does not know its secrets.
const MASKED_URL: &str = "_masked_url";

/// Adds a request to some bytes.
pub fn encode(request: &Request, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let (url, mut details) = (request.url().as_str(), Cow::<RequestDetails>::Borrowed(request));
    match secrets::masked(url) {
        Cow::Owned(masked) => details.to_mut().meta.set(MASKED_URL, masked),
        // A redirect inherits its meta.
        _ if secrets::exist() && request.meta.flag(MASKED_URL) => details.to_mut().meta.remove(MASKED_URL),
        _ => {}
    }
    postcard::to_extend(&(url, &*details), &mut bytes).or_failed(|| format!("queueing {url}"))?;
    Ok(bytes)
}

/// The URL of a stored request, as it may be shown.
pub fn shown_url(request: &Request) -> String {
    request.meta.get(MASKED_URL).unwrap_or_else(|| request.url().to_string())
}

pub fn decode(bytes: &[u8]) -> Result<Request> {
    let reading = || "the job is damaged: reading a queued request".to_owned();
    let (url, details): (&str, RequestDetails) = postcard::from_bytes(bytes).or_failed(reading)?;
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
