//! A plugin's log, and the capture of its stdout and stderr.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;
use tracing::Level;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};

use crate::model::{Name, printable_lines};

const MAX_MESSAGE: usize = 16 << 10;
const MAX_WRITE: usize = 64 << 10;
/// A long message counts as one line for each of so many bytes.
const BYTES_PER_LINE: usize = 256;

/// Cuts a plugin's message to a length that the log can take.
pub fn clipped(message: &str) -> &str {
    &message[..message.floor_char_boundary(MAX_MESSAGE)]
}

pub fn is_shown(level: Level) -> bool {
    tracing::level_filters::LevelFilter::current() >= level
}

/// Logs under a plugin's name, at no more than its rate.
pub struct PluginLog {
    plugin: Name,
    rate: AtomicU32,
    /// When the current second began, and the lines in it.
    second: Mutex<(Instant, u64)>,
}

impl PluginLog {
    pub fn new(plugin: Name, rate: u32) -> Self {
        Self { plugin, rate: rate.into(), second: Mutex::new((Instant::now(), 0)) }
    }

    pub fn set_rate(&self, rate: u32) {
        self.rate.store(rate, Relaxed);
    }

    /// The text of an error, which the host will log. Past the rate it is only the start of its first line.
    pub fn rationed<'a>(&self, error: &'a str) -> &'a str {
        let error = clipped(error);
        if self.admits(error) {
            return error;
        }
        error[..error.floor_char_boundary(BYTES_PER_LINE)].lines().next().unwrap_or_default()
    }

    pub fn write(&self, level: Level, message: &str) {
        let message = clipped(message);
        if !is_shown(level) || !self.admits(message) {
            return;
        }
        let (plugin, message) = (self.plugin.as_str(), printable_lines(message));
        match level {
            Level::ERROR => tracing::error!(plugin, "{message}"),
            Level::WARN => tracing::warn!(plugin, "{message}"),
            Level::INFO => tracing::info!(plugin, "{message}"),
            _ => tracing::debug!(plugin, "{message}"),
        }
    }

    fn admits(&self, message: &str) -> bool {
        let mut second = self.second.lock();
        if second.0.elapsed() >= Duration::from_secs(1) {
            *second = (Instant::now(), 0);
        }
        let (before, rate) = (second.1, u64::from(self.rate.load(Relaxed)));
        second.1 += (message.len() / BYTES_PER_LINE + message.lines().count().max(1)) as u64;
        if before < rate && second.1 >= rate {
            let plugin = self.plugin.as_str();
            tracing::warn!(
                plugin,
                "it logs more than {rate} lines a second (limits.log-rate); the rest are left out"
            );
        }
        before < rate
    }
}

/// One of a guest's output streams. Each line goes to its log.
#[derive(Clone)]
pub struct Capture(Arc<Lines>);

struct Lines {
    log: Arc<PluginLog>,
    unfinished: Mutex<Vec<u8>>,
}

impl Capture {
    pub fn new(log: Arc<PluginLog>) -> Self {
        Self(Arc::new(Lines { log, unfinished: Mutex::default() }))
    }

    fn take(&self, bytes: &[u8]) {
        let mut line = self.0.unfinished.lock();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            line.extend_from_slice(piece);
            if piece.ends_with(b"\n") || line.len() >= MAX_MESSAGE {
                self.0.log_line(&mut line);
            }
        }
    }
}

impl Lines {
    fn log_line(&self, line: &mut Vec<u8>) {
        if !line.trim_ascii().is_empty() {
            self.log.write(Level::INFO, &String::from_utf8_lossy(line.trim_ascii_end()));
        }
        line.clear();
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.log_line(&mut self.unfinished.lock());
    }
}

impl IsTerminal for Capture {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Capture {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }
}

#[async_trait::async_trait]
impl Pollable for Capture {
    async fn ready(&mut self) {}
}

impl OutputStream for Capture {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        if bytes.len() > MAX_WRITE {
            return Err(StreamError::trap("it wrote more than check-write allows"));
        }
        self.take(&bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_WRITE)
    }
}

impl tokio::io::AsyncWrite for Capture {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<std::io::Result<usize>> {
        self.take(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<std::io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<std::io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
