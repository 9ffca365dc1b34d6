//! What an instance has had compiled, by its text.

use std::sync::Arc;

use foldhash::HashMap;

use super::filters::Vetted;
use crate::document::Query;
use crate::engine::off_the_runtime;

/// The memory of each cache.
const MAX_WEIGHT: usize = 32 << 20;
const LONGEST_QUICK_TEXT: usize = 16 << 10;
/// The most that a compiled selector takes for each byte of its text.
pub const BYTES_PER_BYTE: usize = 128;

#[derive(Default)]
pub struct Caches {
    pub css: Cache<Query, 1024>,
    pub xpath: Cache<Query, 1024>,
    pub either: Cache<Query, 1024>,
    pub filters: Cache<Vetted, 32>,
}

/// Forgets everything when it is full, which only a plugin that makes up new texts all the time can notice.
pub struct Cache<T, const CAPACITY: usize> {
    entries: HashMap<String, Arc<T>>,
    weight: usize,
}

impl<T, const CAPACITY: usize> Default for Cache<T, CAPACITY> {
    fn default() -> Self {
        Self { entries: HashMap::default(), weight: 0 }
    }
}

impl<T, const CAPACITY: usize> Cache<T, CAPACITY> {
    /// `compile` also gives the bytes that its result takes.
    pub fn get<E>(
        &mut self,
        text: &str,
        compile: impl FnOnce(&str) -> Result<(T, usize), E>,
    ) -> Result<Arc<T>, E> {
        if let Some(compiled) = self.entries.get(text) {
            return Ok(compiled.clone());
        }
        let (compiled, weight) =
            if text.len() > LONGEST_QUICK_TEXT { off_the_runtime(|| compile(text)) } else { compile(text) }?;
        let compiled = Arc::new(compiled);
        if weight <= MAX_WEIGHT {
            if self.entries.len() == CAPACITY || self.weight + weight > MAX_WEIGHT {
                *self = Self::default();
            }
            self.weight += weight;
            self.entries.insert(text.into(), compiled.clone());
        }
        Ok(compiled)
    }
}
