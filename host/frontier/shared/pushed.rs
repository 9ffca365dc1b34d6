//! What other programs push to the start key: a URL, or JSON as scrapy-redis reads it.

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method};
use serde_json::{Map, Value};
use url::form_urlencoded::Serializer;

use crate::job::seed;
use crate::model::{Request, parse_web_url};

/// These take a grant, and whoever can push a URL has none.
const GUARDED_META: [&str; 2] = ["proxy", "dont_obey_robotstxt"];

pub fn request_of(entry: &[u8], spider: &str) -> Result<Request, String> {
    let entry = str::from_utf8(entry).map_err(|_| "it is not UTF-8")?.trim();
    if !entry.starts_with('{') {
        return Ok(seed(parse_web_url(entry, None)?, spider));
    }
    let mut fields: Map<String, Value> =
        serde_json::from_str(entry).map_err(|cause| format!("it is not JSON: {cause}"))?;
    let [url, method, meta] =
        ["url", "method", "meta"].map(|name| fields.shift_remove(name).unwrap_or_default());
    let mut url = parse_web_url(url.as_str().ok_or("it has no \"url\"")?, None)?;
    let method = method.as_str().unwrap_or("GET").to_ascii_uppercase();
    let method: Method = method.parse().map_err(|_| "its \"method\" is no HTTP method")?;

    // The other fields are form data.
    let form = fields.iter().flat_map(|(name, value)| {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        values.iter().map(move |value| (name, value.as_str().map_or_else(|| value.to_string(), Into::into)))
    });
    if method == Method::GET && !fields.is_empty() {
        url.query_pairs_mut().extend_pairs(form.clone());
    }
    let mut request = seed(url, spider);
    if method != Method::GET && !fields.is_empty() {
        request.body = Serializer::new(String::new()).extend_pairs(form).finish().into();
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
    }
    request.method = method;
    for (key, value) in
        meta.as_object().into_iter().flatten().filter(|(key, _)| !GUARDED_META.contains(&key.as_str()))
    {
        request.meta.set(key, value.clone());
    }
    Ok(request)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_gives_method_meta_and_form_data() {
        let json = br#"{"url": "http://a.test/", "method": "post", "meta": {"k": [1], "proxy": "http://b.test"}, "q": ["x y", 2]}"#;
        let request = request_of(json, "shop").unwrap();
        assert_eq!((&request.method, &request.body[..]), (&Method::POST, &b"q=x+y&q=2"[..]));
        assert_eq!(request.meta.iter().collect::<Vec<_>>(), [("k", "[1]")]);
        let request = request_of(br#"{"url": "http://a.test/?a=1", "q": "x"}"#, "shop").unwrap();
        assert_eq!(request.url().as_str(), "http://a.test/?a=1&q=x");
        for bad in [
            &b"\x80\x04pickle"[..],
            b"{",
            b"{}",
            b"file:///etc/hosts",
            br#"{"url": "http://a.test", "method": "a b"}"#,
        ] {
            assert!(request_of(bad, "shop").is_err());
        }
    }
}
