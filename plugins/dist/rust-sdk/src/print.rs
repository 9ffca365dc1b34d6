//! `println!` and its kin, sent to the log. On `wasm32-unknown-unknown` the standard ones print nothing.
//!
//! `#[macro_use] extern crate crawlbox_sdk;` puts these in their place throughout a crate.

use std::cell::RefCell;
use std::fmt::Arguments;

use crate::bindings::crawlbox::plugin::system::{Level, log};

thread_local! {
    static UNENDED: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Logs each line once it has ended.
pub fn print(arguments: Arguments) {
    // Formatted first, since a `Display` may print too.
    let text = arguments.to_string();
    UNENDED.with_borrow_mut(|unended| {
        let Some((ended, rest)) = text.rsplit_once('\n') else { return unended.push_str(&text) };
        (std::mem::replace(unended, rest.into()) + ended).lines().for_each(|line| log(Level::Info, line));
    });
}

/// Prints to the log, once the line has ended.
#[macro_export]
macro_rules! print {
    ($($format:tt)*) => { $crate::for_macros::print(format_args!($($format)*)) };
}

/// Prints a line to the log.
#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($format:tt)*) => { $crate::print!("{}\n", format_args!($($format)*)) };
}

/// The same as [`print!`].
#[macro_export]
macro_rules! eprint {
    ($($format:tt)*) => { $crate::print!($($format)*) };
}

/// The same as [`println!`].
#[macro_export]
macro_rules! eprintln {
    ($($format:tt)*) => { $crate::println!($($format)*) };
}

/// Prints an expression and its value to the log, and gives the value.
#[macro_export]
macro_rules! dbg {
    () => { $crate::println!("[{}:{}]", file!(), line!()) };
    ($value:expr $(,)?) => {
        match $value {
            value => {
                $crate::println!("[{}:{}] {} = {:?}", file!(), line!(), stringify!($value), &value);
                value
            }
        }
    };
    ($($value:expr),+ $(,)?) => { ($($crate::dbg!($value)),+) };
}
