//! What the host keeps for one instance, and for the call that is running in it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use super::Assets;
use super::bindings::http;
use super::handles::{Handles, Object, dead};
use super::limits::{Deadline, Limits, MemoryMeter};
use super::log::Capture;
use super::plugin::Identity;
use super::services::{Activation, Caches};
use crate::document::{self, Budget, Shape};
use crate::engine::off_the_runtime;
use crate::middleware::{Hooks, Visit};
use crate::model::{Failure, Request, Response};

/// WASI's streams and pollables. A guest needs a handful.
const MAX_WASI_RESOURCES: usize = 1000;
const MAX_RANDOM_BYTES: u64 = 1 << 20;
/// Host work that takes longer than this starts again where it holds up no download.
const QUICK_WORK: Duration = Duration::from_millis(5);

/// The result of a host service: a trap, or else the guest's own result.
pub type Answer<T> = wasmtime::Result<Result<T, String>>;

/// What belongs to the running call.
#[derive(Default)]
pub struct Call {
    /// Empty in `describe`, `open` and `close`.
    pub hook: Hooks,
    pub has_response: bool,
    pub failure: Option<Failure>,
    /// The bytes that the host holds for it, and the bytes that it has put out.
    pub held: usize,
    pub put_out: usize,
    pub used_shape: Option<Shape>,
    pub trap_explanation: Option<String>,
}

pub struct State {
    pub plugin: Arc<Identity>,
    pub assets: Arc<Assets>,
    pub meter: MemoryMeter,
    pub deadline: Arc<Deadline>,
    /// The caller's, swapped in for the length of a call.
    pub visit: Visit,
    pub response: Response,
    pub call: Call,
    pub handles: Handles,
    pub activation: Activation,
    pub caches: Caches,
    wasi: WasiCtx,
    wasi_resources: ResourceTable,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.wasi_resources }
    }
}

impl State {
    pub fn new(plugin: Arc<Identity>, assets: Arc<Assets>) -> wasmtime::Result<Self> {
        let mut wasi = WasiCtx::builder();
        wasi.stdout(Capture::new(plugin.log.clone())).stderr(Capture::new(plugin.log.clone()));
        wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).max_random_size(MAX_RANDOM_BYTES);
        if let Some(folder) = &plugin.grants.files {
            // Under the name that the operator used, so that the paths that the operator passes work.
            wasi.preopened_dir(folder, folder.to_string_lossy(), FsPerms::ReadOnly)
                .map_err(|cause| cause.context(format!("the granted folder {}", folder.display())))?;
        }
        let mut wasi_resources = ResourceTable::new();
        wasi_resources.set_max_capacity(MAX_WASI_RESOURCES);
        let (deadline, response, call, handles, activation, caches) = Default::default();
        let (meter, visit, wasi) =
            (MemoryMeter::new(plugin.limits()), Visit::without_request(), wasi.build());
        Ok(Self {
            plugin,
            assets,
            meter,
            deadline,
            visit,
            response,
            call,
            handles,
            activation,
            caches,
            wasi,
            wasi_resources,
        })
    }

    pub fn limits(&self) -> &Limits {
        &self.meter.limits
    }

    /// Counts bytes that the host now holds for this call.
    pub fn hold(&mut self, bytes: usize) -> wasmtime::Result<()> {
        self.call.held = self.call.held.saturating_add(bytes);
        if self.call.held > self.limits().memory { Err(self.limits().out_of_memory()) } else { Ok(()) }
    }

    /// Counts bytes that leave the call as requests or items.
    pub fn put_out(&mut self, bytes: usize) -> wasmtime::Result<()> {
        self.call.put_out = self.call.put_out.saturating_add(bytes);
        if self.call.put_out > self.limits().output { Err(self.limits().too_much_output()) } else { Ok(()) }
    }

    /// A handle to something that the call has made.
    pub fn add<T: 'static>(&mut self, object: Object, weight: usize) -> wasmtime::Result<Resource<T>> {
        self.hold(weight + Handles::ENTRY_SIZE)?;
        Ok(self.handles.add(object, weight))
    }

    /// A handle to what the hook was called about.
    pub fn in_hand<T: 'static>(&mut self) -> Resource<T> {
        self.handles.add(Object::InHand, 0)
    }

    /// Takes what is behind a handle that the guest has given up.
    pub fn release<T: 'static>(&mut self, handle: Resource<T>) -> Object {
        let (object, weight) = self.handles.take(&handle);
        self.call.held -= weight;
        object
    }

    pub fn add_request(&mut self, request: Request) -> wasmtime::Result<Resource<http::Request>> {
        let weight = request.weight() + request.url().as_str().len();
        self.add(Object::Request(request.into()), weight)
    }

    pub fn request(&self, handle: &Resource<http::Request>) -> wasmtime::Result<&Request> {
        match self.handles.get(handle)? {
            Object::InHand => Ok(&self.visit.request),
            Object::Request(request) => Ok(request),
            _ => Err(dead()),
        }
    }

    /// A request that is about to grow by at most `growth` bytes.
    pub fn request_mut(
        &mut self,
        handle: &Resource<http::Request>,
        growth: usize,
    ) -> wasmtime::Result<&mut Request> {
        self.hold(growth)?;
        match self.handles.get_mut(handle)? {
            Object::InHand => Ok(&mut self.visit.request),
            Object::Request(request) => Ok(request),
            _ => Err(dead()),
        }
    }

    /// A request that leaves the call. For the one in hand, that is a copy.
    pub fn take_request(&mut self, handle: Resource<http::Request>) -> wasmtime::Result<Request> {
        match self.release(handle) {
            Object::InHand => {
                let mut copy = self.visit.request.copy();
                copy.dedupe = self.visit.request.dedupe;
                Ok(copy)
            }
            Object::Request(request) => Ok(*request),
            _ => Err(dead()),
        }
    }

    pub fn response(&self, handle: &Resource<http::Response>) -> wasmtime::Result<&Response> {
        match self.handles.get(handle)? {
            Object::InHand => Ok(&self.response),
            Object::Response(response) => Ok(response),
            _ => Err(dead()),
        }
    }

    /// A response that is about to grow by at most `growth` bytes.
    pub fn response_mut(
        &mut self,
        handle: &Resource<http::Response>,
        growth: usize,
    ) -> wasmtime::Result<&mut Response> {
        self.hold(growth)?;
        match self.handles.get_mut(handle)? {
            Object::InHand => Ok(self.response.hand_to_plugin()),
            Object::Response(response) => Ok(response),
            _ => Err(dead()),
        }
    }

    /// Does work on a document within what is left of the call's time and memory. `work` may run twice.
    pub fn budgeted<T>(&self, mut work: impl FnMut(&mut Budget) -> Result<T, document::Error>) -> Answer<T> {
        let now = Instant::now();
        let deadline = self.deadline.get().unwrap_or(now);
        let bytes = self.limits().memory.saturating_sub(self.call.held);
        let mut done = work(&mut Budget::new(deadline.min(now + QUICK_WORK), bytes));
        if matches!(done, Err(document::Error::OutOfTime)) {
            done = off_the_runtime(|| work(&mut Budget::new(deadline, bytes)));
        }
        match done {
            Err(document::Error::OutOfTime) => Err(self.limits().out_of_time()),
            Err(document::Error::OutOfMemory) => Err(self.limits().out_of_memory()),
            other => Ok(other.map_err(|error| error.to_string())),
        }
    }
}
