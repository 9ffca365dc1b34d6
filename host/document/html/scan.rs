//! What a crawler needs from a page without building its tree: links, `<base>` and a few `<meta>` tags.

use std::borrow::Cow;

use super::super::names::*;
use super::decode::attribute_value;
use super::elements::Traits;
use super::foreign::{Space, breaks_out};
use super::refresh::{Refresh, parse_refresh};
use super::token::{Next, Raw, Run, Sink, Tag};
use super::tokenize;

/// Each end tag searches the open foreign elements, and a scan has no budget.
const MAX_FOREIGN_DEPTH: usize = 64;
const META_NAMES: [&str; 3] = ["referrer", "fragment", "robots"];

/// What a link is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LinkKind {
    /// `href` of `a` and `area`.
    Anchor,
    /// `src` of `frame` and `iframe`.
    Frame,
    /// `src` and each `srcset` candidate of an image, a video's `poster`, and icons.
    Image,
    /// `src` of `script`.
    Script,
    /// `href` of a style sheet's `link`.
    Style,
    /// `src` of `audio`, `video`, `source`, `track` and `embed`.
    Media,
}

/// A reference from a page to a URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link<'a> {
    /// The URL with character references decoded, neither trimmed nor resolved.
    pub href: &'a str,
    /// What the link is for.
    pub kind: LinkKind,
    /// Its `rel` has `nofollow`.
    pub nofollow: bool,
    /// Its `rel` has `noreferrer`, or its `referrerpolicy` is `no-referrer`.
    pub no_referrer: bool,
}

/// A link whose `href` ends at `end` in [`Scan::hrefs`], and starts where the one before it ends.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Entry {
    end: u32,
    kind: LinkKind,
    nofollow: bool,
    no_referrer: bool,
}

/// The links and crawling hints of one page.
#[derive(Debug, Default, PartialEq)]
pub struct Scan {
    hrefs: String,
    entries: Vec<Entry>,
    base: Option<String>,
    refresh: Option<String>,
    metas: [Option<String>; META_NAMES.len()],
}

impl Scan {
    pub(in super::super) fn of(input: &str) -> Self {
        let mut scanner = Scanner::new(input);
        tokenize(input.as_bytes(), &mut scanner);
        scanner.scan
    }

    /// Every link, in the order of the markup.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        let mut start = 0;
        self.entries.iter().map(move |&Entry { end, kind, nofollow, no_referrer }| {
            let href = &self.hrefs[std::mem::replace(&mut start, end as usize)..end as usize];
            Link { href, kind, nofollow, no_referrer }
        })
    }

    /// The `href` of the first `<base>` that has one.
    pub fn base(&self) -> Option<&str> {
        self.base.as_deref()
    }

    /// The first usable `<meta http-equiv=refresh>` outside `<noscript>`.
    pub fn refresh(&self) -> Option<Refresh<'_>> {
        parse_refresh(self.refresh.as_deref()?)
    }

    /// The content of `<meta name=…>` for `referrer`, `fragment` or `robots`. Of several, the last counts,
    /// but those for `robots` add up and are joined with commas.
    pub fn meta(&self, name: &str) -> Option<&str> {
        self.metas[meta_index(name)?].as_deref()
    }
}

fn meta_index(name: &str) -> Option<usize> {
    META_NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))
}

