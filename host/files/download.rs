//! Gets one file into its folder, once however many items name it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use http::HeaderValue;
use http::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE, REFERER};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use url::Url;

use super::folder::{Folder, Kept};
use super::slots::Slots;
use crate::Error;
use crate::config::table::output;
use crate::download::Spool;
use crate::engine::Context;
use crate::middleware::Visit;
use crate::model::{Failure, FailureKind, ReferrerPolicy, Request, Response};

/// Past this many, outcomes are forgotten, and the folder is asked again.
const REMEMBERED: usize = 20_000;

type Outcome = Result<Kept, Failure>;
/// By URL, and by whether it is wanted as an image.
type Outcomes = HashMap<(bool, Url), Arc<OnceCell<Outcome>>>;

/// A file that an item names.
pub struct Wanted<'a> {
    pub url: Url,
    pub is_image: bool,
    pub folder: &'a Folder,
    /// The request whose page gave the item.
    pub page: &'a Request,
}

pub struct Downloads {
    context: Arc<Context>,
    slots: Slots,
    outcomes: Mutex<Outcomes>,
    max_size: u64,
    idle_timeout: Duration,
}

impl Downloads {
    pub fn new(context: Arc<Context>) -> Self {
        let settings = context.settings();
        let idle_timeout =
            Some(settings.get(&output::FILES_IDLE_TIMEOUT).duration()).filter(|time| !time.is_zero());
        Self {
            slots: Slots::new(&settings),
            outcomes: Mutex::default(),
            max_size: settings.get(&output::FILES_MAX_SIZE),
            idle_timeout: idle_timeout.unwrap_or(Duration::MAX),
            context,
        }
    }

    /// The file, and whether this call downloaded it. Counters and cookies go to `visit`.
    pub async fn get(&self, wanted: &Wanted<'_>, visit: &mut Visit) -> Result<(Kept, bool), Failure> {
        let outcome = {
            let mut outcomes = self.outcomes.lock();
            if outcomes.len() >= REMEMBERED {
                outcomes.retain(|_, outcome| Arc::strong_count(outcome) > 1);
            }
            outcomes.entry((wanted.is_image, wanted.url.clone())).or_default().clone()
        };
        let mut is_new = false;
        let obtaining = async {
            self.obtain(wanted, visit, &mut is_new).await.unwrap_or_else(|error| {
                // Going on would commit items whose files a job never fetches again.
                let why = format!("writing to the folder {}: {error}", wanted.folder.root().display());
                self.context.control.fail(Error::Failed(why.clone()));
                Err(Failure::new(FailureKind::Dropped, why))
            })
        };
        outcome.get_or_init(|| obtaining).await.clone().map(|kept| (kept, is_new))
    }

    async fn obtain(&self, wanted: &Wanted<'_>, visit: &mut Visit, is_new: &mut bool) -> io::Result<Outcome> {
        let mut request = request_for(wanted);
        // This limits the wait for the headers. The body has only the idle timeout.
        request.timeout = Some(self.idle_timeout);
        let (folder, url) = (wanted.folder.clone(), request.url().clone());
        if let Some(kept) = tokio::task::spawn_blocking(move || folder.find(&url)).await?? {
            return Ok(Ok(kept));
        }
        *is_new = true;
        let (folder, url) = (wanted.folder.clone(), request.url().clone());
        let _slot = self.slots.take(&url).await;
        let draft = folder.draft()?;
        let spool = Spool::new(draft.as_file().try_clone()?, self.max_size, self.idle_timeout);
        let spool = Arc::new(tokio::sync::Mutex::new(spool));
        let own = Visit { spool: Some(spool.clone()), ..Visit::new(request) };
        let fetched = self.context.fetch_visit(visit, own).await.map(|(_, response)| response);
        let hash = spool.lock().await.finish()?;
        let rejected = |why: String| Ok(Err(Failure::new(FailureKind::Rejected, why)));
        let (media_type, hash) = match (fetched, hash) {
            (Err(failure), _) => return Ok(Err(failure)),
            (Ok(response), Some(hash)) if response.status.is_success() => (media_type(&response), hash),
            (Ok(response), _) => return rejected(format!("HTTP status {}", response.status.as_u16())),
        };
        if wanted.is_image && media_type == "text/html" {
            return rejected("the server sent a page, not an image".into());
        }
        tokio::task::spawn_blocking(move || folder.keep(draft, &url, &media_type, &hash)).await?.map(Ok)
    }
}

fn request_for(Wanted { url, page, .. }: &Wanted) -> Request {
    let mut request = Request::new(url.clone());
    request.headers.insert(ACCEPT, HeaderValue::from_static("*/*"));
    request.headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    let referrer = ReferrerPolicy::default().referrer(page.url(), request.url());
    request
        .headers
        .extend(referrer.and_then(|referrer| Some((REFERER, HeaderValue::try_from(referrer).ok()?))));
    // The folder is the cache of files.
    request.meta.set("dont_cache", true);
    if let Some(jar) = page.meta.json("cookiejar") {
        request.meta.set_json("cookiejar", jar);
    }
    request
}

fn media_type(response: &Response) -> String {
    let header =
        response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    header.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}
