//! Weighs the regular expressions of a link filter, since neither compiling nor a search can be interrupted.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde::Deserialize;

use super::cache::BYTES_PER_BYTE;
use crate::document::Budget;
use crate::engine::off_the_runtime;
use crate::links::Filter;

const MAX_LENGTH: usize = 1 << 20;
/// Two characters can stand for a class of hundreds of ranges, or of a million letters to fold.
const MAX_CLASSES: usize = 1024;
/// At worst a search takes a step for each part at each byte.
const MAX_PARTS: usize = 100_000;
/// With no more parts, the searches between two readings of a budget's clock take under a second.
const FEW_PARTS: usize = 512;
const BYTES_PER_STATE: usize = 64;
/// The library refuses to compile more than this for the two lists.
const MAX_COMPILED: usize = 16 << 20;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Patterns {
    allow: Vec<String>,
    deny: Vec<String>,
}

/// A filter that is known not to be too costly.
pub struct Vetted {
    pub filter: Filter,
    is_costly: bool,
}

impl Vetted {
    /// The filter, and about the bytes that it takes.
    pub fn parse(json: &str) -> Result<(Self, usize), String> {
        // What is wrong with the text is for `Filter::parse` to say.
        let patterns = (json.len() <= MAX_LENGTH).then(|| serde_json::from_str(json).ok());
        let Patterns { allow, deny } = patterns.flatten().unwrap_or_default();
        let patterns = [allow, deny].concat();
        let compile = || {
            let size = measure(&patterns)?;
            let weight = json.len() * BYTES_PER_BYTE / 4
                + size.states.saturating_mul(BYTES_PER_STATE).min(MAX_COMPILED);
            Ok((Self { filter: Filter::parse(json)?, is_costly: size.parts > FEW_PARTS }, weight))
        };
        if patterns.is_empty() { compile() } else { off_the_runtime(compile) }
    }

    /// Has the clock read before each search, if one can take long.
    pub fn watch<'a>(&self, budget: &'a mut Budget) -> &'a mut Budget {
        if self.is_costly {
            budget.read_clock_always();
        }
        budget
    }
}

fn measure(patterns: &[String]) -> Result<Size, String> {
    let opens_class = |pair: &&[u8]| matches!(*pair, [b'[', _] | [b'\\', b'A'..=b'Z' | b'a'..=b'z'] | b"&&" | b"--" | b"~~");
    if patterns.iter().flat_map(|pattern| pattern.as_bytes().windows(2)).filter(opens_class).count()
        > MAX_CLASSES
    {
        return Err(format!(
            "the regular expressions of a link filter may have {MAX_CLASSES} classes in all"
        ));
    }
    let parsed = patterns.iter().filter_map(|pattern| regex_syntax::parse(pattern).ok());
    let size = parsed.map(|pattern| Size::of(&pattern)).fold(Size::default(), Size::plus);
    if size.parts > MAX_PARTS {
        return Err(format!(
            "the regular expressions of a link filter may have {MAX_PARTS} parts in all, with repetitions written out"
        ));
    }
    Ok(size)
}

/// Of a pattern with its repetitions written out. A class is one part, and a state for each of its ranges.
#[derive(Default, Clone, Copy)]
struct Size {
    parts: usize,
    states: usize,
}

impl Size {
    /// The parser of patterns bounds their depth.
    fn of(pattern: &Hir) -> Self {
        let inner = pattern.kind().subs().iter().map(Self::of).fold(Self { parts: 1, states: 1 }, Self::plus);
        match pattern.kind() {
            HirKind::Literal(literal) => Self { parts: literal.0.len(), states: literal.0.len() },
            HirKind::Class(Class::Unicode(class)) => Self { parts: 1, states: class.ranges().len() },
            HirKind::Repetition(repeat) => {
                let times = repeat.max.unwrap_or(repeat.min).max(1) as usize;
                Self { parts: inner.parts.saturating_mul(times), states: inner.states.saturating_mul(times) }
            }
            _ => inner,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            parts: self.parts.saturating_add(other.parts),
            states: self.states.saturating_add(other.states),
        }
    }
}
