//! What can stop a crawl from starting or going on.

/// An error that ends a command. One that costs a single request is a [`Failure`](crate::model::Failure).
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// A wrong flag, setting, target or plugin file. Nothing was fetched.
    #[error("{0}")]
    Usage(String),
    /// Something that the crawl depends on broke, such as a feed or the job's store.
    #[error("{0}")]
    Failed(String),
    /// Whoever was reading the items has enough, as `head` does. This is no fault.
    #[error("the reader of the items has left")]
    ReaderLeft,
}

/// The result of anything that can end a command.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The exit code of the command line for this error.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            Self::Failed(_) => 1,
            Self::ReaderLeft => 0,
        }
    }
}

/// Turns a foreign error into an [`Error`] that says what was being done.
pub(crate) trait Explain<T> {
    fn or_usage(self, doing: impl FnOnce() -> String) -> Result<T>;
    fn or_failed(self, doing: impl FnOnce() -> String) -> Result<T>;
}

impl<T, E: std::fmt::Display> Explain<T> for std::result::Result<T, E> {
    fn or_usage(self, doing: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|cause| Error::Usage(format!("{}: {cause:#}", doing())))
    }

    fn or_failed(self, doing: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|cause| Error::Failed(format!("{}: {cause:#}", doing())))
    }
}
