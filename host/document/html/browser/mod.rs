//! Tree construction as browsers do it (HTML standard 13.2.6), with scripting off.
//!
//! Names stay in lower case, and a template's content is its children.

mod body;
mod foreign;
mod formatting;
mod outline;
mod quirks;
mod stack;
mod table;

use super::super::names::*;
use super::super::source::Source;
use super::super::tree::{Arena, Key, Span};
use super::super::{NodeId, Shape, Tree};
use super::MAX_DEPTH;
use super::build::Builder;
use super::decode::Context;
use super::elements::Traits;
use super::foreign::Space;
use super::token::{Next, Raw, Run, Sink, Tag};
use formatting::Formatting;
use stack::{Open, Stack};

/// The standard's insertion modes. Those for text are not needed, since text arrives in whole runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Initial,
    BeforeHtml,
    BeforeHead,
    InHead,
    InHeadNoscript,
    AfterHead,
    InBody,
    InCell,
    InCaption,
    InTable,
    InColumnGroup,
    InTableBody,
    InRow,
    InTemplate,
    AfterBody,
    AfterAfterBody,
    InFrameset,
    AfterFrameset,
    AfterAfterFrameset,
}

#[derive(Debug, Clone, Copy)]
enum Token<'t> {
    Start(Name, &'t Tag<'t>),
    End(Name),
    Text(Span),
}

/// Builds the tree that a browser would.
pub struct BrowserBuilder<'a> {
    input: &'a str,
    arena: Arena,
    mode: Mode,
    template_modes: Vec<Mode>,
    stack: Stack,
    formatting: Formatting,
    head: Option<NodeId>,
    form: Option<NodeId>,
    quirks: bool,
    frameset_ok: bool,
    foster_parenting: bool,
    /// Whether the text at hand has a NUL.
    has_nul: bool,
    /// Where in the input a line feed is dropped: right after `<pre>` and its kin.
    dropped_line_feed: u32,
    /// How the content of the element just started is read.
    raw: Option<Raw>,
    /// Comments after `</body>` with their parents. They wait, because the body may still grow.
    trailing_comments: Vec<(NodeId, Run)>,
}

impl<'a> BrowserBuilder<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            input: source.as_str(),
            arena: Arena::new(source.clone(), Shape::Browser),
            mode: Mode::Initial,
            template_modes: Vec::new(),
            stack: Stack::new(),
            formatting: Formatting::new(source.as_str().len()),
            head: None,
            form: None,
            quirks: true,
            frameset_ok: true,
            foster_parenting: false,
            has_nul: false,
            dropped_line_feed: u32::MAX,
            raw: None,
            trailing_comments: Vec::new(),
        }
    }

    fn process(&mut self, token: Token) {
        match self.mode {
            Mode::Initial | Mode::BeforeHtml => self.before_html(token),
            Mode::BeforeHead => self.before_head(token),
            Mode::InHead => self.in_head(token),
            Mode::InHeadNoscript => self.in_head_noscript(token),
            Mode::AfterHead => self.after_head(token),
            Mode::InBody => self.in_body(token),
            Mode::InCell => self.in_cell(token),
            Mode::InCaption => self.in_caption(token),
            Mode::InTable => self.in_table(token),
            Mode::InColumnGroup => self.in_column_group(token),
            Mode::InTableBody => self.in_table_body(token),
            Mode::InRow => self.in_row(token),
            Mode::InTemplate => self.in_template(token),
            Mode::AfterBody | Mode::AfterAfterBody => self.after_body(token),
            Mode::InFrameset | Mode::AfterFrameset | Mode::AfterAfterFrameset => self.in_frameset(token),
        }
    }

    fn reprocess(&mut self, mode: Mode, token: Token) {
        self.mode = mode;
        self.process(token);
    }

    /// Whether the next token goes straight to the rules of the body, as most do.
    #[inline(always)]
    fn is_in_html_body(&self) -> bool {
        self.mode == Mode::InBody && self.stack.current().space == Space::Html
    }

    /// Whether new children of `target` go in front of the table instead (13.2.6.1).
    #[inline(always)]
    fn fosters(&self, target: Open) -> bool {
        self.foster_parenting && target.is(Traits::TABLE_FRAME)
    }

    #[cold]
    fn foster(&mut self, node: NodeId) {
        let holder = self.stack[self.stack.innermost(|open| open.is(Traits::TABLE_SCOPE)).unwrap_or(0)];
        match holder.name {
            TABLE => self.arena.reorder().insert_before(holder.node, node),
            _ => self.arena.reorder().append(holder.node, node),
        }
    }

    /// Inserts an element that stays empty.
    #[inline(always)]
    fn insert_void(&mut self, tag: &Tag) -> NodeId {
        let parent = self.stack.current();
        let node = self.arena.html_element(self.input, parent.node, tag);
        if self.fosters(parent) {
            self.foster(node);
        }
        node
    }

    /// Inserts an element and opens it.
    fn insert(&mut self, tag: &Tag) -> NodeId {
        let node = self.insert_void(tag);
        self.stack.push(Open::html(node, tag.name));
        node
    }

    fn insert_raw(&mut self, tag: &Tag) {
        self.insert(tag);
        self.raw = Raw::of(tag.name);
    }

    #[inline(always)]
    fn insert_text(&mut self, text: Span) {
        let parent = self.stack.current();
        if self.fosters(parent) {
            self.arena.reorder();
            let node = self.arena.append(parent.node, Key::TEXT, text);
            self.foster(node);
        } else if !text.is_empty() {
            self.arena.text(parent.node, text);
        }
    }

    fn insert_comment(&mut self, parent: NodeId, run: Run) {
        let text = self.arena.decoded(self.input, run, Context::Literal);
        self.arena.append(parent, Key::COMMENT, text);
    }

    fn insert_trailing_comments(&mut self, parent: NodeId) {
        for (_, run) in
            self.trailing_comments.extract_if(.., |comment| comment.0 == parent).collect::<Vec<_>>()
        {
            self.insert_comment(parent, run);
        }
    }

    fn is_space(&self, text: Span) -> bool {
        self.arena.tree().split_space(text).1.is_empty()
    }

    #[cold]
    fn replace_nuls(&mut self, text: Span, replacement: &str) -> Span {
        let replaced = self.arena.tree().text(text).replace('\0', replacement);
        self.has_nul = false;
        self.arena.write(|output| output.push_str(&replaced))
    }

    #[inline(always)]
    fn characters(&mut self, run: Run, context: Context) -> Span {
        let text = self.arena.decoded(self.input, run, context);
        self.has_nul = !run.plain && memchr::memchr(0, self.arena.tree().text(text).as_bytes()).is_some();
        let drops = run.start == self.dropped_line_feed && self.arena.tree().text(text).starts_with('\n');
        text.split_at(drops.into()).1
    }

    fn dispatch_text(&mut self, text: Span) {
        match self.stack.current().space.holds_html() {
            _ if text.is_empty() => {}
            true => self.process(Token::Text(text)),
            false => self.foreign_text(text),
        }
    }

    /// Closes the innermost elements as their end tags would, until another one fits.
    #[cold]
    fn make_room(&mut self) {
        while self.stack.len() >= MAX_DEPTH {
            let closed = self.stack.current();
            self.stack.pop();
            self.formatting.forget(closed.node);
            if matches!(closed.name, APPLET | CAPTION | MARQUEE | OBJECT | TD | TEMPLATE | TH) {
                self.formatting.clear_to_marker();
            }
            if closed.name == TEMPLATE {
                self.template_modes.pop();
            }
            if closed.is(Traits::TABLE_FRAME | Traits::SCOPE) || closed.name == COLGROUP {
                self.reset_mode();
            }
        }
    }
}

