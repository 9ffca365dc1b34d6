//! The "in body" insertion mode (HTML standard 13.2.6.4.7).
//!
//! Where the standard generates implied end tags only to report an error before it closes an element, this
//! just closes the element.

use super::super::super::NodeId;
use super::super::super::names::*;
use super::super::super::tree::{Key, NodeKind, Span};
use super::super::decode::{Context, attribute_value};
use super::super::elements::Traits;
use super::super::token::Tag;
use super::outline::belongs_in_head;
use super::stack::Open;
use super::{BrowserBuilder, Mode, Token};

/// The containers that close a paragraph, and that their own end tag closes wherever it is in scope.
macro_rules! containers {
    () => {
        ADDRESS
            | ARTICLE
            | ASIDE
            | BLOCKQUOTE
            | CENTER
            | DETAILS
            | DIALOG
            | DIR
            | DIV
            | DL
            | FIELDSET
            | FIGCAPTION
            | FIGURE
            | FOOTER
            | HEADER
            | HGROUP
            | MAIN
            | MENU
            | NAV
            | OL
            | SEARCH
            | SECTION
            | SUMMARY
            | UL
    };
}

impl BrowserBuilder<'_> {
    #[inline]
    pub(super) fn in_body(&mut self, token: Token) {
        match token {
            Token::Start(_, tag) => self.body_start(tag),
            Token::End(name) => self.body_end(name),
            Token::Text(text) => self.body_text(text),
        }
    }

    #[inline(always)]
    pub(super) fn body_text(&mut self, text: Span) {
        let text = if self.has_nul && !self.is_space(text) { self.replace_nuls(text, "") } else { text };
        if !text.is_empty() {
            self.reopen_formatting();
            self.frameset_ok = self.frameset_ok && self.is_space(text);
            self.insert_text(text);
        }
    }

    #[inline(always)]
    fn close_paragraph(&mut self) -> bool {
        self.stack.close_in_scope(P, Traits::SCOPE | Traits::BUTTON)
    }

    #[inline(always)]
    fn insert_block(&mut self, tag: &Tag) -> NodeId {
        self.close_paragraph();
        self.insert(tag)
    }

    #[inline(always)]
    fn insert_inline(&mut self, tag: &Tag) {
        self.reopen_formatting();
        self.insert(tag);
    }

    pub(super) fn is_hidden_input(&self, tag: &Tag) -> bool {
        tag.attribute(TYPE)
            .is_some_and(|value| attribute_value(self.input, value).eq_ignore_ascii_case("hidden"))
    }

    pub(super) fn body_start(&mut self, tag: &Tag) {
        match tag.name {
            containers!() | P => _ = self.insert_block(tag),
            A | B | BIG | CODE | EM | FONT | I | S | SMALL | STRIKE | STRONG | TT | U => {
                if tag.name == A {
                    self.close_earlier_link();
                }
                self.reopen_formatting();
                self.insert_formatting(tag);
            }
            LI | DD | DT => {
                self.frameset_ok = false;
                self.close_list_item(tag.name);
                self.insert_block(tag);
            }
            H1 | H2 | H3 | H4 | H5 | H6 => {
                self.close_paragraph();
                if self.stack.current().is(Traits::HEADING) {
                    self.stack.pop();
                }
                self.insert(tag);
            }
            AREA | BR | EMBED | IMG | KEYGEN | WBR => {
                self.reopen_formatting();
                self.insert_void(tag);
                self.frameset_ok = false;
            }
            SPAN => self.insert_inline(tag),
            _ => self.rarer_body_start(tag),
        }
    }

    #[inline(never)]
    fn rarer_body_start(&mut self, tag: &Tag) {
        self.frameset_ok &= !matches!(
            tag.name,
            PRE | LISTING
                | BUTTON
                | APPLET
                | MARQUEE
                | OBJECT
                | TABLE
                | HR
                | TEXTAREA
                | XMP
                | IFRAME
                | SELECT
        );
        match tag.name {
            name if belongs_in_head(name) => self.head_start(tag),
            HTML | BODY | FRAMESET => self.repeated_outline_start(tag),
            PRE | LISTING => {
                self.insert_block(tag);
                self.dropped_line_feed = tag.end;
            }
            FORM if self.stack.has(TEMPLATE) => _ = self.insert_block(tag),
            FORM if self.form.is_none() => self.form = Some(self.insert_block(tag)),
            BUTTON => {
                self.stack.close_in_scope(BUTTON, Traits::SCOPE);
                self.insert_inline(tag);
            }
            NOBR => {
                self.reopen_formatting();
                if self.stack.in_scope(NOBR, Traits::SCOPE).is_some() {
                    self.close_formatting(NOBR);
                    self.reopen_formatting();
                }
                self.insert_formatting(tag);
            }
            APPLET | MARQUEE | OBJECT => {
                self.insert_inline(tag);
                self.formatting.push_marker();
            }
            TABLE => {
                if !self.quirks {
                    self.close_paragraph();
                }
                self.insert(tag);
                self.mode = Mode::InTable;
            }
            INPUT => {
                self.stack.close_in_scope(SELECT, Traits::SCOPE);
                self.reopen_formatting();
                self.insert_void(tag);
                self.frameset_ok = self.frameset_ok && self.is_hidden_input(tag);
            }
            PARAM | SOURCE | TRACK => _ = self.insert_void(tag),
            HR => {
                self.close_paragraph();
                self.close_implied_within(SELECT, UNKNOWN);
                self.insert_void(tag);
            }
            IMAGE => self.body_start(&Tag { name: IMG, ..*tag }),
            TEXTAREA | XMP | PLAINTEXT | IFRAME | NOEMBED => {
                if matches!(tag.name, XMP | PLAINTEXT) {
                    self.close_paragraph();
                }
                match tag.name {
                    XMP => self.reopen_formatting(),
                    TEXTAREA => self.dropped_line_feed = tag.end,
                    _ => {}
                }
                self.insert_raw(tag);
            }
            SELECT => {
                if !self.stack.close_in_scope(SELECT, Traits::SCOPE) {
                    self.insert_inline(tag);
                }
            }
            OPTION | OPTGROUP => {
                let kept = if tag.name == OPTION { OPTGROUP } else { UNKNOWN };
                if !self.close_implied_within(SELECT, kept) && self.stack.current().name == OPTION {
                    self.stack.pop();
                }
                self.insert_inline(tag);
            }
            RB | RTC | RP | RT => {
                self.close_implied_within(RUBY, if matches!(tag.name, RP | RT) { RTC } else { UNKNOWN });
                self.insert(tag);
            }
            MATH | SVG => {
                self.reopen_formatting();
                self.insert_foreign(tag);
            }
            FORM | CAPTION | COL | COLGROUP | FRAME | HEAD | TBODY | TD | TFOOT | TH | THEAD | TR => {}
            _ => self.insert_inline(tag),
        }
    }

    /// Generates implied end tags if `container` is in scope, and says whether it is.
    fn close_implied_within(&mut self, container: Name, except: Name) -> bool {
        self.stack.in_scope(container, Traits::SCOPE).map(|_| self.stack.close_implied(except)).is_some()
    }

    #[inline]
    fn close_list_item(&mut self, next: Name) {
        let is_item = |open: Open| if next == LI { open.name == LI } else { matches!(open.name, DD | DT) };
        let is_bound = |open: Open| open.is(Traits::SPECIAL) && !matches!(open.name, ADDRESS | DIV | P);
        if let Some(index) = self.stack.innermost(is_bound).filter(|&index| is_item(self.stack[index])) {
            self.stack.close(index);
        }
    }

    /// Another `<html>` or `<body>` adds its attributes to the first. A `<frameset>` replaces an empty body.
    #[cold]
    fn repeated_outline_start(&mut self, tag: &Tag) {
        let html = self.stack[0].node;
        let body = self.stack.get(1).filter(|open| open.name == BODY).map(|open| open.node);
        let element = match (tag.name, body) {
            _ if self.stack.has(TEMPLATE) => return,
            (HTML, _) => html,
            (BODY, Some(body)) => {
                self.frameset_ok = false;
                body
            }
            (FRAMESET, Some(body)) if self.frameset_ok => {
                self.arena.reorder().detach(body);
                self.insert_trailing_comments(html);
                self.stack.close(1);
                self.insert(tag);
                return self.mode = Mode::InFrameset;
            }
            _ => return,
        };
        for attribute in tag.attributes {
            let name = self.arena.html_name(self.input, attribute.name, attribute.spelling);
            let value = self.arena.decoded(self.input, attribute.value, Context::Attribute);
            self.arena.late_attribute(element, Key::new(NodeKind::Attribute, name), value);
        }
    }

    #[inline(always)]
    pub(super) fn body_end(&mut self, name: Name) {
        let current = self.stack.current();
        if Traits::of(name).contains(Traits::FORMATTING) {
            self.close_formatting(name);
        } else if current.name == name && !current.is(Traits::SCOPE) && !matches!(name, BODY | FORM) {
            self.stack.pop();
        } else {
            self.rarer_body_end(name);
        }
    }

    #[inline(never)]
    fn rarer_body_end(&mut self, name: Name) {
        match name {
            containers!() | BUTTON | LISTING | PRE | SELECT | DD | DT => {
                _ = self.stack.close_in_scope(name, Traits::SCOPE)
            }
            LI => _ = self.stack.close_in_scope(LI, Traits::SCOPE | Traits::LIST),
            P => {
                if !self.close_paragraph() {
                    self.insert_void(&Tag::implied(P));
                }
            }
            H1 | H2 | H3 | H4 | H5 | H6 => {
                if let Some(index) = self.stack.find_in_scope(|open| open.is(Traits::HEADING), Traits::SCOPE)
                {
                    self.stack.close(index);
                }
            }
            BODY | HTML => {
                if self.stack.in_scope(BODY, Traits::SCOPE).is_some() {
                    self.mode = if name == BODY { Mode::AfterBody } else { Mode::AfterAfterBody };
                }
            }
            APPLET | MARQUEE | OBJECT => {
                if self.stack.close_in_scope(name, Traits::SCOPE) {
                    self.formatting.clear_to_marker();
                }
            }
            FORM if self.stack.has(TEMPLATE) => _ = self.stack.close_in_scope(FORM, Traits::SCOPE),
            FORM => {
                let form = self.form.take();
                if let Some(index) = self.stack.find_in_scope(|open| Some(open.node) == form, Traits::SCOPE) {
                    self.stack.close_implied(UNKNOWN);
                    self.stack.remove(index);
                }
            }
            TEMPLATE => self.close_template(),
            BR => self.body_start(&Tag::implied(BR)),
            _ => _ = self.stack.close_in_scope(name, Traits::SPECIAL),
        }
    }
}
