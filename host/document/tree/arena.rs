//! A tree under construction.
//!
//! Nearly all markup arrives in document order, so nodes are simply pushed. The first time that a builder
//! moves one, the arena starts to keep [`Order`] too, and sorts itself when it is finished.

use foldhash::{HashMap, HashSet};

use super::super::names::{self, Name, Names, UNKNOWN};
use super::super::source::Source;
use super::super::{Budget, Error};
use super::order::Order;
use super::{Key, Node, NodeId, NodeKind, Shape, Span, Tree};

/// Markup has about one node in this many bytes.
const BYTES_PER_NODE: usize = 16;
const MAX_RESERVED_NODES: usize = 1 << 16;

pub struct Arena {
    tree: Tree,
    order: Option<Order>,
    /// Attributes that an element got after its start tag.
    late_attributes: HashMap<NodeId, Vec<(Key, Span)>>,
}

impl Arena {
    pub fn new(source: Source, shape: Shape) -> Self {
        let mut nodes =
            Vec::with_capacity((source.as_str().len() / BYTES_PER_NODE + 8).min(MAX_RESERVED_NODES));
        let key = Key::new(NodeKind::Document, UNKNOWN);
        nodes.push(Node { key, parent: Tree::ROOT, end: 1, value: Span { start: 1, end: 1 } });
        let tree = Tree {
            shape,
            source,
            added: String::new(),
            nodes,
            names: Names::default(),
            spellings: Vec::new(),
        };
        Self { tree, order: None, late_attributes: HashMap::default() }
    }

    /// The nodes so far. Their keys, values and attributes are final, their places are not.
    #[inline(always)]
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Fails when the deadline has passed, or when the finished tree would not fit the budget.
    pub fn check(&self, budget: &mut Budget) -> Result<(), Error> {
        // Sorting holds the nodes twice, and their order.
        let copies = if self.order.is_some() { 3 } else { 1 };
        let late = self.late_attributes.values().map(Vec::len).sum::<usize>() * size_of::<Node>();
        if self.tree.memory() * copies + late > budget.bytes_left() {
            return Err(Error::OutOfMemory);
        }
        budget.check_clock()
    }

    pub fn intern(&mut self, namespace: Name, local: &str) -> Name {
        self.tree.names.intern(namespace, local)
    }

    /// Stores the text that `fill` appends.
    #[inline]
    pub fn write(&mut self, fill: impl FnOnce(&mut String)) -> Span {
        let start = self.tree.text_end();
        fill(&mut self.tree.added);
        Span { start, end: self.tree.text_end() }
    }

    #[inline(always)]
    fn next_id(&self) -> NodeId {
        self.tree.nodes.len() as NodeId
    }

    #[inline(always)]
    pub fn nodes_after(&self, node: NodeId) -> &[Node] {
        &self.tree.nodes[node as usize + 1..]
    }

    /// Appends a node that is not an attribute.
    #[inline(always)]
    pub fn append(&mut self, parent: NodeId, key: Key, value: Span) -> NodeId {
        let node = self.next_id();
        self.tree.nodes.push(Node { key, parent, end: node + 1, value });
        if let Some(order) = &mut self.order {
            order.append(parent, node);
        }
        node
    }

    #[inline(always)]
    pub fn element(&mut self, parent: NodeId, name: Name) -> NodeId {
        let after = self.next_id() + 1;
        self.append(parent, Key::new(NodeKind::Element, name), Span { start: after, end: after })
    }

    /// Adds an attribute to the element that was appended last.
    #[inline(always)]
    pub fn attribute(&mut self, element: NodeId, key: Key, value: Span) {
        let end = self.next_id() + 1;
        self.tree.nodes.push(Node { key, parent: element, end, value });
        self.tree.nodes[element as usize].value.end = end;
    }

    pub fn set_key(&mut self, node: NodeId, key: Key) {
        self.tree.nodes[node as usize].key = key;
    }

    pub fn set_value(&mut self, node: NodeId, value: Span) {
        self.tree.nodes[node as usize].value = value;
    }

    /// Notes how the name of the last node is written.
    pub fn spell(&mut self, spelling: Span) {
        self.tree.spellings.resize(self.tree.nodes.len() - 1, Span::default());
        self.tree.spellings.push(spelling);
    }

    /// Adds an attribute to any element, unless it has one of that name.
    pub fn late_attribute(&mut self, element: NodeId, key: Key, value: Span) {
        self.reorder();
        self.late_attributes.entry(element).or_default().push((key, value));
    }

