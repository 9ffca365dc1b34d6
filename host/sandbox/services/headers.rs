//! Headers between a guest and a `HeaderMap`.

use ::http::{HeaderMap, HeaderName, HeaderValue};

use super::super::bindings::http::Header;
use crate::model::shortened;

/// Far above real use, and far below where a `HeaderMap` refuses.
const MAX_HEADERS: usize = 1000;

pub fn name(name: &str) -> Option<HeaderName> {
    HeaderName::from_bytes(name.as_bytes()).ok()
}

/// Refuses what could end the header early or start another.
pub fn parse(written: &str, value: Vec<u8>) -> Result<(HeaderName, HeaderValue), String> {
    let name = name(written).ok_or_else(|| format!("{:?} is not a header name", shortened(written)))?;
    let value = HeaderValue::from_maybe_shared(bytes::Bytes::from(value));
    Ok((
        name,
        value.map_err(|_| format!("the header {written} has a line break or another control character"))?,
    ))
}

pub fn put(
    headers: &mut HeaderMap,
    (name, value): (HeaderName, HeaderValue),
    replace: bool,
) -> Result<(), String> {
    if headers.len() >= MAX_HEADERS {
        return Err(format!("a message may have at most {MAX_HEADERS} headers"));
    }
    let put = if replace {
        headers.try_insert(name, value).map(drop)
    } else {
        headers.try_append(name, value).map(drop)
    };
    put.map_err(|cause| cause.to_string())
}

pub fn listed<'a>(headers: impl Iterator<Item = (&'a HeaderName, &'a HeaderValue)>) -> Vec<Header> {
    headers
        .map(|(name, value)| Header { name: name.as_str().into(), value: value.as_bytes().into() })
        .collect()
}
