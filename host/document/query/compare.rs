//! Comparisons and arithmetic (XPath 1.0 sections 3.4 and 3.5).

use std::borrow::Cow;

use foldhash::HashSet;

use super::super::{Error, NodeId};
use super::ast::Operator;
use super::evaluate::Evaluator;
use super::item::{Item, parse_number};

impl Operator {
    fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            _ => left >= right,
        }
    }

    fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            other => other,
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn operate(
        &mut self,
        operator: Operator,
        left: Item<'a>,
        right: Item<'a>,
    ) -> Result<Item<'a>, Error> {
        if !operator.is_arithmetic() {
            return self.compare(operator, left, right).map(Item::Boolean);
        }
        let (left, right) = (self.number_of(left)?, self.number_of(right)?);
        Ok(Item::Number(match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            Operator::Divide => left / right,
            _ => left % right,
        }))
    }

    fn compare(&mut self, operator: Operator, left: Item<'a>, right: Item<'a>) -> Result<bool, Error> {
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let wants_equal = operator == Operator::Equal;
        let by_truth = operator.holds(left.is_true().into(), right.is_true().into());
        match (left, right) {
            (Item::Nodes(_), Item::Boolean(_)) => Ok(by_truth),
            (Item::Boolean(_), _) | (_, Item::Boolean(_)) if is_equality => Ok(by_truth),
            (Item::Nodes(left), Item::Nodes(right)) if is_equality => {
                let texts = self.distinct_texts(&right)?;
                self.any_text(&left, |text| match wants_equal {
                    true => texts.contains(text),
                    false => texts.len() > usize::from(texts.contains(text)),
                })
            }
            (Item::Nodes(left), Item::Nodes(right)) => {
                // Some pair is in order if the most favourable number on the right makes one.
                let best = if matches!(operator, Operator::Less | Operator::LessOrEqual) {
                    f64::max
                } else {
                    f64::min
                };
                let mut bound = f64::NAN;
                for node in right {
                    bound = best(bound, self.with_text(node, parse_number)?);
                }
                self.any_text(&left, |text| operator.holds(parse_number(text), bound))
            }
            (Item::Nodes(left), Item::Text(right)) if is_equality => {
                self.any_text(&left, |text| (text == right) == wants_equal)
            }
            (Item::Nodes(left), right) => {
                let right = self.number_of(right)?;
                self.any_text(&left, |text| operator.holds(parse_number(text), right))
            }
            (left, right @ Item::Nodes(_)) => self.compare(operator.mirrored(), right, left),
            (Item::Text(left), Item::Text(right)) if is_equality => Ok((left == right) == wants_equal),
            (left, right) => Ok(operator.holds(self.number_of(left)?, self.number_of(right)?)),
        }
    }

    fn any_text(&mut self, nodes: &[NodeId], test: impl Fn(&str) -> bool) -> Result<bool, Error> {
        for &node in nodes {
            if self.with_text(node, &test)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn distinct_texts(&mut self, nodes: &[NodeId]) -> Result<HashSet<Cow<'a, str>>, Error> {
        self.budget.charge(nodes.len() * size_of::<Cow<str>>())?;
        nodes.iter().map(|&node| self.tree.string_value(node, self.budget)).collect()
    }
}
