//! How large the body of one response may be.

use crate::config::Settings;
use crate::config::table::network;
use crate::model::{Failure, FailureKind, Request};

/// The most bytes of a body, as sent and as decoded.
#[derive(Debug, Clone, Copy)]
pub struct SizeLimit {
    /// The limit.
    pub bytes: usize,
    /// Whether the start of a longer body will do.
    pub truncates: bool,
}

impl SizeLimit {
    /// The limit of the settings.
    pub fn new(settings: &Settings) -> Self {
        let bytes = usize::try_from(settings.get(&network::MAX_SIZE)).ok().filter(|bytes| *bytes > 0);
        Self { bytes: bytes.unwrap_or(usize::MAX), truncates: false }
    }

    /// The limit for one request, whose meta may give its own. The sandbox caps that unless it is granted.
    pub fn for_request(self, request: &Request) -> Self {
        let own = request.meta.get::<f64>("download_maxsize").filter(|own| *own >= 1.0);
        Self {
            bytes: own.map_or(self.bytes, |own| own as usize),
            truncates: request.meta.flag("download_truncate"),
        }
    }

    /// Whether enough of a body that may be truncated is there. Any other fails when it is over the limit.
    pub fn is_reached(self, size: usize) -> Result<bool, Failure> {
        if size <= self.bytes || self.truncates {
            return Ok(size > self.bytes);
        }
        let why =
            format!("the body is over the limit of {} bytes; raise {}", self.bytes, network::MAX_SIZE.0.name);
        Err(Failure::new(FailureKind::TooLarge, why))
    }
}
