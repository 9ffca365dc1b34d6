//! One entry of a tree.

use super::super::names::{Name, UNKNOWN};
use super::NodeId;

/// The sorts of node. Those that stand in a start tag have the top bit set.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    Document = 0,
    Element = 1,
    Text = 2,
    Comment = 3,
    Instruction = 4,
    /// An XML entity reference, which is never resolved.
    Entity = 5,
    Attribute = 8,
    /// An `xmlns` declaration, named after its prefix.
    Namespace = 9,
}

/// A node's kind and name in one word, so that a node test is one comparison.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(pub u32);

impl Key {
    const KIND_SHIFT: u32 = 28;
    pub const KIND_BITS: u32 = u32::MAX << Self::KIND_SHIFT;
    pub const IN_TAG_BIT: u32 = 1 << 31;
    pub const TEXT: Self = Self::new(NodeKind::Text, UNKNOWN);
    pub const COMMENT: Self = Self::new(NodeKind::Comment, UNKNOWN);
    /// What is left of a declaration after `Tree::without_namespaces`.
    pub const DROPPED_NAMESPACE: Self = Self(u32::MAX);

    #[inline(always)]
    pub const fn new(kind: NodeKind, name: Name) -> Self {
        Self((kind as u32) << Self::KIND_SHIFT | name.0)
    }

    #[inline(always)]
    pub fn kind(self) -> NodeKind {
        match self.0 >> Self::KIND_SHIFT {
            0 => NodeKind::Document,
            1 => NodeKind::Element,
            2 => NodeKind::Text,
            3 => NodeKind::Comment,
            4 => NodeKind::Instruction,
            5 => NodeKind::Entity,
            8 => NodeKind::Attribute,
            _ => NodeKind::Namespace,
        }
    }

    #[inline(always)]
    pub fn name(self) -> Name {
        Name(self.0 & !Self::KIND_BITS)
    }

    /// Whether this is an attribute or a namespace declaration.
    #[inline(always)]
    pub fn is_in_tag(self) -> bool {
        self.0 & Self::IN_TAG_BIT != 0
    }
}

/// A stretch of a tree's text: of its source, or past the source's end, of what decoding added.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline(always)]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn split_at(self, length: usize) -> (Self, Self) {
        let middle = self.start + length as u32;
        (Self { end: middle, ..self }, Self { start: middle, ..self })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub key: Key,
    pub parent: NodeId,
    /// The number after this node's last descendant.
    pub end: NodeId,
    /// The text of a leaf. For an element or the document, the numbers of its attributes.
    pub value: Span,
}
