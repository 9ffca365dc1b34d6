//! Holds a call to its time, and keeps a slow one out of the way of other work.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::engine::off_the_runtime;

/// A call that has gone on for this long leaves its thread's share of the downloads to another thread.
const SLOW: Duration = Duration::from_millis(20);
/// A guest that is running meets the epoch check before this is over, which gives a backtrace.
const GRACE: Duration = Duration::from_millis(50);

/// The end of the running call's time. It is shared with the timer that ends a guest's sleep.
#[derive(Default)]
pub struct Deadline(Mutex<Option<Instant>>);

impl Deadline {
    pub fn set(&self, deadline: Instant) {
        *self.0.lock() = Some(deadline);
    }

    /// `None` while the clock is stopped.
    pub fn get(&self) -> Option<Instant> {
        *self.0.lock()
    }

    pub fn has_passed(&self) -> bool {
        self.get().is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Stops the clock while the job's store is waited for, which is no fault of the plugin's.
    pub async fn stopped_for<T>(&self, wait: impl Future<Output = T>) -> T {
        let mut wait = pin!(wait);
        // An answer that comes at once was work and not waiting, and stays on the clock.
        if let Some(answer) = futures_util::FutureExt::now_or_never(&mut wait) {
            return answer;
        }
        let left = self.0.lock().take().map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let answer = wait.await;
        *self.0.lock() = left.map(|left| Instant::now() + left);
        answer
    }

    /// Runs a call, or gives `None` if it sleeps past the deadline. Nearly every call is done at its first poll.
    pub async fn run<T>(&self, call: impl Future<Output = T>) -> Option<T> {
        let mut call = pin!(call);
        match poll_fn(|task| Poll::Ready(call.as_mut().poll(task))).await {
            Poll::Ready(done) => Some(done),
            Poll::Pending => Box::pin(self.run_on(call)).await,
        }
    }

    /// A guest yields at each epoch, but not in the middle of a host service, which may take long.
    async fn run_on<T>(&self, mut call: Pin<&mut impl Future<Output = T>>) -> Option<T> {
        let (mut worked, mut is_woken) = (Duration::ZERO, false);
        let call = poll_fn(|task| {
            // Its first poll has only just ended, and has arranged for the next.
            if !std::mem::replace(&mut is_woken, true) {
                return Poll::Pending;
            }
            if worked >= SLOW {
                return off_the_runtime(|| call.as_mut().poll(task));
            }
            let began = Instant::now();
            let polled = call.as_mut().poll(task);
            worked += began.elapsed();
            polled
        });
        tokio::select! {
            biased;
            done = call => Some(done),
            () = self.passed() => None,
        }
    }

    async fn passed(&self) {
        loop {
            tokio::time::sleep_until((self.get().unwrap_or_else(Instant::now) + GRACE).into()).await;
            if self.get().is_some_and(|deadline| Instant::now() >= deadline + GRACE) {
                return;
            }
        }
    }
}
