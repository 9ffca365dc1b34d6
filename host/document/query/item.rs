//! XPath's four types while a query runs, and the conversions between strings and numbers.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::super::NodeId;

/// Nodes in document order, without repeats. Most sets inside predicates are tiny.
pub type NodeSet = SmallVec<NodeId, 4>;

#[derive(Debug, Clone)]
pub enum Item<'a> {
    Nodes(NodeSet),
    Text(Cow<'a, str>),
    Number(f64),
    Boolean(bool),
}

impl Item<'_> {
    pub fn is_true(&self) -> bool {
        match self {
            Self::Nodes(nodes) => !nodes.is_empty(),
            Self::Text(text) => !text.is_empty(),
            Self::Number(number) => *number != 0.0 && !number.is_nan(),
            Self::Boolean(truth) => *truth,
        }
    }
}

/// The unsigned number that `text` starts with, and its length. As in libxml2, it may have an exponent.
pub fn leading_number(text: &str) -> Option<(f64, usize)> {
    let bytes = text.as_bytes();
    let digits_end = |at: usize| at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let whole = digits_end(0);
    let mantissa = if bytes.get(whole) == Some(&b'.') { digits_end(whole + 1) } else { whole };
    let end = match bytes[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits_end(mantissa + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_end(mantissa + 2),
        _ => mantissa,
    };
    Some((text[..end].parse().ok()?, end))
}

pub fn parse_number(text: &str) -> f64 {
    let text = text.trim_ascii();
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text), |digits| (-1.0, digits));
    leading_number(digits)
        .filter(|number| number.1 == digits.len())
        .map_or(f64::NAN, |number| sign * number.0)
}

/// As libxml2 writes numbers: 15 significant digits, with an exponent when very large or small.
pub fn format_number(number: f64) -> String {
    let trimmed = |digits: &str| digits.trim_end_matches('0').trim_end_matches('.').to_owned();
    let size = number.abs();
    if number.is_nan() {
        "NaN".into()
    } else if number.is_infinite() {
        if number > 0.0 { "Infinity" } else { "-Infinity" }.into()
    } else if number.fract() == 0.0 && size < f64::from(i32::MAX) {
        (number as i32).to_string()
    } else if (1e-5..=1e9).contains(&size) {
        let magnitude = size.log10() as i32;
        let decimals = (15 - magnitude - i32::from(magnitude > 0)) as usize;
        trimmed(&format!("{number:.decimals$}"))
    } else {
        let scientific = format!("{number:.14e}");
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
        format!("{}e{:+03}", trimmed(mantissa), exponent.parse().unwrap_or(0))
    }
}
