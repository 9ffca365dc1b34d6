//! Takes elements out of a tree: parsel's `drop`.

use super::super::Error;
use super::{Key, Node, NodeId, NodeKind, Span, Tree};

impl Tree {
    /// A copy without these nodes and what is in them, and for each of its nodes the number that it had here.
    /// The texts on both sides of a gap become one.
    pub fn without(&self, dropped: &[NodeId]) -> Result<(Tree, Vec<NodeId>), Error> {
        let mut is_dropped = vec![false; self.nodes.len()];
        for &node in dropped {
            let node = self.resolve(node)?;
            // The outermost element stands for the document, so it stays.
            is_dropped[node as usize] =
                !self.node(node).key.is_in_tag() && self.node(node).parent != Self::ROOT;
        }
        let mut tree = Self { nodes: Vec::new(), spellings: Vec::new(), ..self.clone() };
        let mut origins = Vec::new();
        // For each old number, the new number of that node or of the next one that is kept.
        let mut numbers = Vec::with_capacity(self.nodes.len() + 1);
        while let Some(&node) = self.nodes.get(numbers.len()) {
            let old = numbers.len();
            if is_dropped[old] {
                numbers.resize(node.end as usize, tree.nodes.len() as NodeId);
                continue;
            }
            numbers.push(tree.nodes.len() as NodeId);
            match tree.nodes.last() {
                Some(&Node { key: Key::TEXT, parent, value, .. })
                    if (node.key, node.parent) == (Key::TEXT, parent) =>
                {
                    let last = tree.nodes.len() - 1;
                    tree.nodes[last].value = tree.join(value, node.value);
                }
                _ => {
                    tree.nodes.push(node);
                    tree.spellings.extend(self.spellings.get(old));
                    origins.push(old as NodeId);
                }
            }
        }
        numbers.push(tree.nodes.len() as NodeId);
        let new = |old: NodeId| numbers[old as usize];
        for node in &mut tree.nodes {
            (node.parent, node.end) = (new(node.parent), new(node.end));
            if matches!(node.key.kind(), NodeKind::Document | NodeKind::Element) {
                node.value = Span { start: new(node.value.start), end: new(node.value.end) };
            }
        }
        Ok((tree, origins))
    }
}
