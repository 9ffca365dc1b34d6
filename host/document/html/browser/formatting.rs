//! Formatting elements that outlive the block they began in (HTML standard 13.2.4.3 and 13.2.6.4.7).

use std::hash::BuildHasher;

use super::super::super::names::*;
use super::super::super::tree::Node;
use super::super::super::{NodeId, Tree};
use super::super::MAX_DEPTH;
use super::super::elements::Traits;
use super::super::token::Tag;
use super::BrowserBuilder;
use super::stack::Open;

#[derive(Debug, Clone, Copy)]
struct Entry {
    node: NodeId,
    name: Name,
    /// A hash of the attributes in any order, once it was needed.
    attributes: Option<u64>,
}

/// Formatting does not carry into a cell or an object.
const MARKER: Entry = Entry { node: Tree::ROOT, name: UNKNOWN, attributes: None };

/// The list of active formatting elements.
pub struct Formatting {
    entries: Vec<Entry>,
    /// How many more nodes copying may make. The standard sets no limit, and so allows quadratic growth.
    allowance: usize,
    hasher: foldhash::quality::RandomState,
}

impl Formatting {
    pub fn new(input_length: usize) -> Self {
        Self { entries: Vec::new(), allowance: input_length / 4 + 4096, hasher: Default::default() }
    }

    #[inline]
    fn push(&mut self, entry: Entry) {
        if self.entries.len() >= MAX_DEPTH {
            self.entries.remove(0);
        }
        self.entries.push(entry);
    }

    pub fn push_marker(&mut self) {
        self.push(MARKER);
    }

    pub fn clear_to_marker(&mut self) {
        while self.entries.pop().is_some_and(|entry| entry.node != MARKER.node) {}
    }

    pub fn forget(&mut self, node: NodeId) {
        if let Some(index) = self.position(node) {
            self.entries.remove(index);
        }
    }

    fn position(&self, node: NodeId) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.node == node)
    }

    /// The entries of this name since the last marker, latest first.
    #[inline]
    fn named(&self, name: Name) -> impl Iterator<Item = usize> {
        let recent = self.entries.iter().enumerate().rev().take_while(|(_, entry)| entry.node != MARKER.node);
        recent.filter(move |(_, entry)| entry.name == name).map(|(index, _)| index)
    }

    /// Keeps at most three entries that are alike: the standard's "Noah's Ark clause".
    #[cold]
    fn drop_oldest_twin(&mut self, name: Name, tree: &Tree) {
        let indexes: Vec<usize> = self.named(name).collect();
        for &index in &indexes {
            let entry = &mut self.entries[index];
            let hash = |id| self.hasher.hash_one((tree.node(id).key, tree.value(id)));
            entry
                .attributes
                .get_or_insert_with(|| tree.attribute_ids(entry.node).map(hash).fold(0, u64::wrapping_add));
        }
        let newest = self.entries[indexes[0]].attributes;
        if let Some(&index) = indexes.iter().filter(|&&index| self.entries[index].attributes == newest).nth(3)
        {
            self.entries.remove(index);
        }
    }
}

