//! What the handles of the running call stand for.

use std::sync::Arc;

use wasmtime::component::Resource;

use crate::document::{Document, Shape, Tree};
use crate::model::{Request, Response};

/// The thing behind a handle.
pub enum Object {
    /// The request, response or failure that the hook was called about, or the answer to `open`.
    InHand,
    Request(Box<Request>),
    Response(Box<Response>),
    Document(Arc<Document>, Shape),
    Tree(Box<Tree>),
    /// The guest has dropped it or given it back.
    Gone,
}

/// Handles are numbered on from call to call, so one from an earlier call names nothing in this one.
#[derive(Default)]
pub struct Handles {
    first: u32,
    /// Each with the memory that is given back when it is dropped.
    objects: Vec<(Object, usize)>,
}

/// More entries than a usual call makes are not kept for the next.
const KEPT_CAPACITY: usize = 1024;

impl Handles {
    pub const ENTRY_SIZE: usize = size_of::<(Object, usize)>();

    pub fn add<T: 'static>(&mut self, object: Object, weight: usize) -> Resource<T> {
        self.objects.push((object, weight));
        Resource::new_own(self.first.wrapping_add(self.objects.len() as u32 - 1))
    }

    pub fn get<T: 'static>(&self, handle: &Resource<T>) -> wasmtime::Result<&Object> {
        self.objects
            .get(handle.rep().wrapping_sub(self.first) as usize)
            .map(|(object, _)| object)
            .ok_or_else(dead)
    }

    pub fn get_mut<T: 'static>(&mut self, handle: &Resource<T>) -> wasmtime::Result<&mut Object> {
        self.entry(handle).map(|(object, _)| object).ok_or_else(dead)
    }

    pub fn weight<T: 'static>(&mut self, handle: &Resource<T>) -> usize {
        self.entry(handle).map_or_default(|(_, weight)| *weight)
    }

    pub fn take<T: 'static>(&mut self, handle: &Resource<T>) -> (Object, usize) {
        self.entry(handle).map_or((Object::Gone, 0), |entry| std::mem::replace(entry, (Object::Gone, 0)))
    }

    fn entry<T: 'static>(&mut self, handle: &Resource<T>) -> Option<&mut (Object, usize)> {
        self.objects.get_mut(handle.rep().wrapping_sub(self.first) as usize)
    }

    /// Frees everything, at the end of a call.
    pub fn clear(&mut self) {
        self.first = self.first.wrapping_add(self.objects.len() as u32);
        self.objects.clear();
        self.objects.shrink_to(KEPT_CAPACITY);
    }
}

pub fn dead() -> wasmtime::Error {
    wasmtime::format_err!(
        "it used a handle from an earlier call; keep the values, not the request or response"
    )
}
