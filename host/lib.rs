//! crawlbox
