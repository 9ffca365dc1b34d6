//! Limits on the time and memory that one caller's work may take.

use std::time::Instant;

use super::Error;

/// A step is roughly one node visited or one cache line read.
const STEPS_PER_CLOCK_READ: usize = 8192;
const BYTES_PER_STEP: usize = 32;

/// The time and memory that parsing and querying may still use.
#[derive(Debug, Clone)]
pub struct Budget {
    deadline: Option<Instant>,
    bytes: usize,
    steps: usize,
    steps_after_reading: usize,
}

impl Budget {
    /// Work must end by `deadline`, and its transient memory and output must fit in `bytes`.
    pub fn new(deadline: Instant, bytes: usize) -> Self {
        Self { deadline: Some(deadline), bytes, steps: 0, steps_after_reading: 0 }
    }

    /// A budget that never runs out.
    pub fn unlimited() -> Self {
        Self { deadline: None, bytes: usize::MAX, steps: 0, steps_after_reading: 0 }
    }

    /// For work of which a single step can take long.
    pub fn read_clock_always(&mut self) {
        (self.steps, self.steps_after_reading) = (STEPS_PER_CLOCK_READ, STEPS_PER_CLOCK_READ);
    }

    /// The bytes that have not been charged yet.
    pub fn bytes_left(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub(super) fn tick(&mut self, steps: usize) -> Result<(), Error> {
        self.steps += steps;
        if self.steps < STEPS_PER_CLOCK_READ { Ok(()) } else { self.check_clock() }
    }

    #[cold]
    pub(super) fn check_clock(&mut self) -> Result<(), Error> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::OutOfTime);
        }
        self.steps = self.steps_after_reading;
        Ok(())
    }

    /// Accounts for the time that it takes to read `bytes`.
    #[inline]
    pub(super) fn read(&mut self, bytes: usize) -> Result<(), Error> {
        self.tick(1 + bytes / BYTES_PER_STEP)
    }

    /// Accounts for `bytes` of new memory, and the time to fill them.
    #[inline]
    pub fn charge(&mut self, bytes: usize) -> Result<(), Error> {
        self.bytes = self.bytes.checked_sub(bytes).ok_or(Error::OutOfMemory)?;
        self.read(bytes)
    }

    /// Gives back all that was charged since [`Self::bytes_left`] returned `bytes`.
    #[inline]
    pub(super) fn restore(&mut self, bytes: usize) {
        self.bytes = bytes;
    }

    /// Appends to `output` at the budget's expense.
    #[inline]
    pub(super) fn append(&mut self, output: &mut String, text: &str) -> Result<(), Error> {
        self.charge(text.len())?;
        output.push_str(text);
        Ok(())
    }
}