impl Sink for BrowserBuilder<'_> {
    #[inline(always)]
    fn start(&mut self, tag: &Tag) -> Next {
        let named;
        let tag = if tag.name == UNKNOWN {
            named = Tag { name: self.arena.html_name(self.input, UNKNOWN, tag.spelling), ..*tag };
            &named
        } else {
            tag
        };
        if self.stack.len() >= MAX_DEPTH {
            self.make_room();
        }
        if self.is_in_html_body() {
            self.body_start(tag);
        } else if self.stack.current().space.takes_as_html(tag.name) {
            self.process(Token::Start(tag.name, tag));
        } else {
            self.foreign_start(tag);
        }
        self.raw.take().into()
    }

    #[inline(always)]
    fn end(&mut self, tag: &Tag) {
        let name = self.arena.html_name(self.input, tag.name, tag.spelling);
        if self.is_in_html_body() {
            self.body_end(name);
        } else if self.stack.current().space == Space::Html {
            self.process(Token::End(name));
        } else {
            self.foreign_end(name);
        }
    }

    #[inline(always)]
    fn text(&mut self, run: Run) {
        let text = self.characters(run, Context::Text);
        if self.is_in_html_body() { self.body_text(text) } else { self.dispatch_text(text) }
    }

    fn raw_text(&mut self, run: Run, raw: Raw) {
        let text = self.characters(run, raw.context());
        if raw == Raw::Endless {
            self.dispatch_text(text);
        } else {
            self.insert_text(text);
            self.stack.pop();
        }
    }

    fn comment(&mut self, run: Run) {
        let current = self.stack.current();
        match self.mode {
            _ if current.space != Space::Html => self.insert_comment(current.node, run),
            Mode::AfterBody => self.trailing_comments.push((self.stack[0].node, run)),
            Mode::AfterAfterBody | Mode::AfterAfterFrameset => self.trailing_comments.push((Tree::ROOT, run)),
            _ => self.insert_comment(current.node, run),
        }
    }

    fn doctype(&mut self, run: Run) {
        if self.mode == Mode::Initial {
            self.quirks = quirks::is_quirky(&self.input[run.range()]);
            self.mode = Mode::BeforeHtml;
        }
    }

    fn allows_cdata(&mut self) -> bool {
        self.stack.current().space != Space::Html
    }

    fn cdata(&mut self, run: Run) {
        let text = self.characters(run, Context::Cdata);
        self.dispatch_text(text);
    }
}

impl Builder for BrowserBuilder<'_> {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn finish(mut self) -> Tree {
        while self.stack.has(TEMPLATE) {
            self.close_template();
        }
        if self.mode < Mode::InBody {
            self.process(Token::Start(BODY, &Tag::implied(BODY)));
        }
        self.insert_trailing_comments(self.stack[0].node);
        self.insert_trailing_comments(Tree::ROOT);
        self.arena.finish()
    }
}
