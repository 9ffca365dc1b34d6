//! Which tables hold data, and so become Markdown tables.

use super::super::html::Traits;
use super::super::names::*;
use super::super::tree::Axis;
use super::super::{NodeId, Tree};
use super::content::name;

/// Short rows are padded, so a very ragged table would grow with the square of its size.
const MAX_PADDING_FACTOR: usize = 4;
const MAX_COLUMNS: usize = 1000;

/// A table that Markdown can show: one header row, and plain cells below it.
#[derive(Default)]
pub struct Grid {
    pub columns: usize,
    /// The first row, if it has only header cells.
    pub header: Option<NodeId>,
    /// Markdown has no spans, so these cells need this many empty ones before them to stay in their column.
    pub gaps: foldhash::HashMap<NodeId, usize>,
}

impl Grid {
    /// Gives `None` for a table that lays out the page, or is too ragged.
    pub fn of(tree: &Tree, table: NodeId) -> Option<Self> {
        let mut grid = Self::default();
        let (mut rows, mut cells) = (0, 0);
        // For each column, the first row that no cell above reaches into.
        let mut free_from = [0; MAX_COLUMNS];
        for node in tree.walk(Axis::Descendant, table) {
            match name(tree, node) {
                TR => {
                    let children = || tree.walk(Axis::Child, node);
                    if rows == 0 && children().all(|child| name(tree, child) != TD) {
                        grid.header = Some(node);
                    }
                    let mut written = 0;
                    for cell in children().filter(|&child| matches!(name(tree, child), TD | TH)) {
                        let column = (written..MAX_COLUMNS).find(|&column| free_from[column] <= rows)?;
                        let end = (column + span(tree, cell, "colspan")).min(MAX_COLUMNS);
                        free_from[column..end].fill(rows + span(tree, cell, "rowspan"));
                        grid.gaps.extend((column > written).then_some((cell, column - written)));
                        (written, cells) = (column + 1, cells + 1);
                    }
                    (grid.columns, rows) = (grid.columns.max(written), rows + 1);
                }
                inner if inner == TABLE || Traits::of(inner).contains(Traits::HEADING) => return None,
                _ => {}
            }
        }
        (grid.columns > 1 && rows * grid.columns <= MAX_PADDING_FACTOR * cells).then_some(grid)
    }
}

fn span(tree: &Tree, cell: NodeId, attribute: &str) -> usize {
    let written = tree.named_values(cell).find(|(name, _)| *name == attribute);
    written.and_then(|(_, value)| value.trim().parse::<u16>().ok()).unwrap_or(1).max(1).into()
}