/// Fills a [`Scan`] from tokens.
pub struct Scanner<'a> {
    input: &'a str,
    pub scan: Scan,
    /// The open SVG and MathML elements, in which `style` and `title` hold markup.
    foreign: Vec<(Run, Space)>,
    in_noscript: bool,
    open_templates: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(input: &'a str) -> Self {
        Self { input, scan: Scan::default(), foreign: Vec::new(), in_noscript: false, open_templates: 0 }
    }

    #[inline]
    fn value(&self, tag: &Tag, name: Name) -> Option<Cow<'a, str>> {
        tag.attribute(name).map(|value| attribute_value(self.input, value))
    }

    #[inline]
    fn has_rel(&self, tag: &Tag, word: &str) -> bool {
        self.value(tag, REL).is_some_and(|rel| {
            rel.split(|c: char| c == ',' || c.is_ascii_whitespace())
                .any(|found| found.eq_ignore_ascii_case(word))
        })
    }

    #[inline]
    fn entry(&self, tag: &Tag, kind: LinkKind) -> Entry {
        let mut entry = Entry { end: 0, kind, nofollow: false, no_referrer: false };
        if tag.attributes.iter().any(|attribute| matches!(attribute.name, REL | REFERRERPOLICY)) {
            entry.nofollow = self.has_rel(tag, "nofollow");
            entry.no_referrer = self.has_rel(tag, "noreferrer")
                || self
                    .value(tag, REFERRERPOLICY)
                    .is_some_and(|policy| policy.eq_ignore_ascii_case("no-referrer"));
        }
        entry
    }

    #[inline]
    fn push(&mut self, href: &str, entry: Entry) {
        if self.scan.entries.is_empty() {
            let expected = (self.input.len() / 128).min(4096);
            self.scan.entries.reserve(expected);
            self.scan.hrefs.reserve(expected * 24);
        }
        self.scan.hrefs.push_str(href);
        self.scan.entries.push(Entry { end: self.scan.hrefs.len() as u32, ..entry });
    }

    fn link(&mut self, tag: &Tag, attribute: Name, kind: LinkKind) {
        if let Some(href) = self.value(tag, attribute) {
            self.push(&href, self.entry(tag, kind));
        }
    }

    /// HTML standard 4.8.4.3.10: a URL may hold commas, but not end in one.
    fn srcset(&mut self, tag: &Tag) {
        let Some(srcset) = self.value(tag, SRCSET) else { return };
        let entry = self.entry(tag, LinkKind::Image);
        let mut rest = &*srcset;
        loop {
            rest = rest.trim_start_matches(|c: char| c == ',' || c.is_ascii_whitespace());
            let Some(url) = rest.split_ascii_whitespace().next() else { return };
            self.push(url.trim_end_matches(','), entry);
            rest = &rest[url.len()..];
            if !url.ends_with(',') {
                rest = rest.split_once(',').map_or_default(|(_descriptors, next)| next);
            }
        }
    }

    fn meta(&mut self, tag: &Tag) {
        let Some(content) = self.value(tag, CONTENT) else { return };
        if let Some(index) = self.value(tag, NAME).and_then(|name| meta_index(name.trim_ascii())) {
            match &mut self.scan.metas[index] {
                Some(earlier) if META_NAMES[index] == "robots" => earlier.extend([", ", &content]),
                slot => *slot = Some(content.to_string()),
            }
        }
        if self.scan.refresh.is_none()
            && !self.in_noscript
            && self.value(tag, HTTP_EQUIV).is_some_and(|header| header.eq_ignore_ascii_case("refresh"))
            && parse_refresh(&content).is_some()
        {
            self.scan.refresh = Some(content.into_owned());
        }
    }

    #[inline(never)]
    fn html_start(&mut self, tag: &Tag) -> Next {
        match tag.name {
            A | AREA => self.link(tag, HREF, LinkKind::Anchor),
            FRAME | IFRAME => self.link(tag, SRC, LinkKind::Frame),
            SCRIPT => self.link(tag, SRC, LinkKind::Script),
            LINK if self.has_rel(tag, "stylesheet") => self.link(tag, HREF, LinkKind::Style),
            LINK if self.has_rel(tag, "icon") => self.link(tag, HREF, LinkKind::Image),
            IMG | IMAGE | SOURCE => {
                self.link(tag, SRC, if tag.name == SOURCE { LinkKind::Media } else { LinkKind::Image });
                self.srcset(tag);
            }
            AUDIO | TRACK | EMBED => self.link(tag, SRC, LinkKind::Media),
            VIDEO => {
                self.link(tag, SRC, LinkKind::Media);
                self.link(tag, POSTER, LinkKind::Image);
            }
            BASE if self.scan.base.is_none() && self.open_templates == 0 => {
                self.scan.base = self.value(tag, HREF).map(Cow::into_owned);
            }
            META if self.open_templates == 0 => self.meta(tag),
            NOSCRIPT => self.in_noscript = true,
            TEMPLATE => self.open_templates += 1,
            SVG | MATH => self.open_foreign(Space::Html, tag),
            _ => {}
        }
        Raw::of(tag.name).into()
    }

    fn open_foreign(&mut self, parent: Space, tag: &Tag) {
        if !tag.self_closing && self.foreign.len() < MAX_FOREIGN_DEPTH {
            self.foreign.push((tag.spelling, parent.of_child(tag, self.input)));
        }
    }

    fn leave_foreign(&mut self) {
        while self.foreign.pop_if(|(_, space)| !space.holds_html()).is_some() {}
    }

    #[inline(never)]
    fn foreign_start(&mut self, space: Space, tag: &Tag) -> Next {
        if !space.takes_as_html(tag.name) {
            if !breaks_out(tag) {
                if tag.name == A {
                    self.link(tag, HREF, LinkKind::Anchor);
                }
                self.open_foreign(space, tag);
                return Next::Markup;
            }
            self.leave_foreign();
        }
        self.html_start(tag)
    }

    #[inline(never)]
    fn foreign_end(&mut self, tag: &Tag) {
        let name = &self.input[tag.spelling.range()];
        match self.foreign.iter().rposition(|(open, _)| self.input[open.range()].eq_ignore_ascii_case(name)) {
            Some(index) => self.foreign.truncate(index),
            // With no stack of HTML elements to consult, take it that this one was open around the drawing.
            None if Traits::of(tag.name).intersects(Traits::SPECIAL | Traits::FORMATTING)
                || tag.name == SPAN =>
            {
                self.leave_foreign();
            }
            None => {}
        }
    }
}

impl Sink for Scanner<'_> {
    const WANTS_TEXT: bool = false;

    #[inline(always)]
    fn wants_attributes(&self, element: Name) -> bool {
        Traits::of(element).contains(Traits::SCANNED)
    }

    #[inline(always)]
    fn start(&mut self, tag: &Tag) -> Next {
        match self.foreign.last() {
            Some(&(_, space)) => self.foreign_start(space, tag),
            None if self.wants_attributes(tag.name) => self.html_start(tag),
            None => Next::Markup,
        }
    }

    #[inline(always)]
    fn end(&mut self, tag: &Tag) {
        if !self.foreign.is_empty() {
            self.foreign_end(tag);
        }
        match tag.name {
            NOSCRIPT => self.in_noscript = false,
            TEMPLATE => self.open_templates = self.open_templates.saturating_sub(1),
            _ => {}
        }
    }

    fn allows_cdata(&mut self) -> bool {
        !self.foreign.is_empty()
    }
}
