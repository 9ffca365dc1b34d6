//! Pulls the spider's start requests as the frontier has room for them.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use crate::Result;
use crate::frontier::{StartProgress, StartTurn};
use crate::middleware::{Output, StartBatch, Visit};

/// Enough to keep many hosts busy, and little enough that a list of any length costs no memory.
const QUEUE_TARGET: u64 = 50_000;
const POLL_INTERVAL: Duration = Duration::from_millis(100);

impl Engine {
    pub(super) async fn pull_start(self: Arc<Self>) -> Result<()> {
        while !self.context.control.is_ending() {
            match self.context.frontier.take_start().await? {
                StartTurn::Mine(done) => return self.run_start(done).await,
                StartTurn::Elsewhere => self.rest().await,
                StartTurn::Ended => break,
            }
        }
        Ok(())
    }

    async fn run_start(&self, done: u64) -> Result<()> {
        let mut progress = StartProgress { done, ended: false };
        let mut visit = Visit::without_request();
        let (mut position, mut last_trap) = (0, None);
        while !progress.ended && !self.context.control.is_ending() {
            if self.context.frontier.totals().queued >= QUEUE_TARGET {
                self.rest().await;
                continue;
            }
            let StartBatch { is_first, more, failure } = self.spider.start(&mut visit).await;
            position = if is_first { 0 } else { position };
            let replayed = progress.done.saturating_sub(position);
            position += (visit.output.requests.len() + visit.output.items.len()) as u64;
            skip(&mut visit.output, replayed as usize);
            progress = StartProgress { done: progress.done.max(position), ended: !more };
            if let Some(failure) = failure {
                // A trap is worth a replay, unless the last replay got no further.
                progress.ended = !failure.is_trap || last_trap.replace(progress.done) == Some(progress.done);
                self.context.report_loss(&mut visit, &failure);
            }
            let chains = self.chains.load_full();
            chains.process_start_requests(&mut visit).await;
            chains.deliver(&mut visit).await;
            visit.commit.start = Some(progress);
            self.commit(None, &mut visit).await?;
            self.context.control.wake();
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    async fn rest(&self) {
        let _ = tokio::time::timeout(POLL_INTERVAL, self.context.control.ended()).await;
    }
}

/// Drops the first outputs of a batch, counting its requests before its items.
fn skip(output: &mut Output, count: usize) {
    let requests = count.min(output.requests.len());
    output.requests.drain(..requests);
    output.items.drain(..(count - requests).min(output.items.len()));
}
