//! Starts plugin projects, and builds them with each language's own tools.

pub mod embedded;
