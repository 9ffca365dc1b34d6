//! Connects the contract's exports to the one plugin of this component.
#![cfg_attr(not(target_family = "wasm"), allow(dead_code))]
#![allow(missing_docs, reason = "public only for the macro")]

use std::cell::RefCell;

use serde_json::{Map, Value};

use crate::bindings::crawlbox::plugin::setup::{Activation, Role};
use crate::bindings::crawlbox::plugin::{http, system};
use crate::bindings::exports::crawlbox::plugin::{
    downloader_middleware, lifecycle, pipeline, spider, spider_middleware,
};
use crate::*;

/// Makes a type the plugin of this component, in the roles that it lists: `plugin!(Shop: Spider + Pipeline);`
#[macro_export]
macro_rules! plugin {
    ($plugin:ty: $first:ident $(+ $role:ident)*) => {
        impl $crate::for_macros::Roles for $plugin {
            $crate::plugin!(@$first);
            $($crate::plugin!(@$role);)*

            fn closed(&mut self, reason: &str) -> $crate::Result {
                $crate::Plugin::close(self, reason)
            }
        }

        #[unsafe(no_mangle)]
        fn crawlbox_plugin_entry() -> $crate::for_macros::Entry {
            $crate::for_macros::Entry::of::<$plugin>(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), &[stringify!($first) $(, stringify!($role))*])
        }
    };
    (@Spider) => { $crate::plugin!(@as spider Spider); };
    (@DownloaderMiddleware) => { $crate::plugin!(@as downloader_middleware DownloaderMiddleware); };
    (@SpiderMiddleware) => { $crate::plugin!(@as spider_middleware SpiderMiddleware); };
    (@Pipeline) => { $crate::plugin!(@as pipeline Pipeline); };
    (@as $method:ident $role:ident) => {
        fn $method(&mut self) -> Option<&mut dyn $crate::$role> {
            Some(self)
        }
    };
}

pub trait Roles {
    fn closed(&mut self, reason: &str) -> Result;

    fn spider(&mut self) -> Option<&mut dyn Spider> {
        None
    }

    fn downloader_middleware(&mut self) -> Option<&mut dyn DownloaderMiddleware> {
        None
    }

    fn spider_middleware(&mut self) -> Option<&mut dyn SpiderMiddleware> {
        None
    }

    fn pipeline(&mut self) -> Option<&mut dyn Pipeline> {
        None
    }
}

type Config = Map<String, Value>;

pub struct Entry {
    description: lifecycle::Description,
    is_stateless: bool,
    open: fn(Config) -> Result<Box<dyn Roles>>,
}

impl Entry {
    pub fn of<P: Plugin + Roles>(name: &str, version: &str, roles: &[&str]) -> Self {
        let wanted_grants = P::WANTED_GRANTS.iter().map(|grant| grant.to_string()).collect();
        let open = |config| {
            let mut plugin: P = config::read(config)?;
            plugin.open()?;
            Ok(Box::new(plugin) as Box<dyn Roles>)
        };
        let description = lifecycle::Description {
            name: name.into(),
            version: version.into(),
            is_spider: roles.contains(&"Spider"),
            wanted_grants,
        };
        Self { description, is_stateless: P::STATELESS, open }
    }
}

unsafe extern "Rust" {
    safe fn crawlbox_plugin_entry() -> Entry;
}

thread_local! {
    static PLUGIN: RefCell<Option<Box<dyn Roles>>> = const { RefCell::new(None) };
}

/// Runs a hook of one role. The host calls only the roles that `open` listed.
macro_rules! with {
    ($role:ident, $hook:expr) => {
        PLUGIN.with_borrow_mut(|plugin| match plugin.as_mut().and_then(|plugin| plugin.$role()) {
            Some($role) => $hook.map_err(Error::report),
            None => Err("the plugin does not fill this role".to_owned()),
        })
    };
}

pub struct Exports;

fn open(config: &str) -> Result<Activation> {
    std::panic::set_hook(Box::new(|panic| system::explain_trap(&panic.to_string())));
    let config: Config = serde_json::from_str(config)?;
    crawl::remember_start_urls(config.get(config::START_URLS));
    let entry = crawlbox_plugin_entry();
    let mut plugin = (entry.open)(config)?;
    let activation = Activation::new();
    if entry.is_stateless {
        activation.set_stateless();
    }
    if let Some(spider) = plugin.spider() {
        spider.setup(Setup(&activation))?;
        add_part(&activation, Role::Spider, Some(Part::at(0)))?;
    }
    add_part(
        &activation,
        Role::DownloaderMiddleware,
        plugin.downloader_middleware().map(|role| role.part()),
    )?;
    add_part(&activation, Role::SpiderMiddleware, plugin.spider_middleware().map(|role| role.part()))?;
    add_part(&activation, Role::Pipeline, plugin.pipeline().map(|role| role.part()))?;
    PLUGIN.set(Some(plugin));
    Ok(activation)
}

