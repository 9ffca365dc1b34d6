//! Values that must not be shown or archived. The list is the process's, as its log is.

use std::borrow::Cow;
use std::sync::LazyLock;

use arc_swap::ArcSwapOption;
use parking_lot::Mutex;
use regex::bytes::{Captures, Regex, RegexBuilder};

const MASK: &[u8] = b"***";

static VALUES: Mutex<Vec<String>> = Mutex::new(Vec::new());
static PATTERN: LazyLock<ArcSwapOption<Regex>> = LazyLock::new(ArcSwapOption::empty);

/// Masks a value from now on: as it is, and as URLs, forms, JSON and HTML escape it.
pub fn add(value: &str) -> Result<(), String> {
    if value.is_empty() {
        return Ok(());
    }
    let mut values = VALUES.lock();
    let mut all: Vec<_> = values.iter().map(String::as_str).chain([value]).collect();
    // Of two that start alike, the longer must be tried first.
    all.sort_by_key(|value| std::cmp::Reverse(value.len()));
    let patterns: Vec<String> = all.iter().map(|value| value.chars().map(spellings).collect()).collect();
    let pattern = RegexBuilder::new(&patterns.join("|")).size_limit(256 << 20).build();
    PATTERN.store(Some(pattern.map_err(|_| "it is too long to be masked")?.into()));
    values.push(value.into());
    Ok(())
}

/// A pattern for one character. Each writer escapes another set, so any of them may be escaped or not.
fn spellings(c: char) -> String {
    if c.is_ascii_alphanumeric() {
        return c.into();
    }
    let (plain, code) = (c.to_string(), u32::from(c));
    let percent: String = plain.bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    let json: String = c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\u{unit:04x}")).collect();
    let named = match c {
        ' ' => r"|\+",
        '&' => "|&amp;",
        '<' => "|&lt;",
        '>' => "|&gt;",
        '"' => "|&quot;",
        '\'' => "|&apos;",
        '\n' => r"|\\n|\n {4}",
        '\r' => r"|\\r",
        '\t' => r"|\\t",
        _ => "",
    };
    format!(r"(?:(?i:{percent}|{json}|&#0*{code};|&#x0*{code:x};){named}|\\?{})", regex::escape(&plain))
}

/// Whether there is anything to mask.
pub fn exist() -> bool {
    PATTERN.load().is_some()
}

/// The text with `***` for each secret.
pub fn masked(text: &str) -> Cow<'_, str> {
    match PATTERN.load().as_ref().map(|pattern| pattern.replace_all(text.as_bytes(), MASK)) {
        Some(Cow::Owned(masked)) => String::from_utf8_lossy_owned(masked).into(),
        _ => text.into(),
    }
}

/// The bytes with a `*` for each byte of a secret, so that lengths and offsets stay true.
pub fn blanked(bytes: &[u8]) -> Cow<'_, [u8]> {
    match PATTERN.load().as_ref() {
        Some(pattern) => pattern.replace_all(bytes, |found: &Captures| vec![b'*'; found[0].len()]),
        None => bytes.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_however_it_is_escaped() {
        let secret = "Zq7 &/\"é+x";
        add(secret).unwrap();
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let in_json = serde_json::to_string(secret).unwrap();
        let others = ["Zq7%20&/%22%c3%a9+x", "Zq7 &amp;/&quot;&#233;+x", r#"Zq7 \u0026\/\"\u00E9+x"#];
        for form in [secret, &in_form, &in_json[1..in_json.len() - 1]].into_iter().chain(others) {
            assert_eq!(masked(&format!("a={form}&b")), "a=***&b", "{form}");
            assert_eq!(blanked(form.as_bytes()), vec![b'*'; form.len()]);
        }
        assert_eq!(masked("Zq7 and more"), "Zq7 and more");
    }
}
