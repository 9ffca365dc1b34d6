//! A page's content as Markdown.
//!
//! The `htmd` library converts. It recurses and cannot be interrupted, so it gets a cleaned copy of the
//! content, of bounded depth and a piece at a time.

mod content;

#[cfg(test)]
mod tests;

use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, HrStyle, Options};
use url::Url;

use super::html::Traits;
use super::names::*;
use super::tree::{NodeKind, escape_into};
use super::{Budget, Document, Error, Kind, NodeId, Shape, Tree};

/// Elements below this depth lose their formatting and keep their text.
const MAX_DEPTH: usize = 24;
/// A piece ends at the first block boundary after this many bytes.
const PIECE_BYTES: usize = 64 * 1024;
/// The converter's tree and strings take up to about this many bytes for each byte of markup.
const MEMORY_PER_BYTE: usize = 32;

/// The main content of a page as Markdown, without scripts, styles or navigation.
///
/// Links and images are made absolute against `base`, which is the page's URL after any `<base>`. Text and
/// XML are returned as they are, and a binary body gives nothing.
pub fn markdown(document: &Document, base: &Url, budget: &mut Budget) -> Result<String, Error> {
    let mut output = String::new();
    match document.kind() {
        Kind::Binary => {}
        Kind::Text | Kind::Xml => budget.append(&mut output, document.text())?,
        Kind::Html => {
            let tree = document.tree(Shape::Browser, budget)?;
            let options = Options {
                bullet_list_marker: BulletListMarker::Dash,
                hr_style: HrStyle::Dashes,
                ul_bullet_spacing: 1,
                ol_number_spacing: 1,
                pad_table_cells: false,
                bare_pre_as_code_block: true,
                ..Options::default()
            };
            let converter = HtmlToMarkdown::builder().options(options).build();
            Writer { tree, base, converter, budget, piece: String::new(), depth: 0, output: &mut output }
                .write()?;
        }
    }
    Ok(output)
}

/// What becomes of an element in the cleaned copy.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It means something in Markdown.
    Kept,
    /// It only sets its content apart from what surrounds it.
    Block,
    /// Only its content counts.
    Inline,
}

struct Writer<'a> {
    tree: &'a Tree,
    base: &'a Url,
    converter: HtmlToMarkdown,
    budget: &'a mut Budget,
    piece: String,
    /// How many kept elements are open.
    depth: usize,
    output: &'a mut String,
}

impl Writer<'_> {
    fn write(mut self) -> Result<(), Error> {
        let tree = self.tree;
        let root = content::root(tree)?;
        let mut open: Vec<(NodeId, Role)> = Vec::new();
        let mut node = tree.attribute_ids(root).end;
        let mut section_end = if content::is_section(tree, root) { NodeId::MAX } else { 0 };
        loop {
            while let Some((element, role)) = open.pop_if(|(element, _)| tree.node(*element).end <= node) {
                self.end_tag(element, role)?;
            }
            if node >= tree.node(root).end {
                return self.convert_piece();
            }
            self.budget.tick(1)?;
            let mut next = tree.node(node).end;
            match tree.kind(node) {
                NodeKind::Text => escape_into(&mut self.piece, tree.value(node), |_| false, self.budget)?,
                NodeKind::Element if !content::is_chrome(tree, node, node < section_end) => {
                    if content::is_section(tree, node) {
                        section_end = section_end.max(next);
                    }
                    open.push((node, self.start_tag(node)?));
                    next = tree.attribute_ids(node).end;
                }
                _ => {}
            }
            node = next;
        }
    }

    fn put(&mut self, pieces: &[&str]) -> Result<(), Error> {
        pieces.iter().try_for_each(|text| self.budget.append(&mut self.piece, text))
    }

    /// The absolute URL in an attribute, unless it is of no use outside the page.
    fn url(&self, element: NodeId, attribute: Name) -> Option<Url> {
        let url = self.base.join(self.tree.attribute_named(element, attribute)?).ok()?;
        Some(url).filter(|url| !matches!(url.scheme(), "javascript" | "data" | "blob" | "about"))
    }

    #[rustfmt::skip]
    fn role(&self, name: Name, has_url: bool) -> Role {
        let is_meaningful = has_url || matches!(
            name,
            B | BLOCKQUOTE | BR | CAPTION | CODE | EM | H1 | H2 | H3 | H4 | H5 | H6 | HR | I | LI | OL | P | PRE
                | STRONG | TABLE | TBODY | TD | TFOOT | TH | THEAD | TR | UL
        );
        let traits = Traits::of(name);
        match () {
            () if is_meaningful && self.depth < MAX_DEPTH => Role::Kept,
            () if traits.contains(Traits::SPECIAL) && !traits.contains(Traits::VOID) => Role::Block,
            () => Role::Inline,
        }
    }

    fn start_tag(&mut self, element: NodeId) -> Result<Role, Error> {
        let (tree, name) = (self.tree, self.tree.node(element).key.name());
        let url = match name {
            A => self.url(element, HREF).map(|url| ("href", url)),
            IMG => self.url(element, SRC).map(|url| ("src", url)),
            _ => None,
        };
        let role = self.role(name, url.is_some());
        if role == Role::Block {
            self.separate()?;
        }
        if role != Role::Kept {
            return Ok(role);
        }
        self.depth += 1;
        self.put(&["<", name.text()])?;
        // The class of a code block names its language.
        let kept = tree.named_values(element).filter(|attribute| {
            matches!((name, attribute.0), (IMG, "alt") | (OL, "start") | (CODE | PRE, "class"))
        });
        for (attribute, value) in url.iter().map(|(attribute, url)| (*attribute, url.as_str())).chain(kept) {
            self.put(&[" ", attribute, "=\""])?;
            escape_into(&mut self.piece, value, |c| c == '"', self.budget)?;
            self.put(&["\""])?;
        }
        self.put(&[if name == PRE { ">\n" } else { ">" }])?;
        Ok(role)
    }

    fn end_tag(&mut self, element: NodeId, role: Role) -> Result<(), Error> {
        let name = self.tree.node(element).key.name();
        match role {
            Role::Inline => Ok(()),
            Role::Block => self.separate(),
            Role::Kept => {
                self.depth -= 1;
                if Traits::of(name).contains(Traits::VOID) {
                    return Ok(());
                }
                self.put(&["</", name.text(), ">"])?;
                if Traits::of(name).contains(Traits::SPECIAL) { self.convert_if_due() } else { Ok(()) }
            }
        }
    }

    /// Marks a block boundary without nesting.
    fn separate(&mut self) -> Result<(), Error> {
        const BOUNDARY: &str = "<div></div>";
        if !self.piece.trim_ascii_end().ends_with(BOUNDARY) {
            self.put(&[BOUNDARY])?;
        }
        self.convert_if_due()
    }

    fn convert_if_due(&mut self) -> Result<(), Error> {
        if self.depth == 0 && self.piece.len() >= PIECE_BYTES { self.convert_piece() } else { Ok(()) }
    }

    fn convert_piece(&mut self) -> Result<(), Error> {
        let before = self.budget.bytes_left();
        self.budget.charge(self.piece.len() * MEMORY_PER_BYTE)?;
        let text = self.converter.convert(&self.piece).map_err(|error| Error::Markdown(error.to_string()))?;
        self.budget.restore(before.saturating_add(self.piece.len()));
        self.piece.clear();
        if !self.output.is_empty() && !text.is_empty() {
            self.budget.append(self.output, "\n\n")?;
        }
        self.budget.append(self.output, &text)
    }
}
