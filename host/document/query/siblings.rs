//! `:nth-child()` and its kin, in linear time however long the list.

use foldhash::HashMap;

use super::super::names::UNKNOWN;
use super::super::tree::{Axis, Key, NodeKind};
use super::super::{Error, NodeId};
use super::ast::Nth;
use super::evaluate::Evaluator;

/// Up to this many siblings are simply counted each time.
const SHORT_LIST: usize = 32;

/// For each element in a long list, how many of its group stand before it, and how many after.
/// The flag tells whether the group is its type or all elements.
#[derive(Default)]
pub struct Places(Option<HashMap<(NodeId, bool), [u32; 2]>>);

impl Evaluator<'_> {
    pub fn is_nth(&mut self, nth: Nth, element: NodeId) -> Result<bool, Error> {
        let (step, offset) = (i64::from(nth.step), i64::from(nth.offset));
        let enough = if step > 0 { u32::MAX } else { nth.offset.max(0).unsigned_abs() };
        let distance = i64::from(self.count_siblings(nth, element, enough)?) + 1 - offset;
        Ok(if step == 0 { distance == 0 } else { distance % step == 0 && distance / step >= 0 })
    }

    /// How many of the element's group lie on the side that `nth` counts from. Counting may stop at `enough`.
    fn count_siblings(&mut self, nth: Nth, element: NodeId, enough: u32) -> Result<u32, Error> {
        let tree = self.tree;
        let group = |node| {
            let key = tree.node(node).key;
            (key.kind() == NodeKind::Element).then_some(if nth.of_type {
                key
            } else {
                Key::new(key.kind(), UNKNOWN)
            })
        };
        let known = |places: &Places| {
            Some(places.0.as_ref()?.get(&(element, nth.of_type))?[usize::from(nth.from_end)])
        };
        self.budget.tick(SHORT_LIST)?;
        if let Some(count) = known(&self.places) {
            return Ok(count);
        }
        let mut siblings =
            tree.walk(if nth.from_end { Axis::FollowingSibling } else { Axis::PrecedingSibling }, element);
        let near = siblings.by_ref().take(SHORT_LIST).filter(|&sibling| group(sibling) == group(element));
        let count = near.take(enough as usize).count() as u32;
        if count == enough || siblings.next().is_none() {
            return Ok(count);
        }
        let members = || {
            tree.walk(Axis::Child, tree.node(element).parent).filter_map(|node| Some((node, group(node)?)))
        };
        let mut counts: HashMap<Key, [u32; 2]> = HashMap::default();
        members().for_each(|(_, group)| counts.entry(group).or_default()[1] += 1);
        let places = self.places.0.get_or_insert_default();
        for (node, group) in members() {
            self.budget.tick(4)?;
            let [before, after] = counts.entry(group).or_default();
            *after -= 1;
            places.insert((node, nth.of_type), [*before, *after]);
            *before += 1;
        }
        // The table outlives the predicate whose charges are given back, so it is checked as a whole.
        if places.capacity() * size_of::<((NodeId, bool), [u32; 2])>() > self.budget.bytes_left() {
            return Err(Error::OutOfMemory);
        }
        Ok(known(&self.places).unwrap_or(0))
    }
}
