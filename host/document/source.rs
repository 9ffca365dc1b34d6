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

    /// The text as parsel hands it to lxml: trimmed as Python trims, and without NULs. The flag tells whether
    /// there were any.
    pub fn cleaned_for_lxml(&self) -> (Self, bool) {
        let text = self.as_str().trim_matches(|c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c));
        match memchr::memchr(0, text.as_bytes()) {
            Some(_) => (text.replace('\0', "").into(), true),
            None => (Self(self.0.slice_ref(text.as_bytes())), false),
        }
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: every constructor takes only UTF-8, and `Bytes` is immutable.
        unsafe { std::str::from_utf8_unchecked(&self.0) }
    }
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}
