//! Keeps the workers in step.

use std::task::Poll;

/// Goes to the back of this thread's queue, between two stages of a request's way.
///
/// The code of the whole way is larger than a core's caches, and the code of one stage is not. When every worker
/// that is ready runs a stage before any runs the next, a page takes far less CPU. `yield_now` does the
/// same, but also polls the sockets each time.
pub async fn next_stage() {
    let mut has_waited = false;
    std::future::poll_fn(|task| {
        if std::mem::replace(&mut has_waited, true) {
            return Poll::Ready(());
        }
        task.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
