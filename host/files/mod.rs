//! The pipeline that downloads an item's `file_urls` and `image_urls`.

mod download;
mod folder;
mod slots;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::{StreamExt, stream};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::Result;
use crate::config::table::output;
use crate::engine::Context;
use crate::error::Explain;
use crate::frontier::Commit;
use crate::middleware::native::Opened;
use crate::middleware::{Handler, Hooks, Part, Pipeline, Visit};
use crate::model::{Failure, FailureKind, Item, Request, parse_web_url};
use download::{Downloads, Wanted};
use folder::Folder;

/// Where Scrapy's documentation puts it: before a project's own pipelines, which then see the paths.
const ORDER: i32 = 1;
/// The files of one item that are under way at once.
const AT_ONCE: usize = 16;

/// The fields of an item that belong to files, or to images.
struct Kind {
    urls: &'static str,
    results: &'static str,
    errors: &'static str,
    is_image: bool,
}

const FILES: Kind = Kind { urls: "file_urls", results: "files", errors: "file_errors", is_image: false };
const IMAGES: Kind = Kind { urls: "image_urls", results: "images", errors: "image_errors", is_image: true };

struct Files {
    context: Arc<Context>,
    downloads: Downloads,
    kinds: [(Kind, Folder); 2],
}

/// Opens the folders that the settings name, if they name any.
pub async fn open(context: Arc<Context>) -> Result<Opened> {
    let settings = context.settings();
    let (files, images) = (settings.get(&output::FILES_STORE), settings.get(&output::IMAGES_STORE));
    let Some((files, images)) = files.clone().or(images.clone()).zip(images.or(files)) else {
        return Ok(Opened::default());
    };
    let folder = |path: PathBuf| Folder::open(&path).or_usage(|| format!("the folder {}", path.display()));
    let kinds = [(FILES, folder(files)?), (IMAGES, folder(images)?)];
    let pipeline = Arc::new(Files { downloads: Downloads::new(context.clone()), context, kinds });
    let parts = vec![Part::new(ORDER, Hooks::PROCESS_ITEM, Handler::Pipeline(pipeline))];
    Ok(Opened { parts, lifecycle: None })
}

impl Files {
    /// The entry for the item's results or for its errors, and what is to be committed with it.
    async fn fetch(
        &self,
        (kind, folder): &(Kind, Folder),
        written: Value,
        page: &Request,
    ) -> (Result<Value, Value>, Commit) {
        let mut visit = Visit::new(page.clone());
        let url = written.as_str().ok_or_else(|| format!("{} must hold URLs as text", kind.urls));
        let (shown, outcome) = match url.and_then(|url| parse_web_url(url, Some(page.url()))) {
            Ok(mut url) => {
                url.set_fragment(None);
                let shown = Request::new(url.clone()).url().as_str().into();
                let wanted = Wanted { url, is_image: kind.is_image, folder, page };
                (shown, self.downloads.get(&wanted, &mut visit).await)
            }
            Err(why) => (written, Err(Failure::new(FailureKind::Refused, why))),
        };
        let counts = &mut visit.commit.counts;
        let entry = match outcome {
            Ok((kept, is_new)) => {
                let status = if is_new { "downloaded" } else { "uptodate" };
                counts.add("file_count", 1);
                counts.add_named(format!("file_status_count/{status}").into(), 1);
                Ok(json!({"url": shown, "path": kept.path, "checksum": kept.checksum, "status": status}))
            }
            Err(failure) => {
                counts.add("file_status_count/failed", 1);
                let example = || format!("{} ({failure})", shown.as_str().unwrap_or_default());
                self.context.reasons.failed(&format!("{} that were not downloaded", kind.results), example);
                Err(json!({"url": shown, "error": failure.message}))
            }
        };
        (entry, visit.commit)
    }
}

#[async_trait]
impl Pipeline for Files {
    async fn process_item(&self, visit: &mut Visit, item: Item) -> Result<Item, Failure> {
        if !self.kinds.iter().any(|(kind, _)| item.as_json().contains(kind.urls)) {
            return Ok(item);
        }
        let unreadable = |cause: String| Failure::new(FailureKind::Plugin, format!("files: {cause}"));
        let mut fields: Fields =
            serde_json::from_str(item.as_json()).map_err(|cause| unreadable(cause.to_string()))?;
        for place in &self.kinds {
            let urls = match fields.get(place.0.urls) {
                None => continue,
                Some(Value::Array(urls)) => urls,
                Some(url) => vec![url],
            };
            let (mut results, mut errors) = (Vec::new(), Vec::new());
            let urls = urls
                .into_iter()
                .filter(|url| !url.is_null() && url.as_str().is_none_or(|url| !url.trim().is_empty()));
            let page = &visit.request;
            let mut fetched = stream::iter(urls).map(|url| self.fetch(place, url, page)).buffered(AT_ONCE);
            while let Some((entry, mut commit)) = fetched.next().await {
                visit.commit.counts.0.append(&mut commit.counts.0);
                visit.commit.writes.append(&mut commit.writes);
                entry.map_or_else(|error| errors.push(error), |result| results.push(result));
            }
            fields.set(place.0.results, results.into());
            if !errors.is_empty() {
                fields.set(place.0.errors, errors.into());
            }
        }
        Item::from_json(fields.to_json()).map_err(unreadable)
    }
}

/// An item's fields with their values as written, so that no long number is rounded on the way.
#[derive(serde::Deserialize)]
struct Fields(indexmap::IndexMap<String, Box<RawValue>>);

impl Fields {
    fn get(&self, name: &str) -> Option<Value> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.into(), serde_json::value::to_raw_value(&value).expect("a value is JSON"));
    }

    fn to_json(&self) -> String {
        serde_json::to_string(&self.0).expect("the keys are text")
    }
}
