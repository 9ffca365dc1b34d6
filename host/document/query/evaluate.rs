//! Running a compiled query on a tree.

use std::borrow::Cow;

use super::super::xml::XML_URI;
use super::super::{Budget, Error, NodeId, Tree};
use super::ast::{Call, Expr};
use super::functions::{Function, REGEX_URI, SETS_URI};
use super::item::{Item, NodeSet, format_number, parse_number};
use super::siblings::Places;
use super::{Bindings, Scalar, Value};

/// A limit that asks for every node.
pub const ALL: usize = usize::MAX;

/// XPath's context node, position and size.
#[derive(Debug, Clone, Copy)]
pub struct Focus {
    pub node: NodeId,
    pub position: usize,
    pub size: usize,
}

impl Focus {
    #[inline]
    pub fn on(node: NodeId) -> Self {
        Self { node, position: 1, size: 1 }
    }
}

pub struct Evaluator<'a> {
    pub tree: &'a Tree,
    pub budget: &'a mut Budget,
    pub places: Places,
    query: &'a str,
    bindings: &'a Bindings,
}

impl<'a> Evaluator<'a> {
    pub fn new(tree: &'a Tree, query: &'a str, bindings: &'a Bindings, budget: &'a mut Budget) -> Self {
        Self { tree, budget, places: Places::default(), query, bindings }
    }

    pub fn run(mut self, program: &'a Expr, context: NodeId, limit: usize) -> Result<Value, Error> {
        if let Expr::Call(Call { function: Function::RegexMatch, .. }) = program {
            return self.fail("re:match() works only inside a predicate or another function");
        }
        // The document node is no match in lxml, so look for one more in case it is among them.
        let may_give_root = !matches!(program, Expr::Path(_, steps) if steps.last().is_some_and(|last| !last.may_give_root()));
        Ok(
            match self.item(program, Focus::on(context), limit.max(1).saturating_add(may_give_root.into()))? {
                Item::Nodes(mut nodes) => {
                    if nodes.first() == Some(&Tree::ROOT) {
                        nodes.remove(0);
                    }
                    nodes.truncate(limit);
                    Value::Nodes(nodes.into_vec())
                }
                Item::Text(text) => Value::Scalar(Scalar::Text(text.into_owned())),
                Item::Number(number) => Value::Scalar(Scalar::Number(number)),
                Item::Boolean(truth) => Value::Scalar(Scalar::Boolean(truth)),
            },
        )
    }

    #[cold]
    pub fn fail<T>(&self, cause: &str) -> Result<T, Error> {
        Err(Error::selector(self.query, cause))
    }

