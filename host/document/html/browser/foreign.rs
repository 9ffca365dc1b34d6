//! Tokens inside SVG and MathML (HTML standard 13.2.6.5).

use super::super::super::names::*;
use super::super::super::tree::Span;
use super::super::foreign::{Space, breaks_out};
use super::super::token::Tag;
use super::stack::Open;
use super::{BrowserBuilder, Token};

impl BrowserBuilder<'_> {
    pub(super) fn insert_foreign(&mut self, tag: &Tag) {
        let space = self.stack.current().space.of_child(tag, self.input);
        let node = self.insert_void(tag);
        if !tag.self_closing {
            self.stack.push(Open::foreign(node, space));
        }
    }

    fn break_out(&mut self, token: Token) {
        self.stack.close_inside(|open| open.space == Space::Html || open.is(super::Traits::SCOPE));
        self.process(token);
    }

    pub(super) fn foreign_start(&mut self, tag: &Tag) {
        if breaks_out(tag) { self.break_out(Token::Start(tag.name, tag)) } else { self.insert_foreign(tag) }
    }

    pub(super) fn foreign_end(&mut self, name: Name) {
        if matches!(name, BR | P) {
            return self.break_out(Token::End(name));
        }
        let is_named = |open: Open| self.arena.tree().node(open.node).key.name() == name;
        match self.stack.innermost(|open| open.space == Space::Html || is_named(open)) {
            Some(index) if self.stack[index].space != Space::Html => self.stack.close(index),
            _ => self.process(Token::End(name)),
        }
    }

    pub(super) fn foreign_text(&mut self, text: Span) {
        let is_blank = |byte: u8| byte == 0 || byte.is_ascii_whitespace();
        self.frameset_ok = self.frameset_ok && self.arena.tree().text(text).bytes().all(is_blank);
        let text = if self.has_nul { self.replace_nuls(text, "\u{fffd}") } else { text };
        self.insert_text(text);
    }
}
