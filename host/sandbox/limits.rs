//! The memory and the time that a plugin may use.

use std::time::Duration;

use wasmtime::ResourceLimiter;

use crate::config::Settings;
use crate::config::table::{limits, middleware};
use crate::download::SizeLimit;

/// A component is several core instances. Real ones have fewer than ten, with one memory.
const MAX_INSTANCES: usize = 100;
const MAX_MEMORIES: usize = 8;
/// The share of the memory limit that allows one entry in a guest's table of handles.
const BYTES_PER_HANDLE: usize = 64;

/// The limits of one plugin.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub memory: usize,
    pub time: Duration,
    pub output: usize,
    pub request: usize,
    pub store: usize,
    pub log_rate: u32,
    /// The longest timeout that it may give a request. Zero is any.
    pub download_time: Duration,
    /// The largest body that it may give a response.
    pub body: usize,
}

impl Limits {
    pub fn new(settings: &Settings, plugin: &str) -> Self {
        Self {
            memory: settings.limit(plugin, &limits::MEMORY),
            time: settings.limit(plugin, &limits::TIME).duration(),
            output: settings.limit(plugin, &limits::OUTPUT),
            request: settings.limit(plugin, &limits::REQUEST_SIZE),
            store: settings.limit(plugin, &limits::STORE),
            log_rate: settings.limit(plugin, &limits::LOG_RATE),
            download_time: settings.get(&middleware::DOWNLOAD_TIMEOUT).duration(),
            body: SizeLimit::new(settings).bytes,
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
            "it ran over its output limit of {} for one request (limits.output)",
            size(self.output)
        )
    }

    pub fn too_large_request(&self) -> wasmtime::Error {
        wasmtime::format_err!("it made a request of more than {} (limits.request-size)", size(self.request))
    }

    pub fn too_large_body(&self) -> wasmtime::Error {
        wasmtime::format_err!("it made a body of more than {} (downloader.max-size)", size(self.body))
    }

    /// How many handles it may have, those that it never dropped included.
    pub fn handles(&self) -> usize {
        self.memory / BYTES_PER_HANDLE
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
