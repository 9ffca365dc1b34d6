//! The `downloader.concurrency` slots, each held by a request from its lease to its commit.

use std::pin::pin;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

/// How long a request keeps its slot while it waits for robots.txt.
const PATIENCE: Duration = Duration::from_secs(1);

/// Has no slot until the crawl runs.
pub struct Slots {
    free: Semaphore,
    /// Room for requests that wait without a slot.
    aside: Semaphore,
    /// A permit calls one spare worker, to use a slot whose own worker is waiting.
    calls: Semaphore,
}

impl Default for Slots {
    fn default() -> Self {
        Self { free: Semaphore::new(0), aside: Semaphore::new(0), calls: Semaphore::new(0) }
    }
}

impl Slots {
    /// Gives the number of spare workers that are needed. A single slot has none, so its order stays exact.
    pub(super) fn open(&self, slots: usize) -> usize {
        self.free.add_permits(slots);
        self.aside.add_permits(slots - 1);
        slots - 1
    }

    pub(super) async fn take(&self) -> SemaphorePermit<'_> {
        self.free.acquire().await.expect("it is never closed")
    }

    pub(super) async fn spare_is_called(&self) {
        self.calls.acquire().await.expect("it is never closed").forget();
    }

    /// Lends the caller's slot to other requests if a wait is long, so that dead hosts do not use up the crawl's.
    pub async fn lent_during<T>(&self, wait: impl Future<Output = T>) -> T {
        let mut wait = pin!(wait);
        if let Ok(done) = tokio::time::timeout(PATIENCE, &mut wait).await {
            return done;
        }
        let Ok(_aside) = self.aside.try_acquire() else { return wait.await };
        self.free.add_permits(1);
        self.calls.add_permits(1);
        let done = wait.await;
        self.take().await.forget();
        done
    }
}
