//! Why one request came to nothing.

use std::fmt;

/// The cause of a [`Failure`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FailureKind {
    /// The name did not resolve.
    Dns,
    /// No connection could be made.
    Connect,
    /// The TLS handshake or the certificate was wrong.
    Tls,
    /// The download took too long.
    Timeout,
    /// The connection broke, or the answer was not HTTP.
    Network,
    /// The body ended early.
    CutBody,
    /// The body's content coding was damaged.
    Undecodable,
    /// The body was over the size limit.
    TooLarge,
    /// The host did not come back, or its robots.txt could not be had.
    HostDown,
    /// The gate did not let the request out.
    Refused,
    /// robots.txt forbids the URL.
    Robots,
    /// The URL is outside the spider's domains.
    Offsite,
    /// A downloader middleware gave the request up.
    Dropped,
    /// A spider middleware kept the response from its callback.
    Rejected,
    /// A plugin returned an error, trapped or overran a limit.
    Plugin,
}

impl FailureKind {
    /// The name that plugins and counters use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Dns => "dns",
            Self::Connect => "connect",
            Self::Tls => "tls",
            Self::Timeout => "timeout",
            Self::Network => "network",
            Self::CutBody => "cut-body",
            Self::Undecodable => "undecodable",
            Self::TooLarge => "too-large",
            Self::HostDown => "host-down",
            Self::Refused => "refused",
            Self::Robots => "robots",
            Self::Offsite => "offsite",
            Self::Dropped => "dropped",
            Self::Rejected => "rejected",
            Self::Plugin => "plugin",
        }
    }

    /// Whether a rule chose this, so that nothing was lost.
    pub fn is_deliberate(self) -> bool {
        matches!(self, Self::Refused | Self::Robots | Self::Offsite | Self::Dropped | Self::Rejected)
    }
}

/// Why a request did not reach its callback, or why the callback failed.
#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    /// The cause, for programs.
    pub kind: FailureKind,
    /// The cause, for people.
    pub message: String,
    /// Whether a plugin trapped or overran a limit, so that its instance was rebuilt.
    pub is_trap: bool,
}

impl Failure {
    /// A failure of this kind.
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), is_trap: false }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
