//! The text inside a node.

use std::borrow::Cow;

use super::super::{Budget, Error};
use super::{Key, NodeId, NodeKind, Span, Tree};

impl Tree {
    /// The leading white space of `text`, and the rest.
    pub(in super::super) fn split_space(&self, text: Span) -> (Span, Span) {
        text.split_at(text.len() - self.text(text).trim_ascii_start().len())
    }

    /// XPath's string-value. Only text that is in several pieces is copied.
    pub(in super::super) fn string_value(
        &self,
        node: NodeId,
        budget: &mut Budget,
    ) -> Result<Cow<'_, str>, Error> {
        let mut text = Cow::Borrowed("");
        if matches!(self.kind(node), NodeKind::Document | NodeKind::Element) {
            let inside = &self.nodes[node as usize..self.node(node).end as usize];
            budget.tick(inside.len())?;
            for piece in
                inside.iter().filter(|inner| inner.key == Key::TEXT).map(|inner| self.text(inner.value))
            {
                match &mut text {
                    Cow::Borrowed("") => text = Cow::Borrowed(piece),
                    Cow::Borrowed(first) => {
                        budget.charge(first.len() + piece.len())?;
                        text = Cow::Owned([first, piece].concat());
                    }
                    Cow::Owned(joined) => budget.append(joined, piece)?,
                }
            }
        } else {
            text = Cow::Borrowed(self.value(node));
        }
        // Whoever asks goes on to read it.
        budget.read(text.len())?;
        Ok(text)
    }
}

/// Trims white space, and turns each run of it into one space.
pub fn collapse_space(text: Cow<'_, str>) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let is_tidy = text.trim_ascii().len() == text.len()
        && !bytes.iter().zip(bytes.iter().skip(1)).fold(false, |untidy, (&first, &second)| {
            untidy | (first < b' ') | (first == b' ') & (second == b' ')
        });
    if is_tidy {
        return text;
    }
    let mut collapsed = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace() {
        collapsed.push_str(word);
        collapsed.push(' ');
    }
    collapsed.pop();
    Cow::Owned(collapsed)
}
