//! How large the body of one response may be.

use crate::config::Settings;
use crate::config::table::network;
use crate::model::{Failure, FailureKind, Request};

/// The most bytes of a body, as sent and as decoded.
#[derive(Debug, Clone, Copy)]
pub struct SizeLimit(pub usize);

impl SizeLimit {
    /// The limit of the settings.
    pub fn new(settings: &Settings) -> Self {
        Self::of(settings.get(&network::MAX_SIZE))
    }

    fn of(bytes: u64) -> Self {
        Self(usize::try_from(bytes).ok().filter(|bytes| *bytes > 0).unwrap_or(usize::MAX))
    }

    /// The limit for one request, whose meta may give its own. The sandbox caps that unless it is granted.
    pub fn for_request(self, request: &Request) -> Self {
        request
            .meta
            .get::<f64>("download_maxsize")
            .filter(|own| *own >= 1.0)
            .map_or(self, |own| Self::of(own as u64))
    }

    /// Fails if a body of this size is over the limit.
    pub fn check(self, size: usize) -> Result<(), Failure> {
        if size <= self.0 {
            return Ok(());
        }
        let why =
            format!("the body is over the limit of {} bytes; raise {}", self.0, network::MAX_SIZE.0.name);
        Err(Failure::new(FailureKind::TooLarge, why))
    }
}
