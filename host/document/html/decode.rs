//! Character references, line ends and NULs (HTML standard 13.2.3.5 and 13.2.5.72).

use std::borrow::Cow;

use web_atoms::{C1_REPLACEMENTS, NAMED_ENTITIES};

use super::search::find;
use super::token::Run;

/// Where a piece of text stands, which decides how it is decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// Between tags. NULs are left for the tree builder.
    Text,
    /// In a CDATA section: as text, without references.
    Cdata,
    Attribute,
    /// In `title` and `textarea`.
    Escapable,
    /// In comments, names, scripts and styles: no references.
    Literal,
}

/// Appends the decoded `text` to `output`.
pub fn decode_into(output: &mut String, text: &str, context: Context) {
    let mut done = 0;
    loop {
        let at = find::<false, 3>(text.as_bytes(), done, [b'&', b'\r', 0]);
        output.push_str(&text[done..at]);
        done = at + 1;
        match text.as_bytes()[at..] {
            [] => return,
            [b'\r', b'\n', ..] => {}
            [b'\r', ..] => output.push('\n'),
            [0, ..] if matches!(context, Context::Text | Context::Cdata) => output.push('\0'),
            [0, ..] => output.push(char::REPLACEMENT_CHARACTER),
            _ if matches!(context, Context::Literal | Context::Cdata) => output.push('&'),
            _ => match reference(&text[done..], context, output) {
                Some(length) => done += length,
                None => output.push('&'),
            },
        }
    }
}

/// The decoded value of an attribute of a tag in `input`.
#[inline]
pub fn attribute_value(input: &str, value: Run) -> Cow<'_, str> {
    let text = &input[value.range()];
    if value.plain {
        return Cow::Borrowed(text);
    }
    let mut output = String::with_capacity(text.len());
    decode_into(&mut output, text, Context::Attribute);
    Cow::Owned(output)
}

/// Decodes the reference that `rest` has after its `&`, and gives its length.
#[inline]
fn reference(rest: &str, context: Context, output: &mut String) -> Option<usize> {
    let (character, length) = match rest.as_bytes() {
        [b'a', b'm', b'p', b';', ..] => ('&', 4),
        [b'l', b't', b';', ..] => ('<', 3),
        [b'g', b't', b';', ..] => ('>', 3),
        [b'q', b'u', b'o', b't', b';', ..] => ('"', 5),
        [b'n', b'b', b's', b'p', b';', ..] => ('\u{a0}', 5),
        [b'#', b'x' | b'X', ..] => numeric(rest.as_bytes(), 2, 16)?,
        [b'#', ..] => numeric(rest.as_bytes(), 1, 10)?,
        _ => return named(rest, context, output),
    };
    output.push(character);
    Some(length)
}

fn numeric(rest: &[u8], start: usize, radix: u32) -> Option<(char, usize)> {
    let digits = rest[start..].iter().map_while(|&byte| char::from(byte).to_digit(radix));
    let (code, end) = digits.fold((0u32, start), |(code, end), digit| {
        (code.saturating_mul(radix).saturating_add(digit), end + 1)
    });
    let character = match code {
        0 => None,
        0x80..=0x9f => C1_REPLACEMENTS[code as usize - 0x80].or(char::from_u32(code)),
        _ => char::from_u32(code),
    };
    let length = end + usize::from(rest.get(end) == Some(&b';'));
    (end > start).then_some((character.unwrap_or(char::REPLACEMENT_CHARACTER), length))
}

fn named(rest: &str, context: Context, output: &mut String) -> Option<usize> {
    const LONGEST_NAME: usize = 31;
    const LONGEST_WITHOUT_SEMICOLON: usize = 6;
    // The table also holds every prefix of a name, with no characters.
    let look_up =
        |length: usize| Some((length, *NAMED_ENTITIES.get(&rest[..length]).filter(|codes| codes.0 != 0)?));
    let letters = rest.bytes().take(LONGEST_NAME).take_while(u8::is_ascii_alphanumeric).count();
    let next = |length: usize| rest.as_bytes().get(length).copied().unwrap_or(0);
    let whole = if next(letters) == b';' { look_up(letters + 1) } else { None };
    let (length, codes) = whole.or_else(|| {
        // `?a=1&copy=2` is a query, not a copyright sign.
        let is_query = |length| next(length) == b'=' || next(length).is_ascii_alphanumeric();
        (2..=letters.min(LONGEST_WITHOUT_SEMICOLON))
            .rev()
            .filter(|&length| context != Context::Attribute || !is_query(length))
            .find_map(look_up)
    })?;
    output.extend([codes.0, codes.1].into_iter().filter(|&code| code != 0).filter_map(char::from_u32));
    Some(length)
}
