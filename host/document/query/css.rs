//! CSS selectors, compiled to paths that are walked from left to right, as parsel's are.

use cssparser::{ParseError, ParseErrorKind, Parser, Token};

use super::super::names;
use super::super::tree::Axis;
use super::MAX_NESTING;
use super::ast::{AttributeTest, Expr, Relation, Step, Test};
use super::functions::Function;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Html,
    Xml,
}

pub type Parsed<T> = Result<T, ParseError<String>>;

pub fn parse(text: &str, dialect: Dialect) -> Result<Expr, String> {
    let mut input = Parser::new(text);
    let compiler = Compiler { dialect, nesting: 0 };
    match input.parse_comma_separated(|input| compiler.selector(input)) {
        Ok(paths) => Ok(Expr::joined(paths, Expr::Union)),
        Err(ParseError { kind: ParseErrorKind::Custom(cause) }) => Err(cause),
        Err(_) => Err(format!("unexpected text after `{}`", &text[..input.position().byte_index()])),
    }
}

pub fn fail<T>(cause: impl Into<String>) -> Parsed<T> {
    Err(ParseError::custom(cause.into()))
}

/// Runs `parse`, and says what was expected and where if that fails.
pub fn expect<'i, T, E>(
    input: &mut Parser<'i>,
    what: &str,
    parse: impl FnOnce(&mut Parser<'i>) -> Result<T, E>,
) -> Parsed<T> {
    let column = input.current_source_location().column;
    parse(input).or_else(|_| fail(format!("expected {what} at column {column}")))
}

/// Takes the very next token, white space included, if `accept` makes something of it.
fn take<'i, T>(input: &mut Parser<'i>, accept: impl FnOnce(&Token<'i>) -> Option<T>) -> Option<T> {
    input.try_parse(|input| input.next_including_whitespace().ok().and_then(accept).ok_or(())).ok()
}

fn take_token<'i>(input: &mut Parser<'i>, wanted: Token<'i>) -> bool {
    take(input, |token| (*token == wanted).then_some(())).is_some()
}

