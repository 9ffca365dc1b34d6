//! Streams a body to a file, so that its size costs no memory.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::time::Duration;

use flate2::write::MultiGzDecoder;
use http::HeaderMap;
use http::header::CONTENT_ENCODING;
use sha2::{Digest, Sha256};

use super::explain;
use crate::config::table::output;
use crate::model::{Failure, FailureKind};

/// Where the body of a 2xx response goes in place of memory. Each attempt starts it anew.
#[derive(Debug)]
pub struct Spool {
    file: File,
    max_size: u64,
    idle_timeout: Duration,
    size: u64,
    hash: Sha256,
    is_whole: bool,
    disk_error: Option<io::Error>,
}

impl Spool {
    /// A `max_size` of 0 is no limit.
    pub fn new(file: File, max_size: u64, idle_timeout: Duration) -> Self {
        let max_size = if max_size == 0 { u64::MAX } else { max_size };
        Self { file, max_size, idle_timeout, size: 0, hash: Sha256::new(), is_whole: false, disk_error: None }
    }

    /// The SHA-256 of the body, if all of it is in the file. An error is the disk's, and not the server's.
    pub fn finish(&mut self) -> io::Result<Option<[u8; 32]>> {
        self.disk_error
            .take()
            .map_or_else(|| Ok(self.is_whole.then(|| self.hash.clone().finalize().into())), Err)
    }

    /// Reads the body and undoes its content coding. Adds the bytes that came from the network to `received`.
    pub(super) async fn fill(
        &mut self,
        from: &mut reqwest::Response,
        headers: &mut HeaderMap,
        received: &mut usize,
    ) -> Result<(), Failure> {
        (self.size, self.hash, self.is_whole) = (0, Sha256::new(), false);
        let emptied = self.file.set_len(0).and_then(|()| self.file.rewind());
        self.note(emptied).map_err(|error| self.explain(error))?;
        if from.content_length().is_some_and(|length| length > self.max_size) {
            return Err(self.too_large());
        }
        let coding = headers.remove(CONTENT_ENCODING).map(|coding| coding.as_bytes().to_ascii_lowercase());
        let (idle, most) = (self.idle_timeout, self.max_size);
        let written = match coding.as_deref() {
            Some(b"gzip" | b"x-gzip") => {
                let mut decoder = MultiGzDecoder::new(&mut *self);
                copy(from, &mut decoder, (idle, most), received).await?.and_then(|()| decoder.try_finish())
            }
            Some(b"br" | b"deflate" | b"zstd") => {
                Err(io::Error::other("the server used a coding that was not asked for"))
            }
            _ => copy(from, self, (idle, most), received).await?,
        };
        written.map_err(|error| self.explain(error))?;
        self.is_whole = true;
        Ok(())
    }

    fn note(&mut self, done: io::Result<()>) -> io::Result<()> {
        done.map_err(|error| self.disk_error.insert(error).kind().into())
    }

    fn explain(&self, error: io::Error) -> Failure {
        match &self.disk_error {
            Some(error) => Failure::new(FailureKind::Dropped, format!("the file cannot be written: {error}")),
            None if error.kind() == io::ErrorKind::FileTooLarge => self.too_large(),
            None => Failure::new(FailureKind::Undecodable, format!("the file cannot be decoded: {error}")),
        }
    }

    fn too_large(&self) -> Failure {
        let (limit, setting) = (self.max_size, output::FILES_MAX_SIZE.0.name);
        Failure::new(
            FailureKind::TooLarge,
            format!("the file is over the limit of {limit} bytes; raise {setting}"),
        )
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.size += bytes.len() as u64;
        if self.size > self.max_size {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.hash.update(bytes);
        let written = self.file.write_all(bytes);
        self.note(written).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The outer error is the network's, and the inner one the writer's.
async fn copy(
    from: &mut reqwest::Response,
    to: &mut (impl Write + Send),
    (idle, most): (Duration, u64),
    received: &mut usize,
) -> Result<io::Result<()>, Failure> {
    loop {
        let Ok(chunk) = tokio::time::timeout(idle, from.chunk()).await else {
            let setting = output::FILES_IDLE_TIMEOUT.0.name;
            let why = format!("timed out: nothing came for {idle:?} after {received} bytes ({setting})");
            return Err(Failure::new(FailureKind::Timeout, why));
        };
        let Some(chunk) = chunk.map_err(|error| explain::cut_body(&error, *received))? else {
            return Ok(Ok(()));
        };
        *received += chunk.len();
        // A compressed stream can go on for ever and decode to nothing.
        if *received as u64 > most {
            return Ok(Err(io::ErrorKind::FileTooLarge.into()));
        }
        if let Err(error) = to.write_all(&chunk) {
            return Ok(Err(error));
        }
    }
}
