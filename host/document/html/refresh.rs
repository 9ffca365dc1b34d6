//! The value of a Refresh header or `<meta http-equiv=refresh>` (HTML standard 4.2.5.3).

use super::super::kind::starts_with_ignoring_case;

/// An instruction to load a page after a while.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Refresh<'a> {
    /// The wait in whole seconds: browsers ignore a fraction.
    pub seconds: f64,
    /// The URL as written, or `None` for the same page.
    pub url: Option<&'a str>,
}

/// Reads a value such as `5; url=/next`, or gives `None` where a browser would ignore it.
pub fn parse_refresh(value: &str) -> Option<Refresh<'_>> {
    let value = value.trim_ascii_start();
    let (time, rest) =
        value.split_at(value.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(value.len()));
    if time.is_empty() || rest.starts_with(|c: char| !matches!(c, ';' | ',') && !c.is_ascii_whitespace()) {
        return None;
    }
    let seconds = time.split('.').next()?.parse::<f64>().map_or(0.0, |seconds| seconds.min(u32::MAX.into()));
    let rest = rest.trim_ascii_start();
    let rest = rest.trim_prefix([';', ',']).trim_ascii_start();
    let after_label = starts_with_ignoring_case(rest.as_bytes(), "url")
        .then(|| rest[3..].trim_ascii_start().strip_prefix('='))
        .flatten();
    let url = after_label.unwrap_or(rest).trim_ascii();
    let url = match url.chars().next() {
        Some(quote @ ('"' | '\'')) => url[1..].split(quote).next()?,
        _ => url,
    };
    Some(Refresh { seconds, url: Some(url).filter(|url| !url.is_empty()) })
}
