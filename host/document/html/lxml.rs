//! Tree construction as lxml does it: nothing is moved, and only `html`, `head` and `body` are implied.

use super::super::names::*;
use super::super::source::Source;
use super::super::tree::{Arena, Key, Span};
use super::super::{NodeId, Shape, Tree};
use super::build::Builder;
use super::decode::Context;
use super::lxml_rules::{MAX_DEPTH, closes, is_boolean, is_void, rank};
use super::token::{Next, Raw, Run, Sink, Tag};

/// Builds the tree that parsel would.
pub struct LxmlBuilder<'a> {
    input: &'a str,
    arena: Arena,
    open: Vec<(NodeId, Name)>,
    had_head: bool,
    had_body: bool,
    /// Repeated `html`, `head` and `body` start tags. Each cancels one end tag of any of the three.
    ignored_starts: usize,
}

impl<'a> LxmlBuilder<'a> {
    pub fn new(source: &'a Source) -> Self {
        let arena = Arena::new(source.clone(), Shape::Lxml);
        let open = Vec::with_capacity(32);
        Self { input: source.as_str(), arena, open, had_head: false, had_body: false, ignored_starts: 0 }
    }

    #[inline(always)]
    fn current(&self) -> (NodeId, Name) {
        self.open.last().copied().unwrap_or((Tree::ROOT, UNKNOWN))
    }

    fn is_open(&self, name: Name) -> bool {
        self.open.iter().any(|open| open.1 == name)
    }

    #[inline(always)]
    fn push(&mut self, tag: &Tag) {
        self.open.truncate(MAX_DEPTH - 1);
        let element = self.arena.html_element(self.input, self.current().0, tag);
        if tag.attributes.iter().any(|attribute| attribute.value.end == 0) {
            self.fill_in_booleans(element);
        }
        self.open.push((element, tag.name));
        self.had_head |= tag.name == HEAD;
        self.had_body |= tag.name == BODY;
    }

    #[cold]
    fn fill_in_booleans(&mut self, element: NodeId) {
        for attribute in self.arena.tree().attribute_ids(element) {
            let tree = self.arena.tree();
            if tree.node(attribute).value.end == 0 && is_boolean(tree.local_name(attribute)) {
                let name = tree.local_name(attribute).to_owned();
                let value = self.arena.write(|output| output.push_str(&name));
                self.arena.set_value(attribute, value);
            }
        }
    }

    /// Closes and opens what the element `next` implies.
    #[inline(always)]
    fn prepare_for(&mut self, next: Name) {
        while self.open.pop_if(|open| closes(next, open.1)).is_some() {}
        if next != HTML && (self.open.is_empty() || !self.had_body) {
            self.open_outline(next);
        }
    }

    #[inline(never)]
    fn open_outline(&mut self, next: Name) {
        if self.open.is_empty() {
            self.push(&Tag::implied(HTML));
        }
        let (implied, is_missing) = match next {
            HEAD | BODY | FRAME | FRAMESET | NOFRAMES => return,
            BASE | LINK | META | SCRIPT | STYLE | TITLE if self.open.len() == 1 => (HEAD, !self.had_head),
            _ => (BODY, !self.is_open(HEAD)),
        };
        if is_missing && !self.had_body {
            self.push(&Tag::implied(implied));
        }
    }

    #[inline(always)]
    fn insert_text(&mut self, text: Span) {
        if let Some(&(parent, _)) = self.open.last().filter(|_| !text.is_empty()) {
            self.arena.text(parent, text);
        }
    }

    /// Text that is not white space ends the head, and starts the body.
    #[inline(never)]
    fn text_outside_body(&mut self, text: Span) {
        let (space, rest) = self.arena.tree().split_space(text);
        self.insert_text(space);
        if !rest.is_empty() {
            self.prepare_for(P);
            self.insert_text(rest);
        }
    }
}

impl Sink for LxmlBuilder<'_> {
    #[inline(always)]
    fn start(&mut self, tag: &Tag) -> Next {
        let name = self.arena.html_name(self.input, tag.name, tag.spelling);
        self.prepare_for(name);
        let is_ignored = match name {
            HTML => !self.open.is_empty(),
            HEAD => self.open.len() != 1,
            BODY => self.is_open(BODY),
            _ => false,
        };
        if is_ignored {
            self.ignored_starts += 1;
        } else {
            self.push(&Tag { name, ..*tag });
        }
        if tag.self_closing || is_void(name) {
            self.open.pop();
            return Next::Markup;
        }
        Raw::of(name).into()
    }

    #[inline(always)]
    fn end(&mut self, tag: &Tag) {
        let name = self.arena.html_name(self.input, tag.name, tag.spelling);
        if self.ignored_starts > 0 && matches!(name, HTML | HEAD | BODY) {
            self.ignored_starts -= 1;
        } else if let Some(index) =
            self.open.iter().rposition(|open| open.1 == name || rank(open.1) > rank(name))
            && self.open[index].1 == name
        {
            self.open.truncate(index);
        }
    }

    #[inline(always)]
    fn text(&mut self, run: Run) {
        let text = self.arena.decoded(self.input, run, Context::Text);
        match self.current().1 {
            UNKNOWN | HTML | HEAD => self.text_outside_body(text),
            _ => self.insert_text(text),
        }
    }

    fn raw_text(&mut self, run: Run, raw: Raw) {
        let text = self.arena.decoded(self.input, run, raw.context());
        self.insert_text(text);
        self.open.pop();
    }

    fn comment(&mut self, run: Run) {
        let text = self.arena.decoded(self.input, run, Context::Literal);
        self.arena.append(self.current().0, Key::COMMENT, text);
    }
}

impl Builder for LxmlBuilder<'_> {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn finish(self) -> Tree {
        self.arena.finish()
    }
}
