//! The grammar of XPath 1.0.

use super::super::tree::Axis;
use super::MAX_NESTING;
use super::ast::{AttributeTest, Call, Expr, Operator, Relation, Start, Step, Test};
use super::functions::Function;
use super::lexer::{Token, tokens};

/// The binary operators below `or` and `and`, loosest first.
const PRECEDENCE: [&[(&str, Operator)]; 4] = [
    &[("=", Operator::Equal), ("!=", Operator::NotEqual)],
    &[
        ("<", Operator::Less),
        ("<=", Operator::LessOrEqual),
        (">", Operator::Greater),
        (">=", Operator::GreaterOrEqual),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("div", Operator::Divide), ("mod", Operator::Modulo)],
];

const AXES: [(&str, Axis); 13] = [
    ("ancestor", Axis::Ancestor),
    ("ancestor-or-self", Axis::AncestorOrSelf),
    ("attribute", Axis::Attribute),
    ("child", Axis::Child),
    ("descendant", Axis::Descendant),
    ("descendant-or-self", Axis::DescendantOrSelf),
    ("following", Axis::Following),
    ("following-sibling", Axis::FollowingSibling),
    ("namespace", Axis::Namespace),
    ("parent", Axis::Parent),
    ("preceding", Axis::Preceding),
    ("preceding-sibling", Axis::PrecedingSibling),
    ("self", Axis::Itself),
];

type Parsed<T> = Result<T, String>;

