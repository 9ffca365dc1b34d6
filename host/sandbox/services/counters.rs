//! The counters that a plugin makes and changes.

use foldhash::HashMap;
use wasmtime::Result;

use super::super::state::State;
use super::json;
use crate::frontier::counter;
use crate::model::{Change, Name, secrets};

const MAX_COUNTERS: usize = 10_000;
const MAX_NAME: usize = 256;
/// Of all the values that one plugin has set, once they are parsed.
const MAX_VALUE_BYTES: usize = 16 << 20;
/// How far back an addition looks for one to the same counter.
const RECENT_CHANGES: usize = 16;

/// Budgets and the exit code rest on these.
fn is_hosts(name: &str) -> bool {
    [counter::PAGES, counter::ITEMS, counter::LOSSES].contains(&name)
        || ["downloader/", "scheduler/", "dupefilter/"].iter().any(|prefix| name.starts_with(prefix))
}

/// One plugin's counters, each with the size of the largest value that it was set to.
#[derive(Default)]
pub struct Counters {
    sizes: HashMap<Name, usize>,
    total: usize,
}

impl Counters {
    fn admit(&mut self, name: &Name, size: usize) -> bool {
        let old = self.sizes.get(name).copied();
        if old.is_some_and(|old| size <= old) {
            return true;
        }
        let total = self.total + size - old.unwrap_or(0);
        if total > MAX_VALUE_BYTES || (old.is_none() && self.sizes.len() == MAX_COUNTERS) {
            return false;
        }
        self.total = total;
        self.sizes.insert(name.clone(), size);
        true
    }
}

impl State {
    pub(super) fn change_counter(&mut self, name: &str, change: Change) -> Result<()> {
        self.check_time()?;
        if is_hosts(name) || name.len() > MAX_NAME {
            self.plugin.warn_once("it cannot change the host's own counters, or one with a very long name");
            return Ok(());
        }
        // Now, since whoever lists a job's counters does not know its secrets.
        let name = Name::new(secrets::masked(name));
        let change = match change {
            Change::Set(json) => Change::Set(secrets::masked(&json).into()),
            other => other,
        };
        let size = if let Change::Set(value) = &change { json::parsed_size(value) } else { 0 };
        if !self.plugin.counters.lock().admit(&name, size) {
            self.plugin.warn_once("it has as many counters as a plugin may; further ones are ignored");
            return Ok(());
        }
        self.record(name, change)
    }

    /// Adds a change to the commit. A counter that is added to for each of many items takes one entry.
    pub(super) fn record(&mut self, name: Name, change: Change) -> Result<()> {
        let mut recent = self.visit.commit.counts.0.iter_mut().rev().take(RECENT_CHANGES);
        match (recent.find(|(changed, _)| *changed == name), &change) {
            (Some((_, Change::Add(sum))), Change::Add(amount)) => *sum = sum.saturating_add(*amount),
            _ => {
                let value_size = if let Change::Set(value) = &change { value.len() } else { 0 };
                self.keep(2 * size_of::<(Name, Change)>() + name.len() + value_size)?;
                self.visit.commit.counts.0.push((name, change));
            }
        }
        Ok(())
    }
}
