//! The cache's files: one for each response, which only its owner can read.

use std::fs::{DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::SystemTime;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use http_cache_semantics::CachePolicy;
use serde::{Deserialize, Serialize};

use crate::model::{Response, Source};

/// Starts each file. A CRC-32 of the rest follows, then the head, then the body as it was sent.
const FORMAT: &[u8] = b"crawlbox cache 1\n";

#[derive(Serialize, Deserialize)]
struct Head {
    stored: SystemTime,
    status: u16,
    headers: Vec<(String, Bytes)>,
    /// As JSON, because its fields describe themselves.
    policy: Option<String>,
}

pub(super) struct Entry {
    pub(super) stored: SystemTime,
    pub(super) response: Response,
    pub(super) policy: Option<CachePolicy>,
}

fn checksum(parts: &[&[u8]]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    parts.iter().for_each(|part| crc.update(part));
    crc.sum().to_le_bytes()
}

impl Entry {
    /// `None` if it is missing, damaged, of another format or longer than `size`.
    pub(super) fn read(path: &Path, size: usize) -> Option<Self> {
        let mut bytes = Vec::with_capacity(size);
        File::open(path).ok()?.take(size as u64).read_to_end(&mut bytes).ok()?;
        let bytes = Bytes::from(bytes);
        let (sum, rest) = bytes.strip_prefix(FORMAT)?.split_first_chunk::<4>()?;
        let (head, body) =
            postcard::take_from_bytes::<Head>(Some(rest).filter(|rest| checksum(&[rest]) == *sum)?).ok()?;
        let mut headers = HeaderMap::new();
        for (name, value) in head.headers {
            headers
                .try_append(HeaderName::try_from(name).ok()?, HeaderValue::from_maybe_shared(value).ok()?)
                .ok()?;
        }
        let response = Response::new(
            Source::Cache,
            StatusCode::from_u16(head.status).ok()?,
            headers,
            bytes.slice_ref(body),
        );
        Some(Self {
            stored: head.stored,
            response,
            policy: head.policy.and_then(|json| serde_json::from_str(&json).ok()),
        })
    }

    /// Replaces the file in one step, so that a reader never sees half of it.
    pub(super) fn write(&self, path: &Path) -> io::Result<()> {
        let headers = self.response.headers().iter();
        let head = Head {
            stored: self.stored,
            status: self.response.status.as_u16(),
            headers: headers
                .map(|(name, value)| (name.to_string(), Bytes::copy_from_slice(value.as_bytes())))
                .collect(),
            policy: self.policy.as_ref().map(serde_json::to_string).transpose()?,
        };
        let (head, body) = (postcard::to_vec(&head).map_err(io::Error::other)?, self.response.body());
        let folder = path.parent().unwrap_or(path);
        DirBuilder::new().recursive(true).create(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&[FORMAT, &checksum(&[&head, body]), &head].concat())?;
        file.write_all(body)?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    }
}
