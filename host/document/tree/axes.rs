//! Walking from a node along one of XPath's axes, without recursion.

use foldhash::HashSet;

use super::{Key, NodeId, NodeKind, Tree};

/// The axes of XPath 1.0, section 2.2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Namespace,
    Parent,
    Preceding,
    PrecedingSibling,
    Itself,
}

impl Axis {
    /// Whether it yields nodes in document order, none of them before the origin.
    pub fn is_forward(self) -> bool {
        use Axis::*;
        !matches!(self, Ancestor | AncestorOrSelf | Namespace | Parent | Preceding | PrecedingSibling)
    }
}

impl Tree {
    /// The nodes on `axis`, nearest first. For the namespace axis see [`Self::namespaces_in_scope`].
    #[inline]
    pub(in super::super) fn walk(&self, axis: Axis, origin: NodeId) -> impl Iterator<Item = NodeId> {
        let mut last = None;
        std::iter::from_fn(move || {
            last = Some(self.advance(axis, origin, last)?);
            last
        })
    }

    #[inline(always)]
    fn advance(&self, axis: Axis, origin: NodeId, last: Option<NodeId>) -> Option<NodeId> {
        let at = last.unwrap_or(origin);
        let is_content = |&node: &NodeId| !self.node(node).key.is_in_tag();
        match (axis, last) {
            (Axis::Itself | Axis::AncestorOrSelf | Axis::DescendantOrSelf, None) => Some(origin),
            (Axis::Itself | Axis::Parent, Some(_)) | (Axis::Namespace, _) => None,
            (Axis::Parent | Axis::Ancestor | Axis::AncestorOrSelf, _) => {
                (at != Self::ROOT).then(|| self.node(at).parent)
            }
            (Axis::Attribute, _) => {
                (at + 1..self.attribute_ids(origin).end).find(|&node| self.kind(node) == NodeKind::Attribute)
            }
            (Axis::Child, None) => {
                Some(self.attribute_ids(at).end).filter(|&first| first < self.node(at).end)
            }
            (Axis::Child | Axis::FollowingSibling, _) => {
                let node = self.node(at);
                (is_content(&at) && node.end < self.node(node.parent).end).then_some(node.end)
            }
            (Axis::PrecedingSibling, _) => {
                let parent = self.node(at).parent;
                let mut node =
                    at.checked_sub(1).filter(|&before| before >= self.attribute_ids(parent).end)?;
                while self.node(node).parent != parent {
                    node = self.node(node).parent;
                }
                Some(node)
            }
            (Axis::Descendant | Axis::DescendantOrSelf, _) => {
                Some(self.attribute_ids(at).end).filter(|&next| next < self.node(origin).end)
            }
            (Axis::Following, _) => {
                let next = match last {
                    Some(_) => self.attribute_ids(at).end,
                    None if is_content(&at) => self.node(at).end,
                    // As in libxml2, which skips the content of an attribute's element.
                    None => self.node(self.node(at).parent).end,
                };
                (next < self.node(Self::ROOT).end).then_some(next)
            }
            (Axis::Preceding, _) => {
                (1..at).rev().filter(is_content).find(|&node| self.node(node).end <= origin)
            }
        }
    }

    /// The declarations that are in force at `element`, innermost first.
    pub(in super::super) fn namespaces_in_scope(&self, element: NodeId) -> impl Iterator<Item = NodeId> {
        let mut prefixes = HashSet::default();
        self.walk(Axis::AncestorOrSelf, element).flat_map(|holder| self.attribute_ids(holder)).filter(
            move |&node| {
                let key = self.node(node).key;
                key.kind() == NodeKind::Namespace && key != Key::DROPPED_NAMESPACE && prefixes.insert(key)
            },
        )
    }
}
