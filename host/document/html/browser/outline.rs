//! The insertion modes around the body: the head, templates, framesets and what follows `</body>`.

use super::super::super::names::*;
use super::super::super::tree::Span;
use super::super::elements::Traits;
use super::super::token::Tag;
use super::Token::{End, Start, Text};
use super::stack::Open;
use super::{BrowserBuilder, Mode, Token};

/// Whether the rules of the head handle this start tag, wherever it stands.
#[inline]
pub fn belongs_in_head(name: Name) -> bool {
    matches!(name, BASE | BASEFONT | BGSOUND | LINK | META | NOFRAMES | SCRIPT | STYLE | TEMPLATE | TITLE)
}

impl BrowserBuilder<'_> {
    /// Hands leading white space to `handle`, and gives what is left of the token.
    pub(super) fn after_space<'t>(
        &mut self,
        token: Token<'t>,
        handle: fn(&mut Self, Span),
    ) -> Option<Token<'t>> {
        let Text(text) = token else { return Some(token) };
        let (space, rest) = self.arena.tree().split_space(text);
        if !space.is_empty() {
            handle(self, space);
        }
        (!rest.is_empty()).then_some(Text(rest))
    }

    /// The white space of `text`, for the places that take no other characters.
    pub(super) fn space_only(&mut self, text: Span) -> Span {
        let space: String = self.arena.tree().text(text).matches(|c: char| c.is_ascii_whitespace()).collect();
        self.arena.write(|output| output.push_str(&space))
    }

    /// Opens an element that the markup left out, and tries the token again inside it.
    pub(super) fn imply(&mut self, name: Name, token: Token) {
        self.process(Start(name, &Tag::implied(name)));
        self.process(token);
    }

    pub(super) fn before_html(&mut self, token: Token) {
        match self.after_space(token, |_, _| {}) {
            Some(Start(HTML, tag)) => {
                self.insert(tag);
                self.mode = Mode::BeforeHead;
            }
            Some(token @ (Start(..) | Text(_) | End(HEAD | BODY | HTML | BR))) => self.imply(HTML, token),
            Some(End(_)) | None => {}
        }
    }

    pub(super) fn before_head(&mut self, token: Token) {
        match self.after_space(token, |_, _| {}) {
            Some(Start(HTML, tag)) => self.body_start(tag),
            Some(Start(HEAD, tag)) => {
                self.head = Some(self.insert(tag));
                self.mode = Mode::InHead;
            }
            Some(token @ (Start(..) | Text(_) | End(HEAD | BODY | HTML | BR))) => self.imply(HEAD, token),
            Some(End(_)) | None => {}
        }
    }

    /// Handles a start tag that [`belongs_in_head`].
    pub(super) fn head_start(&mut self, tag: &Tag) {
        match tag.name {
            NOFRAMES | SCRIPT | STYLE | TITLE => self.insert_raw(tag),
            TEMPLATE => {
                self.insert(tag);
                self.formatting.push_marker();
                self.frameset_ok = false;
                self.mode = Mode::InTemplate;
                self.template_modes.push(Mode::InTemplate);
            }
            _ => _ = self.insert_void(tag),
        }
    }

    pub(super) fn close_template(&mut self) {
        if self.stack.close_in_scope(TEMPLATE, Traits::empty()) {
            self.formatting.clear_to_marker();
            self.template_modes.pop();
            self.reset_mode();
        }
    }

    pub(super) fn in_head(&mut self, token: Token) {
        match self.after_space(token, Self::insert_text) {
            Some(Start(HTML, tag)) => self.body_start(tag),
            Some(Start(name, tag)) if belongs_in_head(name) => self.head_start(tag),
            Some(Start(NOSCRIPT, tag)) => {
                self.insert(tag);
                self.mode = Mode::InHeadNoscript;
            }
            Some(Start(HEAD, _)) => {}
            Some(token @ (Start(..) | Text(_) | End(HEAD | BODY | HTML | BR))) => {
                self.stack.pop();
                self.reprocess(Mode::AfterHead, token);
            }
            Some(End(_)) | None => {}
        }
    }

    pub(super) fn in_head_noscript(&mut self, token: Token) {
        match self.after_space(token, Self::insert_text) {
            Some(Start(HTML, tag)) => self.body_start(tag),
            Some(Start(BASEFONT | BGSOUND | LINK | META | NOFRAMES | STYLE, tag)) => self.head_start(tag),
            Some(Start(HEAD | NOSCRIPT, _)) => {}
            Some(token @ (Start(..) | Text(_) | End(NOSCRIPT | BR))) => {
                self.stack.pop();
                self.reprocess(Mode::InHead, token);
            }
            Some(End(_)) | None => {}
        }
    }

    pub(super) fn after_head(&mut self, token: Token) {
        match self.after_space(token, Self::insert_text) {
            Some(Start(HTML, tag)) => self.body_start(tag),
            Some(Start(BODY, tag)) => {
                self.insert(tag);
                self.frameset_ok = false;
                self.mode = Mode::InBody;
            }
            Some(Start(FRAMESET, tag)) => {
                self.insert(tag);
                self.mode = Mode::InFrameset;
            }
            Some(Start(name, tag)) if belongs_in_head(name) => {
                let Some(head) = self.head else { return };
                let depth = self.stack.len();
                self.arena.reorder();
                self.stack.push(Open::html(head, HEAD));
                self.head_start(tag);
                self.stack.remove(depth);
            }
            Some(Start(HEAD, _)) => {}
            Some(token @ (Start(..) | Text(_) | End(BODY | HTML | BR))) => {
                self.insert(&Tag::implied(BODY));
                self.reprocess(Mode::InBody, token);
            }
            Some(End(_)) | None => {}
        }
    }

    pub(super) fn in_template(&mut self, token: Token) {
        let mode = match token {
            Text(_) | End(TEMPLATE) => return self.in_body(token),
            End(_) => return,
            Start(name, tag) if belongs_in_head(name) => return self.head_start(tag),
            Start(CAPTION | COLGROUP | TBODY | TFOOT | THEAD, _) => Mode::InTable,
            Start(COL, _) => Mode::InColumnGroup,
            Start(TR, _) => Mode::InTableBody,
            Start(TD | TH, _) => Mode::InRow,
            Start(..) => Mode::InBody,
        };
        self.template_modes.pop();
        self.template_modes.push(mode);
        self.reprocess(mode, token);
    }

    pub(super) fn after_body(&mut self, token: Token) {
        match self.after_space(token, Self::body_text) {
            Some(Start(HTML, tag)) => self.body_start(tag),
            Some(End(HTML)) => self.mode = Mode::AfterAfterBody,
            Some(token) => self.reprocess(Mode::InBody, token),
            None => {}
        }
    }

    pub(super) fn in_frameset(&mut self, token: Token) {
        match (self.mode, token) {
            (mode, Text(text)) => {
                let space = self.space_only(text);
                if mode == Mode::AfterAfterFrameset { self.body_text(space) } else { self.insert_text(space) }
            }
            (_, Start(HTML | NOFRAMES, tag)) => self.body_start(tag),
            (Mode::InFrameset, Start(FRAMESET, tag)) => _ = self.insert(tag),
            (Mode::InFrameset, Start(FRAME, tag)) => _ = self.insert_void(tag),
            (Mode::InFrameset, End(FRAMESET)) => {
                self.stack.pop();
                if self.stack.current().name != FRAMESET {
                    self.mode = Mode::AfterFrameset;
                }
            }
            (Mode::AfterFrameset, End(HTML)) => self.mode = Mode::AfterAfterFrameset,
            _ => {}
        }
    }

    /// Takes the mode from the open elements (13.2.4.1).
    pub(super) fn reset_mode(&mut self) {
        let mode_inside = |open: &Open| match open.name {
            TD | TH => Some(Mode::InCell),
            TR => Some(Mode::InRow),
            TBODY | THEAD | TFOOT => Some(Mode::InTableBody),
            CAPTION => Some(Mode::InCaption),
            COLGROUP => Some(Mode::InColumnGroup),
            TABLE => Some(Mode::InTable),
            TEMPLATE => self.template_modes.last().copied(),
            HEAD => Some(Mode::InHead),
            BODY => Some(Mode::InBody),
            FRAMESET => Some(Mode::InFrameset),
            _ => None,
        };
        self.mode = self.stack.iter().rev().find_map(mode_inside).unwrap_or(Mode::AfterHead);
    }
}
