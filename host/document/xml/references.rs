//! Character and entity references in XML.

use foldhash::HashSet;

use super::super::tree::{NodeKind, Span};
use super::Parser;
use super::cursor::Cursor;

/// What the doctype says about entities. Only their names are read.
#[derive(Default)]
pub struct Entities<'a> {
    declared: HashSet<&'a str>,
    /// There is an external DTD, so an undeclared entity is no error.
    may_be_elsewhere: bool,
}

impl<'a> Entities<'a> {
    /// Steps over a doctype from after its `<!DOCTYPE`.
    pub fn read(input: &mut Cursor<'a>) -> Self {
        let mut entities = Self::default();
        let mut in_subset = false;
        loop {
            input.take_while(|c| !matches!(c, '"' | '\'' | '[' | ']' | '<' | '>'));
            if let Some(quote) = input.quote() {
                input.through(quote);
                entities.may_be_elsewhere |= !in_subset;
            } else if input.take("<!--") {
                input.through("-->");
            } else if input.take("<!ENTITY") {
                input.skip_space();
                entities.declared.extend(input.name().map(|name| input.text(name)));
            } else if input.rest().is_empty() || !in_subset && input.take(">") {
                return entities;
            } else {
                in_subset = input.rest().starts_with('[') || in_subset && !input.rest().starts_with(']');
                input.advance(1);
            }
        }
    }
}

enum Reference {
    Character(char),
    Predefined(char),
    Declared(Span),
    Undeclared(Span),
}

impl Parser<'_> {
    /// Reads a reference from after its `&`. What was read of a broken one is dropped.
    fn reference(&mut self) -> Option<Reference> {
        let reference =
            if self.input.take("#") { self.character_reference() } else { self.entity_reference() };
        self.well_formed &= match reference {
            Some(Reference::Undeclared(_)) => self.entities.may_be_elsewhere,
            _ => reference.is_some(),
        };
        reference
    }

    fn character_reference(&mut self) -> Option<Reference> {
        let radix = if self.input.take("x") { 16 } else { 10 };
        let digits = self.input.take_while(|c| c.is_digit(radix));
        self.input.take(";").then_some(())?;
        let character = char::from_u32(u32::from_str_radix(self.input.text(digits), radix).ok()?)?;
        matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
            .then_some(Reference::Character(character))
    }

    fn entity_reference(&mut self) -> Option<Reference> {
        let name = self.input.name()?;
        self.input.take(";").then(|| match self.input.text(name) {
            "amp" => Reference::Predefined('&'),
            "lt" => Reference::Predefined('<'),
            "gt" => Reference::Predefined('>'),
            "quot" => Reference::Predefined('"'),
            "apos" => Reference::Predefined('\''),
            other if self.entities.declared.contains(other) => Reference::Declared(name),
            _ => Reference::Undeclared(name),
        })
    }

    pub(super) fn reference_in_text(&mut self) {
        match (self.reference(), self.well_formed) {
            (Some(Reference::Character(character)), _) | (Some(Reference::Predefined(character)), true) => {
                let text = self.arena.write(|output| output.push(character));
                self.insert_text(text);
            }
            (Some(Reference::Undeclared(name)), _) | (Some(Reference::Declared(name)), true) => {
                self.append_named(NodeKind::Entity, name, Span::default());
            }
            _ => {}
        }
    }

    /// Reads what follows an attribute's name. White space in the value becomes spaces (XML 1.0 section 3.3.3).
    pub(super) fn attribute_value(&mut self) -> Option<Span> {
        self.input.skip_space();
        self.input.take("=").then(|| self.input.skip_space())?;
        let quote = self.input.quote()?;
        let is_plain = |c: char| c >= ' ' && c != '&' && c != '<' && !quote.starts_with(c);
        let start = self.input.take_while(is_plain);
        if self.input.take(quote) {
            return Some(start);
        }
        let mut value = self.input.text(start).to_owned();
        while !self.input.take(quote) {
            let next = self.input.rest().chars().next()?;
            self.input.advance(next.len_utf8());
            match next {
                '&' => match self.reference() {
                    Some(Reference::Character(character) | Reference::Predefined(character)) => {
                        value.push(character)
                    }
                    Some(Reference::Declared(name)) => value.extend(["&", self.input.text(name), ";"]),
                    Some(Reference::Undeclared(_)) | None => {}
                },
                '\r' if self.input.rest().starts_with('\n') => {}
                '\t' | '\n' | '\r' => value.push(' '),
                _ => {
                    self.well_formed &= is_plain(next);
                    value.push(if next < ' ' { char::REPLACEMENT_CHARACTER } else { next });
                }
            }
        }
        Some(self.arena.write(|output| output.push_str(&value)))
    }
}
