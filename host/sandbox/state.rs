//! What the host keeps for one instance, and for the call that is running in it.

use std::cell::Cell;
use std::sync::Arc;

use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use super::Assets;
use super::bindings::http;
use super::clock::Deadline;
use super::handles::{Handles, Object, dead};
use super::limits::{Limits, MemoryMeter};
use super::log::Capture;
use super::plugin::Identity;
use super::services::{Activation, Caches};
use crate::document::Shape;
use crate::middleware::{Hooks, Visit};
use crate::model::{Failure, Request, Response};

/// WASI's streams and pollables. A guest needs a handful, and each may be a file descriptor of the host's.
const MAX_WASI_RESOURCES: usize = 128;
const MAX_RANDOM_BYTES: u64 = 1 << 20;
/// Requests are weighed again once a call has added this much to them, and whenever one is put out.
const UNWEIGHED_GROWTH: usize = 16 << 10;

/// The result of a host service: a trap, or else the guest's own result.
pub type Answer<T> = wasmtime::Result<Result<T, String>>;

/// How far an instance has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// A spider that is not the target gets no further, so nothing that it does here may touch the crawl.
    Describing,
    Opening,
    Open,
}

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
    /// What it has added to requests since one was last weighed.
    pub growth: usize,
    pub used_shape: Option<Shape>,
    pub trap_explanation: Option<String>,
}

pub struct State {
    pub plugin: Arc<Identity>,
    pub assets: Arc<Assets>,
    pub meter: MemoryMeter,
    pub deadline: Arc<Deadline>,
    /// The epoch in which a service last read the clock.
    pub checked_epoch: Cell<u32>,
    pub phase: Phase,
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
            checked_epoch: Cell::new(0),
            phase: Phase::Describing,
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

    /// Traps unless the plugin has been let into the crawl.
    pub fn check_admitted(&self) -> wasmtime::Result<()> {
        wasmtime::ensure!(self.phase != Phase::Describing, "it may not act on the crawl before it is opened");
        self.check_time()
    }

    /// What is behind a handle.
    pub fn object<T: 'static>(&self, handle: &Resource<T>) -> wasmtime::Result<&Object> {
        self.check_time()?;
        self.handles.get(handle)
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
        let weight = self.weigh(&request)?;
        self.add(Object::Request(request.into()), weight)
    }

    pub fn request(&self, handle: &Resource<http::Request>) -> wasmtime::Result<&Request> {
        match self.object(handle)? {
            Object::InHand => Ok(&self.visit.request),
            Object::Request(request) => Ok(request),
            _ => Err(dead()),
        }
    }

    /// A request, for a change that adds nothing to it.
    pub fn request_mut(&mut self, handle: &Resource<http::Request>) -> wasmtime::Result<&mut Request> {
        self.check_time()?;
        match self.handles.get_mut(handle)? {
            Object::InHand => Ok(&mut self.visit.request),
            Object::Request(request) => Ok(request),
            _ => Err(dead()),
        }
    }

    /// Makes a change that adds at most `growth` bytes to a request.
    pub fn grow_request<T>(
        &mut self,
        handle: &Resource<http::Request>,
        growth: usize,
        change: impl FnOnce(&mut Request) -> T,
    ) -> wasmtime::Result<T> {
        if growth > self.limits().request {
            return Err(self.limits().too_large_request());
        }
        // A request that was lent, or is in hand, is not weighed as output.
        if self.handles.weight(handle) == 0 {
            self.keep(growth)?
        } else {
            self.hold(growth)?
        }
        let changed = change(self.request_mut(handle)?);
        self.call.growth += growth;
        if self.call.growth > UNWEIGHED_GROWTH {
            self.call.growth = 0;
            self.weigh(self.request(handle)?)?;
        }
        Ok(changed)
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
        match self.object(handle)? {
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
        self.keep(growth)?;
        match self.handles.get_mut(handle)? {
            Object::InHand => Ok(self.response.hand_to_plugin()),
            Object::Response(response) => Ok(response),
            _ => Err(dead()),
        }
    }
}
