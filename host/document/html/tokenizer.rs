//! The tokenizer (HTML standard 13.2.5), over a whole input at once.
//!
//! It only finds boundaries. Every boundary is at an ASCII byte, and nothing is copied or decoded here.

use memchr::memmem;

use super::super::kind::starts_with_ignoring_case;
use super::super::names::Name;
use super::raw_text;
use super::search::{find, find_or_space};
use super::token::{Attribute, Next, Raw, Run, Sink, Tag};

/// Positions are 32 bits wide and must leave room for decoded text. Input beyond this is not read.
pub const MAX_INPUT: usize = 256 << 20;
/// Attributes of one tag beyond this many are dropped.
const MAX_ATTRIBUTES: usize = 1 << 16;
const TOKENS_PER_CHECK: u32 = 256;

/// Feeds all of `input` to `sink`, or as much as it wants.
pub fn tokenize<S: Sink>(input: &[u8], sink: &mut S) {
    // Cutting before a `<` keeps whole characters.
    let cut = |head| memchr::memrchr(b'<', head).unwrap_or(0);
    let input = if input.len() > MAX_INPUT { &input[..cut(&input[..MAX_INPUT])] } else { input };
    let mut attributes = Vec::new();
    let mut at = 0;
    loop {
        for _ in 0..TOKENS_PER_CHECK {
            match text(input, at, sink).and_then(|open| markup(input, open, &mut attributes, sink)) {
                Some(next) => at = next,
                None => return,
            }
        }
        if !sink.may_continue() {
            return;
        }
    }
}

/// Reads text from `start`, and gives the position of the `<` that ends it.
#[inline(always)]
fn text<S: Sink>(input: &[u8], start: usize, sink: &mut S) -> Option<usize> {
    let (mut at, mut plain) = (start, true);
    loop {
        (at, plain) = match S::WANTS_TEXT && plain {
            true => find_noting_escapes(input, at, b'<'),
            false => (find::<false, 1>(input, at, *b"<"), false),
        };
        match input[at..] {
            [] | [_, b'a'..=b'z' | b'A'..=b'Z' | b'!' | b'?', ..] | [_, b'/', _, ..] => break,
            _ => at += 1,
        }
    }
    if S::WANTS_TEXT && at > start {
        sink.text(Run::new(start, at, plain));
    }
    (at < input.len()).then_some(at)
}

/// The position of `delimiter`, and whether the way there was plain.
#[inline(always)]
fn find_noting_escapes(input: &[u8], start: usize, delimiter: u8) -> (usize, bool) {
    let at = find::<false, 4>(input, start, [delimiter, b'&', b'\r', 0]);
    match input.get(at) {
        Some(&byte) if byte != delimiter => (find::<false, 1>(input, at, [delimiter]), false),
        _ => (at, true),
    }
}

/// Reads the tag, comment or doctype at `open`, and gives the position after it.
#[inline(always)]
fn markup<S: Sink>(
    input: &[u8],
    open: usize,
    attributes: &mut Vec<Attribute>,
    sink: &mut S,
) -> Option<usize> {
    match input[open..] {
        [_, b'/', b'a'..=b'z' | b'A'..=b'Z', ..] => {
            let tag = tag(input, open + 2, attributes, |_| false)?;
            sink.end(&tag);
            Some(tag.end as usize)
        }
        [_, b'/' | b'!' | b'?', ..] => Some(declaration(input, open, sink)),
        _ => {
            let tag = tag(input, open + 1, attributes, |name| sink.wants_attributes(name))?;
            match sink.start(&tag) {
                Next::Markup => Some(tag.end as usize),
                Next::Raw(raw) => raw_content(input, &tag, raw, sink),
                Next::Stop => None,
            }
        }
    }
}

#[inline(never)]
fn raw_content<S: Sink>(input: &[u8], start_tag: &Tag, raw: Raw, sink: &mut S) -> Option<usize> {
    let start = start_tag.end as usize;
    let end = raw_text::end(input, start, start_tag.name.text(), raw);
    if S::WANTS_TEXT {
        let content = &input[start..end];
        let special = match raw {
            Raw::Escapable => memchr::memchr3(b'\r', 0, b'&', content),
            _ => memchr::memchr2(b'\r', 0, content),
        };
        sink.raw_text(Run::new(start, end, special.is_none()), raw);
    }
    input.get(end)?;
    Some(tag(input, end + 2, &mut Vec::new(), |_| false)?.end as usize)
}