    /// Appends a childless copy of `element`.
    pub fn copy_element(&mut self, parent: NodeId, element: NodeId) -> NodeId {
        let copy = self.element(parent, self.tree.node(element).key.name());
        for attribute in self.tree.attribute_ids(element) {
            let Node { key, value, .. } = *self.tree.node(attribute);
            self.attribute(copy, key, value);
        }
        copy
    }

    /// Appends text, which joins the text right before it.
    #[inline(always)]
    pub fn text(&mut self, parent: NodeId, text: Span) {
        let follows_text =
            self.tree.nodes.last().is_some_and(|last| last.key == Key::TEXT && last.parent == parent);
        if !follows_text || !self.extend_last(text) {
            self.append(parent, Key::TEXT, text);
        }
    }

    #[inline(never)]
    fn extend_last(&mut self, text: Span) -> bool {
        let last = self.tree.nodes.len() - 1;
        let earlier = self.tree.nodes[last].value;
        let is_added = earlier.start as usize >= self.tree.source.as_str().len();
        // Copying the same text again for each piece would be quadratic. Sorting joins them all at once.
        if self.order.is_some()
            || is_added && earlier.end != self.tree.text_end() && earlier.end != text.start
        {
            self.reorder();
            return false;
        }
        self.tree.nodes[last].value = match is_added && earlier.end == text.start {
            true => Span { end: text.end, ..earlier },
            false => self.tree.join(earlier, text),
        };
        true
    }

    /// The order of the nodes, for a builder that has to change it.
    #[cold]
    pub fn reorder(&mut self) -> &mut Order {
        self.order.get_or_insert_with(|| Order::of(&self.tree.nodes))
    }

    /// The finished tree. One without any element becomes `<html/>`, as in parsel.
    pub fn finish(mut self) -> Tree {
        if let Some(order) = self.order.take() {
            self.sort(&order);
        }
        if self.tree.nodes.iter().all(|node| node.key.kind() != NodeKind::Element) {
            self = Self::new(Source::default(), self.tree.shape);
            self.element(Tree::ROOT, names::HTML);
        }
        let nodes = &mut self.tree.nodes;
        for index in (1..nodes.len()).rev() {
            let Node { parent, end, .. } = nodes[index];
            let parent = &mut nodes[parent as usize];
            parent.end = parent.end.max(end);
        }
        self.tree
    }

    /// Appends all nodes afresh, in document order.
    fn sort(&mut self, order: &Order) {
        let old = self.tree.nodes.split_off(1);
        let old = |node: NodeId| old[node as usize - 1];
        let mut open = vec![(order.children(Tree::ROOT), Tree::ROOT)];
        while let Some((children, parent)) = open.last_mut() {
            let (Some(node), parent) = (children.next(), *parent) else {
                open.pop();
                continue;
            };
            let Node { key, value, .. } = old(node);
            if key.kind() == NodeKind::Element {
                let element = self.element(parent, key.name());
                let late = self.late_attributes.remove(&node).unwrap_or_default();
                let mut seen = (!late.is_empty()).then(HashSet::default);
                for (key, value) in
                    (value.start..value.end).map(|id| (old(id).key, old(id).value)).chain(late)
                {
                    if seen.as_mut().is_none_or(|seen| seen.insert(key)) {
                        self.attribute(element, key, value);
                    }
                }
                open.push((order.children(node), element));
            } else if let Some(&Node { key: Key::TEXT, parent: holder, value: earlier, .. }) =
                self.tree.nodes.last()
                && (key, parent) == (Key::TEXT, holder)
            {
                let last = self.tree.nodes.len() - 1;
                self.tree.nodes[last].value = self.tree.join(earlier, value);
            } else {
                self.append(parent, key, value);
            }
        }
    }
}

impl Tree {
    #[inline(always)]
    fn text_end(&self) -> u32 {
        (self.source.as_str().len() + self.added.len()) as u32
    }

    /// Both texts as one, at the end of the added text. `first` is not copied if it is there already.
    pub(super) fn join(&mut self, first: Span, second: Span) -> Span {
        let is_at_end = first.end == self.text_end() && first.start as usize >= self.source.as_str().len();
        let start = if is_at_end { first.start } else { self.text_end() };
        for span in [first, second].into_iter().skip(is_at_end.into()) {
            let (source, from) = (self.source.as_str(), span.start as usize);
            match from.checked_sub(source.len()) {
                Some(from) => self.added.extend_from_within(from..from + span.len()),
                None => self.added.push_str(&source[from..span.end as usize]),
            }
        }
        Span { start, end: self.text_end() }
    }
}
