//! CSS and XPath. Both compile to one [`ast::Expr`], with the meaning that parsel gives them.

mod ast;
mod compare;
mod css;
mod css_pseudo;
mod evaluate;
mod functions;
mod item;
mod lexer;
mod matcher;
mod node_functions;
mod paths;
mod pattern;
mod siblings;
mod xpath;

#[cfg(test)]
mod tests;

use super::{Budget, Error, NodeId, Shape, Tree};
use ast::Expr;
use css::Dialect;
use evaluate::Evaluator;

/// Compiling has no budget, so its input is bounded.
const MAX_QUERY_BYTES: usize = 64 * 1024;
/// How deeply brackets and calls may nest, which bounds the recursion of parser and evaluator alike.
const MAX_NESTING: usize = 32;

/// A compiled CSS selector or XPath expression, usable on any tree.
#[derive(Debug)]
pub struct Query {
    text: String,
    program: Expr,
    /// CSS means something else on XML, where names keep their case.
    xml_program: Option<Expr>,
}

/// What the variables and prefixes in a query stand for.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bindings {
    /// Values by name, without the `$`.
    pub variables: Vec<(String, Scalar)>,
    /// Namespace URIs by prefix. `re`, `set` and `xml` are bound already.
    pub namespaces: Vec<(String, String)>,
}

/// An XPath value that is not a set of nodes.
#[derive(Debug, Clone, PartialEq)]
pub enum Scalar {
    /// A string.
    Text(String),
    /// A number.
    Number(f64),
    /// True or false.
    Boolean(bool),
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Boolean(boolean) => boolean.fmt(f),
        }
    }
}

/// The answer to a query.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// The matches, in document order.
    Nodes(Vec<NodeId>),
    /// The result of an XPath expression such as `count(//a)`.
    Scalar(Scalar),
}

impl Query {
    /// Compiles a CSS selector list, which may use `::text`, `::attr()`, `:has()` and `:contains()`.
    pub fn css(text: &str) -> Result<Query, Error> {
        let program = compile(text, |text| css::parse(text, Dialect::Html))?;
        let xml_program = compile(text, |text| css::parse(text, Dialect::Xml))?;
        Ok(Self { text: text.to_owned(), program, xml_program: Some(xml_program) })
    }

    /// Compiles an XPath 1.0 expression.
    pub fn xpath(text: &str) -> Result<Query, Error> {
        Ok(Self { text: text.to_owned(), program: compile(text, xpath::parse)?, xml_program: None })
    }

    /// Compiles XPath if the text starts with `/`, `./` or `(`, and CSS otherwise.
    pub fn parse(text: &str) -> Result<Query, Error> {
        let is_xpath = ["/", "./", "("].iter().any(|opening| text.trim_start().starts_with(opening));
        if is_xpath { Self::xpath(text) } else { Self::css(text) }
    }

    /// The query as it was written.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

fn compile(text: &str, parse: impl FnOnce(&str) -> Result<Expr, String>) -> Result<Expr, Error> {
    if text.len() > MAX_QUERY_BYTES {
        return Err(Error::selector(text, &format!("it is longer than {MAX_QUERY_BYTES} bytes")));
    }
    parse(text).map_err(|cause| Error::selector(text, &cause))
}

impl Tree {
    /// Evaluates `query` from the node `context`. With a `limit`, only the first matches are looked for.
    pub fn select(
        &self,
        query: &Query,
        context: NodeId,
        bindings: &Bindings,
        limit: Option<usize>,
        budget: &mut Budget,
    ) -> Result<Value, Error> {
        let program =
            query.xml_program.as_ref().filter(|_| self.shape() == Shape::Xml).unwrap_or(&query.program);
        let before = budget.bytes_left();
        let evaluator = Evaluator::new(self, &query.text, bindings, budget);
        let value = evaluator.run(program, self.resolve(context)?, limit.unwrap_or(usize::MAX));
        budget.restore(before);
        budget.charge(match &value {
            Ok(Value::Nodes(nodes)) => size_of_val(&nodes[..]),
            Ok(Value::Scalar(Scalar::Text(text))) => text.len(),
            _ => 0,
        })?;
        value
    }
}
