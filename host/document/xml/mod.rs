//! XML with namespaces, recovering from errors as lxml does. No entity is resolved and no DTD is fetched.

mod cursor;
mod references;

#[cfg(test)]
mod tests;

use foldhash::HashMap;

use super::html::lxml_rules::MAX_DEPTH;
use super::names::{Name, UNKNOWN};
use super::source::Source;
use super::tree::{Arena, Key, NodeKind, Span};
use super::{Budget, Error, NodeId, Shape, Tree};
use cursor::Cursor;
use references::Entities;

/// The namespace of the prefix `xml`.
pub const XML_URI: &str = "http://www.w3.org/XML/1998/namespace";
const STEPS_PER_CHECK: usize = 256;

pub fn parse(source: &Source, budget: &mut Budget) -> Result<Tree, Error> {
    let mut parser = Parser {
        input: Cursor::new(source.as_str()),
        arena: Arena::new(source.clone(), Shape::Xml),
        open: Vec::new(),
        scopes: HashMap::default(),
        attributes: Vec::new(),
        entities: Entities::default(),
        has_root: false,
        well_formed: true,
        budget,
        steps: 0,
    };
    let uri = parser.arena.write(|output| output.push_str(XML_URI));
    parser.declare(Tree::ROOT, "xml", uri);
    while parser.step()? {}
    parser.arena.check(parser.budget)?;
    Ok(parser.arena.finish())
}

struct Parser<'a> {
    input: Cursor<'a>,
    arena: Arena,
    open: Vec<NodeId>,
    /// For each prefix, the namespaces that open elements bind it to.
    scopes: HashMap<Name, Vec<Name>>,
    /// The names and values in the start tag at hand.
    attributes: Vec<(Span, Span)>,
    entities: Entities<'a>,
    has_root: bool,
    /// After the first error, libxml2 drops `&amp;` and its kin from text.
    well_formed: bool,
    budget: &'a mut Budget,
    steps: usize,
}

