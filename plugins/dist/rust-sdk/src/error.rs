//! The error that hooks return.

use std::fmt::{Debug, Display, Formatter};
use std::panic::Location;

/// Any error, with the place in the plugin where `?` met it.
pub struct Error {
    pub(crate) message: String,
    place: &'static Location<'static>,
}

/// What hooks return.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

impl<E: Display> From<E> for Error {
    #[track_caller]
    fn from(cause: E) -> Self {
        Self { message: cause.to_string(), place: Location::caller() }
    }
}

impl Error {
    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn report(self) -> String {
        format!("{self:?}")
    }
}

impl Debug for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} (at {}:{})", self.message, self.place.file(), self.place.line())
    }
}

/// Returns an error with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::Error::from(format!($($format)*))) };
}
