//! crawlbox

pub mod document;
