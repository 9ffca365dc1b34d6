//! Which tables hold data, and so become Markdown tables.

use super::super::html::Traits;
use super::super::names::*;
use super::super::tree::Axis;
use super::super::{NodeId, Tree};
use super::content::name;

/// Short rows are padded, so a very ragged table would grow with the square of its size.
const MAX_PADDING_FACTOR: usize = 4;

/// A table that Markdown can show: one header row, and plain cells below it.
#[derive(Clone, Copy)]
pub struct Grid {
    pub columns: usize,
    /// The first row, if it has only header cells.
    pub header: Option<NodeId>,
}

impl Grid {
    /// Gives `None` for a table that lays out the page, or is too ragged.
    pub fn of(tree: &Tree, table: NodeId) -> Option<Self> {
        let mut grid = Self { columns: 0, header: None };
        let (mut rows, mut cells) = (0, 0);
        for node in tree.walk(Axis::Descendant, table) {
            match name(tree, node) {
                TR => {
                    let count = |cell| {
                        tree.walk(Axis::Child, node).filter(|&child| name(tree, child) == cell).count()
                    };
                    let (headers, data) = (count(TH), count(TD));
                    if rows == 0 && data == 0 {
                        grid.header = Some(node);
                    }
                    grid.columns = grid.columns.max(headers + data);
                    (rows, cells) = (rows + 1, cells + headers + data);
                }
                inner if inner == TABLE || Traits::of(inner).contains(Traits::HEADING) => return None,
                _ => {}
            }
        }
        (grid.columns > 1 && rows * grid.columns <= MAX_PADDING_FACTOR * cells).then_some(grid)
    }
}
