//! The function library: its table, and the functions on strings, numbers and booleans.

use std::borrow::Cow;

use foldhash::HashMap;

use super::super::Error;
use super::super::tree::collapse_space;
use super::ast::Call;
use super::evaluate::{Evaluator, Focus};
use super::item::{Item, parse_number};

pub const REGEX_URI: &str = "http://exslt.org/regular-expressions";
pub const SETS_URI: &str = "http://exslt.org/sets";
const MANY: usize = usize::MAX;

/// One row a function: its variant, name, namespace, and least and most arguments.
macro_rules! functions {
    ($($variant:ident $name:literal $(in $uri:ident)?: $least:literal to $most:expr,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Function { $($variant),* }
        const TABLE: &[(Function, &str, &[&str], usize, usize)] = &[$((Function::$variant, $name, &[$($uri)?], $least, $most)),*];
    };
}

functions! {
    Last "last": 0 to 0,
    Position "position": 0 to 0,
    Count "count": 1 to 1,
    Id "id": 1 to 1,
    LocalName "local-name": 0 to 1,
    NamespaceUri "namespace-uri": 0 to 1,
    Name "name": 0 to 1,
    String "string": 0 to 1,
    Concat "concat": 2 to MANY,
    StartsWith "starts-with": 2 to 2,
    Contains "contains": 2 to 2,
    SubstringBefore "substring-before": 2 to 2,
    SubstringAfter "substring-after": 2 to 2,
    Substring "substring": 2 to 3,
    StringLength "string-length": 0 to 1,
    NormalizeSpace "normalize-space": 0 to 1,
    Translate "translate": 3 to 3,
    Boolean "boolean": 1 to 1,
    Not "not": 1 to 1,
    True "true": 0 to 0,
    False "false": 0 to 0,
    Lang "lang": 1 to 1,
    Number "number": 0 to 1,
    Sum "sum": 1 to 1,
    Floor "floor": 1 to 1,
    Ceiling "ceiling": 1 to 1,
    Round "round": 1 to 1,
    HasClass "has-class": 1 to MANY,
    RegexTest "test" in REGEX_URI: 2 to 3,
    RegexMatch "match" in REGEX_URI: 2 to 3,
    RegexReplace "replace" in REGEX_URI: 4 to 4,
    Difference "difference" in SETS_URI: 2 to 2,
    Intersection "intersection" in SETS_URI: 2 to 2,
    Distinct "distinct" in SETS_URI: 1 to 1,
    HasSameNode "has-same-node" in SETS_URI: 2 to 2,
    Leading "leading" in SETS_URI: 2 to 2,
    Trailing "trailing" in SETS_URI: 2 to 2,
}

impl Function {
    pub fn find(prefix: Option<&str>, name: &str, arguments: usize) -> Result<Self, String> {
        let written = || prefix.map_or(format!("{name}()"), |prefix| format!("{prefix}:{name}()"));
        let row = TABLE.iter().find(|row| row.1 == name && row.2.is_empty() == prefix.is_none());
        let &(function, _, _, least, most) =
            row.ok_or_else(|| format!("XPath 1.0 has no function `{}`", written()))?;
        let takes = match most {
            _ if (least..=most).contains(&arguments) => return Ok(function),
            MANY => format!("at least {least}"),
            _ if least == most => least.to_string(),
            _ => format!("{least} or {most}"),
        };
        Err(format!("`{}` takes {takes} argument(s), not {arguments}", written()))
    }

    pub fn gives_number(self) -> bool {
        use Function::{Ceiling, Count, Floor, Last, Number, Position, Round, StringLength, Sum};
        matches!(self, Last | Position | Count | StringLength | Number | Sum | Floor | Ceiling | Round)
    }
}

impl<'a> Evaluator<'a> {
    pub fn call(&mut self, call: &'a Call, focus: Focus) -> Result<Item<'a>, Error> {
        let arguments = &call.arguments[..];
        if let Some(prefix) = &call.prefix {
            let (_, name, uri, ..) = TABLE[call.function as usize];
            if uri != [self.namespace(prefix)?] {
                return self.fail(&format!("the namespace of `{prefix}` has no function `{name}()`"));
            }
        }
        Ok(match call.function {
            Function::Last => Item::Number(focus.size as f64),
            Function::Position => Item::Number(focus.position as f64),
            Function::True => Item::Boolean(true),
            Function::False => Item::Boolean(false),
            Function::Boolean => Item::Boolean(self.boolean(&arguments[0], focus)?),
            Function::Not => Item::Boolean(!self.boolean(&arguments[0], focus)?),
            Function::Number if arguments.is_empty() => {
                Item::Number(self.with_text(focus.node, parse_number)?)
            }
            Function::Number => Item::Number(self.number(&arguments[0], focus)?),
            Function::Floor => Item::Number(self.number(&arguments[0], focus)?.floor()),
            Function::Ceiling => Item::Number(self.number(&arguments[0], focus)?.ceil()),
            Function::Round => Item::Number(round(self.number(&arguments[0], focus)?)),
            Function::RegexTest | Function::RegexMatch | Function::RegexReplace => {
                self.regex_call(call, focus)?
            }
            Function::String
            | Function::Concat
            | Function::StartsWith
            | Function::Contains
            | Function::SubstringBefore
            | Function::SubstringAfter
            | Function::Substring
            | Function::StringLength
            | Function::NormalizeSpace
            | Function::Translate => self.string_call(call, focus)?,
            _ => self.node_call(call, focus)?,
        })
    }

    fn string_call(&mut self, call: &'a Call, focus: Focus) -> Result<Item<'a>, Error> {
        let arguments = &call.arguments[..];
        let subject = match arguments.first() {
            Some(first) => self.text(first, focus)?,
            None => self.tree.string_value(focus.node, self.budget)?,
        };
        let mut text = |index: usize| self.text(&arguments[index], focus);
        let result: Cow<str> = match call.function {
            Function::StartsWith => return Ok(Item::Boolean(subject.starts_with(&*text(1)?))),
            Function::Contains => return Ok(Item::Boolean(subject.contains(&*text(1)?))),
            Function::StringLength => return Ok(Item::Number(subject.chars().count() as f64)),
            Function::NormalizeSpace => collapse_space(subject),
            Function::SubstringBefore => {
                subject.split_once(&*text(1)?).map_or_default(|parts| parts.0).to_owned().into()
            }
            Function::SubstringAfter => {
                subject.split_once(&*text(1)?).map_or_default(|parts| parts.1).to_owned().into()
            }
            Function::Translate => translate(&subject, &text(1)?, &text(2)?).into(),
            Function::Substring => {
                let start = round(self.number(&arguments[1], focus)?);
                let length = arguments.get(2).map(|length| self.number(length, focus)).transpose()?;
                let end = length.map_or(f64::INFINITY, |length| start + round(length));
                let kept = subject
                    .chars()
                    .zip(1u32..)
                    .filter(|&(_, position)| (start..end).contains(&position.into()));
                kept.map(|(character, _)| character).collect()
            }
            Function::Concat => {
                let mut joined = subject.into_owned();
                for argument in &arguments[1..] {
                    let piece = self.text(argument, focus)?;
                    self.budget.append(&mut joined, &piece)?;
                }
                joined.into()
            }
            _ => return Ok(Item::Text(subject)),
        };
        if let Cow::Owned(text) = &result {
            self.budget.charge(text.len())?;
        }
        Ok(Item::Text(result))
    }
}

/// Halves go up, and what rounds to zero keeps its sign.
fn round(number: f64) -> f64 {
    let floor = number.floor();
    (if number - floor >= 0.5 { floor + 1.0 } else { floor }).copysign(number)
}

fn translate(text: &str, from: &str, to: &str) -> String {
    let mut replacements = HashMap::default();
    let mut to = to.chars();
    for character in from.chars() {
        replacements.entry(character).or_insert(to.next());
    }
    text.chars()
        .filter_map(|character| replacements.get(&character).copied().unwrap_or(Some(character)))
        .collect()
}
