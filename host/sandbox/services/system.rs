//! Log, clock and random numbers.

use std::time::SystemTime;

use tracing::Level;
use wasmtime::Result;

use super::super::bindings::system;
use super::super::log::{clipped, is_shown};
use super::super::state::State;

fn level_of(level: system::Level) -> Level {
    match level {
        system::Level::Debug => Level::DEBUG,
        system::Level::Info => Level::INFO,
        system::Level::Warning => Level::WARN,
        system::Level::Error => Level::ERROR,
    }
}

impl system::Host for State {
    fn log(&mut self, level: system::Level, message: String) -> Result<()> {
        self.plugin.log.write(level_of(level), &message);
        self.check_time()
    }

    fn log_enabled(&mut self, level: system::Level) -> Result<bool> {
        self.check_time().map(|()| is_shown(level_of(level)))
    }

    fn explain_trap(&mut self, message: String) -> Result<()> {
        self.call.trap_explanation = Some(clipped(&message).into());
        self.check_time()
    }

    fn now(&mut self) -> Result<f64> {
        self.check_time()?;
        Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64())
    }

    fn random(&mut self) -> Result<u64> {
        self.check_time().map(|()| fastrand::u64(..))
    }
}
