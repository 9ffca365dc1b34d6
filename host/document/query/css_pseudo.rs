//! The pseudo-classes and pseudo-elements of CSS.

use cssparser::{Parser, Token, parse_nth};

use super::super::tree::Axis;
use super::ast::{AttributeTest, Expr, Nth, Relation, Step, Test};
use super::css::{
    Combinator, Compiler, Compound, Dialect, Parsed, block, expect, explicit_combinator, fail, word_or_string,
};
use super::functions::Function;
use super::xpath;

const CONTROL: &str = "(self::button or self::input or self::select or self::textarea)";

impl Compiler {
    pub fn pseudo_element(self, input: &mut Parser) -> Parsed<Step> {
        match pseudo_name(input)? {
            (name, false) if name == "text" => Ok(Step::new(Axis::Child, Test::Text)),
            (name, true) if name == "attr" => {
                Ok(Step::new(Axis::Attribute, self.unprefixed(&block(input, ')', word_or_string)?)))
            }
            (name, _) => {
                fail(format!("unknown pseudo-element `::{name}`; there are `::text` and `::attr(NAME)`"))
            }
        }
    }

    pub fn pseudo_class(self, input: &mut Parser, compound: &mut Compound) -> Parsed<()> {
        match pseudo_name(input)? {
            (name, false) if name == "scope" => compound.is_scope = true,
            (name, false) => compound.conditions.push(self.simple(&name)?),
            (name, true) => {
                let inner = Self { nesting: self.nesting + 1, ..self };
                compound.conditions.push(block(input, ')', |input| inner.functional(&name, input))?);
            }
        }
        Ok(())
    }

    fn simple(self, name: &str) -> Parsed<Expr> {
        let edge =
            |from_end| Expr::Nth(Nth { step: 0, offset: 1, from_end, of_type: name.ends_with("type") });
        // HTML standard 4.16.3. A fieldset does not disable what is in its first legend.
        let disabled = || {
            let in_fieldset = "count(ancestor::fieldset[@disabled]) > \
                count(ancestor::legend[not(preceding-sibling::legend)][parent::fieldset[@disabled]])";
            format!(
                "(@disabled or {CONTROL} and {in_fieldset} or self::option and ancestor::optgroup[@disabled])"
            )
        };
        let can_be_disabled = || format!("({CONTROL} or self::fieldset or self::optgroup or self::option)");
        let condition = match name {
            "first-child" | "first-of-type" => return Ok(edge(false)),
            "last-child" | "last-of-type" => return Ok(edge(true)),
            "only-child" | "only-of-type" => return Ok(Expr::And(vec![edge(false), edge(true)])),
            "root" => "not(parent::*)".into(),
            "empty" => "not(* or text())".into(),
            "active" | "focus" | "hover" | "target" | "visited" => "false()".into(),
            "checked" | "disabled" | "enabled" | "link" if self.dialect == Dialect::Xml => "false()".into(),
            "checked" => {
                "self::option/@selected or self::input[@type='checkbox' or @type='radio']/@checked".into()
            }
            "disabled" => format!("{} and {}", can_be_disabled(), disabled()),
            "enabled" => format!("{} and not{}", can_be_disabled(), disabled()),
            "link" => "@href and (self::a or self::area or self::link)".into(),
            "text" => return fail("unknown pseudo-class `:text`; write `::text`"),
            _ => return fail(format!("unknown pseudo-class `:{name}`")),
        };
        xpath::parse(&condition).or_else(fail)
    }

    fn functional(self, name: &str, input: &mut Parser) -> Parsed<Expr> {
        Ok(match name {
            "is" | "matches" | "where" => self.any_of(input, Self::matching)?,
            "not" => Expr::call(Function::Not, [self.any_of(input, Self::matching)?]),
            "has" => self.any_of(input, Self::relative)?,
            "contains" => {
                Expr::call(Function::Contains, [Expr::relative([]), Expr::Literal(word_or_string(input)?)])
            }
            "lang" => self.language(word_or_string(input)?),
            "nth-child" | "nth-last-child" | "nth-of-type" | "nth-last-of-type" => {
                let (step, offset) = expect(input, "a number or a series such as `2n+1`", parse_nth)?;
                Expr::Nth(Nth {
                    step,
                    offset,
                    from_end: name.contains("last"),
                    of_type: name.ends_with("type"),
                })
            }
            "attr" => return fail("unknown pseudo-class `:attr()`; write `::attr()`"),
            _ => return fail(format!("unknown pseudo-class `:{name}()`")),
        })
    }

    fn any_of(self, input: &mut Parser, item: fn(Self, &mut Parser) -> Parsed<Expr>) -> Parsed<Expr> {
        Ok(Expr::joined(input.parse_comma_separated(|input| item(self, input))?, Expr::Or))
    }

    /// Whether the context node matches a selector, which is read from right to left.
    fn matching(self, input: &mut Parser) -> Parsed<Expr> {
        let mut steps = Vec::new();
        let mut after = None;
        for (before, compound) in self.complex(input, Combinator::Descendant)?.into_iter().rev() {
            match after.replace(before) {
                Some(combinator) => compound.push_onto(&mut steps, combinator, true),
                None => steps.push(compound.on(Axis::Itself)),
            }
        }
        Ok(Expr::relative(steps))
    }

    /// An argument of `:has()`.
    fn relative(self, input: &mut Parser) -> Parsed<Expr> {
        let first = explicit_combinator(input).unwrap_or(Combinator::Descendant);
        let mut steps = Vec::new();
        for (combinator, compound) in self.complex(input, first)? {
            compound.push_onto(&mut steps, combinator, false);
        }
        Ok(Expr::relative(steps))
    }

    fn language(self, language: String) -> Expr {
        if self.dialect == Dialect::Xml {
            return Expr::call(Function::Lang, [Expr::Literal(language)]);
        }
        let has = |relation| {
            let (name, value) = (Test::named(None, "lang"), language.to_ascii_lowercase());
            Expr::Attribute(AttributeTest { name, relation, value, ignores_case: true })
        };
        let nearest =
            Step::new(Axis::AncestorOrSelf, Test::Any).with(has(Relation::Exists)).with(Expr::Number(1.0));
        Expr::relative([nearest.with(has(Relation::HasLanguage))])
    }
}

/// The name after the colons in lower case, and whether arguments follow.
fn pseudo_name(input: &mut Parser) -> Parsed<(String, bool)> {
    expect(input, "a name after the colon", |input| match input.next_including_whitespace() {
        Ok(Token::Ident(name)) => Ok((name.to_ascii_lowercase(), false)),
        Ok(Token::Function(name)) => Ok((name.to_ascii_lowercase(), true)),
        _ => Err(()),
    })
}
