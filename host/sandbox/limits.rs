//! The memory and the time that a plugin may use.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wasmtime::ResourceLimiter;

use crate::config::Settings;
use crate::config::table::{limits, middleware};

/// A component is several core instances. Real ones have fewer than ten, with one memory.
const MAX_INSTANCES: usize = 100;
const MAX_MEMORIES: usize = 8;

/// The limits of one plugin.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub memory: usize,
    pub time: Duration,
    pub output: usize,
    pub store: usize,
    pub log_rate: u32,
    /// The longest timeout that it may give a request. Zero is any.
    pub download_time: Duration,
}

impl Limits {
    pub fn new(settings: &Settings, plugin: &str) -> Self {
        Self {
            memory: settings.limit(plugin, &limits::MEMORY),
            time: settings.limit(plugin, &limits::TIME).duration(),
            output: settings.limit(plugin, &limits::OUTPUT),
            store: settings.limit(plugin, &limits::STORE),
            log_rate: settings.limit(plugin, &limits::LOG_RATE),
            download_time: settings.get(&middleware::DOWNLOAD_TIMEOUT).duration(),
        }
    }

    pub fn out_of_time(&self) -> wasmtime::Error {
        wasmtime::format_err!("it ran over its time limit of {:?} (limits.time)", self.time)
    }

    pub fn out_of_memory(&self) -> wasmtime::Error {
        wasmtime::format_err!("it ran over its memory limit of {} (limits.memory)", size(self.memory))
    }

    pub fn too_much_output(&self) -> wasmtime::Error {
        wasmtime::format_err!(
            "it ran over its output limit of {} in one call (limits.output)",
            size(self.output)
        )
    }
}

pub fn size(bytes: usize) -> indicatif::BinaryBytes {
    indicatif::BinaryBytes(bytes as u64)
}

/// Holds the sum of an instance's memories and tables to the limit. wasmtime's own limiter judges each alone.
pub struct MemoryMeter {
    pub limits: Limits,
    used: usize,
}

impl MemoryMeter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, used: 0 }
    }

    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.used = self.used.saturating_add(bytes);
        if self.used > self.limits.memory { Err(self.limits.out_of_memory()) } else { Ok(true) }
    }
}

impl ResourceLimiter for MemoryMeter {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired - current)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow((desired - current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_INSTANCES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}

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
        let mut wait = std::pin::pin!(wait);
        // An answer that comes at once was work and not waiting, and stays on the clock.
        if let Some(answer) = futures_util::FutureExt::now_or_never(&mut wait) {
            return answer;
        }
        let left = self.0.lock().take().map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let answer = wait.await;
        *self.0.lock() = left.map(|left| Instant::now() + left);
        answer
    }

    /// Waits until the deadline has passed.
    pub async fn passed(&self) {
        // A guest that is running meets the epoch check first, which gives a backtrace.
        const GRACE: Duration = Duration::from_millis(50);
        loop {
            tokio::time::sleep_until((self.get().unwrap_or_else(Instant::now) + GRACE).into()).await;
            if self.get().is_some_and(|deadline| Instant::now() >= deadline + GRACE) {
                return;
            }
        }
    }
}
