//! The WARC archive: each exchange with a server, before any middleware has changed it.

mod file;
mod record;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use http::HeaderValue;
use http::header::ACCEPT_ENCODING;

use crate::Result;
use crate::config::table::output;
use crate::engine::{Context, off_the_runtime};
use crate::error::Explain;
use crate::middleware::native::Opened;
use crate::middleware::{DownloaderMiddleware, Handler, Hooks, Lifecycle, Part, Verdict, Visit};
use crate::model::{Failure, FailureKind, Response, secrets};
use file::ArchiveFile;

/// Next to the network, so that no middleware can keep a response from it.
const ORDER: i32 = 9999;
/// A body of this size takes long enough to compress that other downloads would notice.
const LARGE: usize = 256 << 10;

struct Archive {
    context: Arc<Context>,
    path: PathBuf,
    file: ArchiveFile,
}

/// Opens the archive that the settings name, if they name one.
pub async fn open(context: Arc<Context>) -> Result<Opened> {
    let Some(path) = context.settings().get(&output::WARC) else { return Ok(Opened::default()) };
    let file = off_the_runtime(|| ArchiveFile::open(&path, record::info()))
        .or_usage(|| format!("the archive {}", path.display()))?;
    if path.extension().is_some_and(|extension| extension == "warc") {
        tracing::warn!(
            "the archive {} is compressed, so other tools expect its name to end in .warc.gz",
            path.display()
        );
    }
    let archive = Arc::new(Archive { context, path, file });
    let hooks = Hooks::PROCESS_REQUEST | Hooks::PROCESS_RESPONSE;
    let parts = vec![Part::new(ORDER, hooks, Handler::Downloader(archive.clone()))];
    Ok(Opened { parts, lifecycle: Some(archive) })
}

impl Archive {
    /// A crawl whose archive cannot be written stops, and a job fetches the request again when it is resumed.
    fn or_stop(&self, written: std::io::Result<()>) -> bool {
        let written = written.or_failed(|| format!("writing the archive {}", self.path.display()));
        written.map_err(|error| self.context.control.fail(error)).is_ok()
    }
}

#[async_trait]
impl DownloaderMiddleware for Archive {
    async fn process_request(&self, visit: &mut Visit) -> Verdict {
        visit.request.html_only = false;
        if secrets::exist() {
            // A secret that a page repeats can be found only in a body that is not compressed.
            visit.request.headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        Verdict::Proceed
    }

    async fn process_response(&self, visit: &mut Visit, response: &mut Response) -> Verdict {
        let is_in_a_file = visit.spool.is_some() && response.status.is_success();
        let Some(served) = response.as_served().filter(|_| !is_in_a_file) else { return Verdict::Proceed };
        // The records are in the file before the request commits, so a job never skips a page that is not.
        let write = || self.file.append(&record::exchange(&visit.request, served));
        if !self.or_stop(if served.body().len() < LARGE { write() } else { off_the_runtime(write) }) {
            return Verdict::Fail(Failure::new(FailureKind::Dropped, "the archive cannot be written"));
        }
        visit.commit.counts.add("warc/response_count", 1);
        Verdict::Proceed
    }
}

#[async_trait]
impl Lifecycle for Archive {
    async fn close(&self, _: &mut Visit, _: &str) -> Result<(), Failure> {
        self.or_stop(off_the_runtime(|| self.file.finish()));
        Ok(())
    }
}
