//! The dates of sitemaps: W3C Datetime, from a bare year to fractions of a second.

use std::ops::RangeInclusive;

use crawlbox_sdk::prelude::*;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};

/// The first second of the operator's date.
pub fn earliest(written: &str) -> Result<i64> {
    match seconds(written) {
        Some(seconds) => Ok(*seconds.start()),
        None => bail!("--since {written:?} is not a date; write it like 2026-03-01 or 2026-03-01T12:00:00Z"),
    }
}

/// A date that cannot be read rules nothing out.
pub fn is_before(lastmod: &str, earliest: i64) -> bool {
    seconds(lastmod).is_some_and(|seconds| *seconds.end() < earliest)
}

/// The seconds since 1970 that a date covers. One without a zone is in UTC.
fn seconds(written: &str) -> Option<RangeInclusive<i64>> {
    let written = written.trim();
    let in_utc = |time: DateTime| Offset::UTC.to_timestamp(time).ok().map(Timestamp::as_second);
    let (completion, length) = match written.len() {
        4 => ("-01-01", 1.year()),
        7 => ("-01", 1.month()),
        10 => ("", 1.day()),
        _ => {
            let zoned = written.parse().ok().map(Timestamp::as_second);
            return zoned.or_else(|| in_utc(written.parse().ok()?)).map(|second| second..=second);
        }
    };
    let first: Date = format!("{written}{completion}").parse().ok()?;
    Some(in_utc(first.into())?..=in_utc(first.checked_add(length).ok()?.into())? - 1)
}
