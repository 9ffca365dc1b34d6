//! The job's key-value state. A write is visible in this process at once, and is kept with its request.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;

use crate::Result;
use crate::frontier::{Commit, Frontier, Ticket, Totals, Write};
use crate::model::Name;

/// Below the number of any write that has a place among the others.
const UNORDERED: u64 = 0;

/// A key that requests in flight have written.
struct Pending {
    latest: Option<Bytes>,
    /// The number of the newest write that has been committed. Older ones are void.
    committed: u64,
    uncommitted: usize,
}

#[derive(Default)]
struct Overlay {
    keys: BTreeMap<(Name, String), Pending>,
    writes: u64,
}

/// Reads and writes of the key-value state.
pub struct State {
    frontier: Arc<dyn Frontier>,
    overlay: Mutex<Overlay>,
    /// Commits that write go one at a time, so that an older value never lands on a newer one.
    writing: tokio::sync::Mutex<()>,
}

impl State {
    pub(super) fn new(frontier: Arc<dyn Frontier>) -> Self {
        Self { frontier, overlay: Mutex::default(), writing: Default::default() }
    }

    /// The latest value under a key.
    pub async fn read(&self, space: &str, key: &str) -> Result<Option<Bytes>> {
        let pending =
            self.overlay.lock().keys.get(&(space.into(), key.into())).map(|pending| pending.latest.clone());
        match pending {
            Some(value) => Ok(value),
            None => self.frontier.read(space, key).await,
        }
    }

    /// Sets or deletes a key, as part of a commit.
    pub fn write(&self, commit: &mut Commit, space: &str, key: String, value: Option<Bytes>) {
        let mut overlay = self.overlay.lock();
        overlay.writes += 1;
        let number = overlay.writes;
        let pending = overlay.keys.entry((space.into(), key.clone()));
        let pending = pending.or_insert(Pending { latest: None, committed: 0, uncommitted: 0 });
        pending.latest = value.clone();
        pending.uncommitted += 1;
        commit.writes.push(Write { space: space.into(), key, value, number });
    }

    /// Sets a key that never changes, and so need not wait for other writes. It is visible once committed.
    pub(super) fn add_key(commit: &mut Commit, space: &str, key: String) {
        commit.writes.push(Write { space: space.into(), key, value: Some(Bytes::new()), number: UNORDERED });
    }

    /// Up to `limit` keys that start with `prefix` and sort after `after`, in order.
    pub async fn keys(
        &self,
        space: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>> {
        let from = match after.filter(|after| *after >= prefix) {
            Some(after) => Bound::Excluded((space.into(), after.into())),
            None => Bound::Included((space.into(), prefix.into())),
        };
        let pending: BTreeMap<String, bool> = (self.overlay.lock().keys.range((from, Bound::Unbounded)))
            .take_while(|((held, key), _)| held == space && key.starts_with(prefix))
            .map(|((_, key), pending)| (key.clone(), pending.latest.is_some()))
            .collect();
        let deleted = pending.values().filter(|exists| !**exists).count();
        let committed = self.frontier.keys(space, prefix, after, limit.saturating_add(deleted)).await?;
        let all: BTreeMap<_, _> = committed.into_iter().map(|key| (key, true)).chain(pending).collect();
        Ok(all.into_iter().filter(|(_, exists)| *exists).map(|(key, _)| key).take(limit).collect())
    }

    pub(super) async fn commit(&self, ticket: Option<Ticket>, commit: &mut Commit) -> Result<Totals> {
        if commit.writes.iter().all(|write| write.number == UNORDERED) {
            return self.frontier.commit(ticket, commit).await;
        }
        let _writing = self.writing.lock().await;
        let keys: Vec<_> =
            commit.writes.iter().map(|write| (write.space.clone(), write.key.clone())).collect();
        {
            let (mut overlay, mut keys) = (self.overlay.lock(), keys.iter());
            commit.writes.retain(|write| {
                let Some(pending) = keys.next().and_then(|key| overlay.keys.get_mut(key)) else {
                    return true;
                };
                pending.committed = pending.committed.max(write.number);
                write.number == pending.committed
            });
        }
        let totals = self.frontier.commit(ticket, commit).await?;
        let mut overlay = self.overlay.lock();
        for key in keys {
            let is_settled = overlay.keys.get_mut(&key).is_some_and(|pending| {
                pending.uncommitted -= 1;
                pending.uncommitted == 0
            });
            if is_settled {
                overlay.keys.remove(&key);
            }
        }
        Ok(totals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontier::MemoryFrontier;

    #[tokio::test]
    async fn the_last_write_wins_in_whatever_order_requests_commit() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let state = State::new(Arc::new(MemoryFrontier::default()));
            let mut commits: [Commit; 4] = Default::default();
            let mut expected = BTreeMap::new();
            for step in 0..200u8 {
                let commit = &mut commits[random.usize(..4)];
                let key = format!("k{}", random.u8(..5));
                if random.u8(..3) == 0 {
                    state.commit(None, commit).await.unwrap();
                } else {
                    let value = (random.u8(..4) > 0).then(|| Bytes::from(vec![step]));
                    state.write(commit, "s", key.clone(), value.clone());
                    expected.insert(key.clone(), value);
                }
                assert_eq!(state.read("s", &key).await.unwrap(), expected.get(&key).cloned().flatten());
                let keys =
                    expected.iter().filter(|(key, value)| value.is_some() && key.as_str() > "k0").take(2);
                assert_eq!(
                    state.keys("s", "k", Some("k0"), 2).await.unwrap(),
                    keys.map(|(key, _)| key.clone()).collect::<Vec<_>>()
                );
            }
        }
    }
}
