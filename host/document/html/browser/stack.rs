//! The stack of open elements (HTML standard 13.2.4.2).

use std::ops::Deref;

use super::super::super::names::*;
use super::super::super::{NodeId, Tree};
use super::super::elements::Traits;
use super::super::foreign::Space;

#[derive(Debug, Clone, Copy)]
pub struct Open {
    pub node: NodeId,
    /// [`UNKNOWN`] for a foreign element, so that no rule for HTML applies to it.
    pub name: Name,
    pub traits: Traits,
    pub space: Space,
}

impl Open {
    #[inline(always)]
    pub fn html(node: NodeId, name: Name) -> Self {
        Self { node, name, traits: Traits::of(name), space: Space::Html }
    }

    pub fn foreign(node: NodeId, space: Space) -> Self {
        let bounds_scope = matches!(space, Space::SvgHoldingHtml | Space::MathMlText);
        Self {
            node,
            name: UNKNOWN,
            traits: if bounds_scope { Traits::SCOPE } else { Traits::empty() },
            space,
        }
    }

    #[inline(always)]
    pub fn is(self, any: Traits) -> bool {
        self.traits.intersects(any)
    }
}

/// Outermost first. The `html` element never leaves it.
pub struct Stack {
    open: Vec<Open>,
    /// How many of each fixed name are open, which answers most questions of scope without a search.
    counts: [u16; FIXED],
}

impl Deref for Stack {
    type Target = [Open];

    #[inline(always)]
    fn deref(&self) -> &[Open] {
        &self.open
    }
}

impl Stack {
    pub fn new() -> Self {
        Self { open: Vec::with_capacity(32), counts: [0; FIXED] }
    }

    /// The innermost element, or the document before there is one.
    #[inline(always)]
    pub fn current(&self) -> Open {
        self.open.last().copied().unwrap_or(Open::html(Tree::ROOT, UNKNOWN))
    }

    #[inline(always)]
    fn count(&mut self, open: Open, change: i16) {
        if let Some(count) = self.counts.get_mut(open.name.0 as usize) {
            *count = count.wrapping_add_signed(change);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, open: Open) {
        self.count(open, 1);
        self.open.push(open);
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        if let [_, .., open] = self.open[..] {
            self.count(open, -1);
            self.open.pop();
        }
    }

    pub fn insert(&mut self, index: usize, open: Open) {
        self.count(open, 1);
        self.open.insert(index, open);
    }

    pub fn remove(&mut self, index: usize) {
        let open = self.open.remove(index);
        self.count(open, -1);
    }

    pub fn replace_node(&mut self, index: usize, node: NodeId) {
        self.open[index].node = node;
    }

    /// Closes the element at `index` and all inside it.
    #[inline]
    pub fn close(&mut self, index: usize) {
        for _ in index..self.len() {
            self.pop();
        }
    }

    /// Closes everything inside the innermost element that passes `test`.
    #[inline]
    pub fn close_inside(&mut self, test: impl Fn(Open) -> bool) {
        self.close(self.innermost(test).unwrap_or(0) + 1);
    }

    /// Closes the elements whose end tags may be left out, up to one named `except`.
    pub fn close_implied(&mut self, except: Name) {
        self.close_inside(|open| !open.is(Traits::IMPLIED_END) || open.name == except);
    }

    /// Closes the innermost `name`, if it is in scope.
    #[inline]
    pub fn close_in_scope(&mut self, name: Name, bounds: Traits) -> bool {
        self.in_scope(name, bounds).map(|index| self.close(index)).is_some()
    }

    /// False only if no element of this name is open. Exact for fixed names.
    #[inline(always)]
    pub fn has(&self, name: Name) -> bool {
        self.counts.get(name.0 as usize) != Some(&0)
    }

    #[inline]
    pub fn innermost(&self, test: impl Fn(Open) -> bool) -> Option<usize> {
        self.iter().rposition(|&open| test(open))
    }

    #[inline]
    pub fn position(&self, node: NodeId) -> Option<usize> {
        self.innermost(|open| open.node == node)
    }

    /// The innermost element that passes `test`, unless one with a trait in `bounds` is inside it.
    #[inline]
    pub fn find_in_scope(&self, test: impl Fn(Open) -> bool, bounds: Traits) -> Option<usize> {
        self.innermost(|open| test(open) || open.is(bounds)).filter(|&index| test(self[index]))
    }

    #[inline]
    pub fn in_scope(&self, name: Name, bounds: Traits) -> Option<usize> {
        if self.has(name) { self.find_in_scope(|open| open.name == name, bounds) } else { None }
    }
}
