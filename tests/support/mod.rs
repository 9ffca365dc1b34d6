//! Loopback sites, and runs of the real binary in a scratch folder.
#![allow(dead_code, reason = "each test module uses its own share")]

mod program;
mod python_runtime;
mod redis;
mod site;

pub use self::redis::*;
pub use program::*;
pub use python_runtime::*;
pub use site::*;

use std::time::{Duration, Instant};

/// Waits until something holds, and fails the test if it never does.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The Python that has Scrapy and the other reference tools.
pub fn python() -> std::process::Command {
    std::process::Command::new(
        std::env::var_os("CRAWLBOX_TEST_PYTHON").expect("CRAWLBOX_TEST_PYTHON is not set; run scripts/test"),
    )
}
