//! How a crawl is told to end, and how its idle workers are woken.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::{Notify, watch};

use crate::Error;

/// Why a crawl ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// Nothing was left to do.
    Finished,
    /// A budget was reached.
    Budget {
        /// Scrapy's name for it, such as `closespider_pagecount`.
        reason: &'static str,
        /// The setting that holds it.
        setting: &'static str,
    },
    /// A plugin, or the reader of the items, stopped it for this reason.
    Stopped(String),
    /// The operator stopped it.
    Interrupted,
    /// It could not go on.
    Failed(String),
}

impl Ending {
    /// What `close` and the `finish_reason` counter are given.
    pub fn reason(&self) -> &str {
        match self {
            Self::Finished => "finished",
            Self::Budget { reason, .. } => reason,
            Self::Stopped(reason) => reason,
            Self::Interrupted => "shutdown",
            Self::Failed(_) => "failed",
        }
    }
}

/// The switches of a running crawl.
#[derive(Default)]
pub struct Control {
    ending: watch::Sender<Option<Ending>>,
    is_aborted: watch::Sender<bool>,
    /// A copy that each request can read without a lock.
    is_ending: AtomicBool,
    wake: Notify,
}

impl Control {
    /// Ends the crawl once the requests in flight are done. The first reason stands, unless it then fails.
    pub fn end(&self, ending: Ending) {
        self.ending.send_modify(|held| match (&held, &ending) {
            (Some(Ending::Failed(_)), _) => {}
            (None, _) | (_, Ending::Failed(_)) => *held = Some(ending),
            _ => {}
        });
        self.is_ending.store(true, Ordering::SeqCst);
        self.wake();
    }

    /// Ends the crawl at once, and abandons the requests in flight. A job fetches them when it is resumed.
    pub fn abort(&self, ending: Ending) {
        self.end(ending);
        self.is_aborted.send_replace(true);
    }

    /// Aborts the crawl because of an error.
    pub fn fail(&self, error: Error) {
        self.abort(match error {
            Error::ReaderLeft => Ending::Stopped("reader_left".into()),
            error => Ending::Failed(error.to_string()),
        });
    }

    /// Whether no further request is to be started.
    pub fn is_ending(&self) -> bool {
        self.is_ending.load(Ordering::SeqCst)
    }

    /// Whether an error has stopped the crawl.
    pub fn has_failed(&self) -> bool {
        self.is_ending() && matches!(self.ending(), Some(Ending::Failed(_)))
    }

    /// Why the crawl is ending, if it is.
    pub fn ending(&self) -> Option<Ending> {
        self.ending.borrow().clone()
    }

    /// Waits until the crawl is ending.
    pub async fn ended(&self) {
        let _ = self.ending.subscribe().wait_for(Option::is_some).await;
    }

    pub(super) async fn aborted(&self) {
        let _ = self.is_aborted.subscribe().wait_for(|is_aborted| *is_aborted).await;
    }

    /// Has an idle worker look at the frontier again.
    pub fn wake(&self) {
        self.wake.notify_one();
    }

    pub(super) async fn woken(&self, latest: Option<Duration>) {
        match latest {
            Some(latest) => drop(tokio::time::timeout(latest, self.wake.notified()).await),
            None => self.wake.notified().await,
        }
    }
}
