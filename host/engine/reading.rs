//! When and where a page is parsed.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use tokio::runtime::{Handle, RuntimeFlavor};

use crate::document::{Budget, Document, Kind, Shape};

/// What reading ahead may cost. A page that needs more is left to the plugin that asks, and to its limits.
const READ_AHEAD_TIME: Duration = Duration::from_millis(20);
const READ_AHEAD_MEMORY: usize = 16 << 20;

/// The shapes that the spider asked for on its last pages: a byte per shape, and in it a bit per page.
///
/// Building the tree before anyone asks for links makes one pass do for both, and keeps the work out from
/// under the lock of the spider's instance.
#[derive(Default)]
pub struct TreeHabit(AtomicU32);

impl TreeHabit {
    /// Notes the shape of tree that the spider used on one page.
    pub fn note(&self, used: Option<Shape>) {
        let old = self.0.load(Ordering::Relaxed);
        let new = (old << 1) & 0x0002_0202 | used.map_or_default(|shape| 1 << (8 * shape as u32));
        if new != old {
            self.0.store(new, Ordering::Relaxed);
        }
    }

    /// Builds the tree that the spider is likely to ask for.
    pub fn read_ahead(&self, document: &Document) {
        let habit = self.0.load(Ordering::Relaxed);
        let likely =
            [Shape::Browser, Shape::Lxml].into_iter().find(|shape| (habit >> (8 * *shape as u32)) & 3 == 3);
        if let Some(shape) = likely.filter(|_| document.kind() == Kind::Html) {
            let _ =
                document.tree(shape, &mut Budget::new(Instant::now() + READ_AHEAD_TIME, READ_AHEAD_MEMORY));
        }
    }
}

/// Does long work on this thread, while another takes over its share of the downloads.
pub fn off_the_runtime<R>(work: impl FnOnce() -> R) -> R {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}