fn add_part(activation: &Activation, role: Role, part: Option<Part>) -> Result {
    let Some(part) = part.filter(|part| !part.hooks.is_empty() || !part.default_headers.is_empty()) else {
        return Ok(());
    };
    let id = activation.add_part("", role, part.order, part.hooks);
    if let Some(statuses) = part.statuses {
        activation.only_statuses(id, &statuses);
    }
    if part.only_refreshes {
        activation.only_refreshes(id);
    }
    if let Some(keys) = &part.meta_keys {
        activation.only_with_meta(id, keys);
    }
    if part.only_requests {
        activation.only_requests(id);
    }
    if let Some(length) = part.urls_longer_than {
        activation.only_urls_longer_than(id, length);
    }
    for (name, value) in &part.default_headers {
        activation.default_header(id, name, value.as_bytes())?;
    }
    Ok(())
}

impl lifecycle::Guest for Exports {
    fn describe() -> lifecycle::Description {
        crawlbox_plugin_entry().description
    }

    fn open(config: String) -> Result<Activation, String> {
        // The reader is the operator, who wants the key and not a line of source.
        open(&config).map_err(|error| error.message)
    }

    fn close(reason: String) -> Result<(), String> {
        PLUGIN.take().map_or(Ok(()), |mut plugin| plugin.closed(&reason)).map_err(Error::report)
    }
}

impl spider::Guest for Exports {
    fn start(_: u32) -> Result<bool, String> {
        with!(spider, spider.start().map(|start| start == Start::More))
    }

    fn parse(_: u32, response: http::Response, callback: String) -> Result<(), String> {
        with!(spider, spider.parse(&response.into(), &callback))
    }

    fn on_error(_: u32, failure: http::Failure, errback: String) -> Result<(), String> {
        with!(spider, spider.on_error(&Failure(failure), &errback))
    }

    fn on_idle(_: u32) -> Result<bool, String> {
        with!(spider, spider.on_idle())
    }
}

impl From<Verdict> for downloader_middleware::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Proceed => Self::Proceed,
            Verdict::Respond(response) => Self::Respond(response.handle),
            Verdict::Reschedule(request) => Self::Reschedule(request.0),
            Verdict::Discard(reason) => Self::Discard(reason),
        }
    }
}

impl downloader_middleware::Guest for Exports {
    fn process_request(_: u32, request: http::Request) -> Result<downloader_middleware::Verdict, String> {
        with!(downloader_middleware, downloader_middleware.process_request(&Request(request)).map(Into::into))
    }

    fn process_response(_: u32, response: http::Response) -> Result<downloader_middleware::Verdict, String> {
        with!(downloader_middleware, downloader_middleware.process_response(&response.into()).map(Into::into))
    }

    fn process_exception(_: u32, failure: http::Failure) -> Result<downloader_middleware::Verdict, String> {
        with!(
            downloader_middleware,
            downloader_middleware.process_exception(&Failure(failure)).map(Into::into)
        )
    }
}

fn wrapped(requests: Vec<http::Request>) -> Vec<Request> {
    requests.into_iter().map(Request).collect()
}

fn unwrapped(requests: Vec<Request>) -> Vec<http::Request> {
    requests.into_iter().map(|request| request.0).collect()
}

impl spider_middleware::Guest for Exports {
    fn process_start_requests(_: u32, requests: Vec<http::Request>) -> Result<Vec<http::Request>, String> {
        let mut requests = wrapped(requests);
        with!(spider_middleware, spider_middleware.process_start_requests(&mut requests))?;
        Ok(unwrapped(requests))
    }

    fn process_spider_input(_: u32, response: http::Response) -> Result<Option<String>, String> {
        with!(spider_middleware, spider_middleware.process_spider_input(&response.into()))
    }

    fn process_spider_output(
        _: u32,
        origin: http::Request,
        response: Option<http::Response>,
        output: spider_middleware::Output,
    ) -> Result<spider_middleware::Output, String> {
        let (origin, response) = (Request(origin), response.map(Response::from));
        let mut output = Output { requests: wrapped(output.requests), items: output.items };
        with!(
            spider_middleware,
            spider_middleware.process_spider_output(&origin, response.as_ref(), &mut output)
        )?;
        Ok(spider_middleware::Output { requests: unwrapped(output.requests), items: output.items })
    }

    fn process_spider_exception(_: u32, failure: http::Failure) -> Result<bool, String> {
        with!(spider_middleware, spider_middleware.process_spider_exception(&Failure(failure)))
    }
}

impl pipeline::Guest for Exports {
    fn process_item(_: u32, item: String) -> Result<pipeline::ItemVerdict, String> {
        use pipeline::ItemVerdict::{Discard, Replace};
        with!(pipeline, pipeline.process_json(&item).map(|kept| kept.map_or_else(Discard, Replace)))
    }
}
