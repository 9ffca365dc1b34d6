//! WARC 1.1 records (ISO 28500:2017), each as one gzip member.

use std::borrow::Cow;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH, HOST, TRANSFER_ENCODING};
use http::{HeaderMap, HeaderName, Method, Version};
use sha1::{Digest, Sha1};
use url::Position;
use uuid::Uuid;

use crate::model::{Credential, Request, Response, secrets};

/// Higher levels cost much more time than they save space.
const LEVEL: Compression = Compression::new(2);
/// The most of a compressed body that is unpacked in order to find secrets in it.
const MAX_UNPACKED: u64 = 256 << 20;
/// Parts of the names under which sites and their APIs pass credentials.
const CREDENTIAL_WORDS: [&str; 10] =
    ["auth", "cookie", "token", "secret", "session", "passw", "-key", "apikey", "csrf", "xsrf"];

struct Record<'a> {
    kind: &'static str,
    id: Uuid,
    date: &'a str,
    /// Whole lines.
    fields: String,
    head: &'a [u8],
    payload: &'a [u8],
}

impl Record<'_> {
    fn add_to(&self, archive: &mut Vec<u8>) {
        let Self { kind, id, date, fields, head, payload } = self;
        let (length, block_digest) = (head.len() + payload.len(), digest(&[head, payload]));
        let header = format!(
            "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <{}>\r\nWARC-Date: {date}\r\n{fields}\
             WARC-Block-Digest: {block_digest}\r\nContent-Length: {length}\r\n\r\n",
            id.urn()
        );
        let mut member = GzEncoder::new(archive, LEVEL);
        let written = [header.as_bytes(), head, payload, b"\r\n\r\n"]
            .iter()
            .try_for_each(|part| member.write_all(part));
        written.and_then(|()| member.try_finish()).expect("writing to memory does not fail");
    }
}

fn digest(parts: &[&[u8]]) -> String {
    let hash = parts.iter().fold(Sha1::new(), |hash, part| hash.chain_update(part)).finalize();
    format!("sha1:{}", data_encoding::BASE32.encode(&hash))
}

/// The record that each run begins with.
pub fn info() -> Vec<u8> {
    let about =
        concat!("software: crawlbox/", env!("CARGO_PKG_VERSION"), "\r\nformat: WARC File Format 1.1\r\n");
    let (date, fields) =
        (&format!("{:.6}", jiff::Timestamp::now()), "Content-Type: application/warc-fields\r\n".into());
    let mut archive = Vec::new();
    Record { kind: "warcinfo", id: Uuid::new_v4(), date, fields, head: about.as_bytes(), payload: &[] }
        .add_to(&mut archive);
    archive
}

/// The records of a response and of its request, without credentials.
pub fn exchange(request: &Request, response: &Response) -> Vec<u8> {
    let now = jiff::Timestamp::now();
    let date = &format!("{:.6}", now.checked_sub(response.latency).unwrap_or(now));
    let target = format!("WARC-Target-URI: {}\r\n", secrets::masked(&request.url()[..Position::AfterQuery]));
    let truncated = |is_cut| if is_cut { "WARC-Truncated: unspecified\r\n" } else { "" };
    let mut archive = Vec::with_capacity(response.body().len() / 3 + 1024);

    let (id, payload) = (Uuid::new_v4(), Payload::of(response));
    let fields = format!(
        "{target}{}{}WARC-Payload-Digest: {}\r\nContent-Type: application/http;msgtype=response\r\n",
        if response.version == Version::HTTP_2 { "WARC-Protocol: h2\r\n" } else { "" },
        truncated(payload.is_left_out),
        digest(&[&payload.bytes]),
    );
    let head = &response_head(request, response, &payload);
    Record { kind: "response", id, date, fields, head, payload: &payload.bytes }.add_to(&mut archive);

    // A request's body is where a login form has its password.
    let fields = format!(
        "{target}WARC-Concurrent-To: <{}>\r\n{}Content-Type: application/http;msgtype=request\r\n",
        id.urn(),
        truncated(!request.body.is_empty()),
    );
    let head = &request_head(request);
    Record { kind: "request", id: Uuid::new_v4(), date, fields, head, payload: &[] }.add_to(&mut archive);
    archive
}

struct Payload<'a> {
    bytes: Cow<'a, [u8]>,
    is_unpacked: bool,
    is_left_out: bool,
}

impl<'a> Payload<'a> {
    /// The body as it was served, unless that could give a secret away.
    fn of(response: &'a Response) -> Self {
        let (body, is_left_out) = (response.body(), response.body_skipped);
        let coding = response.headers().get(CONTENT_ENCODING).filter(|coding| *coding != "identity");
        if coding.is_none() || body.is_empty() || !secrets::exist() {
            return Self { bytes: secrets::blanked(body), is_unpacked: false, is_left_out };
        }
        let mut unpacked = Vec::new();
        match MultiGzDecoder::new(&body[..]).take(MAX_UNPACKED).read_to_end(&mut unpacked) {
            Ok(length) if (length as u64) < MAX_UNPACKED => Self {
                bytes: secrets::blanked(&unpacked).into_owned().into(),
                is_unpacked: true,
                is_left_out,
            },
            _ => Self { bytes: Cow::Borrowed(&[]), is_unpacked: true, is_left_out: true },
        }
    }
}

/// Tools that replay archives read only HTTP/1, so HTTP/2 is written as that.
fn response_head(request: &Request, response: &Response, payload: &Payload) -> Vec<u8> {
    let version = if response.version == Version::HTTP_10 { "1.0" } else { "1.1" };
    let (status, headers) = (response.status, response.headers());
    let line =
        format!("HTTP/{version} {} {}\r\n", status.as_str(), status.canonical_reason().unwrap_or_default());
    // The client has taken the chunks apart, so the framing must describe what is stored.
    let is_reframed = request.method != Method::HEAD
        && (headers.contains_key(TRANSFER_ENCODING) || payload.is_unpacked || payload.is_left_out);
    let is_stale = |name: &HeaderName| {
        (is_reframed && (name == TRANSFER_ENCODING || name == CONTENT_LENGTH))
            || (payload.is_unpacked && name == CONTENT_ENCODING)
    };
    let length =
        if is_reframed { format!("content-length: {}\r\n", payload.bytes.len()) } else { String::new() };
    head(line + &length, headers, |name| name != "www-authenticate" && is_credential(name) || is_stale(name))
}

fn request_head(request: &Request) -> Vec<u8> {
    let url = request.url();
    let mut lines =
        format!("{} {} HTTP/1.1\r\n", request.method, &url[Position::BeforePath..Position::AfterQuery]);
    if !request.headers.contains_key(HOST) {
        lines += &format!("host: {}\r\n", &url[Position::BeforeHost..Position::AfterPort]);
    }
    head(lines, &request.headers, is_credential)
}

fn is_credential(name: &HeaderName) -> bool {
    Credential::of_header(name).is_some() || CREDENTIAL_WORDS.iter().any(|word| name.as_str().contains(word))
}

fn head(first_lines: String, headers: &HeaderMap, is_left_out: impl Fn(&HeaderName) -> bool) -> Vec<u8> {
    let mut head = secrets::masked(&first_lines).as_bytes().to_vec();
    for (name, value) in headers.iter().filter(|(name, _)| !is_left_out(name)) {
        let value =
            if name == CONTENT_LENGTH { value.as_bytes().into() } else { secrets::blanked(value.as_bytes()) };
        for part in [name.as_str().as_bytes(), b": ", &value, b"\r\n"] {
            head.extend_from_slice(part);
        }
    }
    head.extend_from_slice(b"\r\n");
    head
}
