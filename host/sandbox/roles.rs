//! A part of a Wasm plugin, in each of the four roles.

use std::sync::Arc;

use async_trait::async_trait;
use wasmtime::component::Resource;

use super::bindings::setup::Role;
use super::bindings::{downloader_middleware, http, pipeline, spider_middleware};
use super::handles::{Object, dead};
use super::instance::Subject;
use super::log::clipped;
use super::plugin::Plugin;
use super::services::{DeclaredPart, item_weight};
use super::state::{Answer, State};
use crate::middleware::*;
use crate::model::{Failure, FailureKind, Item, Name, Request, Response, header_bytes};

struct WasmPart {
    plugin: Arc<Plugin>,
    id: u32,
    hooks: Hooks,
    only_requests: bool,
}

/// A plugin's middlewares and pipelines, and its first spider with that part's name.
type Bound = (Vec<Part>, Option<(Name, Arc<dyn Spider>)>);

pub fn bind(plugin: &Arc<Plugin>, declared: Vec<DeclaredPart>) -> Bound {
    let (mut parts, mut spider) = (Vec::new(), None);
    for (id, DeclaredPart { name, role, order, trigger }) in (0..).zip(declared) {
        let part = Arc::new(WasmPart {
            plugin: plugin.clone(),
            id,
            hooks: trigger.hooks,
            only_requests: trigger.only_requests,
        });
        let handler = match role {
            Role::DownloaderMiddleware => Handler::Downloader(part),
            Role::SpiderMiddleware => Handler::Spider(part),
            Role::Pipeline => Handler::Pipeline(part),
            Role::Spider => {
                spider.get_or_insert((name, part as Arc<dyn Spider>));
                continue;
            }
        };
        parts.push(Part { name, order, trigger, handler });
    }
    (parts, spider)
}

/// The closure that [`Plugin::call`] takes.
macro_rules! body {
    (|$exports:ident, $store:ident| $body:expr) => {
        move |$exports, $store| Box::pin(async move { $body })
    };
}

#[async_trait]
impl Spider for WasmPart {
    async fn start(&self, visit: &mut Visit) -> StartBatch {
        if !self.hooks.contains(Hooks::START) {
            return StartBatch { is_first: true, more: false, failure: None };
        }
        let (id, turn) = (self.id, self.plugin.turn(0).await);
        let is_first = turn.is_first_start();
        let subject = Subject::new(Hooks::START, visit);
        let more = self
            .plugin
            .call_in(turn, subject, body!(|exports, store| exports.spider()?.call_start(store, id).await))
            .await;
        StartBatch { is_first, more: more == Ok(true), failure: more.err() }
    }

    async fn parse(&self, visit: &mut Visit, response: &mut Response) -> Result<(), Failure> {
        if !self.hooks.contains(Hooks::PARSE) {
            return Ok(());
        }
        let (id, callback) = (self.id, visit.request.callback.clone());
        let subject = Subject::new(Hooks::PARSE, visit).with(Some(response), None);
        self.plugin
            .call(
                subject,
                body!(|exports, store| {
                    let response = store.data_mut().in_hand();
                    let parsed = exports.spider()?.call_parse(&mut *store, id, response, &callback).await;
                    store.data().plugin.context.tree_habit.note(store.data().call.used_shape);
                    parsed
                }),
            )
            .await
    }

    async fn on_error(
        &self,
        visit: &mut Visit,
        response: Option<&mut Response>,
        failure: &Failure,
    ) -> Result<bool, Failure> {
        if !self.hooks.contains(Hooks::ON_ERROR) {
            return Ok(false);
        }
        let (id, errback) = (self.id, visit.request.errback.clone());
        let subject = Subject::new(Hooks::ON_ERROR, visit).with(response, Some(failure));
        self.plugin
            .call(
                subject,
                body!(|exports, store| {
                    let failure = store.data_mut().in_hand();
                    Ok(exports.spider()?.call_on_error(store, id, failure, &errback).await?.map(|()| true))
                }),
            )
            .await
    }