/// Reads a tag from the first letter of its name. A tag that the input ends in is dropped.
#[inline(always)]
fn tag<'a>(
    input: &[u8],
    start: usize,
    attributes: &'a mut Vec<Attribute>,
    wanted: impl FnOnce(Name) -> bool,
) -> Option<Tag<'a>> {
    let mut at = find_or_space(input, start, *b">/");
    let (name, spelling) = (Name::within(input, start, at), Run::new(start, at, false));
    let wanted = wanted(name);
    attributes.clear();
    let self_closing = loop {
        match *input.get(at)? {
            b'>' => break false,
            b'/' if input.get(at + 1) == Some(&b'>') => {
                at += 1;
                break true;
            }
            b' ' | b'\t' | b'\n' | b'\x0c' | b'\r' | b'/' => at += 1,
            _ => {
                let name_start = at;
                let name_end = find_or_space(input, at + 1, *b"=>/");
                let value;
                (value, at) = attribute_value(input, name_end, wanted)?;
                if wanted && attributes.len() < MAX_ATTRIBUTES {
                    let name = Name::within(input, name_start, name_end);
                    attributes.push(Attribute {
                        name,
                        spelling: Run::new(name_start, name_end, false),
                        value,
                    });
                }
            }
        }
    };
    Some(Tag { name, spelling, attributes, self_closing, end: at as u32 + 1 })
}

/// Reads what follows an attribute's name, and gives the position after it.
#[inline(always)]
fn attribute_value(input: &[u8], mut at: usize, wanted: bool) -> Option<(Run, usize)> {
    let quote = if input.get(at..at + 2) == Some(b"=\"") {
        at += 1;
        b'"'
    } else {
        let skip_space = |at: usize| input.len() - input[at..].trim_ascii_start().len();
        at = skip_space(at);
        if *input.get(at)? != b'=' {
            return Some((Run::new(0, 0, true), at));
        }
        at = skip_space(at + 1);
        match *input.get(at)? {
            quote @ (b'"' | b'\'') => quote,
            _ => {
                let end = find_or_space(input, at, *b">");
                let plain = wanted && find::<true, 2>(input, at, *b">&") == end;
                return Some((Run::new(at, end, plain), end));
            }
        }
    };
    let (end, plain) = match wanted {
        true => find_noting_escapes(input, at + 1, quote),
        false => (find::<false, 1>(input, at + 1, [quote]), false),
    };
    Some((Run::new(at + 1, end, plain), end + 1))
}

/// Reads whatever starts with `<!`, `<?`, or `</` and no letter.
#[inline(never)]
fn declaration<S: Sink>(input: &[u8], open: usize, sink: &mut S) -> usize {
    let rest = &input[open..];
    let until = |start: usize, closer: &[u8]| match memmem::find(&input[start..], closer) {
        Some(length) => (Run::new(start, start + length, false), start + length + closer.len()),
        None => (Run::new(start, input.len(), false), input.len()),
    };
    let (run, next);
    if rest.starts_with(b"</>") {
        next = open + 3;
    } else if rest.starts_with(b"<!--") {
        (run, next) = comment(input, open + 4);
        sink.comment(run);
    } else if starts_with_ignoring_case(rest, "<!doctype") {
        (run, next) = until(open + 9, b">");
        sink.doctype(run);
    } else if rest.starts_with(b"<![CDATA[") && sink.allows_cdata() {
        (run, next) = until(open + 9, b"]]>");
        sink.cdata(run);
    } else {
        (run, next) = until(if rest[1] == b'?' { open + 1 } else { open + 2 }, b">");
        sink.comment(run);
    }
    next
}

/// Reads a comment from after its `<!--`.
fn comment(input: &[u8], start: usize) -> (Run, usize) {
    let rest = &input[start..];
    let run = |text: &[u8]| Run::new(start, start + text.len(), false);
    for close in memchr::memchr_iter(b'>', rest) {
        match &rest[..close] {
            b"" | b"-" => return (run(b""), start + close + 1),
            [text @ .., b'-', b'-'] | [text @ .., b'-', b'-', b'!'] => return (run(text), start + close + 1),
            _ => {}
        }
    }
    let unfinished = [&b"--!"[..], b"--", b"-"].into_iter().find_map(|closer| rest.strip_suffix(closer));
    (run(unfinished.unwrap_or(rest)), input.len())
}
