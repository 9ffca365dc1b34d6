//! A set of fingerprints that threads can share without waiting on each other.

use foldhash::HashSet;
use parking_lot::Mutex;

use crate::model::Fingerprint;

const SHARDS: usize = 64;

/// Keeps 134 bits of each fingerprint: 128 in the set and 6 in the choice of shard.
pub struct Seen([Mutex<HashSet<[u8; 16]>>; SHARDS]);

impl Default for Seen {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Mutex::default()))
    }
}

impl Seen {
    /// True if the mark is new.
    pub fn insert(&self, mark: Fingerprint) -> bool {
        let (shard, key) = self.locate(mark);
        shard.lock().insert(key)
    }

    pub fn remove(&self, mark: Fingerprint) {
        let (shard, key) = self.locate(mark);
        shard.lock().remove(&key);
    }

    pub fn contains(&self, mark: Fingerprint) -> bool {
        let (shard, key) = self.locate(mark);
        shard.lock().contains(&key)
    }

    fn locate(
        &self,
        Fingerprint([key @ .., shard, _, _, _]): Fingerprint,
    ) -> (&Mutex<HashSet<[u8; 16]>>, [u8; 16]) {
        (&self.0[usize::from(shard) % SHARDS], key)
    }
}

/// Remembers some of the marks of a set that is kept elsewhere.
#[derive(Default)]
pub struct SeenLately(Seen);

impl SeenLately {
    /// About 15 MB in all.
    const PER_SHARD: usize = 7000;

    pub fn insert(&self, mark: Fingerprint) {
        let (shard, key) = self.0.locate(mark);
        let mut shard = shard.lock();
        if shard.len() >= Self::PER_SHARD {
            shard.clear();
        }
        shard.insert(key);
    }

    pub fn contains(&self, mark: Fingerprint) -> bool {
        self.0.contains(mark)
    }

    pub fn clear(&self) {
        self.0.0.iter().for_each(|shard| shard.lock().clear());
    }
}
