//! The functions on nodes: XPath's own, parsel's `has-class`, and EXSLT's sets.

use std::borrow::Cow;

use foldhash::HashSet;

use super::super::names::{self, Name, UNKNOWN};
use super::super::tree::{Axis, Key, NodeKind, collapse_space};
use super::super::xml::XML_URI;
use super::super::{Error, NodeId, Shape, Tree};
use super::ast::{Call, Expr, Relation};
use super::evaluate::{ALL, Evaluator, Focus};
use super::functions::Function;
use super::item::{Item, NodeSet, parse_number};

impl<'a> Evaluator<'a> {
    pub fn node_call(&mut self, call: &'a Call, focus: Focus) -> Result<Item<'a>, Error> {
        let arguments = &call.arguments[..];
        Ok(match call.function {
            Function::Count => Item::Number(self.nodes(&arguments[0], focus, ALL)?.len() as f64),
            Function::Sum => {
                let mut sum = 0.0;
                for node in self.nodes(&arguments[0], focus, ALL)? {
                    sum += self.with_text(node, parse_number)?;
                }
                Item::Number(sum)
            }
            Function::Name => self.name(arguments, focus, Tree::spelling)?,
            Function::LocalName => self.name(arguments, focus, Tree::local_name)?,
            Function::NamespaceUri => self.name(arguments, focus, Tree::namespace_uri)?,
            Function::Id => Item::Nodes(self.with_ids(&arguments[0], focus)?),
            Function::Lang => Item::Boolean(self.is_in_language(&arguments[0], focus)?),
            Function::HasClass => Item::Boolean(self.has_classes(arguments, focus)?),
            Function::Distinct => {
                let (mut distinct, mut seen) = (NodeSet::new(), HashSet::default());
                for node in self.nodes(&arguments[0], focus, ALL)? {
                    self.budget.charge(size_of::<Cow<str>>())?;
                    if seen.insert(self.tree.string_value(node, self.budget)?) {
                        distinct.push(node);
                    }
                }
                Item::Nodes(distinct)
            }
            function => {
                let nodes = self.nodes(&arguments[0], focus, ALL)?;
                combine_sets(function, nodes, &self.nodes(&arguments[1], focus, ALL)?)
            }
        })
    }

    fn name(
        &mut self,
        arguments: &'a [Expr],
        focus: Focus,
        read: fn(&Tree, NodeId) -> &str,
    ) -> Result<Item<'a>, Error> {
        let node = match arguments.first() {
            Some(nodes) => self.nodes(nodes, focus, 1)?.first().copied(),
            None => Some(focus.node),
        };
        let name = node.map_or_default(|node| read(self.tree, node));
        self.budget.read(name.len())?;
        Ok(Item::Text(name.into()))
    }

    fn xml_name(&self, local: &str) -> Option<Name> {
        self.tree.names().find(self.tree.names().find(UNKNOWN, XML_URI)?, local)
    }

    /// The first element for each of the ids that the argument lists.
    fn with_ids(&mut self, argument: &'a Expr, focus: Focus) -> Result<NodeSet, Error> {
        let lists = match self.item(argument, focus, ALL)? {
            Item::Nodes(nodes) => {
                nodes.iter().map(|&node| self.tree.string_value(node, self.budget)).collect()
            }
            other => self.text_of(other).map(|list| vec![list]),
        }?;
        let mut wanted = HashSet::default();
        for id in lists.iter().flat_map(|list| list.split_ascii_whitespace()) {
            self.budget.charge(size_of::<&str>())?;
            wanted.insert(id);
        }
        let name = if self.tree.shape() == Shape::Xml { self.xml_name("id") } else { Some(names::ID) };
        let key = name.map(|name| Key::new(NodeKind::Attribute, name));
        let mut found = NodeSet::new();
        for node in self.tree.nodes() {
            let id = (Some(node.key) == key).then(|| self.tree.text(node.value));
            self.budget.read(id.map_or_default(str::len))?;
            if id.is_some_and(|id| wanted.remove(id)) {
                found.push(node.parent);
            }
        }
        Ok(found)
    }

    fn is_in_language(&mut self, argument: &'a Expr, focus: Focus) -> Result<bool, Error> {
        let wanted = self.text(argument, focus)?.to_ascii_lowercase();
        let Some(name) = self.xml_name("lang") else { return Ok(false) };
        for holder in self.tree.walk(Axis::AncestorOrSelf, focus.node) {
            if let Some(language) = self.read_attribute(holder, name)? {
                return Ok(Relation::HasLanguage.holds(&language.to_ascii_lowercase(), &wanted));
            }
        }
        Ok(false)
    }

    fn read_attribute(&mut self, element: NodeId, name: Name) -> Result<Option<&'a str>, Error> {
        let value = self.tree.attribute_named(element, name);
        self.budget.tick(self.tree.attribute_ids(element).len())?;
        self.budget.read(value.map_or_default(str::len))?;
        Ok(value)
    }

    fn has_classes(&mut self, arguments: &'a [Expr], focus: Focus) -> Result<bool, Error> {
        for argument in arguments {
            let Item::Text(wanted) = self.item(argument, focus, 1)? else {
                return self.fail("has-class() takes only strings");
            };
            let has_it = self.read_attribute(focus.node, names::CLASS)?.is_some_and(|classes| {
                match wanted.contains(' ') {
                    // parsel finds several classes in one argument if they stand in that order.
                    true => format!(" {} ", collapse_space(classes.into())).contains(&format!(" {wanted} ")),
                    false => Relation::HasWord.holds(classes, &wanted),
                }
            });
            if !has_it {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn combine_sets<'a>(function: Function, mut nodes: NodeSet, others: &[NodeId]) -> Item<'a> {
    let is_other = |node: &NodeId| others.binary_search(node).is_ok();
    match (function, others.first()) {
        (Function::HasSameNode, _) => return Item::Boolean(nodes.iter().any(is_other)),
        (Function::Difference, _) => nodes.retain(|node| !is_other(node)),
        (Function::Intersection, _) => nodes.retain(|node| is_other(node)),
        (_, None) => {}
        (_, Some(pivot)) if !nodes.contains(pivot) => nodes.clear(),
        (Function::Leading, Some(pivot)) => nodes.retain(|node| *node < *pivot),
        (_, Some(pivot)) => nodes.retain(|node| *node > *pivot),
    }
    Item::Nodes(nodes)
}
