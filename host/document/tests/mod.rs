//! Tests of whole documents, and what the tests of the parts share.

pub mod corpus;
mod decoding;
mod floods;
pub mod parsel;
mod trees;