fn identifier(token: &Token) -> Option<String> {
    if let Token::Ident(name) = token { Some(name.to_string()) } else { None }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Combinator {
    Descendant,
    Child,
    NextSibling,
    LaterSibling,
}

/// The selectors between two combinators, such as `a.next[href]`.
pub struct Compound {
    pub test: Test,
    pub conditions: Vec<Expr>,
    /// It has `:scope`.
    pub is_scope: bool,
    /// What `::text` or `::attr()` selects from it.
    pub part: Option<Step>,
}

impl Compound {
    pub fn on(self, axis: Axis) -> Step {
        Step { conditions: self.conditions, ..Step::new(axis, self.test) }
    }

    fn is_universal(&self) -> bool {
        self.test == Test::Any && self.conditions.is_empty() && !self.is_scope
    }

    /// Appends the steps that lead to this compound over `combinator`, or against its direction.
    pub fn push_onto(self, steps: &mut Vec<Step>, combinator: Combinator, backwards: bool) {
        let siblings = if backwards { Axis::PrecedingSibling } else { Axis::FollowingSibling };
        let axis = match (combinator, backwards) {
            (Combinator::Descendant, false) => Axis::Descendant,
            (Combinator::Descendant, true) => Axis::Ancestor,
            (Combinator::Child, false) => Axis::Child,
            (Combinator::Child, true) => Axis::Parent,
            (Combinator::LaterSibling, _) => siblings,
            (Combinator::NextSibling, _) => {
                steps.push(Step::new(siblings, Test::Any).with(Expr::Number(1.0)));
                Axis::Itself
            }
        };
        steps.push(self.on(axis));
    }
}

#[derive(Clone, Copy)]
pub struct Compiler {
    pub dialect: Dialect,
    /// How many pseudo-classes this selector is inside.
    pub nesting: usize,
}

impl Compiler {
    fn selector(self, input: &mut Parser) -> Parsed<Expr> {
        let mut steps = Vec::new();
        for (combinator, mut compound) in self.complex(input, Combinator::Descendant)? {
            match compound.part.take() {
                // In `div ::text` and `div *::text` parsel includes the div's own text.
                Some(part) if combinator == Combinator::Descendant && compound.is_universal() => {
                    match part.axis {
                        Axis::Attribute => steps.extend([compound.on(Axis::DescendantOrSelf), part]),
                        _ => steps.push(Step::new(Axis::DescendantOrSelf, Test::Text)),
                    }
                }
                part => {
                    match (steps.is_empty(), compound.is_scope) {
                        (true, true) => steps.push(compound.on(Axis::Itself)),
                        (true, false) => steps.push(compound.on(Axis::DescendantOrSelf)),
                        (false, _) => compound.push_onto(&mut steps, combinator, false),
                    }
                    steps.extend(part);
                }
            }
        }
        Ok(Expr::relative(steps))
    }

    /// All of the input as compounds, each with the combinator before it.
    pub fn complex(self, input: &mut Parser, first: Combinator) -> Parsed<Vec<(Combinator, Compound)>> {
        if self.nesting >= MAX_NESTING {
            return fail(format!("it nests more than {MAX_NESTING} levels deep"));
        }
        let mut compounds = Vec::new();
        let mut combinator = first;
        loop {
            input.skip_whitespace();
            let compound = self.compound(input)?;
            let is_last = input.is_exhausted();
            if compound.part.is_some() && (!is_last || self.nesting > 0) {
                return fail("`::text` and `::attr()` must end the selector");
            }
            if compound.is_scope && (!compounds.is_empty() || self.nesting > 0) {
                return fail("`:scope` must start the selector");
            }
            compounds.push((combinator, compound));
            if is_last {
                return Ok(compounds);
            }
            let has_space =
                take(input, |token| matches!(token, Token::WhiteSpace(_)).then_some(())).is_some();
            let found = explicit_combinator(input).or(has_space.then_some(Combinator::Descendant));
            combinator = expect(input, "a combinator", |_| found.ok_or(()))?;
        }
    }

    fn compound(self, input: &mut Parser) -> Parsed<Compound> {
        let start = input.position();
        let test = self.name(input)?.unwrap_or(Test::Any);
        let mut compound = Compound { test, conditions: Vec::new(), is_scope: false, part: None };
        let has = |name, relation, value| {
            Expr::Attribute(AttributeTest { name: Test::Fixed(name), relation, value, ignores_case: false })
        };
        let id = |token: &Token| {
            if let Token::IDHash(id) | Token::Hash(id) = token { Some(id.to_string()) } else { None }
        };
        while compound.part.is_none() {
            if let Some(id) = take(input, id) {
                compound.conditions.push(has(names::ID, Relation::Equals, id));
            } else if take_token(input, Token::Delim('.')) {
                let class = expect(input, "a class name", |input| take(input, identifier).ok_or(()))?;
                compound.conditions.push(has(names::CLASS, Relation::HasWord, class));
            } else if take_token(input, Token::SquareBracketBlock) {
                compound.conditions.push(block(input, ']', |input| self.attribute(input))?);
            } else if take_token(input, Token::Colon) {
                match take_token(input, Token::Colon) {
                    true => compound.part = Some(self.pseudo_element(input)?),
                    false => self.pseudo_class(input, &mut compound)?,
                }
            } else {
                break;
            }
        }
        let is_empty = input.position() == start;
        expect(input, "a selector", |_| if is_empty { Err(()) } else { Ok(compound) })
    }

    /// `name`, `*`, or either after a prefix and `|`.
    fn name(self, input: &mut Parser) -> Parsed<Option<Test>> {
        let name_or_star =
            |token: &Token| if *token == Token::Delim('*') { Some("*".into()) } else { identifier(token) };
        let first = take(input, name_or_star);
        let (prefix, mut local) = match (take_token(input, Token::Delim('|')), first) {
            (true, prefix) => (prefix, expect(input, "a name", |input| take(input, name_or_star).ok_or(()))?),
            (false, Some(local)) => (None, local),
            (false, None) => return Ok(None),
        };
        if self.dialect == Dialect::Html {
            local.make_ascii_lowercase();
        }
        Ok(Some(match (prefix.as_deref(), local.as_str()) {
            (None | Some("*"), "*") => Test::Any,
            (Some("*"), _) => Test::Local(local),
            (Some(prefix), "*") => Test::Namespace(prefix.into()),
            (None, _) => self.unprefixed(&local),
            (prefix, _) => Test::named(prefix, &local),
        }))
    }

    /// An escaped colon, as in `dc\:creator`, matches the name as the document writes it.
    pub fn unprefixed(self, name: &str) -> Test {
        if self.dialect == Dialect::Xml && name.contains(':') {
            Test::Spelled(name.into())
        } else {
            Test::named(None, name)
        }
    }

    fn attribute(self, input: &mut Parser) -> Parsed<Expr> {
        input.skip_whitespace();
        let name = self.name(input)?.filter(|name| *name != Test::Any);
        let name = expect(input, "an attribute name", |_| name.ok_or(()))?;
        let mut test =
            AttributeTest { name, relation: Relation::Exists, value: String::new(), ignores_case: false };
        if input.is_exhausted() {
            return Ok(Expr::Attribute(test));
        }
        let is_negated = input.try_parse(|input| input.expect_delim('!')).is_ok();
        test.relation = expect(input, "an operator such as `=`", |input| match (is_negated, input.next()) {
            (_, Ok(Token::Delim('='))) => Ok(Relation::Equals),
            (false, Ok(Token::IncludeMatch)) => Ok(Relation::HasWord),
            (false, Ok(Token::DashMatch)) => Ok(Relation::HasLanguage),
            (false, Ok(Token::PrefixMatch)) => Ok(Relation::StartsWith),
            (false, Ok(Token::SuffixMatch)) => Ok(Relation::EndsWith),
            (false, Ok(Token::SubstringMatch)) => Ok(Relation::Contains),
            _ => Err(()),
        })?;
        test.value = word_or_string(input)?;
        test.ignores_case = input.try_parse(|input| input.expect_ident_matching("i")).is_ok();
        match test.ignores_case {
            true => test.value.make_ascii_lowercase(),
            false => _ = input.try_parse(|input| input.expect_ident_matching("s")),
        }
        if !is_negated {
            return Ok(Expr::Attribute(test));
        }
        // `[a!=""]` needs the attribute, while `[a!="x"]` also holds without it.
        let exists =
            test.value.is_empty().then(|| Expr::relative([Step::new(Axis::Attribute, test.name.clone())]));
        Ok(Expr::And(
            exists.into_iter().chain([Expr::call(Function::Not, [Expr::Attribute(test)])]).collect(),
        ))
    }
}

/// Parses all of the block just opened. CSS would close it at the end of the input, which hides a typo.
pub fn block<'i, T>(
    input: &mut Parser<'i>,
    closer: char,
    parse: impl FnOnce(&mut Parser<'i>) -> Parsed<T>,
) -> Parsed<T> {
    let (parsed, inner_end) = input.parse_nested_block(|input| {
        let parsed = parse(input)?;
        expect(input, &format!("`{closer}`"), Parser::expect_exhausted)?;
        input.skip_whitespace();
        Ok((parsed, input.position()))
    })?;
    if input.position() == inner_end { fail(format!("expected `{closer}` at the end")) } else { Ok(parsed) }
}

pub fn word_or_string(input: &mut Parser) -> Parsed<String> {
    expect(input, "a word or a quoted string", |input| {
        input.expect_ident_or_string().map(ToString::to_string)
    })
}

pub fn explicit_combinator(input: &mut Parser) -> Option<Combinator> {
    input.skip_whitespace();
    take(input, |token| match token {
        Token::Delim('>') => Some(Combinator::Child),
        Token::Delim('+') => Some(Combinator::NextSibling),
        Token::Delim('~') => Some(Combinator::LaterSibling),
        _ => None,
    })
}
