//! The insertion modes of tables (HTML standard 13.2.6.4.9 to 13.2.6.4.15).

use super::super::super::names::*;
use super::super::elements::Traits;
use super::super::token::Tag;
use super::Token::{End, Start, Text};
use super::{BrowserBuilder, Mode, Token};

impl BrowserBuilder<'_> {
    fn is_in_table_scope(&self, name: Name) -> bool {
        self.stack.in_scope(name, Traits::TABLE_SCOPE).is_some()
    }

    /// Opens a part of a table directly inside the innermost of `parents`.
    fn insert_part(&mut self, parents: &[Name], tag: &Tag, mode: Mode) {
        self.stack.close_inside(|open| parents.contains(&open.name) || open.name == TEMPLATE);
        self.insert(tag);
        if matches!(mode, Mode::InCell | Mode::InCaption) {
            self.formatting.push_marker();
        }
        self.mode = mode;
    }

    /// Closes the innermost of `parts`, and passes the token on to `outer` unless it was that part's end tag.
    fn close_part(&mut self, parts: &[Name], outer: Mode, token: Token) {
        let found = self.stack.find_in_scope(|open| parts.contains(&open.name), Traits::TABLE_SCOPE);
        let Some(index) = found else { return };
        self.stack.close(index);
        if matches!(self.mode, Mode::InCell | Mode::InCaption) {
            self.formatting.clear_to_marker();
        }
        self.mode = outer;
        if !matches!(token, End(name) if parts.contains(&name)) {
            self.process(token);
        }
    }

    pub(super) fn in_table(&mut self, token: Token) {
        match token {
            Text(text) if self.stack.current().is(Traits::TABLE_FRAME) => {
                let text = if self.has_nul { self.replace_nuls(text, "") } else { text };
                if self.is_space(text) { self.insert_text(text) } else { self.misplaced(Text(text)) }
            }
            Start(CAPTION, tag) => self.insert_part(&[TABLE], tag, Mode::InCaption),
            Start(COLGROUP, tag) => self.insert_part(&[TABLE], tag, Mode::InColumnGroup),
            Start(TBODY | TFOOT | THEAD, tag) => self.insert_part(&[TABLE], tag, Mode::InTableBody),
            Start(COL, _) => self.imply(COLGROUP, token),
            Start(TD | TH | TR, _) => self.imply(TBODY, token),
            Start(TABLE, _) | End(TABLE) => {
                if self.stack.close_in_scope(TABLE, Traits::TABLE_SCOPE) {
                    self.reset_mode();
                    if let Start(..) = token {
                        self.process(token);
                    }
                }
            }
            End(BODY | CAPTION | COL | COLGROUP | HTML | TBODY | TD | TFOOT | TH | THEAD | TR) => {}
            Start(STYLE | SCRIPT | TEMPLATE, tag) => self.head_start(tag),
            End(TEMPLATE) => self.close_template(),
            Start(INPUT, tag) if self.is_hidden_input(tag) => _ = self.insert_void(tag),
            Start(FORM, tag) => {
                if self.form.is_none() && !self.stack.has(TEMPLATE) {
                    self.form = Some(self.insert_void(tag));
                }
            }
            _ => self.misplaced(token),
        }
    }

    /// Content outside any cell goes in front of the table.
    fn misplaced(&mut self, token: Token) {
        self.foster_parenting = true;
        self.in_body(token);
        self.foster_parenting = false;
    }

    pub(super) fn in_caption(&mut self, token: Token) {
        match token {
            Start(CAPTION | COL | COLGROUP | TBODY | TD | TFOOT | TH | THEAD | TR, _)
            | End(TABLE | CAPTION) => {
                self.close_part(&[CAPTION], Mode::InTable, token);
            }
            End(BODY | COL | COLGROUP | HTML | TBODY | TD | TFOOT | TH | THEAD | TR) => {}
            _ => self.in_body(token),
        }
    }

    pub(super) fn in_column_group(&mut self, token: Token) {
        match self.after_space(token, Self::insert_text) {
            Some(token @ (Start(HTML | TEMPLATE, _) | End(TEMPLATE))) => self.in_body(token),
            Some(Start(COL, tag)) => _ = self.insert_void(tag),
            Some(End(COL)) | None => {}
            Some(token) if self.stack.current().name == COLGROUP => {
                self.close_part(&[COLGROUP], Mode::InTable, token)
            }
            Some(Text(text)) => {
                let space = self.space_only(text);
                self.insert_text(space);
            }
            Some(_) => {}
        }
    }

    pub(super) fn in_table_body(&mut self, token: Token) {
        const SECTIONS: &[Name] = &[TBODY, TFOOT, THEAD];
        match token {
            Start(TR, tag) => self.insert_part(SECTIONS, tag, Mode::InRow),
            Start(TD | TH, _) => self.imply(TR, token),
            End(name @ (TBODY | TFOOT | THEAD)) => self.close_part(&[name], Mode::InTable, token),
            Start(CAPTION | COL | COLGROUP | TBODY | TFOOT | THEAD, _) | End(TABLE) => {
                self.close_part(SECTIONS, Mode::InTable, token);
            }
            _ => self.in_table(token),
        }
    }

    pub(super) fn in_row(&mut self, token: Token) {
        match token {
            Start(TD | TH, tag) => self.insert_part(&[TR], tag, Mode::InCell),
            End(name @ (TBODY | TFOOT | THEAD)) if !self.is_in_table_scope(name) => {}
            Start(CAPTION | COL | COLGROUP | TBODY | TFOOT | THEAD | TR, _)
            | End(TABLE | TBODY | TFOOT | THEAD | TR) => {
                self.close_part(&[TR], Mode::InTableBody, token);
            }
            _ => self.in_table(token),
        }
    }

    pub(super) fn in_cell(&mut self, token: Token) {
        match token {
            End(name @ (TD | TH)) => self.close_part(&[name], Mode::InRow, token),
            End(name @ (TABLE | TBODY | TFOOT | THEAD | TR)) if !self.is_in_table_scope(name) => {}
            Start(CAPTION | COL | COLGROUP | TBODY | TD | TFOOT | TH | THEAD | TR, _)
            | End(TABLE | TBODY | TFOOT | THEAD | TR) => self.close_part(&[TD, TH], Mode::InRow, token),
            End(BODY | CAPTION | COL | COLGROUP | HTML) => {}
            _ => self.in_body(token),
        }
    }
}