    async fn on_idle(&self, visit: &mut Visit) -> Result<bool, Failure> {
        if !self.hooks.contains(Hooks::ON_IDLE) {
            return Ok(false);
        }
        let (id, subject) = (self.id, Subject::new(Hooks::ON_IDLE, visit));
        self.plugin
            .call(subject, body!(|exports, store| exports.spider()?.call_on_idle(store, id).await))
            .await
    }
}

impl WasmPart {
    async fn verdict(&self, subject: Subject<'_>) -> Verdict {
        let (id, hook) = (self.id, subject.hook);
        let verdict = self.plugin.call(
            subject,
            body!(|exports, store| {
                let (guest, state) = (exports.downloader_middleware()?, store.data_mut());
                let verdict = if hook == Hooks::PROCESS_REQUEST {
                    let request = state.in_hand();
                    guest.call_process_request(&mut *store, id, request).await?
                } else if hook == Hooks::PROCESS_RESPONSE {
                    let response = state.in_hand();
                    guest.call_process_response(&mut *store, id, response).await?
                } else {
                    let failure = state.in_hand();
                    guest.call_process_exception(&mut *store, id, failure).await?
                };
                match verdict {
                    Ok(verdict) => store.data_mut().read_verdict(verdict).map(Ok),
                    Err(error) => Ok(Err(error)),
                }
            }),
        );
        verdict.await.unwrap_or_else(Verdict::Fail)
    }
}

#[async_trait]
impl DownloaderMiddleware for WasmPart {
    async fn process_request(&self, visit: &mut Visit) -> Verdict {
        self.verdict(Subject::new(Hooks::PROCESS_REQUEST, visit)).await
    }

    async fn process_response(&self, visit: &mut Visit, response: &mut Response) -> Verdict {
        self.verdict(Subject::new(Hooks::PROCESS_RESPONSE, visit).with(Some(response), None)).await
    }

    async fn process_exception(&self, visit: &mut Visit, failure: &Failure) -> Verdict {
        self.verdict(Subject::new(Hooks::PROCESS_EXCEPTION, visit).with(None, Some(failure))).await
    }
}

#[async_trait]
impl SpiderMiddleware for WasmPart {
    async fn process_start_requests(&self, visit: &mut Visit) -> Result<(), Failure> {
        let id = self.id;
        self.plugin
            .call(
                Subject::new(Hooks::PROCESS_START_REQUESTS, visit),
                body!(|exports, store| {
                    let requests = store.data_mut().lend_requests();
                    match exports
                        .spider_middleware()?
                        .call_process_start_requests(&mut *store, id, &requests)
                        .await?
                    {
                        Ok(kept) => store.data_mut().keep_requests(kept).map(Ok),
                        Err(error) => Ok(Err(error)),
                    }
                }),
            )
            .await
    }

    async fn process_input(&self, visit: &mut Visit, response: &mut Response) -> Result<(), Failure> {
        let (id, subject) =
            (self.id, Subject::new(Hooks::PROCESS_SPIDER_INPUT, visit).with(Some(response), None));
        let rejection = self.plugin.call(
            subject,
            body!(|exports, store| {
                let response = store.data_mut().in_hand();
                exports.spider_middleware()?.call_process_spider_input(store, id, response).await
            }),
        );
        rejection.await?.map_or(Ok(()), |reason| Err(Failure::new(FailureKind::Rejected, clipped(&reason))))
    }

    async fn process_output(
        &self,
        visit: &mut Visit,
        response: Option<&mut Response>,
    ) -> Result<(), Failure> {
        let (id, only_requests) = (self.id, self.only_requests);
        let subject = Subject::new(Hooks::PROCESS_SPIDER_OUTPUT, visit).with(response, None);
        self.plugin
            .call(
                subject,
                body!(|exports, store| {
                    let state = store.data_mut();
                    let (origin, response) =
                        (state.in_hand(), state.call.has_response.then(|| state.in_hand()));
                    let items: Vec<_> = if only_requests {
                        Vec::new()
                    } else {
                        state.visit.output.items.drain(..).map(String::from).collect()
                    };
                    let output = spider_middleware::Output { requests: state.lend_requests(), items };
                    let guest = exports.spider_middleware()?;
                    let kept = match guest
                        .call_process_spider_output(&mut *store, id, origin, response, &output)
                        .await?
                    {
                        Ok(kept) => kept,
                        Err(error) => return Ok(Err(error)),
                    };
                    let state = store.data_mut();
                    state.keep_requests(kept.requests)?;
                    state.keep_items(kept.items, &output.items)
                }),
            )
            .await
    }

