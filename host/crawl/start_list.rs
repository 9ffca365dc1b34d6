//! Start URLs from a file or from stdin, read as the frontier has room for them. It works with any spider.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::{Mutex, mpsc};
use url::{Position, Url};

use super::{FOLLOW, Target};
use crate::download::Gate;
use crate::engine::{Context, off_the_runtime};
use crate::error::Explain;
use crate::middleware::{Spider, StartBatch, Visit};
use crate::model::{Failure, Request, RequestDetails, Response, shortened, take_login};
use crate::{Error, Result};

/// Its keys are the origins in the list and its values a URL of each, for a run that does not read the list again.
const SPACE: &str = "start-list";
const BATCH: usize = 1000;
const MAX_LINE: usize = 64 << 10;
/// A file that is no list has a bad line after each bad line.
const MAX_WARNINGS: u64 = 100;

/// A list of URLs to start from, one to a line. Each is a target, as if it were on the command line.
#[derive(Debug, Clone)]
pub struct StartList {
    /// The file, or `-` for stdin.
    pub path: PathBuf,
    /// What each request has besides its URL when the spider is the stock one. Any other gets plain GETs.
    pub for_follow: RequestDetails,
}

/// A line's number, and its URL or what is wrong with it.
type Line = io::Result<(u64, Result<Url>)>;

impl StartList {
    /// The list in this file, or for `-` on stdin.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let for_follow = RequestDetails { errback: "failed".into(), html_only: true, ..Default::default() };
        Self { path: path.into(), for_follow }
    }

    /// Makes the list one of a target's URLs, which take the place of a spider's own start URLs.
    pub(super) fn joining(self, target: &mut Target) -> Self {
        target.config.entry("start-urls").or_insert(serde_json::json!([]));
        if target.spider.0 == FOLLOW { self } else { Self { for_follow: RequestDetails::default(), ..self } }
    }

    fn is_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    fn name(&self) -> String {
        if self.is_stdin() { "stdin".into() } else { self.path.display().to_string() }
    }

    /// Opens the list, and gives a spider that starts from it after its own start.
    pub(super) async fn around(
        self,
        spider: Arc<dyn Spider>,
        context: Arc<Context>,
        gate: Arc<Gate>,
    ) -> Result<Arc<dyn Spider>> {
        let reading = || format!("the start list {}", self.name());
        let source: Box<dyn Read + Send> = if self.is_stdin() {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(&self.path).or_usage(reading)?)
        };
        gate.narrow();
        // With all hosts known from the start, which links are followed does not depend on timing.
        if !self.is_stdin() && (self.path.is_file() || self.path.is_dir()) {
            let add_hosts = || {
                lines(File::open(&self.path)?)
                    .try_for_each(|line| line.map(|(_, url)| url.iter().for_each(|url| gate.add_host(url))))
            };
            off_the_runtime(add_hosts).or_usage(reading)?;
        }
        let restored = gate.clone();
        let restore = move |_: &str, url: Option<&[u8]>| {
            if let Some(url) = url.and_then(|url| Url::parse(str::from_utf8(url).ok()?).ok()) {
                restored.add_target(&url);
            }
        };
        context.frontier.watch(SPACE, Arc::new(restore)).await?;

        let (sender, receiver) = mpsc::channel(2 * BATCH);
        std::thread::spawn(move || lines(source).try_for_each(|line| sender.blocking_send(line).ok()));
        let progress = Mutex::new(Progress { receiver, has_spider_started: false, good: 0, bad: 0 });
        Ok(Arc::new(Listed { list: self, spider, context, gate, progress }))
    }
}

/// The lines that are neither blank nor comments. A byte order mark is obeyed, as Windows programs need.
fn lines(source: impl Read) -> impl Iterator<Item = Line> {
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source);
    let (mut reader, mut number, mut line) = (BufReader::new(decoder), 0, Vec::new());
    let mut next = move || loop {
        line.clear();
        number += 1;
        if (&mut reader).take(MAX_LINE as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        if line.len() == MAX_LINE && !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
            return Ok(Some((
                number,
                Err(Error::Usage(format!("the line is longer than {MAX_LINE} bytes"))),
            )));
        }
        let Ok(text) = str::from_utf8(&line) else {
            return Ok(Some((number, Err(Error::Usage("the line is not UTF-8".into())))));
        };
        // Files that were joined have a mark at the start of each, and spreadsheets put quotes around a cell.
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '"'));
        if !text.is_empty() && !text.starts_with('#') {
            return Ok(Some((number, url_of(text))));
        }
    };
    std::iter::from_fn(move || next().transpose())
}

