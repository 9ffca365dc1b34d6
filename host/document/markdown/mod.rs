//! A page's content as Markdown.
//!
//! The `htmd` library converts. It recurses and cannot be interrupted, so it gets a cleaned copy of the
//! content, of bounded depth and a piece at a time.

mod content;
mod table;

#[cfg(test)]
mod tests;

use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, HrStyle, Options};
use url::Url;

use super::html::Traits;
use super::names::*;
use super::tree::{NodeKind, escape_into};
use super::{Budget, Document, Error, Kind, NodeId, Shape, Tree};
use table::Grid;

/// Elements below this depth lose their formatting and keep their text.
const MAX_DEPTH: usize = 24;
/// A piece ends at the first block boundary after this many bytes.
const PIECE_BYTES: usize = 64 * 1024;
/// The converter's tree and strings take up to about this many bytes for each byte of markup.
const MEMORY_PER_BYTE: usize = 32;
/// Marks a block boundary without nesting.
const BOUNDARY: &str = "<div></div>";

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
            Writer {
                tree,
                base,
                converter,
                budget,
                piece: String::new(),
                kept: Vec::new(),
                grid: None,
                output: &mut output,
            }
            .write()?;
        }
    }
    Ok(output)
}

/// What becomes of an element in the cleaned copy.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It means something in Markdown, and is written under this name.
    Kept(Name),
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
    /// The kept elements that are open.
    kept: Vec<Name>,
    /// The shape of the table among them.
    grid: Option<Grid>,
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
            while let Some((_, role)) = open.pop_if(|(element, _)| tree.node(*element).end <= node) {
                self.end_tag(role)?;
            }
            if node >= tree.node(root).end {
                return self.convert_piece();
            }
            self.budget.tick(1)?;
            let mut next = tree.node(node).end;
            match tree.kind(node) {
                NodeKind::Text
                    if self.is_at_boundary()
                        && self.kept.is_empty()
                        && tree.value(node).trim_ascii().is_empty() => {}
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

    fn role(&mut self, element: NodeId, name: Name, has_url: bool) -> Role {
        let has_room = self.kept.len() < MAX_DEPTH;
        if name == TABLE && has_room && !self.kept.contains(&PRE) {
            self.grid = Grid::of(self.tree, element);
        }
        let is_kept = match (name, &self.grid) {
            // The converter loses a header cell outside the first row.
            (TD | TH, Some(grid)) => {
                return Role::Kept(if grid.header == Some(self.tree.node(element).parent) { TH } else { TD });
            }
            (TABLE | CAPTION | TR, Some(_)) => true,
            (COLGROUP | TBODY | TFOOT | THEAD, _) => return Role::Inline,
            (BR, _) => !self.is_at_boundary(),
            // Markdown has no formatting inside code.
            _ if !has_room || self.kept.last() == Some(&CODE) => false,
            _ if self.kept.last() == Some(&PRE) => name == CODE,
            (B | BLOCKQUOTE | CODE | EM | HR | I | LI | OL | P | PRE | STRONG | UL, _) => true,
            _ => has_url || Traits::of(name).contains(Traits::HEADING),
        };
        match Traits::of(name) & (Traits::SPECIAL | Traits::VOID) {
            _ if is_kept => Role::Kept(name),
            Traits::SPECIAL => Role::Block,
            _ => Role::Inline,
        }
    }

    fn start_tag(&mut self, element: NodeId) -> Result<Role, Error> {
        let name = content::name(self.tree, element);
        let url = match name {
            A => self.url(element, HREF).map(|url| ("href", url)),
            IMG => self.url(element, SRC).map(|url| ("src", url)),
            _ => None,
        };
        let role = self.role(element, name, url.is_some());
        let name = match role {
            Role::Inline => return Ok(role),
            Role::Block => return self.separate().map(|()| role),
            Role::Kept(name) => name,
        };
        if let Some(&gap) = self.grid.as_ref().and_then(|grid| grid.gaps.get(&element)) {
            self.put(&[&format!("<{0}></{0}>", name.text()).repeat(gap)])?;
        }
        self.kept.push(name);
        self.put(&["<", name.text()])?;
        // The class of a code block names its language.
        let wanted = self.tree.named_values(element).filter(|attribute| {
            matches!((name, attribute.0), (IMG, "alt") | (OL, "start") | (CODE | PRE, "class"))
        });
        for (attribute, value) in url.iter().map(|(attribute, url)| (*attribute, url.as_str())).chain(wanted)
        {
            self.put(&[" ", attribute, "=\""])?;
            escape_into(&mut self.piece, value, |c| c == '"', self.budget)?;
            self.put(&["\""])?;
        }
        self.put(&[if name == PRE { ">\n" } else { ">" }])?;
        // A Markdown table must have a header row, if only an empty one.
        if let (TABLE, Some(&Grid { columns, header: None, .. })) = (name, self.grid.as_ref()) {
            self.put(&["<tr>", &"<th></th>".repeat(columns), "</tr>"])?;
        }
        Ok(role)
    }

    fn end_tag(&mut self, role: Role) -> Result<(), Error> {
        match role {
            Role::Inline => Ok(()),
            Role::Block => self.separate(),
            Role::Kept(name) => {
                self.kept.pop();
                self.grid.take_if(|_| name == TABLE);
                if Traits::of(name).contains(Traits::VOID) {
                    return Ok(());
                }
                self.put(&["</", name.text(), ">"])?;
                if Traits::of(name).contains(Traits::SPECIAL) { self.convert_if_due() } else { Ok(()) }
            }
        }
    }

    fn is_at_boundary(&self) -> bool {
        self.piece.is_empty() || self.piece.ends_with(BOUNDARY)
    }

    fn separate(&mut self) -> Result<(), Error> {
        if !self.is_at_boundary() {
            self.put(&[BOUNDARY])?;
        }
        self.convert_if_due()
    }

    fn convert_if_due(&mut self) -> Result<(), Error> {
        if self.kept.is_empty() && self.piece.len() >= PIECE_BYTES { self.convert_piece() } else { Ok(()) }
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