    async fn process_exception(
        &self,
        visit: &mut Visit,
        response: Option<&mut Response>,
        failure: &Failure,
    ) -> Result<bool, Failure> {
        let (id, subject) =
            (self.id, Subject::new(Hooks::PROCESS_SPIDER_EXCEPTION, visit).with(response, Some(failure)));
        self.plugin
            .call(
                subject,
                body!(|exports, store| {
                    let failure = store.data_mut().in_hand();
                    exports.spider_middleware()?.call_process_spider_exception(store, id, failure).await
                }),
            )
            .await
    }
}

#[async_trait]
impl Pipeline for WasmPart {
    async fn process_item(&self, visit: &mut Visit, item: Item) -> Result<Item, Failure> {
        let id = self.id;
        self.plugin
            .call(
                Subject::new(Hooks::PROCESS_ITEM, visit),
                body!(|exports, store| {
                    Ok(
                        match exports
                            .pipeline()?
                            .call_process_item(&mut *store, id, &item.as_json().to_owned())
                            .await?
                        {
                            Ok(pipeline::ItemVerdict::Keep) => Ok(Ok(item)),
                            Ok(pipeline::ItemVerdict::Replace(json)) => {
                                store.data_mut().put_out(json.len().saturating_sub(item.as_json().len()))?;
                                store.data().read_item(json)?.map(Ok)
                            }
                            Ok(pipeline::ItemVerdict::Discard(reason)) => {
                                Ok(Err(Failure::new(FailureKind::Dropped, clipped(&reason))))
                            }
                            Err(error) => Err(error),
                        },
                    )
                }),
            )
            .await?
    }
}

impl State {
    fn read_verdict(&mut self, verdict: downloader_middleware::Verdict) -> wasmtime::Result<Verdict> {
        use downloader_middleware::Verdict::*;
        Ok(match verdict {
            Proceed => Verdict::Proceed,
            Respond(response) => match self.release(response) {
                Object::InHand => Verdict::Proceed,
                Object::Response(response) => {
                    self.keep(response.body().len() + header_bytes(response.headers()))?;
                    Verdict::Respond(response)
                }
                _ => return Err(dead()),
            },
            Reschedule(request) => Verdict::Reschedule(self.take_output_request(request)?.into()),
            Discard(reason) => Verdict::Fail(Failure::new(FailureKind::Dropped, clipped(&reason))),
        })
    }

    /// Hands the requests of the output to the guest. They are not of its making, so it is not charged.
    fn lend_requests(&mut self) -> Vec<Resource<http::Request>> {
        let lend = |request: Request| self.handles.add(Object::Request(request.into()), 0);
        self.visit.output.requests.drain(..).map(lend).collect()
    }

    /// Puts the requests that the guest kept before any that it scheduled. Those that it was lent are not its output.
    fn keep_requests(&mut self, kept: Vec<Resource<http::Request>>) -> wasmtime::Result<()> {
        let scheduled = self.visit.output.requests.len();
        for handle in kept {
            let is_new =
                self.handles.weight(&handle) > 0 || matches!(self.handles.get(&handle)?, Object::InHand);
            let request = if is_new { self.take_output_request(handle)? } else { self.take_request(handle)? };
            self.visit.output.requests.push(request);
        }
        self.visit.output.requests.rotate_left(scheduled);
        Ok(())
    }

    /// Takes the items that the guest kept. Only what they have grown by counts as its output.
    fn keep_items(&mut self, kept: Vec<String>, lent: &[String]) -> Answer<()> {
        let weight = |items: &[String]| items.iter().map(|json| item_weight(json)).sum::<usize>();
        self.put_out(weight(&kept).saturating_sub(weight(lent)))?;
        for json in kept {
            match self.read_item(json)? {
                Ok(item) => self.visit.output.items.push(item),
                Err(error) => return Ok(Err(error)),
            }
        }
        Ok(Ok(()))
    }
}