pub fn parse(text: &str) -> Parsed<Expr> {
    let mut parser = Parser { tokens: tokens(text)?, at: 0, nesting: 0 };
    let expression = parser.expression()?;
    if parser.peek(0) == Token::End { Ok(expression) } else { parser.expected("an operator") }
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, &'a str)>,
    at: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.at + ahead).map_or(Token::End, |token| token.0)
    }

    /// Takes a symbol, or a name that is an operator here.
    fn take(&mut self, wanted: &str) -> bool {
        let found = matches!(self.peek(0), Token::Symbol(text) | Token::Name(None, text) if text == wanted);
        self.at += usize::from(found);
        found
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.tokens.get(self.at) {
            Some((_, rest)) if !rest.is_empty() => Err(format!("expected {what} at `{rest}`")),
            _ => Err(format!("expected {what} at the end")),
        }
    }

    fn require(&mut self, symbol: &str) -> Parsed<()> {
        if self.take(symbol) { Ok(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    fn separated(&mut self, separator: &str, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Vec<Expr>> {
        let mut items = vec![item(self)?];
        while self.take(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn expression(&mut self) -> Parsed<Expr> {
        if self.nesting == MAX_NESTING {
            return Err(format!("it nests more than {MAX_NESTING} levels deep"));
        }
        self.nesting += 1;
        let conjunction = |parser: &mut Self| {
            Ok(Expr::joined(parser.separated("and", |parser| parser.chain(0))?, Expr::And))
        };
        let alternatives = self.separated("or", conjunction)?;
        self.nesting -= 1;
        Ok(Expr::joined(alternatives, Expr::Or))
    }

    fn chain(&mut self, level: usize) -> Parsed<Expr> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.signed() };
        let first = self.chain(level + 1)?;
        let mut rest = Vec::new();
        while let Some(&(_, operator)) = operators.iter().find(|(text, _)| self.take(text)) {
            rest.push((operator, self.chain(level + 1)?));
        }
        Ok(match &rest[..] {
            [] => first,
            [(Operator::Equal, value)]
                if let Some(test) = attribute_test(&first, Relation::Equals, value) =>
            {
                test
            }
            _ => Expr::Chain(Box::new(first), rest),
        })
    }

    fn signed(&mut self) -> Parsed<Expr> {
        let mut sign = None;
        while self.take("-") {
            sign = Some(-sign.unwrap_or(1.0));
        }
        let operand = Expr::joined(self.separated("|", Self::path)?, Expr::Union);
        Ok(match sign {
            Some(sign) => Expr::Chain(Box::new(operand), vec![(Operator::Multiply, Expr::Number(sign))]),
            None => operand,
        })
    }

    fn path(&mut self) -> Parsed<Expr> {
        let mut steps = Vec::new();
        let start = if let Some(primary) = self.primary()? {
            let predicates = self.predicates()?;
            if predicates.is_empty() && !matches!(self.peek(0), Token::Symbol("/" | "//")) {
                return Ok(primary);
            }
            Start::Filter(Box::new(primary), predicates)
        } else if let Token::Symbol(slashes @ ("/" | "//")) = self.peek(0) {
            if slashes == "/"
                && !matches!(self.peek(1), Token::Name(..) | Token::Symbol("." | ".." | "@" | "*"))
            {
                self.at += 1;
            }
            Start::Root
        } else {
            push_step(&mut steps, self.step()?);
            Start::Context
        };
        loop {
            if self.take("//") {
                steps.push(Step::new(Axis::DescendantOrSelf, Test::Node));
            } else if !self.take("/") {
                return Ok(Expr::Path(start, steps));
            }
            push_step(&mut steps, self.step()?);
        }
    }

    fn primary(&mut self) -> Parsed<Option<Expr>> {
        let simple = match (self.peek(0), self.peek(1)) {
            (Token::Literal(text), _) => Expr::Literal(text.into()),
            (Token::Number(number), _) => Expr::Number(number),
            (Token::Variable(name), _) => Expr::Variable(name.into()),
            (Token::Symbol("("), _) => {
                self.at += 1;
                let inner = self.expression()?;
                return self.require(")").map(|()| Some(inner));
            }
            (Token::Name(prefix, name), Token::Symbol("("))
                if prefix.is_some() || node_type(name).is_none() =>
            {
                self.at += 2;
                return self.call(prefix, name).map(Some);
            }
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(simple))
    }

    fn call(&mut self, prefix: Option<&str>, name: &str) -> Parsed<Expr> {
        let arguments = if self.peek(0) == Token::Symbol(")") {
            Vec::new()
        } else {
            self.separated(",", Self::expression)?
        };
        self.require(")")?;
        let function = Function::find(prefix, name, arguments.len())?;
        let shortcut = match (function, &arguments[..]) {
            (Function::Contains, [subject, value]) => attribute_test(subject, Relation::Contains, value),
            (Function::StartsWith, [subject, value]) => attribute_test(subject, Relation::StartsWith, value),
            _ => None,
        };
        Ok(shortcut.unwrap_or(Expr::Call(Call { function, prefix: prefix.map(Into::into), arguments })))
    }

    fn predicates(&mut self) -> Parsed<Vec<Expr>> {
        let mut predicates = Vec::new();
        while self.take("[") {
            predicates.push(self.expression()?);
            self.require("]")?;
        }
        Ok(predicates)
    }

    fn step(&mut self) -> Parsed<Step> {
        let axis = match (self.peek(0), self.peek(1)) {
            _ if self.take(".") => return Ok(Step::new(Axis::Itself, Test::Node)),
            _ if self.take("..") => return Ok(Step::new(Axis::Parent, Test::Node)),
            _ if self.take("@") => Axis::Attribute,
            (Token::Name(None, name), Token::Symbol("::")) => {
                self.at += 2;
                AXES.iter().find(|axis| axis.0 == name).ok_or_else(|| format!("there is no axis `{name}`"))?.1
            }
            _ => Axis::Child,
        };
        let step = Step::new(axis, self.node_test()?);
        Ok(self.predicates()?.into_iter().fold(step, Step::with))
    }

    fn node_test(&mut self) -> Parsed<Test> {
        let test = match (self.peek(0), self.peek(1)) {
            (Token::Name(None, name), Token::Symbol("(")) if let Some(mut test) = node_type(name) => {
                self.at += 2;
                if let (Test::Instruction(target), Token::Literal(name)) = (&mut test, self.peek(0)) {
                    *target = Some(name.into());
                    self.at += 1;
                }
                return self.require(")").map(|()| test);
            }
            (Token::Symbol("*"), _) => Test::Any,
            (Token::Name(Some(prefix), "*"), _) => Test::Namespace(prefix.into()),
            (Token::Name(prefix, local), _) => Test::named(prefix, local),
            _ => return self.expected("a name or an expression"),
        };
        self.at += 1;
        Ok(test)
    }
}

fn node_type(name: &str) -> Option<Test> {
    match name {
        "node" => Some(Test::Node),
        "text" => Some(Test::Text),
        "comment" => Some(Test::Comment),
        "processing-instruction" => Some(Test::Instruction(None)),
        _ => None,
    }
}

/// Drops `.`, and rewrites `//` so that it does not list every node of the document first.
fn push_step(steps: &mut Vec<Step>, mut step: Step) {
    if let Some(last) = steps.last_mut().filter(|last| last.is_bare(Axis::DescendantOrSelf, &Test::Node)) {
        match step.axis {
            Axis::Attribute => last.test = Test::Any,
            Axis::Child if step.positional.is_empty() => {
                steps.pop();
                step.axis = Axis::Descendant;
            }
            // Positions count among siblings, so go by way of the parents that have such a child.
            Axis::Child => {
                *last = Step::new(Axis::Descendant, step.test.clone());
                steps.push(Step::new(Axis::Parent, Test::Node));
            }
            _ => {}
        }
    }
    if !step.is_bare(Axis::Itself, &Test::Node) {
        steps.push(step);
    }
}

/// The shortcut for comparing `@name` with a literal. An empty one is also found in a missing attribute.
fn attribute_test(subject: &Expr, relation: Relation, value: &Expr) -> Option<Expr> {
    let (Expr::Path(Start::Context, steps), Expr::Literal(value)) = (subject, value) else { return None };
    let [step @ Step { test: name @ (Test::Fixed(_) | Test::Name { .. }), .. }] = &steps[..] else {
        return None;
    };
    (step.is_bare(Axis::Attribute, name) && !value.is_empty()).then(|| {
        Expr::Attribute(AttributeTest {
            name: name.clone(),
            relation,
            value: value.clone(),
            ignores_case: false,
        })
    })
}
