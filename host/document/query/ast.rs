//! The program that a query compiles to: XPath's expressions, and two shortcuts for what CSS does most.

use super::super::names::Name;
use super::super::tree::Axis;
use super::functions::Function;

#[derive(Debug)]
pub enum Expr {
    Or(Vec<Expr>),
    And(Vec<Expr>),
    /// Operators of one precedence, applied from the left. A list, so that a long chain is not a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Union(Vec<Expr>),
    Path(Start, Vec<Step>),
    Call(Call),
    Literal(String),
    Number(f64),
    Variable(String),
    /// Whether the context node has an attribute whose value passes.
    Attribute(AttributeTest),
    /// Whether the context node has a certain place among its siblings.
    Nth(Nth),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

#[derive(Debug)]
pub struct Call {
    pub function: Function,
    /// That of an extension function, which is only bound when the query runs.
    pub prefix: Option<String>,
    pub arguments: Vec<Expr>,
}

/// Where a path begins.
#[derive(Debug)]
pub enum Start {
    Root,
    Context,
    /// The nodes of an expression that pass the predicates.
    Filter(Box<Expr>, Vec<Expr>),
}

#[derive(Debug)]
pub struct Step {
    pub axis: Axis,
    pub test: Test,
    /// The leading predicates that do not depend on position, and so apply to one node at a time.
    pub conditions: Vec<Expr>,
    /// The predicates from the first that does.
    pub positional: Vec<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    Node,
    Text,
    Comment,
    Instruction(Option<String>),
    /// `*`
    Any,
    /// A name without a prefix that has the same number in every tree.
    Fixed(Name),
    Name {
        prefix: Option<String>,
        local: String,
    },
    /// `prefix:*`
    Namespace(String),
    /// This local name in any namespace.
    Local(String),
    /// This name as the document writes it, prefix included.
    Spelled(String),
}

#[derive(Debug)]
pub struct AttributeTest {
    pub name: Test,
    pub relation: Relation,
    /// In lower case if the test ignores case.
    pub value: String,
    pub ignores_case: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Exists,
    Equals,
    HasWord,
    /// Equal, or followed by a hyphen.
    HasLanguage,
    StartsWith,
    EndsWith,
    Contains,
}

/// The places `step * n + offset` for any n from 0, counted from 1.
#[derive(Debug, Clone, Copy)]
pub struct Nth {
    pub step: i32,
    pub offset: i32,
    pub from_end: bool,
    pub of_type: bool,
}

impl Test {
    pub fn named(prefix: Option<&str>, local: &str) -> Self {
        match (prefix, Name::fixed(local)) {
            (None, Some(name)) => Self::Fixed(name),
            _ => Self::Name { prefix: prefix.map(Into::into), local: local.into() },
        }
    }
}

impl Step {
    pub fn new(axis: Axis, test: Test) -> Self {
        Self { axis, test, conditions: Vec::new(), positional: Vec::new() }
    }

    pub fn with(mut self, predicate: Expr) -> Self {
        match self.positional.is_empty() && !predicate.may_be_number() && !predicate.reads_position() {
            true => self.conditions.push(predicate),
            false => self.positional.push(predicate),
        }
        self
    }

    pub fn may_give_root(&self) -> bool {
        self.test == Test::Node
    }

    pub fn is_bare(&self, axis: Axis, test: &Test) -> bool {
        self.axis == axis && self.test == *test && self.conditions.is_empty() && self.positional.is_empty()
    }
}

impl Expr {
    pub fn call(function: Function, arguments: impl Into<Vec<Expr>>) -> Self {
        Self::Call(Call { function, prefix: None, arguments: arguments.into() })
    }

    pub fn relative(steps: impl Into<Vec<Step>>) -> Self {
        Self::Path(Start::Context, steps.into())
    }

    /// The only operand, or all of them combined.
    pub fn joined(mut operands: Vec<Expr>, combine: fn(Vec<Expr>) -> Expr) -> Self {
        if operands.len() == 1 { operands.remove(0) } else { combine(operands) }
    }

    /// A number as a predicate tests the position.
    fn may_be_number(&self) -> bool {
        match self {
            Self::Number(_) | Self::Variable(_) => true,
            Self::Chain(_, rest) => rest.iter().any(|(operator, _)| operator.is_arithmetic()),
            Self::Call(call) => call.function.gives_number(),
            _ => false,
        }
    }

    fn reads_position(&self) -> bool {
        match self {
            Self::Or(operands) | Self::And(operands) | Self::Union(operands) => {
                operands.iter().any(Self::reads_position)
            }
            Self::Chain(first, rest) => {
                first.reads_position() || rest.iter().any(|(_, next)| next.reads_position())
            }
            Self::Path(Start::Filter(nodes, _), _) => nodes.reads_position(),
            Self::Call(call) => {
                matches!(call.function, Function::Position | Function::Last)
                    || call.arguments.iter().any(Self::reads_position)
            }
            _ => false,
        }
    }
}

impl Operator {
    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Modulo)
    }
}
