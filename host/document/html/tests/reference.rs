//! The tree that html5ever builds, to compare ours with.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::{Attribute, ParseOpts, QualName};

#[derive(Default)]
struct Node {
    name: Option<QualName>,
    attributes: RefCell<Vec<Attribute>>,
    text: RefCell<String>,
    is_text: bool,
    holds_html: bool,
    parent: RefCell<Weak<Node>>,
    children: RefCell<Vec<Rc<Node>>>,
}

/// The page in the form of `corpus::outline`.
pub fn outline(page: &str) -> Vec<String> {
    let mut options = ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    options.tokenizer.discard_bom = false;
    let mut lines = Vec::new();
    describe(&html5ever::parse_document(Sink::default(), options).one(page), 1, &mut lines);
    lines
}

fn describe(parent: &Node, depth: usize, lines: &mut Vec<String>) {
    let spelling = |name: &QualName| match name.prefix.as_deref() {
        None | Some("") => name.local.to_ascii_lowercase().to_string(),
        Some(prefix) => format!("{prefix}:{}", &*name.local),
    };
    for node in parent.children.borrow().iter() {
        lines.push(match &node.name {
            Some(name) => format!("{depth} <{}>", spelling(name)),
            None if node.is_text => format!("{depth} {:?}", node.text.borrow()),
            None => format!("{depth} <!--{:?}-->", node.text.borrow()),
        });
        for attribute in node.attributes.borrow().iter() {
            lines.push(format!("{} {}={:?}", depth + 1, spelling(&attribute.name), &*attribute.value));
        }
        describe(node, depth + 1, lines);
    }
}

#[derive(Default)]
struct Sink(Rc<Node>);

fn insert(parent: &Rc<Node>, index: usize, child: NodeOrText<Rc<Node>>) {
    let mut children = parent.children.borrow_mut();
    let node = match (child, children[..index].last()) {
        (NodeOrText::AppendNode(node), _) => node,
        (NodeOrText::AppendText(text), Some(last)) if last.is_text => {
            return last.text.borrow_mut().push_str(&text);
        }
        (NodeOrText::AppendText(text), _) => {
            Rc::new(Node { text: text.to_string().into(), is_text: true, ..Node::default() })
        }
    };
    node.parent.replace(Rc::downgrade(parent));
    children.insert(index, node);
}

fn place_of(node: &Rc<Node>) -> Option<(Rc<Node>, usize)> {
    let parent = node.parent.borrow().upgrade()?;
    let index = parent.children.borrow().iter().position(|child| Rc::ptr_eq(child, node))?;
    Some((parent, index))
}

impl TreeSink for Sink {
    type Handle = Rc<Node>;
    type Output = Rc<Node>;
    type ElemName<'a> = &'a QualName;

    fn finish(self) -> Rc<Node> {
        self.0
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_document(&self) -> Rc<Node> {
        self.0.clone()
    }

    fn elem_name<'a>(&'a self, target: &'a Rc<Node>) -> &'a QualName {
        target.name.as_ref().unwrap()
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> Rc<Node> {
        let holds_html = flags.mathml_annotation_xml_integration_point;
        Rc::new(Node { name: Some(name), attributes: attributes.into(), holds_html, ..Node::default() })
    }

    fn create_comment(&self, text: StrTendril) -> Rc<Node> {
        Rc::new(Node { text: text.to_string().into(), ..Node::default() })
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Rc<Node> {
        unreachable!("HTML has no processing instructions")
    }

    fn append(&self, parent: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        let index = parent.children.borrow().len();
        insert(parent, index, child);
    }

    fn append_before_sibling(&self, sibling: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        let (parent, index) = place_of(sibling).unwrap();
        insert(&parent, index, child);
    }

    fn append_based_on_parent_node(&self, table: &Rc<Node>, _: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        self.append_before_sibling(table, child);
    }

    fn get_template_contents(&self, template: &Rc<Node>) -> Rc<Node> {
        template.clone()
    }

    fn same_node(&self, first: &Rc<Node>, second: &Rc<Node>) -> bool {
        Rc::ptr_eq(first, second)
    }

    fn add_attrs_if_missing(&self, target: &Rc<Node>, added: Vec<Attribute>) {
        let mut attributes = target.attributes.borrow_mut();
        for attribute in added {
            if attributes.iter().all(|earlier| earlier.name != attribute.name) {
                attributes.push(attribute);
            }
        }
    }

    fn remove_from_parent(&self, node: &Rc<Node>) {
        if let Some((parent, index)) = place_of(node) {
            parent.children.borrow_mut().remove(index);
        }
    }

    fn reparent_children(&self, from: &Rc<Node>, to: &Rc<Node>) {
        for child in from.children.take() {
            self.append(to, NodeOrText::AppendNode(child));
        }
    }

    fn is_mathml_annotation_xml_integration_point(&self, node: &Rc<Node>) -> bool {
        node.holds_html
    }
}