impl<'a> Parser<'a> {
    fn parent(&self) -> NodeId {
        self.open.last().copied().unwrap_or(Tree::ROOT)
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_PER_CHECK) { self.arena.check(self.budget) } else { Ok(()) }
    }

    /// Reads one construct, and says whether to go on.
    fn step(&mut self) -> Result<bool, Error> {
        self.tick()?;
        let is_outside = self.open.is_empty();
        if is_outside {
            self.input.skip_space();
        }
        if self.input.rest().is_empty() || self.open.len() > MAX_DEPTH {
            return Ok(false);
        } else if self.input.take("<?") {
            self.instruction();
        } else if self.input.take("<!--") {
            if let Some(text) = self.delimited("-->") {
                self.well_formed &= !self.arena.tree().text(text).contains("--");
                self.arena.append(self.parent(), Key::COMMENT, text);
            }
        } else if is_outside {
            if !self.has_root && self.input.take("<!DOCTYPE") {
                self.entities = Entities::read(&mut self.input);
            } else if !std::mem::replace(&mut self.has_root, true) && self.input.take("<") {
                return self.start_tag();
            } else {
                return Ok(false);
            }
        } else if self.input.take("</") {
            self.end_tag();
        } else if self.input.take("<![CDATA[") {
            if let Some(text) = self.delimited("]]>") {
                self.insert_text(text);
            }
        } else if self.input.take("<") {
            self.start_tag()?;
        } else if self.input.take("&") {
            self.reference_in_text();
        } else {
            let text = self.input.until_either(b'<', b'&');
            let text = self.normalized(text);
            self.insert_text(text);
        }
        Ok(true)
    }

    fn insert_text(&mut self, text: Span) {
        if !text.is_empty() {
            self.arena.text(self.parent(), text);
        }
    }

    fn delimited(&mut self, closer: &str) -> Option<Span> {
        self.input.through(closer).map(|text| self.normalized(text))
    }

    /// The text with plain line ends, and without the control characters that XML forbids.
    fn normalized(&mut self, span: Span) -> Span {
        let text = self.input.text(span);
        let is_odd = |byte: u8| byte < b' ' && byte != b'\n' && byte != b'\t';
        if !text.bytes().fold(false, |found, byte| found | is_odd(byte)) {
            return span;
        }
        let mut text = text.replace("\r\n", "\n").replace('\r', "\n");
        let length = text.len();
        text.retain(|c| !u8::try_from(c).is_ok_and(is_odd));
        self.well_formed &= text.len() == length;
        self.arena.write(|output| output.push_str(&text))
    }

    fn instruction(&mut self) {
        let Some(target) = self.input.name() else { return self.well_formed = false };
        self.input.skip_space();
        if self.input.text(target) == "xml" && target.start == 2 {
            self.input.through(">");
        } else if let Some(text) = self.delimited("?>") {
            self.well_formed &= self.input.text(target) != "xml";
            self.append_named(NodeKind::Instruction, target, text);
        }
    }

    fn append_named(&mut self, kind: NodeKind, name: Span, value: Span) {
        let name = self.arena.intern(UNKNOWN, self.input.text(name));
        self.arena.append(self.parent(), Key::new(kind, name), value);
    }

    /// Says whether there was a name. An element whose tag is broken stays empty.
    fn start_tag(&mut self) -> Result<bool, Error> {
        let Some(name) = self.input.name() else {
            self.well_formed = false;
            return Ok(false);
        };
        let mut attributes = std::mem::take(&mut self.attributes);
        attributes.clear();
        self.input.skip_space();
        while let Some(name) = self.input.name() {
            self.tick()?;
            if attributes.len() * size_of::<(Span, Span)>() > self.budget.bytes_left() {
                return Err(Error::OutOfMemory);
            }
            match self.attribute_value() {
                Some(value) => attributes.push((name, value)),
                None => self.well_formed = false,
            }
            if !self.input.skip_space() {
                break;
            }
        }
        let element = self.insert_element(name, &attributes);
        self.attributes = attributes;
        self.open.push(element);
        if !self.input.take(">") {
            self.well_formed &= self.input.take("/>");
            self.close();
        }
        Ok(true)
    }

    fn insert_element(&mut self, name: Span, attributes: &[(Span, Span)]) -> NodeId {
        let input = self.input;
        let declared_prefix = |name: Span| match input.text(name) {
            "xmlns" => Some(""),
            name => name.strip_prefix("xmlns:"),
        };
        // An element's own declarations apply to its name, so that is set last.
        let element = self.arena.element(self.parent(), UNKNOWN);
        self.arena.spell(name);
        for &(name, uri) in attributes {
            if let Some(prefix) = declared_prefix(name) {
                self.declare(element, prefix, uri);
            }
        }
        for &(name, value) in attributes.iter().filter(|attribute| declared_prefix(attribute.0).is_none()) {
            let key = self.key(NodeKind::Attribute, name);
            self.arena.attribute(element, key, value);
            self.arena.spell(name);
        }
        let key = self.key(NodeKind::Element, name);
        self.arena.set_key(element, key);
        element
    }

    fn declare(&mut self, element: NodeId, prefix: &str, uri: Span) {
        let prefix = self.arena.intern(UNKNOWN, prefix);
        let text = self.arena.tree().text(uri).to_owned();
        let namespace = self.arena.intern(UNKNOWN, &text);
        self.scopes.entry(prefix).or_default().push(namespace);
        self.arena.attribute(element, Key::new(NodeKind::Namespace, prefix), uri);
        self.arena.spell(Span::default());
    }

    /// A name whose prefix is not declared keeps the prefix, and has no namespace.
    fn key(&mut self, kind: NodeKind, name: Span) -> Key {
        let written = self.input.text(name);
        let bound =
            |prefix| self.scopes.get(&self.arena.tree().names().find(UNKNOWN, prefix)?)?.last().copied();
        let (namespace, local) =
            match written.split_once(':').filter(|parts| !parts.0.is_empty() && !parts.1.is_empty()) {
                Some((prefix, local)) => {
                    bound(prefix).filter(|&uri| uri != UNKNOWN).map_or((UNKNOWN, written), |uri| (uri, local))
                }
                None if kind == NodeKind::Element => (bound("").unwrap_or(UNKNOWN), written),
                None => (UNKNOWN, written),
            };
        Key::new(kind, self.arena.intern(namespace, local))
    }

    /// Any end tag closes the innermost element, whatever its name.
    fn end_tag(&mut self) {
        let name = self.input.name().map(|name| self.input.text(name));
        self.input.skip_space();
        self.well_formed &= self.input.take(">") && name == Some(self.arena.tree().spelling(self.parent()));
        self.close();
    }

    fn close(&mut self) {
        let (Some(element), tree) = (self.open.pop(), self.arena.tree()) else { return };
        for declaration in
            tree.attribute_ids(element).take_while(|&node| tree.kind(node) == NodeKind::Namespace)
        {
            self.scopes.get_mut(&tree.node(declaration).key.name()).and_then(Vec::pop);
        }
    }
}
