//! Makes text from a page or a plugin safe to show.

use std::borrow::Cow;

const QUOTED_LENGTH: usize = 300;

/// Escapes whatever a terminal would act on, line breaks included.
pub fn printable(text: &str) -> Cow<'_, str> {
    // The bidirectional overrides can make a line read as something else.
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_active) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_active(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

/// Like [`printable`], but keeps line breaks, indented so that no line can pass for a log entry.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n    ")
}

/// The start of a text that may be of any length, for quoting in a message.
pub fn shortened(text: &str) -> Cow<'_, str> {
    // Half a secret could not be found later.
    let text = super::secrets::masked(text);
    match text.char_indices().nth(QUOTED_LENGTH) {
        Some((cut, _)) => format!("{}…", &text[..cut]).into(),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_overrides_are_shown_as_text() {
        assert_eq!(printable("a\x1b[2J\u{9b}\r\nb\u{202e}é"), "a\\u{1b}[2J\\u{9b}\\r\\nb\\u{202e}é");
        assert_eq!(printable_lines("one\nERROR two"), "one\n    ERROR two");
    }
}
