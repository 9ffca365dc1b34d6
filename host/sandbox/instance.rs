//! One running copy of a plugin, and the calls into it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use wasmtime::component::InstancePre;
use wasmtime::{Store, UpdateDeadline};

use super::bindings::{downloader_middleware, lifecycle, pipeline, spider, spider_middleware};
use super::clock::Deadline;
use super::compile::Compiled;
use super::limits::Limits;
use super::plugin::Identity;
use super::runtime::Runtime;
use super::state::{Answer, Call, State};
use crate::middleware::{Hooks, Visit};
use crate::model::{Failure, Response};

/// A call that is shorter than this many epochs is never interrupted.
const EPOCHS_PER_TURN: u64 = 2;

/// Declares the exported interfaces, of which a plugin may lack any but `lifecycle`.
macro_rules! roles {
    ($($role:ident $name:literal),*) => {
        /// Where a component's exports are.
        pub struct Indices {
            lifecycle: lifecycle::GuestIndices,
            $($role: Option<$role::GuestIndices>,)*
        }

        /// An instance's exports.
        pub struct Exports {
            pub lifecycle: lifecycle::Guest,
            $($role: Option<$role::Guest>,)*
        }

        impl Indices {
            pub fn new(linked: &InstancePre<State>) -> wasmtime::Result<Self> {
                let exports = |name: &str| linked.component().get_export_index(None, name).is_some();
                Ok(Self {
                    lifecycle: lifecycle::GuestIndices::new(linked)?,
                    $($role: exports(concat!("crawlbox:plugin/", $name, "@0.1.0")).then(|| $role::GuestIndices::new(linked)).transpose()?,)*
                })
            }

            fn load(&self, store: &mut Store<State>, instance: &wasmtime::component::Instance) -> wasmtime::Result<Exports> {
                Ok(Exports {
                    lifecycle: self.lifecycle.load(&mut *store, instance)?,
                    $($role: self.$role.as_ref().map(|role| role.load(&mut *store, instance)).transpose()?,)*
                })
            }
        }

        impl Exports {
            $(pub fn $role(&self) -> wasmtime::Result<&$role::Guest> {
                self.$role.as_ref().ok_or_else(|| wasmtime::format_err!(concat!("it does not export crawlbox:plugin/", $name)))
            })*
        }
    };
}

roles!(spider "spider", downloader_middleware "downloader-middleware", spider_middleware "spider-middleware", pipeline "pipeline");

/// What a hook is called about.
pub struct Subject<'a> {
    pub hook: Hooks,
    pub visit: &'a mut Visit,
    pub response: Option<&'a mut Response>,
    pub failure: Option<&'a Failure>,
}

impl<'a> Subject<'a> {
    pub fn new(hook: Hooks, visit: &'a mut Visit) -> Self {
        Self { hook, visit, response: None, failure: None }
    }

    pub fn with(self, response: Option<&'a mut Response>, failure: Option<&'a Failure>) -> Self {
        Self { response, failure, ..self }
    }

    fn swap(&mut self, state: &mut State) {
        std::mem::swap(self.visit, &mut state.visit);
        if let Some(response) = &mut self.response {
            std::mem::swap(*response, &mut state.response);
        }
    }
}

/// The body of one call: it makes the handles, calls the export and reads its result.
pub trait Body<T>:
    for<'a> FnOnce(&'a Exports, &'a mut Store<State>) -> BoxFuture<'a, Answer<T>> + Send
{
}

impl<T, F> Body<T> for F where
    F: for<'a> FnOnce(&'a Exports, &'a mut Store<State>) -> BoxFuture<'a, Answer<T>> + Send
{
}

/// After any trap it must be dropped.
pub struct Instance {
    store: Store<State>,
    exports: Exports,
    deadline: Arc<Deadline>,
    /// The time that its calls have taken since this was last taken.
    pub busy: Duration,
    /// Whether `start` has been called on it.
    pub has_started: bool,
}

impl Instance {
    pub async fn new(compiled: &Compiled, plugin: Arc<Identity>) -> wasmtime::Result<Box<Self>> {
        let runtime = Runtime::get()?;
        runtime.start_clock();
        let mut store = Store::new(&runtime.engine, State::new(plugin, compiled.assets.clone())?);
        let (limits, deadline) = (*store.data().limits(), store.data().deadline.clone());
        store.limiter(|state| &mut state.meter);
        set_limits(&mut store, limits);
        store.epoch_deadline_callback(|store| {
            if store.data().deadline.has_passed() {
                return Err(store.data().limits().out_of_time());
            }
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        store.set_epoch_deadline(EPOCHS_PER_TURN);
        deadline.set(Instant::now() + limits.time);
        let instance = deadline.run(compiled.linked.instantiate_async(&mut store)).await;
        let instance = instance.ok_or_else(|| limits.out_of_time())??;
        let exports = compiled.indices.load(&mut store, &instance)?;
        Ok(Box::new(Self { store, exports, deadline, busy: Duration::ZERO, has_started: false }))
    }

    pub async fn call<T>(&mut self, subject: &mut Subject<'_>, body: impl Body<T>) -> Answer<T> {
        let began = Instant::now();
        let state = self.store.data_mut();
        subject.swap(state);
        let (has_response, failure) = (subject.response.is_some(), subject.failure.cloned());
        state.call = Call { hook: subject.hook, has_response, failure, ..Call::default() };
        self.deadline.set(began + state.limits().time);
        self.store.set_epoch_deadline(EPOCHS_PER_TURN);

        let answer = self.deadline.run(body(&self.exports, &mut self.store)).await;

        let state = self.store.data_mut();
        if !matches!(answer, Some(Ok(_))) {
            state.refund_output();
        }
        subject.swap(state);
        state.handles.clear();
        self.busy += began.elapsed();
        answer.unwrap_or_else(|| Err(state.limits().out_of_time())).map_err(|trap| {
            match state.call.trap_explanation.take() {
                Some(explanation) => trap.context(Explanation(explanation)),
                None => trap,
            }
        })
    }

    pub fn state_mut(&mut self) -> &mut State {
        self.store.data_mut()
    }

    pub fn set_limits(&mut self, limits: Limits) {
        set_limits(&mut self.store, limits);
    }
}

fn set_limits(store: &mut Store<State>, limits: Limits) {
    store.data_mut().meter.limits = limits;
    store.set_hostcall_fuel(limits.memory);
    store.set_max_component_handles(limits.handles());
}

/// What a guest said just before it trapped.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Explanation(pub String);
