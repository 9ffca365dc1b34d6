//! The tokens of XPath 1.0 (section 3.7).

use super::item::leading_number;

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 21] = [
    "//", "::", "..", "!=", "<=", ">=", "/", "(", ")", "[", "]", ".", "@", ",", "|", "+", "-", "=", "<", ">",
    "*",
];

/// Whether `*` or a name is an operator depends on its place, which is for the parser to see.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Symbol(&'static str),
    /// A prefix and a local part. After a prefix, the local part may be `*`.
    Name(Option<&'a str>, &'a str),
    Literal(&'a str),
    Number(f64),
    Variable(&'a str),
    End,
}

/// The tokens of `text`, each with the text that remains from its start. The last is [`Token::End`].
pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, &str)>, String> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_ascii_start();
    while !rest.is_empty() {
        let (token, length) = token(rest)?;
        tokens.push((token, rest));
        rest = rest[length..].trim_ascii_start();
    }
    tokens.push((Token::End, rest));
    Ok(tokens)
}

fn token(text: &str) -> Result<(Token<'_>, usize), String> {
    if let Some((number, length)) = leading_number(text) {
        return Ok((Token::Number(number), length));
    }
    if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)) {
        return Ok((Token::Symbol(symbol), symbol.len()));
    }
    if let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) {
        let (literal, _) =
            text[1..].split_once(quote).ok_or_else(|| format!("the string at `{text}` is not closed"))?;
        return Ok((Token::Literal(literal), literal.len() + 2));
    }
    if let Some(variable) = text.strip_prefix('$').and_then(name) {
        return Ok((Token::Variable(variable), variable.len() + 1));
    }
    let first = name(text).ok_or_else(|| format!("unexpected character at `{text}`"))?;
    let after_colon = text[first.len()..].strip_prefix(':');
    Ok(match after_colon.and_then(|rest| if rest.starts_with('*') { Some("*") } else { name(rest) }) {
        Some(local) => (Token::Name(Some(first), local), first.len() + 1 + local.len()),
        None => (Token::Name(None, first), first.len()),
    })
}

/// The name without a colon that `text` starts with.
fn name(text: &str) -> Option<&str> {
    let starts = |c: char| c == '_' || c.is_alphabetic();
    let continues =
        |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '\u{b7}' | '\u{300}'..='\u{36f}');
    text.starts_with(starts).then(|| &text[..text.find(|c| !continues(c)).unwrap_or(text.len())])
}
