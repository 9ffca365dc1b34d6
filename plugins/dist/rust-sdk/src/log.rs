//! Logging under the plugin's name.

#[doc(hidden)]
#[macro_export]
macro_rules! log_at {
    ($level:ident, $($format:tt)*) => {
        if $crate::for_macros::log_enabled($crate::for_macros::Level::$level) {
            $crate::for_macros::log($crate::for_macros::Level::$level, &format!($($format)*))
        }
    };
}

/// Logs a detail.
#[macro_export]
macro_rules! debug {
    ($($format:tt)*) => { $crate::log_at!(Debug, $($format)*) };
}

/// Logs a message.
#[macro_export]
macro_rules! info {
    ($($format:tt)*) => { $crate::log_at!(Info, $($format)*) };
}

/// Logs a warning.
#[macro_export]
macro_rules! warning {
    ($($format:tt)*) => { $crate::log_at!(Warning, $($format)*) };
}

/// Logs an error.
#[macro_export]
macro_rules! error {
    ($($format:tt)*) => { $crate::log_at!(Error, $($format)*) };
}
