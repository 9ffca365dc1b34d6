//! Node tests and attribute tests, turned into comparisons of numbers for one tree.

use std::borrow::Cow;

use super::super::names::{Name, UNKNOWN};
use super::super::tree::{Axis, Key, NodeKind};
use super::super::{Error, NodeId, Tree};
use super::ast::{AttributeTest, Relation, Test};
use super::evaluate::Evaluator;

/// A node passes if its key has the `wanted` bits under `mask`, and it has the `detail`.
#[derive(Debug, Clone, Copy)]
pub struct Matcher<'a> {
    mask: u32,
    wanted: u32,
    detail: Option<Detail<'a>>,
}

#[derive(Debug, Clone, Copy)]
enum Detail<'a> {
    Namespace(Name),
    Local(&'a str),
    Spelled(&'a str),
    /// XPath's data model has no entity references.
    NotEntity,
}

impl<'a> Matcher<'a> {
    const ANY_NODE: Self = Self { mask: 0, wanted: 0, detail: Some(Detail::NotEntity) };
    const NOTHING: Self = Self { mask: 0, wanted: 1, detail: None };

    #[inline]
    fn named(kind: NodeKind, name: Name) -> Self {
        Self { mask: u32::MAX, wanted: Key::new(kind, name).0, detail: None }
    }

    #[inline]
    fn of_kind(kind: NodeKind, detail: Option<Detail<'a>>) -> Self {
        Self { mask: Key::KIND_BITS, wanted: Key::new(kind, UNKNOWN).0, detail }
    }

    /// For a pass over a range of nodes, where attributes lie among the content.
    pub fn for_content(self) -> Self {
        Self { mask: self.mask | Key::IN_TAG_BIT, ..self }
    }

    #[inline(always)]
    pub fn admits(self, key: Key) -> bool {
        key.0 & self.mask == self.wanted
    }

    #[inline(always)]
    pub fn matches(self, tree: &Tree, node: NodeId) -> bool {
        let key = tree.node(node).key;
        self.admits(key)
            && self.detail.is_none_or(|detail| match detail {
                Detail::Namespace(namespace) => tree.names().namespace(key.name()) == namespace,
                Detail::Local(local) => tree.local_name(node) == local,
                Detail::Spelled(spelling) => tree.spelling(node) == spelling,
                Detail::NotEntity => key.kind() != NodeKind::Entity,
            })
    }
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn matcher(&mut self, axis: Axis, test: &'a Test) -> Result<Matcher<'a>, Error> {
        let kind = match axis {
            Axis::Attribute => NodeKind::Attribute,
            Axis::Namespace => NodeKind::Namespace,
            _ => NodeKind::Element,
        };
        match test {
            Test::Fixed(name) => Ok(Matcher::named(kind, *name)),
            _ => self.unusual_matcher(kind, test),
        }
    }

    fn unusual_matcher(&mut self, kind: NodeKind, test: &'a Test) -> Result<Matcher<'a>, Error> {
        let names = self.tree.names();
        let found = match test {
            Test::Node => Some(Matcher::ANY_NODE),
            Test::Text => Some(Matcher::of_kind(NodeKind::Text, None)),
            Test::Comment => Some(Matcher::of_kind(NodeKind::Comment, None)),
            Test::Instruction(target) => {
                Some(Matcher::of_kind(NodeKind::Instruction, target.as_deref().map(Detail::Spelled)))
            }
            Test::Any => Some(Matcher::of_kind(kind, None)),
            Test::Fixed(name) => Some(Matcher::named(kind, *name)),
            Test::Name { prefix, local } => {
                let uri = prefix.as_deref().map_or(Ok(""), |prefix| self.namespace(prefix))?;
                self.budget.read(uri.len() + local.len())?;
                let name = names.find(UNKNOWN, uri).and_then(|namespace| names.find(namespace, local));
                name.map(|name| Matcher::named(kind, name))
            }
            Test::Namespace(prefix) => {
                let uri = self.namespace(prefix)?;
                self.budget.read(uri.len())?;
                names
                    .find(UNKNOWN, uri)
                    .map(|namespace| Matcher::of_kind(kind, Some(Detail::Namespace(namespace))))
            }
            Test::Local(local) => Some(Matcher::of_kind(kind, Some(Detail::Local(local)))),
            Test::Spelled(spelling) => Some(Matcher::of_kind(kind, Some(Detail::Spelled(spelling)))),
        };
        Ok(found.unwrap_or(Matcher::NOTHING))
    }

    #[inline]
    pub fn has_attribute(&mut self, test: &'a AttributeTest, element: NodeId) -> Result<bool, Error> {
        let matcher = self.matcher(Axis::Attribute, &test.name)?;
        let attributes = self.tree.attribute_ids(element);
        self.budget.tick(1 + attributes.len())?;
        for attribute in attributes {
            if matcher.matches(self.tree, attribute) {
                let value = self.tree.value(attribute);
                self.budget.read(value.len())?;
                let value = if test.ignores_case {
                    Cow::Owned(value.to_ascii_lowercase())
                } else {
                    Cow::Borrowed(value)
                };
                if test.relation.holds(&value, &test.value) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl Relation {
    #[inline]
    pub fn holds(self, value: &str, operand: &str) -> bool {
        match self {
            Self::Exists => true,
            Self::Equals => value == operand,
            Self::HasLanguage => {
                value.strip_prefix(operand).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
            }
            _ if operand.is_empty() || operand.len() > value.len() => false,
            Self::HasWord => value.split_ascii_whitespace().any(|word| word == operand),
            Self::StartsWith => value.starts_with(operand),
            Self::EndsWith => value.ends_with(operand),
            Self::Contains => value.contains(operand),
        }
    }
}