fn url_of(line: &str) -> Result<Url> {
    // A bare word, such as the heading of a column, is not the name of a host.
    if !line.contains(['.', ':']) && line != "localhost" {
        return Err(Error::Usage(format!("{:?} is not a URL", shortened(line))));
    }
    // A URL's parser drops these, and would join two columns or lines into one URL.
    if line.contains(['\t', '\r']) {
        return Err(Error::Usage(
            "the line has a tab or a carriage return in it; write one URL to a line".into(),
        ));
    }
    Target::url(line)
}

struct Progress {
    receiver: mpsc::Receiver<Line>,
    has_spider_started: bool,
    good: u64,
    bad: u64,
}

struct Listed {
    list: StartList,
    spider: Arc<dyn Spider>,
    context: Arc<Context>,
    gate: Arc<Gate>,
    progress: Mutex<Progress>,
}

impl Listed {
    fn schedule(&self, mut url: Url, visit: &mut Visit) {
        self.gate.add_target(&url);
        take_login(&mut url);
        let origin = &url[..Position::AfterPort];
        if visit.output.requests.last().is_none_or(|last| last.url()[..Position::AfterPort] != *origin) {
            self.context.state.write(&mut visit.commit, SPACE, origin.into(), Some(url.to_string().into()));
        }
        visit.output.requests.push(Request::with_details(url, self.list.for_follow.clone(), None));
    }

    fn complain(&self, number: u64, error: &Error, count: u64) {
        let message = format!("{}, line {number}: {}", self.list.name(), shortened(&error.to_string()));
        if count <= MAX_WARNINGS {
            tracing::warn!("{message}");
        }
        self.context.reasons.skipped("bad lines in the start list", 1, || message);
    }

    /// Schedules the lines that have come, and waits if none has. False after the last.
    async fn read_batch(&self, progress: &mut Progress, visit: &mut Visit) -> Result<bool> {
        let mut batch = Vec::new();
        tokio::select! {
            _ = progress.receiver.recv_many(&mut batch, BATCH) => {}
            () = self.context.control.ended() => return Ok(true),
        }
        let more = !batch.is_empty();
        for line in batch {
            match line.or_failed(|| format!("reading the start list {}", self.list.name()))? {
                (_, Ok(url)) => {
                    progress.good += 1;
                    self.schedule(url, visit);
                }
                (number, Err(error)) => {
                    progress.bad += 1;
                    self.complain(number, &error, progress.bad);
                }
            }
        }
        match (more, progress.good, progress.bad) {
            (false, 0, 0) => tracing::warn!("the start list {} is empty", self.list.name()),
            (false, 0, _) => return Err(Error::Failed(format!("no line of {} is a URL", self.list.name()))),
            _ => {}
        }
        Ok(more)
    }
}

#[async_trait]
impl Spider for Listed {
    async fn start(&self, visit: &mut Visit) -> StartBatch {
        let mut progress = self.progress.lock().await;
        if progress.has_spider_started {
            let more = self.read_batch(&mut progress, visit).await.unwrap_or_else(|error| {
                self.context.control.fail(error);
                false
            });
            return StartBatch { is_first: false, more, failure: None };
        }
        let mut batch = self.spider.start(visit).await;
        // The engine replays the spider's start after a trap. Any other failure must not cost the list.
        if let Some(failure) = batch.failure.take_if(|failure| !failure.is_trap) {
            self.context.report_loss(visit, &failure);
        }
        progress.has_spider_started = !batch.more && batch.failure.is_none();
        StartBatch { more: true, ..batch }
    }

    async fn parse(&self, visit: &mut Visit, response: &mut Response) -> Result<(), Failure> {
        self.spider.parse(visit, response).await
    }

    async fn on_error(
        &self,
        visit: &mut Visit,
        response: Option<&mut Response>,
        failure: &Failure,
    ) -> Result<bool, Failure> {
        self.spider.on_error(visit, response, failure).await
    }

    async fn on_idle(&self, visit: &mut Visit) -> Result<bool, Failure> {
        self.spider.on_idle(visit).await
    }
}
