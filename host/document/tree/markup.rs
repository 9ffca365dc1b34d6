//! Writing a subtree as markup: as a browser's `outerHTML`, or as lxml's `tostring` for HTML and for XML.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::super::html::{Raw, Traits, lxml_rules};
use super::super::names::{self, Name};
use super::super::{Budget, Error};
use super::{Key, NodeId, NodeKind, Shape, Tree};

const ESCAPED_IN_URLS: &AsciiSet = &CONTROLS.add(b' ');

pub fn serialize(tree: &Tree, top: NodeId, budget: &mut Budget) -> Result<String, Error> {
    let mut writer = Writer { tree, output: String::new(), budget };
    let mut open: Vec<NodeId> = Vec::new();
    for node in tree.walk(super::Axis::DescendantOrSelf, top) {
        while let Some(element) = open.pop_if(|element| tree.node(*element).end <= node) {
            writer.end_tag(element)?;
        }
        match tree.kind(node) {
            NodeKind::Element => {
                writer.start_tag(node, node == top)?;
                open.push(node);
            }
            NodeKind::Text => writer.text(node)?,
            NodeKind::Comment => writer.put(&["<!--", tree.value(node), "-->"])?,
            NodeKind::Instruction => {
                let gap = if tree.value(node).is_empty() { "" } else { " " };
                writer.put(&["<?", tree.spelling(node), gap, tree.value(node), "?>"])?;
            }
            NodeKind::Entity => writer.put(&["&", tree.spelling(node), ";"])?,
            NodeKind::Document | NodeKind::Attribute | NodeKind::Namespace => {}
        }
    }
    while let Some(element) = open.pop() {
        writer.end_tag(element)?;
    }
    Ok(writer.output)
}

/// Appends `text` with each character that passes `is_special` as a reference.
pub fn escape_into(
    output: &mut String,
    text: &str,
    is_special: impl Fn(char) -> bool,
    budget: &mut Budget,
) -> Result<(), Error> {
    let mut done = 0;
    for (at, special) in text.match_indices(|c| matches!(c, '&' | '<' | '>') || is_special(c)) {
        budget.append(output, &text[done..at])?;
        done = at + special.len();
        let reference = match special {
            "&" => "&amp;",
            "<" => "&lt;",
            ">" => "&gt;",
            "\"" => "&quot;",
            "\t" => "&#9;",
            "\n" => "&#10;",
            "\r" => "&#13;",
            "\u{a0}" => "&nbsp;",
            other => other,
        };
        budget.append(output, reference)?;
    }
    budget.append(output, &text[done..])
}

struct Writer<'a> {
    tree: &'a Tree,
    output: String,
    budget: &'a mut Budget,
}

