//! crawlbox

pub mod document;
pub mod toolchain;
