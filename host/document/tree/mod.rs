//! A parsed document: one array of nodes in document order, with text that points into the body.
//!
//! An element's attributes follow it directly and its descendants follow them, so a subtree is a range of
//! numbers, and document order is numeric order.

mod arena;
mod axes;
mod markup;
mod node;
mod order;
mod prune;
mod text;

use std::ops::Range;

pub(super) use arena::Arena;
pub(super) use axes::Axis;
pub(super) use markup::escape_into;
pub(super) use node::{Key, Node, NodeKind, Span};
pub(super) use text::collapse_space;

use super::names::{Name, Names, UNKNOWN};
use super::source::Source;
use super::{Budget, Error};

/// The number of an element, attribute, text node or comment in its [`Tree`].
pub type NodeId = u32;

/// Whose rules turn markup into a tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    /// The HTML standard's, which browsers follow.
    Browser,
    /// Those of lxml's HTML parser, which Scrapy spiders rely on. For one, it adds no `<tbody>`.
    Lxml,
    /// XML with namespaces. Errors are recovered from, and no entity is resolved.
    Xml,
}

/// How a node is turned into a string.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    /// An element with its tags, or the value of a text node or attribute: parsel's `get()`.
    Markup,
    /// All text inside: XPath's string-value.
    Text,
    /// The text with white space collapsed and trimmed. An attribute's value stays as written.
    Collapsed,
}

/// A parsed document.
#[derive(Debug, Clone)]
pub struct Tree {
    shape: Shape,
    source: Source,
    /// Text that differs from the source, such as that with character references.
    added: String,
    nodes: Vec<Node>,
    names: Names,
    /// In XML, each node's name with its prefix. Otherwise empty.
    spellings: Vec<Span>,
}

impl Tree {
    /// The whole document. As in parsel, it stands for the outermost element wherever a node is taken.
    pub const ROOT: NodeId = 0;

    /// The node as a string.
    pub fn string(&self, node: NodeId, form: Form, budget: &mut Budget) -> Result<String, Error> {
        let node = self.resolve(node)?;
        let kind = self.kind(node);
        if form == Form::Markup && kind != NodeKind::Text && !self.node(node).key.is_in_tag() {
            return markup::serialize(self, node, budget);
        }
        let before = budget.bytes_left();
        let text = self.string_value(node, budget)?;
        budget.restore(before);
        budget.charge(text.len())?;
        Ok(if form == Form::Collapsed && kind != NodeKind::Attribute { collapse_space(text) } else { text }
            .into_owned())
    }

    /// The name of an element or attribute: in lower case for HTML, and with its prefix for XML.
    pub fn name(&self, node: NodeId) -> Result<Option<&str>, Error> {
        let node = self.resolve(node)?;
        Ok(matches!(self.kind(node), NodeKind::Element | NodeKind::Attribute).then(|| self.spelling(node)))
    }

    /// The value of an element's attribute, named as [`Self::name`] gives it.
    pub fn attribute(&self, node: NodeId, name: &str) -> Result<Option<&str>, Error> {
        Ok(self
            .named_values(self.resolve(node)?)
            .find(|attribute| attribute.0 == name)
            .map(|attribute| attribute.1))
    }

    /// The names and values of an element's attributes, in the order written.
    pub fn attributes(&self, node: NodeId) -> Result<Vec<(&str, &str)>, Error> {
        Ok(self.named_values(self.resolve(node)?).collect())
    }

    /// A copy in which no name has a namespace or prefix: parsel's `remove_namespaces`. Nodes keep their
    /// numbers.
    pub fn without_namespaces(&self) -> Tree {
        let mut tree = self.clone();
        for (node, spelling) in tree.nodes.iter_mut().zip(&mut tree.spellings) {
            let (kind, name) = (node.key.kind(), node.key.name());
            if kind == NodeKind::Namespace {
                node.key = Key::DROPPED_NAMESPACE;
            } else if self.names.namespace(name) != UNKNOWN {
                let local = self.names.local(name);
                node.key = Key::new(kind, tree.names.intern(UNKNOWN, local));
                *spelling = spelling.split_at(spelling.len() - local.len()).1;
            }
        }
        tree
    }

    /// The bytes that the tree takes, not counting the body that it points into.
    pub fn memory(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.spellings[..])
            + self.added.len()
            + self.names.memory()
    }

    /// Checks a number that came from outside.
    pub(super) fn resolve(&self, node: NodeId) -> Result<NodeId, Error> {
        match node {
            Self::ROOT => self.walk(Axis::Child, node).find(|&child| self.kind(child) == NodeKind::Element),
            _ => Some(node).filter(|&node| (node as usize) < self.nodes.len()),
        }
        .ok_or(Error::NoSuchNode(node))
    }

    pub(super) fn shape(&self) -> Shape {
        self.shape
    }

    pub(super) fn names(&self) -> &Names {
        &self.names
    }

    #[inline(always)]
    pub(super) fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline(always)]
    pub(super) fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }

    #[inline(always)]
    pub(super) fn kind(&self, node: NodeId) -> NodeKind {
        self.node(node).key.kind()
    }

    #[inline(always)]
    pub(super) fn text(&self, span: Span) -> &str {
        let (source, start) = (self.source.as_str(), span.start as usize);
        match start.checked_sub(source.len()) {
            None => &source[start..span.end as usize],
            Some(start) => &self.added[start..start + span.len()],
        }
    }

    /// The text of a node that has no children.
    #[inline(always)]
    pub(super) fn value(&self, node: NodeId) -> &str {
        self.text(self.node(node).value)
    }

    pub(super) fn local_name(&self, node: NodeId) -> &str {
        self.names.local(self.node(node).key.name())
    }

    pub(super) fn namespace_uri(&self, node: NodeId) -> &str {
        self.names.local(self.names.namespace(self.node(node).key.name()))
    }

    /// The name as written, with its prefix.
    pub(super) fn spelling(&self, node: NodeId) -> &str {
        match self.spellings.get(node as usize) {
            Some(&spelling) if !spelling.is_empty() => self.text(spelling),
            _ => self.local_name(node),
        }
    }

    /// The attributes and namespace declarations. The range ends where the children begin.
    #[inline(always)]
    pub(super) fn attribute_ids(&self, node: NodeId) -> Range<NodeId> {
        let Node { key, value, .. } = *self.node(node);
        node + 1..if key.0 < Key::TEXT.0 { value.end } else { node + 1 }
    }

    /// The value of the attribute that has this name and no namespace.
    #[inline]
    pub(super) fn attribute_named(&self, node: NodeId, name: Name) -> Option<&str> {
        let key = Key::new(NodeKind::Attribute, name);
        self.attribute_ids(node).find(|&id| self.node(id).key == key).map(|id| self.value(id))
    }

    pub(super) fn named_values(&self, node: NodeId) -> impl Iterator<Item = (&str, &str)> {
        let attributes = self.attribute_ids(node).filter(|&id| self.kind(id) == NodeKind::Attribute);
        attributes.map(|id| (self.spelling(id), self.value(id)))
    }
}
