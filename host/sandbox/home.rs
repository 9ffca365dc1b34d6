//! A thread of its own for a spider that is in demand.
//!
//! An interpreter's working set fills a core's cache. When the calls to its one instance pass from thread to thread,
//! each takes half as long again as when they stay on one.

use std::sync::OnceLock;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinSet;

use super::instance::Subject;
use crate::middleware::{Hooks, Visit};
use crate::model::{Failure, Response};

/// The thread starts when it is first asked for.
#[derive(Default)]
pub struct Home(OnceLock<Option<Runtime>>);

impl Home {
    /// `None` if the system has no thread to give.
    pub fn thread(&self) -> Option<&Handle> {
        // Only this kind of runtime can hand its tasks to another thread while a slow call blocks.
        let start = || Builder::new_multi_thread().worker_threads(1).enable_all().build().ok();
        self.0.get_or_init(start).as_ref().map(Runtime::handle)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take().flatten() {
            runtime.shutdown_background();
        }
    }
}

/// A [`Subject`] that owns its parts, and so can go to another thread.
pub struct Travelling {
    hook: Hooks,
    visit: Visit,
    response: Option<Response>,
    failure: Option<Failure>,
}

impl Travelling {
    pub fn subject(&mut self) -> Subject<'_> {
        Subject::new(self.hook, &mut self.visit).with(self.response.as_mut(), self.failure.as_ref())
    }
}

/// Runs a call on `thread`, and puts back what it made of the subject. Dropping this cancels the call.
pub async fn run_on<T, Call>(
    thread: &Handle,
    mut subject: Subject<'_>,
    call: impl FnOnce(Travelling) -> Call,
) -> T
where
    T: Send + 'static,
    Call: Future<Output = (T, Travelling)> + Send + 'static,
{
    let travelling = Travelling {
        hook: subject.hook,
        visit: std::mem::replace(subject.visit, Visit::without_request()),
        response: subject.response.as_deref_mut().map(std::mem::take),
        failure: subject.failure.cloned(),
    };
    let mut task = JoinSet::new();
    task.spawn_on(call(travelling), thread);
    let (result, Travelling { visit, response, .. }) = task.join_all().await.remove(0);
    *subject.visit = visit;
    if let Some((place, response)) = subject.response.zip(response) {
        *place = response;
    }
    result
}
