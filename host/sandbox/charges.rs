//! What a plugin is charged for the time and the memory that the host spends on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::runtime;
use super::state::{Answer, State};
use crate::document::{self, Budget};
use crate::engine::off_the_runtime;
use crate::middleware::Charges;
use crate::model::Request;

/// Host work that takes longer than this starts again where it holds up no download.
const QUICK_WORK: Duration = Duration::from_millis(5);
/// About the bytes that can be checked or parsed in that time.
const QUICK_BYTES: usize = 1 << 20;

impl State {
    /// Wasm checks its time only in loops and on entering a function, so a long row of host calls would
    /// pass unchecked. Every service therefore comes by here, and the clock is read once in an epoch.
    #[inline]
    pub fn check_time(&self) -> wasmtime::Result<()> {
        let epoch = runtime::epoch();
        if self.checked_epoch.replace(epoch) != epoch && self.deadline.has_passed() {
            return Err(self.limits().out_of_time());
        }
        Ok(())
    }

    /// Counts bytes that the host holds until this call ends.
    pub fn hold(&mut self, bytes: usize) -> wasmtime::Result<()> {
        self.check_time()?;
        self.call.held = self.call.held.saturating_add(bytes);
        if self.call.held > self.limits().memory { Err(self.limits().out_of_memory()) } else { Ok(()) }
    }

    /// Counts bytes that stay until the request in hand commits: store writes, counters, a changed response.
    pub fn keep(&mut self, bytes: usize) -> wasmtime::Result<()> {
        self.check_time()?;
        let kept = self.charges().kept.saturating_add(bytes);
        if kept > self.limits().memory {
            return Err(self.limits().out_of_memory());
        }
        self.charges().kept = kept;
        Ok(())
    }

    /// Counts bytes that leave the call as requests or items.
    pub fn put_out(&mut self, bytes: usize) -> wasmtime::Result<()> {
        self.check_time()?;
        let charges = self.charges();
        charges.output += bytes;
        let output = charges.output;
        self.call.put_out += bytes;
        if output > self.limits().output { Err(self.limits().too_much_output()) } else { Ok(()) }
    }

    /// For a call that has trapped, since its output is thrown away.
    pub fn refund_output(&mut self) {
        self.charges().output -= std::mem::take(&mut self.call.put_out);
    }

    /// One request can lead to any number of calls, so what outlasts a call is counted with the request.
    fn charges(&mut self) -> &mut Charges {
        let (plugin, all) = (Arc::as_ptr(&self.plugin).addr(), &mut self.visit.charges);
        let at = all.iter().position(|charges| charges.plugin == plugin).unwrap_or_else(|| {
            all.push(Charges { plugin, output: 0, kept: 0 });
            all.len() - 1
        });
        &mut all[at]
    }

    /// The bytes of a request, if they are within the limit.
    pub fn weigh(&self, request: &Request) -> wasmtime::Result<usize> {
        let weight = request.weight() + request.url().as_str().len();
        if weight > self.limits().request { Err(self.limits().too_large_request()) } else { Ok(weight) }
    }

    /// Does work that cannot be interrupted, and whose time grows with `bytes`.
    pub fn sized<T>(&self, bytes: usize, work: impl FnOnce() -> T) -> wasmtime::Result<T> {
        self.check_time()?;
        Ok(if bytes > QUICK_BYTES { off_the_runtime(work) } else { work() })
    }

    /// Does work on a document within what is left of the call's time and memory. `work` may run twice.
    pub fn budgeted<T>(&self, mut work: impl FnMut(&mut Budget) -> Result<T, document::Error>) -> Answer<T> {
        let now = Instant::now();
        let deadline = self.deadline.get().unwrap_or(now);
        let bytes = self.limits().memory.saturating_sub(self.call.held);
        let mut done = work(&mut Budget::new(deadline.min(now + QUICK_WORK), bytes));
        if matches!(done, Err(document::Error::OutOfTime)) {
            done = off_the_runtime(|| work(&mut Budget::new(deadline, bytes)));
        }
        match done {
            Err(document::Error::OutOfTime) => Err(self.limits().out_of_time()),
            Err(document::Error::OutOfMemory) => Err(self.limits().out_of_memory()),
            other => Ok(other.map_err(|error| error.to_string())),
        }
    }
}
