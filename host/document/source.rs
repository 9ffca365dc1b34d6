//! A document's decoded text, shared between the document and its trees.

use bytes::Bytes;

/// Shared bytes that are known to be UTF-8.
#[derive(Debug, Clone, Default)]
pub struct Source(Bytes);

impl Source {
    /// Wraps the bytes without a copy, if they are UTF-8.
    pub fn from_utf8(bytes: &Bytes) -> Option<Self> {
        simdutf8::basic::from_utf8(bytes).is_ok().then(|| Self(bytes.clone()))
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: both constructors take only UTF-8, and `Bytes` is immutable.
        unsafe { std::str::from_utf8_unchecked(&self.0) }
    }
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}
