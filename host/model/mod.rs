//! The things that a crawl passes around: requests, responses, failures and items.

mod credentials;
mod failure;
mod fingerprint;
mod item;
mod meta;
mod referrer;
mod request;
mod response;
pub mod secrets;
mod stats;
mod text;
mod web_url;

pub use credentials::{Credential, Owners, basic_authorization};
pub use failure::{Failure, FailureKind};
pub use fingerprint::{Fingerprint, canonical_url};
pub use item::Item;
pub use meta::Meta;
pub use referrer::ReferrerPolicy;
pub use request::{Attempt, Cookie, Dedupe, Request, RequestDetails};
pub use response::{Response, Source, header_bytes};
pub use stats::{Change, Counts, Stats};
pub use text::{printable, printable_lines, shortened};
pub use web_url::{host_key, is_within_domain, parse_web_url, same_origin, take_login, web_only};

/// A short string that needs no allocation up to 24 bytes, or when it is static.
pub type Name = compact_str::CompactString;
