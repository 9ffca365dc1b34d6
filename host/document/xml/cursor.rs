//! A position in XML text.

use super::super::tree::Span;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    input: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(input: &'a str) -> Self {
        Self { input, at: 0 }
    }

    #[inline]
    pub fn rest(&self) -> &'a str {
        &self.input[self.at..]
    }

    #[inline]
    pub fn text(&self, span: Span) -> &'a str {
        &self.input[span.start as usize..span.end as usize]
    }

    #[inline]
    pub fn advance(&mut self, length: usize) -> Span {
        self.at += length;
        Span { start: (self.at - length) as u32, end: self.at as u32 }
    }

    /// Steps over `text` if it comes next.
    #[inline]
    pub fn take(&mut self, text: &str) -> bool {
        let found = self.input.as_bytes()[self.at..].starts_with(text.as_bytes());
        self.at += if found { text.len() } else { 0 };
        found
    }

    #[inline]
    pub fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> Span {
        self.advance(self.rest().find(|c| !accepts(c)).unwrap_or(self.rest().len()))
    }

    /// Says whether there was any.
    #[inline]
    pub fn skip_space(&mut self) -> bool {
        !self.take_while(|c| matches!(c, ' ' | '\t' | '\n' | '\r')).is_empty()
    }

    #[inline]
    pub fn until_either(&mut self, first: u8, second: u8) -> Span {
        self.advance(memchr::memchr2(first, second, self.rest().as_bytes()).unwrap_or(self.rest().len()))
    }

    /// Steps past `closer` and gives what came before it. Without one, it steps to the end.
    pub fn through(&mut self, closer: &str) -> Option<Span> {
        let text = self.advance(self.rest().find(closer).unwrap_or(self.rest().len()));
        self.take(closer).then_some(text)
    }

    /// Steps over a quote, and gives it.
    pub fn quote(&mut self) -> Option<&'static str> {
        ["\"", "'"].into_iter().find(|quote| self.take(quote))
    }

    /// Steps over a name, colons included (XML 1.0 section 2.3).
    #[inline]
    pub fn name(&mut self) -> Option<Span> {
        let starts = |c: char| {
            c.is_ascii_alphabetic()
                || matches!(c, '_' | ':' | '\u{c0}'..='\u{1fff}' | '\u{2070}'..='\u{218f}' | '\u{2c00}'..='\u{2fef}' | '\u{3001}'..)
        };
        let continues = |c: char| starts(c) || matches!(c, '0'..='9' | '-' | '.' | '\u{b7}');
        self.rest().starts_with(starts).then(|| self.take_while(continues))
    }
}
