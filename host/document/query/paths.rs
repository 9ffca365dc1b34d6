//! Location paths: from a set of nodes along an axis to the next set.

use foldhash::HashSet;

use super::super::tree::Axis;
use super::super::{Error, NodeId, Tree};
use super::ast::{AttributeTest, Expr, Start, Step, Test};
use super::evaluate::{ALL, Evaluator, Focus};
use super::item::{Item, NodeSet};
use super::matcher::Matcher;

impl<'a> Evaluator<'a> {
    /// The nodes at the end of a path, of which at least the first `limit` are there.
    pub fn path(
        &mut self,
        start: &'a Start,
        steps: &'a [Step],
        focus: Focus,
        limit: usize,
    ) -> Result<NodeSet, Error> {
        let before = self.budget.bytes_left();
        let mut nodes = match start {
            Start::Root => NodeSet::from([Tree::ROOT]),
            Start::Context => NodeSet::from([focus.node]),
            Start::Filter(source, predicates) => {
                let mut nodes = self.nodes(source, focus, needed_by(predicates))?;
                self.filter(&mut nodes, predicates)?;
                nodes
            }
        };
        for (index, step) in steps.iter().enumerate() {
            nodes = self.step(&nodes, step, if index + 1 == steps.len() { limit } else { ALL })?;
            self.budget.restore(before);
            self.budget.charge(size_of_val(&nodes[..]))?;
        }
        Ok(nodes)
    }

    fn step(&mut self, origins: &[NodeId], step: &'a Step, limit: usize) -> Result<NodeSet, Error> {
        let matcher = self.matcher(step.axis, &step.test)?;
        let is_plain = step.positional.is_empty();
        let mut found = NodeSet::new();
        // Without positions, what one origin has covered need not be walked again from the next.
        let origins = match step.axis {
            Axis::Preceding if is_plain => &origins[origins.len().saturating_sub(1)..],
            _ => origins,
        };
        let overlaps = matches!(
            step.axis,
            Axis::Ancestor
                | Axis::AncestorOrSelf
                | Axis::Following
                | Axis::FollowingSibling
                | Axis::PrecedingSibling
        );
        let mut visited = (is_plain && overlaps && origins.len() > 1).then(HashSet::default);
        let mut covered = 0;
        let mut is_ordered = true;
        for &origin in origins {
            if step.axis.is_forward() && is_ordered && found.get(limit - 1).is_some_and(|&last| last < origin)
            {
                break;
            }
            if is_plain && matches!(step.axis, Axis::Descendant | Axis::DescendantOrSelf) {
                if origin < covered && !self.tree.node(origin).key.is_in_tag() {
                    continue;
                }
                covered = covered.max(self.tree.node(origin).end);
            }
            let first = found.len();
            if is_plain {
                let wanted = if step.axis.is_forward() { limit } else { ALL };
                self.gather(origin, step, matcher, wanted, visited.as_mut(), &mut found)?;
            } else {
                let mut candidates = NodeSet::new();
                self.gather(origin, step, matcher, needed_by(&step.positional), None, &mut candidates)?;
                self.filter(&mut candidates, &step.positional)?;
                found.append(&mut candidates);
            }
            is_ordered &= found[first.saturating_sub(1)..].is_sorted_by(|earlier, later| earlier < later);
            if found.len() > 2 * self.tree.nodes().len() {
                self.put_in_order(&mut found)?;
            }
        }
        if !is_ordered {
            self.put_in_order(&mut found)?;
        }
        Ok(found)
    }

    /// Appends up to `wanted` nodes that pass the step's test and conditions, nearest first.
    #[inline]
    fn gather(
        &mut self,
        origin: NodeId,
        step: &'a Step,
        matcher: Matcher<'a>,
        wanted: usize,
        mut visited: Option<&mut HashSet<NodeId>>,
        found: &mut NodeSet,
    ) -> Result<(), Error> {
        let tree = self.tree;
        let full = found.len().saturating_add(wanted);
        // Says whether to go on.
        let mut offer = |this: &mut Self, node: NodeId| {
            if matcher.matches(tree, node) && !this.any_is(false, &step.conditions, Focus::on(node))? {
                found.push(node);
            }
            Ok::<_, Error>(found.len() < full)
        };
        match step.axis {
            Axis::Descendant | Axis::DescendantOrSelf => {
                if step.axis == Axis::DescendantOrSelf && !offer(self, origin)? {
                    return Ok(());
                }
                // For `.class` and `#id`, there are far fewer attributes of that name than elements.
                let (sought, by_attribute) = match (&step.test, step.conditions.first()) {
                    (Test::Any, Some(Expr::Attribute(AttributeTest { name: name @ Test::Fixed(_), .. }))) => {
                        (self.matcher(Axis::Attribute, name)?, true)
                    }
                    _ => (matcher.for_content(), false),
                };
                let (mut at, end) = (tree.attribute_ids(origin).end, tree.node(origin).end);
                let next = |at: NodeId| {
                    tree.nodes()[at as usize..end as usize].iter().position(|node| sought.admits(node.key))
                };
                while let Some(skipped) = next(at) {
                    self.budget.tick(skipped + 1)?;
                    let hit = at + skipped as NodeId;
                    let node = if by_attribute { tree.node(hit).parent } else { hit };
                    if !offer(self, node)? {
                        return Ok(());
                    }
                    at = tree.attribute_ids(node).end;
                }
                self.budget.tick(1 + (end - at) as usize)?;
            }
            Axis::Namespace => {
                self.budget.tick(origin as usize)?;
                for node in tree.namespaces_in_scope(origin) {
                    offer(self, node)?;
                }
            }
            axis => {
                let mut previous = origin;
                self.budget.tick(if axis == Axis::Attribute {
                    tree.attribute_ids(origin).len()
                } else {
                    1
                })?;
                for node in tree.walk(axis, origin) {
                    // Going backwards, the way to the next node may lead over many others.
                    self.budget.tick(if axis == Axis::Preceding { (previous - node) as usize } else { 1 })?;
                    previous = node;
                    if visited.as_mut().is_some_and(|visited| !visited.insert(node)) || !offer(self, node)? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Keeps the nodes that pass each predicate in turn. Their order in `nodes` gives their positions.
    fn filter(&mut self, nodes: &mut NodeSet, predicates: &'a [Expr]) -> Result<(), Error> {
        for predicate in predicates {
            self.budget.tick(1)?;
            let (size, mut kept) = (nodes.len(), 0);
            for index in 0..size {
                let focus = Focus { node: nodes[index], position: index + 1, size };
                let before = self.budget.bytes_left();
                let passes = match self.item(predicate, focus, 1)? {
                    Item::Number(position) => position == focus.position as f64,
                    other => other.is_true(),
                };
                self.budget.restore(before);
                nodes[kept] = focus.node;
                kept += usize::from(passes);
            }
            nodes.truncate(kept);
        }
        Ok(())
    }

    pub fn put_in_order(&mut self, nodes: &mut NodeSet) -> Result<(), Error> {
        self.budget.tick(nodes.len())?;
        // The stable sort merges runs that are in order already, as these mostly are.
        nodes.sort();
        nodes.dedup();
        Ok(())
    }
}

/// How many candidates the predicates can tell apart: `[2]` needs only two.
fn needed_by(predicates: &[Expr]) -> usize {
    match predicates.first() {
        Some(Expr::Number(position)) => (*position as usize).max(1),
        _ => ALL,
    }
}
