//! What makes two requests the same. The rule is scrapy-redis's, so that its dedupe sets can be reused.

use std::fmt;

use http::Method;
use percent_encoding::percent_decode;
use sha1::{Digest, Sha1};
use url::{Position, Url};

/// A SHA-1 that stands for a request.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Fingerprint(pub [u8; 20]);

impl Fingerprint {
    /// The fingerprint of a request.
    pub fn of(method: &Method, url: &Url, body: &[u8]) -> Self {
        // Neither a method nor a canonical URL holds anything that JSON would escape.
        let mut json = String::with_capacity(url.as_str().len() + 2 * body.len() + 64);
        json.push_str(r#"{"body": ""#);
        data_encoding::HEXLOWER.encode_append(body, &mut json);
        json.extend([r#"", "method": ""#, method.as_str(), r#"", "url": ""#]);
        push_canonical(&mut json, url);
        json.push_str(r#""}"#);
        Self(Sha1::digest(json).into())
    }

    /// The fingerprint of a plugin's own dedupe key. The prefix keeps it apart from those of requests.
    pub fn of_key(key: &str) -> Self {
        Self(Sha1::new().chain_update("key:").chain_update(key).finalize().into())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&data_encoding::HEXLOWER.encode(&self.0))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The URL as w3lib's `canonicalize_url` gives it, and without a default port.
pub fn canonical_url(url: &Url) -> String {
    let mut canonical = String::with_capacity(url.as_str().len());
    push_canonical(&mut canonical, url);
    canonical
}

fn push_canonical(out: &mut String, url: &Url) {
    out.push_str(&url[..Position::BeforePath]);
    let path = url.path();
    let last_segment = path.rfind('/').unwrap_or(0);
    let (path, parameters) =
        path.split_at(path[last_segment..].find(';').map_or(path.len(), |at| last_segment + at));
    push_path(out, path.as_bytes());
    if parameters.len() > 1 {
        parameters.bytes().for_each(|byte| push_path_byte(out, byte));
    }
    push_query(out, url.query().unwrap_or_default());
}

/// Undoes the escapes that change nothing, and writes the others in one way.
fn push_path(out: &mut String, mut path: &[u8]) {
    while let [byte, rest @ ..] = path {
        let escaped = match rest {
            [high, low, ..] if *byte == b'%' => {
                char::from(*high).to_digit(16).zip(char::from(*low).to_digit(16))
            }
            _ => None,
        };
        match escaped.map(|(high, low)| (high * 16 + low) as u8) {
            Some(meaningful @ (b'/' | b';' | b'%')) => push_escaped(out, meaningful),
            Some(plain) => push_path_byte(out, plain),
            None => push_path_byte(out, *byte),
        }
        path = if escaped.is_some() { &rest[2..] } else { rest };
    }
}

fn push_path_byte(out: &mut String, byte: u8) {
    let is_safe =
        matches!(byte, b'!' | b'$'..=b';' | b'=' | b'@'..=b'[' | b']' | b'_' | b'a'..=b'z' | b'|' | b'~');
    if is_safe { out.push(byte.into()) } else { push_escaped(out, byte) }
}

fn push_query(out: &mut String, query: &str) {
    let decode = |part: &str| percent_decode(part.replace('+', " ").as_bytes()).collect::<Vec<u8>>();
    let fields = query.split('&').filter(|field| !field.is_empty());
    let pairs = fields.map(|field| field.split_once('=').unwrap_or((field, "")));
    let mut pairs: Vec<_> = pairs.map(|(name, value)| (decode(name), decode(value))).collect();
    pairs.sort_unstable();
    for (index, (name, value)) in pairs.iter().enumerate() {
        out.push(if index == 0 { '?' } else { '&' });
        push_form_encoded(out, name);
        out.push('=');
        push_form_encoded(out, value);
    }
}

fn push_form_encoded(out: &mut String, bytes: &[u8]) {
    for &byte in bytes {
        match byte {
            b' ' => out.push('+'),
            b'_' | b'.' | b'-' | b'~' => out.push(byte.into()),
            _ if byte.is_ascii_alphanumeric() => out.push(byte.into()),
            _ => push_escaped(out, byte),
        }
    }
}

fn push_escaped(out: &mut String, byte: u8) {
    out.push_str(percent_encoding::percent_encode_byte(byte));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingerprints_are_those_of_scrapy_redis() {
        for (method, url, body, expected) in [
            (Method::GET, "http://example.com", "", "db723d399cb551c9ef8eca77ed8dbed4a0522b4f"),
            (Method::GET, "http://Example.com/p?b=2&a=1#x", "", "f2afdbda8caee39913318a2f24d376f9f797a939"),
            (Method::POST, "http://example.com/", "a=1", "d800fd4ef446189657f20619372f1a6cc670599f"),
            (Method::GET, "http://example.com:80/?", "", "db723d399cb551c9ef8eca77ed8dbed4a0522b4f"),
        ] {
            assert_eq!(
                Fingerprint::of(&method, &url.parse().unwrap(), body.as_bytes()).to_string(),
                expected
            );
        }
    }

    #[test]
    fn escapes_are_written_in_one_way() {
        for (written, canonical) in [
            ("/a%2fb%3fc%7e%41%25%23%20é|[]^;p=%41", "/a%2Fb%3Fc~A%25%23%20%C3%A9|[]%5E;p=%41"),
            ("/?b=2&a=%zz&c&=d&&e=a+b%20c;x=~*", "/?=d&a=%25zz&b=2&c=&e=a+b+c%3Bx%3D~%2A"),
            ("/?a=%ff&a=%c3%a9&a=z&a==", "/?a=%3D&a=z&a=%C3%A9&a=%FF"),
            ("/a;x/b%3b%40%zz%;", "/a;x/b%3B@%zz%"),
        ] {
            let url = format!("http://e.test{written}").parse().unwrap();
            assert_eq!(canonical_url(&url), format!("http://e.test{canonical}"));
        }
    }
}
