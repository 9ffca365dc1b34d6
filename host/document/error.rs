//! What can go wrong while reading a document.

use super::NodeId;

/// Why a query or a parse gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The query is malformed, or cannot be evaluated with the given bindings.
    #[error("invalid selector `{query}`: {cause}")]
    Selector {
        /// The query as written, cut short when it is very long.
        query: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The budget's deadline passed.
    #[error("the time limit ran out while parsing or querying the document")]
    OutOfTime,
    /// The budget's bytes are used up.
    #[error("the memory limit ran out while parsing or querying the document")]
    OutOfMemory,
    /// The number names no node of this tree.
    #[error("the document has no node number {0}")]
    NoSuchNode(NodeId),
    /// The Markdown converter gave up.
    #[error("cannot convert the page to Markdown: {0}")]
    Markdown(String),
}

impl Error {
    pub(super) fn selector(query: &str, cause: &str) -> Self {
        Self::Selector { query: shorten(query), cause: shorten(cause) }
    }
}

/// Queries come from plugins, and their errors end up in the log.
fn shorten(text: &str) -> String {
    match text.char_indices().nth(300) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
