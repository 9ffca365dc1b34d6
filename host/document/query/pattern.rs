//! EXSLT's regular expressions, with Python's notation for groups in replacements.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};

use super::super::{Budget, Error};
use super::ast::Call;
use super::evaluate::{Evaluator, Focus};
use super::functions::Function;
use super::item::Item;

const MAX_PATTERN_BYTES: usize = 4096;
const MAX_COMPILED_BYTES: usize = 4 << 20;
/// A search cannot be interrupted, and at worst it takes a step for each part of the pattern at each byte.
/// One that could take more steps than this, which is a few seconds' worth, is refused.
const MAX_SEARCH_STEPS: usize = 1 << 29;
const KEPT_PATTERNS: usize = 8;

struct Pattern {
    source: String,
    ignores_case: bool,
    regex: Regex,
    parts: usize,
}

thread_local! {
    /// The patterns compiled last. A predicate asks for its pattern at every node of every page.
    static RECENT: RefCell<Vec<Rc<Pattern>>> = const { RefCell::new(Vec::new()) };
}

impl Pattern {
    fn compile(source: &str, ignores_case: bool) -> Result<Self, String> {
        if source.len() > MAX_PATTERN_BYTES {
            return Err(format!("a regular expression may be at most {MAX_PATTERN_BYTES} bytes long"));
        }
        let invalid = |error: &dyn ToString| {
            let message = error.to_string();
            let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("invalid regular expression `{source}`: {cause}")
        };
        let parts = count_parts(&regex_syntax::parse(source).map_err(|error| invalid(&error))?);
        let regex =
            RegexBuilder::new(source).case_insensitive(ignores_case).size_limit(MAX_COMPILED_BYTES).build();
        Ok(Self {
            source: source.to_owned(),
            ignores_case,
            regex: regex.map_err(|error| invalid(&error))?,
            parts,
        })
    }
}

/// The size of a pattern with its repetitions written out. Its parser bounds the depth.
fn count_parts(pattern: &Hir) -> usize {
    let inner = pattern.kind().subs().iter().map(count_parts).fold(1, usize::saturating_add);
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(times) => inner.saturating_mul(times.max.unwrap_or(times.min).max(1) as usize),
        _ => inner,
    }
}

impl<'a> Evaluator<'a> {
    pub fn regex_call(&mut self, call: &'a Call, focus: Focus) -> Result<Item<'a>, Error> {
        let mut text =
            |index: usize| call.arguments.get(index).map_or(Ok("".into()), |given| self.text(given, focus));
        let (subject, source, flags, template) = (text(0)?, text(1)?, text(2)?, text(3)?);
        let pattern = self.pattern(&source, flags.contains('i'))?;
        let steps = pattern.parts.saturating_mul(subject.len());
        if steps > MAX_SEARCH_STEPS {
            return self
                .fail(&format!("`{source}` is too costly to search for in {} bytes of text", subject.len()));
        }
        self.budget.tick(steps)?;
        let mut output = String::new();
        match call.function {
            Function::RegexTest => return Ok(Item::Boolean(pattern.regex.is_match(&subject))),
            Function::RegexMatch => {
                self.budget.append(
                    &mut output,
                    pattern.regex.find(&subject).map_or_default(|found| found.as_str()),
                )?;
            }
            _ => {
                let mut done = 0;
                for groups in pattern.regex.captures_iter(&subject).take(if flags.contains('g') {
                    usize::MAX
                } else {
                    1
                }) {
                    self.budget.tick(steps)?;
                    self.budget.append(&mut output, &subject[done..groups.get_match().start()])?;
                    expand(&template, &groups, &mut output, self.budget)?;
                    done = groups.get_match().end();
                }
                self.budget.append(&mut output, &subject[done..])?;
            }
        }
        Ok(Item::Text(output.into()))
    }

    fn pattern(&mut self, source: &str, ignores_case: bool) -> Result<Rc<Pattern>, Error> {
        RECENT.with_borrow_mut(|recent| {
            if let Some(known) =
                recent.iter().find(|known| known.source == source && known.ignores_case == ignores_case)
            {
                return Ok(known.clone());
            }
            self.budget.check_clock()?;
            let pattern = Rc::new(Pattern::compile(source, ignores_case).or_else(|cause| self.fail(&cause))?);
            recent.truncate(KEPT_PATTERNS - 1);
            recent.insert(0, pattern.clone());
            Ok(pattern)
        })
    }
}

/// Appends `template` with `\1`, `\g<name>`, `\n`, `\r`, `\t` and `\\` replaced.
fn expand(
    mut template: &str,
    groups: &Captures,
    output: &mut String,
    budget: &mut Budget,
) -> Result<(), Error> {
    let group = |name: &str| {
        name.parse()
            .map_or(groups.name(name), |index| groups.get(index))
            .map_or_default(|found| found.as_str())
    };
    while let Some((plain, rest)) = template.split_once('\\') {
        let (text, length) = match rest.as_bytes() {
            [b'0'..=b'9', b'0'..=b'9', ..] => (group(&rest[..2]), 2),
            [b'0'..=b'9', ..] => (group(&rest[..1]), 1),
            [b'g', b'<', ..] => {
                rest[2..].split_once('>').map_or(("", rest.len()), |(name, _)| (group(name), name.len() + 3))
            }
            [b'n', ..] => ("\n", 1),
            [b'r', ..] => ("\r", 1),
            [b't', ..] => ("\t", 1),
            [b'\\', ..] => ("\\", 1),
            _ => ("\\", 0),
        };
        budget.append(output, plain)?;
        budget.append(output, text)?;
        template = &rest[length..];
    }
    budget.append(output, template)
}