impl BrowserBuilder<'_> {
    #[inline]
    pub(super) fn insert_formatting(&mut self, tag: &Tag) {
        let node = self.insert(tag);
        self.formatting.push(Entry { node, name: tag.name, attributes: None });
        if self.formatting.entries.len() > 3 && self.formatting.named(tag.name).nth(3).is_some() {
            self.formatting.drop_oldest_twin(tag.name, self.arena.tree());
        }
    }

    /// Links do not nest.
    #[inline]
    pub(super) fn close_earlier_link(&mut self) {
        let Some(index) = self.formatting.named(A).next() else { return };
        let link = self.formatting.entries[index].node;
        self.close_formatting(A);
        self.formatting.forget(link);
        if let Some(index) = self.stack.position(link) {
            self.stack.remove(index);
        }
    }

    #[inline(always)]
    fn is_settled(&self, entry: &Entry) -> bool {
        entry.node == MARKER.node || self.stack.position(entry.node).is_some()
    }

    /// Opens copies of the formatting elements that were closed without their end tags.
    #[inline(always)]
    pub(super) fn reopen_formatting(&mut self) {
        if self.formatting.entries.last().is_some_and(|last| !self.is_settled(last)) {
            self.reopen_unsettled();
        }
    }

    #[cold]
    fn reopen_unsettled(&mut self) {
        let first = self
            .formatting
            .entries
            .iter()
            .rposition(|entry| self.is_settled(entry))
            .map_or_default(|at| at + 1);
        for index in first..self.formatting.entries.len() {
            if self.formatting.allowance == 0 || self.stack.len() >= MAX_DEPTH {
                return self.formatting.entries.truncate(index);
            }
            let parent = self.stack.current();
            let copy = self.replace_with_copy(index, parent.node);
            if self.fosters(parent) {
                self.foster(copy);
            }
            self.stack.push(Open::html(copy, self.formatting.entries[index].name));
        }
    }

    fn replace_with_copy(&mut self, index: usize, parent: NodeId) -> NodeId {
        let entry = &mut self.formatting.entries[index];
        entry.node = self.arena.copy_element(parent, entry.node);
        // Values are shared, but each copy is read and written out in full.
        let attributes = self.arena.nodes_after(entry.node).iter();
        let cost: usize = attributes.map(|attribute| 1 + attribute.value.len() / size_of::<Node>()).sum();
        self.formatting.allowance = self.formatting.allowance.saturating_sub(1 + cost);
        entry.node
    }

    /// Handles the end tag of a formatting element.
    #[inline]
    pub(super) fn close_formatting(&mut self, name: Name) {
        let current = self.stack.current();
        if current.name == name && self.formatting.entries.pop_if(|last| last.node == current.node).is_some()
        {
            self.stack.pop();
        } else {
            self.adoption_agency(name);
        }
    }

    #[cold]
    fn adoption_agency(&mut self, name: Name) {
        let current = self.stack.current();
        if current.name == name && self.formatting.position(current.node).is_none() {
            return self.stack.pop();
        }
        for _ in 0..8 {
            let Some(index) = self.formatting.named(name).next() else {
                self.stack.close_in_scope(name, Traits::SPECIAL);
                return;
            };
            let element = self.formatting.entries[index].node;
            let Some(depth) = self.stack.position(element) else { return self.formatting.forget(element) };
            if self.stack[depth..].iter().any(|open| open.is(Traits::SCOPE)) {
                return;
            }
            match self.stack[depth..].iter().position(|open| open.is(Traits::SPECIAL)) {
                Some(offset) if self.formatting.allowance > 0 => {
                    self.lift_block(index, depth, depth + offset)
                }
                block => {
                    if block.is_none() {
                        self.stack.close(depth);
                    }
                    return self.formatting.forget(element);
                }
            }
        }
    }

    /// Moves the block at `block_depth` out of the formatting element at `depth`, whose entry is at `index`,
    /// and wraps the block's content in a copy of that element.
    fn lift_block(&mut self, mut index: usize, depth: usize, mut block_depth: usize) {
        let (block, ancestor) = (self.stack[block_depth].node, self.stack[depth - 1]);
        let mut bookmark = None;
        let mut lifted = block;
        self.arena.reorder();
        for (count, between) in (depth + 1..block_depth).rev().enumerate() {
            match self.formatting.position(self.stack[between].node) {
                Some(entry) if count < 3 => {
                    let copy = self.replace_with_copy(entry, ancestor.node);
                    self.stack.replace_node(between, copy);
                    self.arena.reorder().append(copy, lifted);
                    bookmark.get_or_insert(copy);
                    lifted = copy;
                }
                entry => {
                    if let Some(entry) = entry {
                        self.formatting.entries.remove(entry);
                        index -= usize::from(entry < index);
                    }
                    self.stack.remove(between);
                    block_depth -= 1;
                }
            }
        }
        match self.fosters(ancestor) {
            true => self.foster(lifted),
            false => self.arena.reorder().append(ancestor.node, lifted),
        }
        let wrapper = self.replace_with_copy(index, block);
        self.arena.reorder().wrap_children(block, wrapper);
        let entry = self.formatting.entries.remove(index);
        let place = bookmark.and_then(|node| self.formatting.position(node)).map_or(index, |at| at + 1);
        self.formatting.entries.insert(place, entry);
        self.stack.remove(depth);
        self.stack.insert(block_depth, Open::html(wrapper, entry.name));
    }
}
