//! Where the content of `script`, `style`, `title` and their kin ends.

use memchr::memchr_iter;

use super::super::kind::starts_with_ignoring_case;
use super::token::Raw;

/// The position of the `</` that closes `element`, or the input's length.
pub fn end(input: &[u8], start: usize, element: &str, raw: Raw) -> usize {
    let content = &input[start..];
    let length = match raw {
        Raw::Endless => None,
        Raw::Script => script_length(content),
        Raw::Escapable | Raw::Literal => {
            memchr_iter(b'<', content).find(|&at| is_tag(&content[at..], "</", element))
        }
    };
    start + length.unwrap_or(content.len())
}

fn is_tag(text: &[u8], opener: &str, name: &str) -> bool {
    text.strip_prefix(opener.as_bytes()).is_some_and(|rest| {
        starts_with_ignoring_case(rest, name)
            && rest
                .get(name.len())
                .is_some_and(|next| matches!(next, b'>' | b'/') || next.is_ascii_whitespace())
    })
}

/// Inside `<!--` and `-->`, a `<script>` hides the next `</script>`.
fn script_length(content: &[u8]) -> Option<usize> {
    let (mut commented, mut nested) = (false, false);
    let mut at = 0;
    loop {
        at += match commented {
            true => memchr::memchr2(b'<', b'>', &content[at..])?,
            false => memchr::memchr(b'<', &content[at..])?,
        };
        let rest = &content[at..];
        if rest[0] == b'>' {
            if content[..at].ends_with(b"--") {
                (commented, nested) = (false, false);
            }
        } else if is_tag(rest, "</", "script") {
            if !nested {
                return Some(at);
            }
            nested = false;
        } else if commented {
            nested |= is_tag(rest, "<", "script");
        } else {
            commented = rest.starts_with(b"<!--");
        }
        at += 1;
    }
}
