//! What a plugin from a stranger can and cannot do. Every server and file here is the test's own.

mod budgets;
mod guards;
mod hostile;
mod loading;
mod log;
mod memory;
mod network;
mod reload;
mod secrets;
mod time;

use crate::support::Running;

/// One of the sizes in a process's status, in bytes. `None` once it has ended.
fn memory(running: &Running, field: &str) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", running.child.id())).ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<usize>().ok()? << 10)
}
