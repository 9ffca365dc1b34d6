//! The one Wasm engine of the process, and what it links plugins to.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, Once};
use std::time::Duration;

use wasmtime::component::{HasSelf, Linker};
use wasmtime::{Config, Engine};

use super::bindings::Plugin;
use super::state::State;
use crate::Result;
use crate::error::Explain;

/// How often a guest that runs on gives way to other tasks and has its time checked.
const EPOCH: Duration = Duration::from_millis(5);

static EPOCHS: AtomicU32 = AtomicU32::new(0);

/// A number that changes with each epoch.
#[inline]
pub fn epoch() -> u32 {
    EPOCHS.load(Relaxed)
}

/// The compiler's process makes its own, which must be configured alike.
pub fn new_engine() -> wasmtime::Result<Engine> {
    Engine::new(Config::new().epoch_interruption(true).concurrency_support(false))
}

pub struct Runtime {
    pub engine: Engine,
    pub linker: Linker<State>,
}

impl Runtime {
    pub fn get() -> Result<&'static Self> {
        static RUNTIME: LazyLock<Result<Runtime>> =
            LazyLock::new(|| Runtime::new().or_failed(|| "starting the Wasm runtime".into()));
        RUNTIME.as_ref().map_err(Clone::clone)
    }

    fn new() -> wasmtime::Result<Self> {
        let engine = new_engine()?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        Ok(Self { engine, linker })
    }

    /// The epoch ticks on a thread of its own, since a guest may be keeping every thread of tokio's busy.
    pub fn start_clock(&'static self) {
        static STARTED: Once = Once::new();
        STARTED.call_once(|| {
            std::thread::spawn(|| {
                loop {
                    std::thread::sleep(EPOCH);
                    self.engine.increment_epoch();
                    EPOCHS.fetch_add(1, Relaxed);
                }
            });
        });
    }
}
