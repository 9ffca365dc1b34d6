//! The thread that writes a crawl's feeds, so that a slow disk or reader holds up no thread of the runtime.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use tokio::sync::watch;

use super::files::BUFFER;
use super::{Destination, Replacing, Sink, push_lines};
use crate::error::Explain;
use crate::model::Item;
use crate::{Error, Result};

/// Waking the thread for each item would cost more than the item.
const INTERVAL: Duration = Duration::from_millis(20);
/// With this much waiting, the crawl waits too.
const BACKLOG: usize = 4 * BUFFER;

#[derive(Default)]
struct Inbox {
    lines: Vec<u8>,
    /// How many batches the thread has taken.
    taken: u64,
    closing: Option<Replacing>,
    error: Option<Error>,
}

#[derive(Default)]
struct Shared {
    inbox: Mutex<Inbox>,
    wake: Condvar,
}

/// The open feeds of a crawl.
pub struct Feeds {
    shared: Arc<Shared>,
    /// How many batches are written. It closes when the thread ends.
    written: watch::Receiver<u64>,
    is_durable: bool,
    is_empty: bool,
}

impl Feeds {
    /// If `is_durable`, an item is on the disk when [`Self::write`] returns.
    pub fn open(destinations: Vec<Destination>, is_durable: bool) -> Result<Self> {
        let sinks = destinations.into_iter().map(|destination| Sink::open(destination, is_durable));
        let sinks = sinks.collect::<Result<Vec<_>>>()?;
        let (progress, written) = watch::channel(0);
        let feeds = Self { shared: Arc::default(), written, is_durable, is_empty: sinks.is_empty() };
        let shared = feeds.shared.clone();
        let thread = std::thread::Builder::new().name("feeds".into());
        thread
            .spawn(move || shared.run(sinks, is_durable, &progress))
            .or_failed(|| "starting the feeds".into())?;
        Ok(feeds)
    }

    /// Waits while the feeds are behind.
    pub async fn write(&self, items: &[Item]) -> Result<()> {
        if self.is_empty || items.is_empty() {
            return Ok(());
        }
        let (batch, waiting) = {
            let mut inbox = self.shared.inbox.lock();
            inbox.error.clone().map_or(Ok(()), Err)?;
            push_lines(&mut inbox.lines, items);
            (inbox.taken + 1, inbox.lines.len())
        };
        if self.is_durable || waiting >= BUFFER {
            self.shared.wake.notify_one();
        }
        if self.is_durable || waiting >= BACKLOG {
            let is_written = self.written.clone().wait_for(|written| *written >= batch).await.is_ok();
            if !is_written {
                self.outcome()?;
                return Err(Error::Failed("the feeds were closed too early".into()));
            }
        }
        Ok(())
    }

    /// Writes what is left, and the documents.
    pub async fn close(&self, replacing: Replacing) -> Result<()> {
        self.shared.close(replacing);
        let _ = self.written.clone().wait_for(|_| false).await;
        self.outcome()
    }

    fn outcome(&self) -> Result<()> {
        self.shared.inbox.lock().error.clone().map_or(Ok(()), Err)
    }
}

impl Drop for Feeds {
    fn drop(&mut self) {
        self.shared.close(Replacing::Never);
    }
}

impl Shared {
    fn close(&self, replacing: Replacing) {
        self.inbox.lock().closing.get_or_insert(replacing);
        self.wake.notify_one();
    }

    fn run(&self, mut sinks: Vec<Sink>, is_durable: bool, progress: &watch::Sender<u64>) {
        let mut lines = Vec::new();
        let mut outcome = loop {
            let (batch, closing) = self.take(&mut lines, if is_durable { 1 } else { BUFFER });
            if let Err(error) = write_to_all(&mut sinks, &lines, is_durable) {
                break Err(error);
            }
            progress.send_replace(batch);
            if let Some(replacing) = closing {
                break Ok(replacing);
            }
        };
        for sink in sinks {
            match sink.close(outcome.clone().unwrap_or(Replacing::Never)) {
                Ok(()) | Err(Error::ReaderLeft) => {}
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        self.inbox.lock().error = outcome.err();
    }

    fn take(&self, lines: &mut Vec<u8>, enough: usize) -> (u64, Option<Replacing>) {
        let mut inbox = self.inbox.lock();
        if inbox.lines.len() < enough && inbox.closing.is_none() {
            self.wake.wait_for(&mut inbox, INTERVAL);
        }
        lines.clear();
        std::mem::swap(lines, &mut inbox.lines);
        inbox.taken += 1;
        (inbox.taken, inbox.closing)
    }
}

/// A reader that leaves ends the crawl only if no other feed is left.
fn write_to_all(sinks: &mut Vec<Sink>, lines: &[u8], must_sync: bool) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let mut outcome = Ok(());
    sinks.retain_mut(|sink| match sink.write(lines, must_sync) {
        Ok(()) => true,
        Err(Error::ReaderLeft) => false,
        Err(error) => {
            outcome = Err(error);
            true
        }
    });
    if sinks.is_empty() { Err(Error::ReaderLeft) } else { outcome }
}
