//! Remembers links as they are written, so that a link that stands on every page is resolved and hashed once.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::RandomState;
use smallvec::SmallVec;
use url::Position;

use super::Resolver;

const SLOTS: usize = 1 << 17;
/// Not zero, since a page of zeros that is read before it is written faults twice.
const FREE: u64 = u64::MAX;

/// Why a link needs no request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Spared {
    Scheduled = 0,
    /// It is outside the scope, or no web URL at all.
    Unreachable = 1,
}

/// A lossy table of 63-bit keys that all threads share without a lock. Forgetting a link costs only time.
pub struct LinkMemo {
    slots: Box<[AtomicU64]>,
    hasher: RandomState,
}

impl Default for LinkMemo {
    fn default() -> Self {
        Self { slots: (0..SLOTS).map(|_| AtomicU64::new(FREE)).collect(), hasher: RandomState::default() }
    }
}

/// The parts of one page's base URL that a link can depend on, each as a hash.
pub(super) struct Bases {
    nothing: u64,
    origin: u64,
    whole: u64,
    /// The root first and the page's own folder last.
    folders: SmallVec<u64, 8>,
}

impl LinkMemo {
    /// `salt` stands for whatever else decides the fate of a link.
    pub(super) fn bases(&self, resolver: &Resolver, salt: (u64, bool)) -> Bases {
        let base = &*resolver.base;
        let nothing = self.hasher.hash_one((salt, resolver.encoding.name()));
        let origin = self.hasher.hash_one((nothing, &base[..Position::BeforePath]));
        let mut folders = SmallVec::new();
        for segment in base.path().split_inclusive('/').filter(|segment| segment.ends_with('/')) {
            folders.push(self.hasher.hash_one((folders.last().unwrap_or(&origin), segment)));
        }
        Bases {
            nothing,
            origin,
            whole: self.hasher.hash_one((nothing, 0u8, &base[..Position::AfterQuery])),
            folders,
        }
    }

    /// Two links with one key resolve to one URL. `href` must be trimmed and have no fragment.
    pub(super) fn key(&self, bases: &Bases, mut href: &str) -> u64 {
        let mut climbed = 0;
        let base = match href.as_bytes() {
            [b'/', ..] => bases.origin,
            [b'h', b't', b't', b'p', b':', b'/', b'/', ..]
            | [b'h', b't', b't', b'p', b's', b':', b'/', b'/', ..] => bases.nothing,
            [] | [b'?', ..] => bases.whole,
            bytes if memchr::memchr(b':', bytes).is_some() => bases.whole,
            _ => {
                while let Some(rest) = href.strip_prefix("../") {
                    (href, climbed) = (rest, climbed + 1);
                }
                *bases.folders.get(bases.folders.len().saturating_sub(climbed + 1)).unwrap_or(&bases.whole)
            }
        };
        self.hasher.hash_one((base, climbed > 0, href)) & !1
    }

    pub(super) fn get(&self, key: u64) -> Option<Spared> {
        let held = self.slots_of(key).iter().map(|slot| slot.load(Relaxed)).find(|held| held & !1 == key)?;
        Some(if held & 1 == 0 { Spared::Scheduled } else { Spared::Unreachable })
    }

    pub(super) fn put(&self, key: u64, spared: Spared) {
        let slots = self.slots_of(key);
        let free = slots.iter().find(|slot| slot.load(Relaxed) == FREE);
        free.unwrap_or_else(|| &slots[fastrand::usize(..slots.len())]).store(key | spared as u64, Relaxed);
    }

    fn slots_of(&self, key: u64) -> &[AtomicU64] {
        let first = (key >> 32) as usize % (SLOTS / 4) * 4;
        &self.slots[first..first + 4]
    }
}

/// A link without what the URL parser would ignore at its ends, and without its fragment.
pub(super) fn essence(href: &str) -> &str {
    let href = href.trim_matches(|c| c <= ' ');
    memchr::memchr(b'#', href.as_bytes()).map_or(href, |fragment| &href[..fragment])
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn links_with_one_key_lead_to_one_url() {
        let memo = LinkMemo::default();
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = [
            "../", "..", "./", "/", "\\", "a", "b/", "?q", "#f", " ", "\t", "http:", "http://", "h", ":",
            "%2e",
        ];
        let pages = [
            "http://a/",
            "http://a/x",
            "http://a/b/",
            "http://a/b/x?p",
            "http://a/b/b/y",
            "https://a/b/",
            "http://c//",
            "mailto:x",
        ];
        let mut seen = HashMap::new();
        for _ in 0..100_000 {
            let base = pages[random.usize(..pages.len())].parse().unwrap();
            let resolver = Resolver { base: Cow::Owned(base), encoding: encoding_rs::UTF_8 };
            let href: String = (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let url = resolver
                .join(&href)
                .and_then(crate::model::web_only)
                .ok()
                .map(|url| url[..Position::AfterQuery].to_owned());
            let key = memo.key(&memo.bases(&resolver, (0, false)), essence(&href));
            let (first_url, first_href) = seen.entry(key).or_insert((url.clone(), href.clone()));
            assert_eq!(*first_url, url, "{first_href:?} and {href:?} on {}", resolver.base);
        }
        assert!(seen.len() < 50_000);
    }
}