    pub fn namespace(&mut self, prefix: &str) -> Result<&'a str, Error> {
        self.budget.tick(self.bindings.namespaces.len())?;
        match (self.bindings.namespaces.iter().rfind(|binding| binding.0 == prefix), prefix) {
            (Some((_, uri)), _) => Ok(uri),
            (None, "re") => Ok(REGEX_URI),
            (None, "set") => Ok(SETS_URI),
            (None, "xml") => Ok(XML_URI),
            (None, _) => self.fail(&format!("no namespace is given for the prefix `{prefix}`")),
        }
    }

    /// The value of `expr`. A set of nodes is only sure to hold its first `limit` members.
    pub fn item(&mut self, expr: &'a Expr, focus: Focus, limit: usize) -> Result<Item<'a>, Error> {
        self.budget.tick(1)?;
        Ok(match expr {
            Expr::Or(_) | Expr::And(_) | Expr::Attribute(_) | Expr::Nth(_) => {
                Item::Boolean(self.boolean(expr, focus)?)
            }
            Expr::Chain(first, rest) => {
                let mut value = self.item(first, focus, ALL)?;
                for (operator, operand) in rest {
                    let before = self.budget.bytes_left();
                    let operand = self.item(operand, focus, ALL)?;
                    value = self.operate(*operator, value, operand)?;
                    self.budget.restore(before);
                }
                value
            }
            Expr::Union(operands) => {
                let mut union = NodeSet::new();
                for operand in operands {
                    let before = self.budget.bytes_left();
                    union.append(&mut self.nodes(operand, focus, limit)?);
                    self.put_in_order(&mut union)?;
                    self.budget.restore(before);
                }
                self.budget.charge(size_of_val(&union[..]))?;
                Item::Nodes(union)
            }
            Expr::Path(start, steps) => Item::Nodes(self.path(start, steps, focus, limit)?),
            Expr::Call(call) => self.call(call, focus)?,
            Expr::Literal(text) => self.borrowed(text)?,
            Expr::Number(number) => Item::Number(*number),
            Expr::Variable(name) => self.variable(name)?,
        })
    }

    fn borrowed(&mut self, text: &'a str) -> Result<Item<'a>, Error> {
        self.budget.read(text.len())?;
        Ok(Item::Text(Cow::Borrowed(text)))
    }

    fn variable(&mut self, name: &str) -> Result<Item<'a>, Error> {
        self.budget.tick(self.bindings.variables.len())?;
        match self.bindings.variables.iter().rfind(|binding| binding.0 == name) {
            Some((_, Scalar::Text(text))) => self.borrowed(text),
            Some((_, Scalar::Number(number))) => Ok(Item::Number(*number)),
            Some((_, Scalar::Boolean(truth))) => Ok(Item::Boolean(*truth)),
            None => self.fail(&format!("no value is given for the variable `${name}`")),
        }
    }

    pub fn nodes(&mut self, expr: &'a Expr, focus: Focus, limit: usize) -> Result<NodeSet, Error> {
        match self.item(expr, focus, limit)? {
            Item::Nodes(nodes) => Ok(nodes),
            _ => self.fail("a string, number or boolean stands where nodes are needed"),
        }
    }

    #[inline]
    pub fn boolean(&mut self, expr: &'a Expr, focus: Focus) -> Result<bool, Error> {
        match expr {
            Expr::Attribute(test) => self.has_attribute(test, focus.node),
            Expr::Nth(nth) => self.is_nth(*nth, focus.node),
            Expr::Or(operands) => self.any_is(true, operands, focus),
            Expr::And(operands) => Ok(!self.any_is(false, operands, focus)?),
            _ => {
                let before = self.budget.bytes_left();
                let truth = self.item(expr, focus, 1)?.is_true();
                self.budget.restore(before);
                Ok(truth)
            }
        }
    }

    pub fn any_is(&mut self, wanted: bool, operands: &'a [Expr], focus: Focus) -> Result<bool, Error> {
        for operand in operands {
            if self.boolean(operand, focus)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn text(&mut self, expr: &'a Expr, focus: Focus) -> Result<Cow<'a, str>, Error> {
        let item = self.item(expr, focus, 1)?;
        self.text_of(item)
    }

    pub fn text_of(&mut self, item: Item<'a>) -> Result<Cow<'a, str>, Error> {
        Ok(match item {
            Item::Nodes(nodes) => match nodes.first() {
                Some(&first) => self.tree.string_value(first, self.budget)?,
                None => "".into(),
            },
            Item::Text(text) => text,
            Item::Number(number) => format_number(number).into(),
            Item::Boolean(truth) => if truth { "true" } else { "false" }.into(),
        })
    }

    pub fn number(&mut self, expr: &'a Expr, focus: Focus) -> Result<f64, Error> {
        let item = self.item(expr, focus, 1)?;
        self.number_of(item)
    }

    pub fn number_of(&mut self, item: Item<'a>) -> Result<f64, Error> {
        Ok(match item {
            Item::Number(number) => number,
            Item::Boolean(truth) => f64::from(truth),
            Item::Nodes(_) | Item::Text(_) => parse_number(&self.text_of(item)?),
        })
    }

    /// Looks at a node's string-value, whose memory is given back afterwards.
    pub fn with_text<T>(&mut self, node: NodeId, look: impl FnOnce(&str) -> T) -> Result<T, Error> {
        let before = self.budget.bytes_left();
        let seen = look(&self.tree.string_value(node, self.budget)?);
        self.budget.restore(before);
        Ok(seen)
    }
}
