//! Why URLs were skipped or failed, for the summary.

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::model::{Name, printable, shortened};

/// Plugins name some of the reasons, so there must be an end to them.
const MAX_REASONS: usize = 100;

/// One reason, with how often it applied.
#[derive(Debug, Clone)]
pub struct Reason {
    /// A failure's kind, or a few words.
    pub name: Name,
    /// Whether something went wrong, as opposed to a rule being followed.
    pub is_failure: bool,
    /// How often.
    pub count: u64,
    /// The first case, safe to print.
    pub example: String,
}

/// The reasons that this process has met.
#[derive(Default)]
pub struct Reasons(Mutex<HashMap<(bool, Name), Reason>>);

impl Reasons {
    /// Notes that a rule kept some URLs or items out.
    pub fn skipped(&self, name: &str, count: u64, example: impl FnOnce() -> String) {
        self.note(false, name, count, example);
    }

    /// Notes that a request went wrong.
    pub fn failed(&self, name: &str, example: impl FnOnce() -> String) {
        self.note(true, name, 1, example);
    }

    fn note(&self, is_failure: bool, name: &str, count: u64, example: impl FnOnce() -> String) {
        let mut reasons = self.0.lock();
        let key = (is_failure, Name::new(name));
        if let Some(reason) = reasons.get_mut(&key) {
            reason.count += count;
        } else if reasons.len() < MAX_REASONS {
            let example = printable(&shortened(&example())).into_owned();
            reasons.insert(key, Reason { name: printable(name).into(), is_failure, count, example });
        }
    }

    /// Failures first, and the most frequent first.
    pub fn list(&self) -> Vec<Reason> {
        let mut reasons: Vec<_> = self.0.lock().values().cloned().collect();
        reasons.sort_by(|a, b| (b.is_failure, b.count, &a.name).cmp(&(a.is_failure, a.count, &b.name)));
        reasons
    }
}
