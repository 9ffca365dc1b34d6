//! The parts of all plugins, in order.

use std::sync::Arc;

use super::{
    DownloaderMiddleware, Handler, Hooks, Loaded, Origin, Pipeline, SpiderMiddleware, Trigger, Visit,
};
use crate::engine::Context;
use crate::frontier::counter;
use crate::model::{FailureKind, Name, Response};

/// A part at its place in a chain.
pub struct Stage<H: ?Sized> {
    /// The plugin's name, and after a dot the part's if it has one.
    pub name: Name,
    /// Its plugin's index in [`Chains::plugins`].
    pub plugin: usize,
    /// Its place.
    pub order: i32,
    /// When it is called.
    pub trigger: Trigger,
    pub(super) is_stock: bool,
    pub(super) handler: Arc<H>,
}

impl<H: ?Sized> Stage<H> {
    pub(super) fn uses(&self, hook: Hooks) -> bool {
        self.trigger.hooks.contains(hook)
    }

    pub(super) fn wants_status_of(&self, response: &Response) -> bool {
        self.trigger
            .statuses
            .as_ref()
            .is_none_or(|wanted| wanted.binary_search(&response.status.as_u16()).is_ok())
    }
}

/// The three chains, each from low order to high. A request keeps the chains that it started with.
pub struct Chains {
    /// Every plugin that is open, the spider and the idle ones included.
    pub plugins: Vec<Arc<Loaded>>,
    /// The downloader middlewares.
    pub downloader: Vec<Stage<dyn DownloaderMiddleware>>,
    /// The spider middlewares.
    pub spider: Vec<Stage<dyn SpiderMiddleware>>,
    /// The item pipelines.
    pub pipelines: Vec<Stage<dyn Pipeline>>,
    pub(super) context: Arc<Context>,
}

impl Chains {
    /// Sorts the parts of these plugins by order. Equals keep the order that they are given in.
    pub fn new(context: Arc<Context>, plugins: Vec<Arc<Loaded>>) -> Self {
        let (mut downloader, mut spider, mut pipelines) = (Vec::new(), Vec::new(), Vec::new());
        let parts = plugins.iter().enumerate().flat_map(|(index, plugin)| {
            plugin.parts.iter().map(move |part| (plugin.order.unwrap_or(part.order), index, plugin, part))
        });
        let mut parts: Vec<_> = parts.collect();
        parts.sort_by_key(|(order, ..)| *order);
        for (order, index, plugin, part) in parts {
            macro_rules! stage {
                ($handler:expr) => {
                    Stage {
                        name: if part.name.is_empty() {
                            plugin.name.clone()
                        } else {
                            format!("{}.{}", plugin.name, part.name).into()
                        },
                        plugin: index,
                        order,
                        trigger: part.trigger.clone(),
                        is_stock: !matches!(plugin.origin, Origin::File(_)),
                        handler: $handler.clone(),
                    }
                };
            }
            match &part.handler {
                Handler::Downloader(handler) => downloader.push(stage!(handler)),
                Handler::Spider(handler) => spider.push(stage!(handler)),
                Handler::Pipeline(handler) => pipelines.push(stage!(handler)),
            }
        }
        Self { plugins, downloader, spider, pipelines, context }
    }

    /// Moves the output to the commit: its items through the pipelines, and its requests as they are.
    pub async fn deliver(&self, visit: &mut Visit) {
        let mut items = std::mem::take(&mut visit.output.items);
        let before = visit.commit.items.len();
        'items: for mut item in items.drain(..) {
            for stage in &self.pipelines {
                item = match stage.handler.process_item(visit, item).await {
                    Ok(item) => item,
                    Err(failure) if failure.kind == FailureKind::Dropped => {
                        visit.commit.counts.add("item_dropped_count", 1);
                        let example = || format!("{} ({failure})", visit.request.url());
                        self.context.reasons.skipped(&format!("items dropped by {}", stage.name), 1, example);
                        continue 'items;
                    }
                    Err(failure) => {
                        self.context.report_loss(visit, &failure);
                        continue 'items;
                    }
                };
            }
            visit.commit.items.push(item);
        }
        visit.output.items = items;
        visit.commit.counts.add(counter::ITEMS, visit.commit.items.len() - before);
        visit.commit.requests.append(&mut visit.output.requests);
    }
}
