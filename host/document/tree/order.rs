//! The order of nodes while misnested markup is being repaired. Every move takes constant time.

use super::{Node, NodeId};

/// Each node's children as a ring. Node `n` has two links: `2n` in its parent's ring, and `2n + 1` as the
/// head of its own.
pub struct Order(Vec<Link>);

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
}

fn member(node: NodeId) -> u32 {
    2 * node
}

fn head(node: NodeId) -> u32 {
    2 * node + 1
}

impl Order {
    /// The order of nodes that were all appended.
    pub fn of(nodes: &[Node]) -> Self {
        let mut order = Self(Vec::with_capacity(2 * nodes.len()));
        order.make_room(0);
        for (id, node) in (0..).zip(nodes).skip(1).filter(|(_, node)| !node.key.is_in_tag()) {
            order.append(node.parent, id);
        }
        order
    }

    fn make_room(&mut self, node: NodeId) {
        let alone = |link| Link { previous: link, next: link };
        self.0.extend((self.0.len() as u32..=head(node)).map(alone));
    }

    fn connect(&mut self, first: u32, second: u32) {
        self.0[first as usize].next = second;
        self.0[second as usize].previous = first;
    }

    fn place(&mut self, node: NodeId, before: u32) {
        self.make_room(node);
        self.detach(node);
        self.connect(self.0[before as usize].previous, member(node));
        self.connect(member(node), before);
    }

    pub fn detach(&mut self, node: NodeId) {
        let Link { previous, next } = self.0[member(node) as usize];
        self.connect(previous, next);
        self.connect(member(node), member(node));
    }

    /// Makes `node` the last child of `parent`.
    #[inline(never)]
    pub fn append(&mut self, parent: NodeId, node: NodeId) {
        self.place(node, head(parent));
    }

    pub fn insert_before(&mut self, sibling: NodeId, node: NodeId) {
        self.place(node, member(sibling));
    }

    /// Makes the childless `wrapper` the only child of `parent`, and the parent of its former children.
    pub fn wrap_children(&mut self, parent: NodeId, wrapper: NodeId) {
        self.detach(wrapper);
        let Link { previous: last, next: first } = self.0[head(parent) as usize];
        if first != head(parent) {
            self.connect(head(wrapper), first);
            self.connect(last, head(wrapper));
            self.connect(head(parent), head(parent));
        }
        self.append(parent, wrapper);
    }

    pub fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> {
        let next = |link: &u32| Some(self.0[*link as usize].next);
        std::iter::successors(next(&head(parent)), next)
            .take_while(move |&link| link != head(parent))
            .map(|link| link / 2)
    }
}