impl Writer<'_> {
    fn put(&mut self, pieces: &[&str]) -> Result<(), Error> {
        pieces.iter().try_for_each(|piece| self.budget.append(&mut self.output, piece))
    }

    fn escaped(&mut self, text: &str, is_special: impl Fn(char) -> bool) -> Result<(), Error> {
        escape_into(&mut self.output, text, is_special, self.budget)
    }

    fn quoted(&mut self, value: &str, is_special: impl Fn(char) -> bool) -> Result<(), Error> {
        self.put(&["=\""])?;
        self.escaped(value, |c| c == '"' || is_special(c))?;
        self.put(&["\""])
    }

    fn name(&self, node: NodeId) -> Name {
        self.tree.node(node).key.name()
    }

    fn is_empty(&self, element: NodeId) -> bool {
        self.tree.attribute_ids(element).end == self.tree.node(element).end
    }

    fn text(&mut self, node: NodeId) -> Result<(), Error> {
        let (text, parent) = (self.tree.value(node), self.name(self.tree.node(node).parent));
        match self.tree.shape {
            Shape::Browser if Raw::of(parent).is_some_and(|raw| raw != Raw::Escapable) => self.put(&[text]),
            Shape::Browser => self.escaped(text, |c| c == '\u{a0}'),
            Shape::Lxml if matches!(parent, names::SCRIPT | names::STYLE) => self.put(&[text]),
            Shape::Lxml => self.escaped(text, |_| false),
            Shape::Xml => self.escaped(text, |c| c == '\r'),
        }
    }

    fn start_tag(&mut self, element: NodeId, is_top: bool) -> Result<(), Error> {
        let tree = self.tree;
        self.put(&["<", tree.spelling(element)])?;
        if tree.shape == Shape::Xml {
            self.declarations(element, is_top)?;
        }
        for attribute in tree.walk(super::Axis::Attribute, element) {
            self.put(&[" ", tree.spelling(attribute)])?;
            match tree.shape {
                Shape::Browser => self.quoted(tree.value(attribute), |c| c == '\u{a0}')?,
                Shape::Lxml => self.lxml_value(element, attribute)?,
                Shape::Xml => self.quoted(tree.value(attribute), |c| matches!(c, '\t' | '\n' | '\r'))?,
            }
        }
        self.put(&[if tree.shape == Shape::Xml && self.is_empty(element) { "/>" } else { ">" }])
    }

    fn end_tag(&mut self, element: NodeId) -> Result<(), Error> {
        let name = self.name(element);
        let is_left_out = match self.tree.shape {
            Shape::Browser => Traits::of(name).contains(Traits::VOID),
            Shape::Lxml => lxml_rules::is_void(name) || name == names::LI,
            Shape::Xml => true,
        };
        if is_left_out && self.is_empty(element) {
            Ok(())
        } else {
            self.put(&["</", self.tree.spelling(element), ">"])
        }
    }

    fn lxml_value(&mut self, element: NodeId, attribute: NodeId) -> Result<(), Error> {
        let has_no_value = self.tree.node(attribute).value.end == 0;
        if has_no_value || lxml_rules::is_boolean(self.tree.local_name(attribute)) {
            return Ok(());
        }
        let (value, encoded);
        match (self.name(element), self.name(attribute)) {
            (_, names::HREF | names::SRC | names::ACTION) | (names::A, names::NAME) => {
                let url = self.tree.value(attribute).trim_start_matches([' ', '\t', '\n', '\r']);
                encoded = utf8_percent_encode(url, ESCAPED_IN_URLS).to_string();
                value = encoded.as_str();
            }
            _ => value = self.tree.value(attribute),
        }
        if value.contains('"') && !value.contains('\'') {
            self.put(&["='"])?;
            self.escaped(value, |_| false)?;
            return self.put(&["'"]);
        }
        self.quoted(value, |_| false)
    }

    /// The outermost element also gets the declarations that it inherits, those that its tag uses first.
    fn declarations(&mut self, element: NodeId, is_top: bool) -> Result<(), Error> {
        let tree = self.tree;
        let own = tree.attribute_ids(element);
        let is_declaration = |&node: &NodeId| {
            tree.kind(node) == NodeKind::Namespace && tree.node(node).key != Key::DROPPED_NAMESPACE
        };
        let mut declarations: Vec<NodeId> = match is_top {
            true => tree
                .namespaces_in_scope(element)
                .filter(|&node| tree.node(node).parent != Tree::ROOT)
                .collect(),
            false => own.clone().filter(is_declaration).collect(),
        };
        if is_top {
            self.budget.tick(element as usize)?;
            let users = (element..own.end).rev().filter(|&node| !tree.namespace_uri(node).is_empty());
            let first_use: foldhash::HashMap<&str, NodeId> = users
                .map(|node| (tree.spelling(node).split_once(':').map_or_default(|parts| parts.0), node))
                .collect();
            declarations.sort_by_key(|&node| match own.contains(&node) {
                true => 0,
                false => first_use.get(tree.local_name(node)).copied().unwrap_or(NodeId::MAX),
            });
        }
        for node in declarations {
            let prefix = tree.local_name(node);
            self.put(&[" xmlns", if prefix.is_empty() { "" } else { ":" }, prefix])?;
            self.quoted(tree.value(node), |_| false)?;
        }
        Ok(())
    }
}
