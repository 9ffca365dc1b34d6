//! What the two HTML tree builders share: the pass that drives them, and turning tokens into nodes.

use std::borrow::Cow;

use foldhash::HashSet;

use super::super::names::{Name, UNKNOWN};
use super::super::tree::{Arena, Key, NodeKind, Span};
use super::super::{Budget, Error, NodeId, Tree};
use super::decode::{Context, decode_into};
use super::scan::{Scan, Scanner};
use super::token::{Next, Raw, Run, Sink, Tag};
use super::tokenize;

/// Up to this many attributes, comparing each with each is the fastest way to find repeats.
const FEW_ATTRIBUTES: usize = 24;

/// A sink that makes a tree.
pub trait Builder: Sink {
    fn arena(&self) -> &Arena;

    fn finish(self) -> Tree;
}

/// Builds a tree from `input`, and with `scan` also its scan in the same pass.
pub fn build<B: Builder>(
    input: &str,
    builder: B,
    scan: bool,
    budget: &mut Budget,
) -> Result<(Tree, Option<Scan>), Error> {
    let mut pass = Pass { builder, scanner: scan.then(|| Scanner::new(input)), budget, outcome: Ok(()) };
    tokenize(input.as_bytes(), &mut pass);
    pass.outcome?;
    pass.builder.arena().check(pass.budget)?;
    Ok((pass.builder.finish(), pass.scanner.map(|scanner| scanner.scan)))
}

struct Pass<'a, B> {
    builder: B,
    /// Dropped once it would steer the tokenizer differently: a scan must not depend on who asked first.
    scanner: Option<Scanner<'a>>,
    budget: &'a mut Budget,
    outcome: Result<(), Error>,
}

impl<B: Builder> Sink for Pass<'_, B> {
    #[inline(always)]
    fn start(&mut self, tag: &Tag) -> Next {
        let next = self.builder.start(tag);
        if self.scanner.as_mut().is_some_and(|scanner| scanner.start(tag) != next) {
            self.scanner = None;
        }
        next
    }

    #[inline(always)]
    fn end(&mut self, tag: &Tag) {
        self.builder.end(tag);
        if let Some(scanner) = &mut self.scanner {
            scanner.end(tag);
        }
    }

    #[inline(always)]
    fn text(&mut self, run: Run) {
        self.builder.text(run);
    }

    fn raw_text(&mut self, run: Run, raw: Raw) {
        self.builder.raw_text(run, raw);
    }

    fn comment(&mut self, run: Run) {
        self.builder.comment(run);
    }

    fn doctype(&mut self, run: Run) {
        self.builder.doctype(run);
    }

    fn allows_cdata(&mut self) -> bool {
        let allowed = self.builder.allows_cdata();
        self.scanner.take_if(|scanner| scanner.allows_cdata() != allowed);
        allowed
    }

    fn cdata(&mut self, run: Run) {
        self.builder.cdata(run);
    }

    fn may_continue(&mut self) -> bool {
        self.outcome = self.builder.arena().check(self.budget);
        self.outcome.is_ok()
    }
}

impl Raw {
    pub(super) fn context(self) -> Context {
        if self == Self::Escapable { Context::Escapable } else { Context::Literal }
    }
}

impl Arena {
    /// The decoded text of `run`, which points into the input when decoding changes nothing.
    #[inline(always)]
    pub(super) fn decoded(&mut self, input: &str, run: Run, context: Context) -> Span {
        match run.plain {
            true => Span { start: run.start, end: run.end },
            false => self.decoded_copy(input, run, context),
        }
    }

    #[inline(never)]
    fn decoded_copy(&mut self, input: &str, run: Run, context: Context) -> Span {
        self.write(|output| decode_into(output, &input[run.range()], context))
    }

    /// The number of a name that the tokenizer may not have known.
    #[inline(always)]
    pub(super) fn html_name(&mut self, input: &str, name: Name, spelling: Run) -> Name {
        if name == UNKNOWN { self.unusual_name(&input[spelling.range()]) } else { name }
    }

    #[inline(never)]
    fn unusual_name(&mut self, spelling: &str) -> Name {
        let name = match spelling.bytes().any(|byte| byte == 0 || byte.is_ascii_uppercase()) {
            true => Cow::Owned(spelling.to_ascii_lowercase().replace('\0', "\u{fffd}")),
            false => Cow::Borrowed(spelling),
        };
        self.intern(UNKNOWN, &name)
    }

    /// Appends an element with the attributes of `tag`. Of two with one name, the first counts.
    #[inline(always)]
    pub(super) fn html_element(&mut self, input: &str, parent: NodeId, tag: &Tag) -> NodeId {
        let element = self.element(parent, tag.name);
        let mut seen = (tag.attributes.len() > FEW_ATTRIBUTES).then(HashSet::default);
        for attribute in tag.attributes {
            let key =
                Key::new(NodeKind::Attribute, self.html_name(input, attribute.name, attribute.spelling));
            let is_new = match &mut seen {
                Some(seen) => seen.insert(key),
                None => self.nodes_after(element).iter().all(|earlier| earlier.key != key),
            };
            if is_new {
                let value = self.decoded(input, attribute.value, Context::Attribute);
                self.attribute(element, key, value);
            }
        }
        element
    }
}
