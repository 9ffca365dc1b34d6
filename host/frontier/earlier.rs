//! The Redis set alone: a crawl with a queue of its own skips what earlier crawls fetched.
//!
//! Skipping a page also skips the way to the pages behind it. So marks are added only when the crawl ends, with
//! its items in their feeds, and never for a page on the way to one that was not fetched.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Commit, counter};
use crate::Result;
use crate::error::Explain;
use crate::job::{RedisAccess, RedisLink};
use crate::model::{Fingerprint, Request};

const MARKS_AT_ONCE: usize = 5000;

/// The number of a page in the order of discovery.
pub type PageId = u32;

/// What came of a request.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Fetched,
    /// A rule kept it from being fetched.
    Skipped,
    Failed,
}

impl Outcome {
    pub fn of(commit: &Commit) -> Self {
        match commit.failure {
            Some(_) => Self::Failed,
            // A redirect counts as no page, but gives a request.
            None if commit.has_counted(counter::PAGES) || !commit.requests.is_empty() => Self::Fetched,
            None => Self::Skipped,
        }
    }
}

struct Page {
    /// None for one that is never deduped.
    mark: Option<Fingerprint>,
    /// The page that it was first found on.
    parent: Option<PageId>,
    unfinished: u32,
    outcome: Outcome,
}

#[derive(Default)]
struct Tree {
    ids: HashMap<Fingerprint, PageId>,
    pages: Vec<Page>,
}

pub struct Earlier {
    link: Arc<Mutex<RedisLink>>,
    is_impatient: Arc<AtomicBool>,
    key: String,
    tree: Mutex<Tree>,
}

impl Earlier {
    pub fn open(url: &str, access: &RedisAccess) -> Result<Self> {
        let mut link = access.server(url)?.connect()?;
        // Finds out now if the key is no set.
        link.query::<u64>(redis::cmd("SCARD").arg(&access.seen_key))?;
        let is_impatient = link.is_impatient.clone();
        Ok(Self {
            link: Arc::new(link.into()),
            is_impatient,
            key: access.seen_key.clone(),
            tree: Mutex::default(),
        })
    }

    async fn query<T: redis::FromRedisValue + Send + 'static>(
        &self,
        name: &str,
        marks: &[Fingerprint],
    ) -> Result<T> {
        let (link, mut command) = (self.link.clone(), redis::cmd(name));
        marks.iter().fold(command.arg(&self.key), |command, mark| command.arg(mark.to_string()));
        tokio::task::spawn_blocking(move || link.lock().query(&command))
            .await
            .or_failed(|| "asking Redis".into())?
    }

    /// Those of some marks that the set has.
    pub async fn known(&self, marks: &[Fingerprint]) -> Result<Vec<Fingerprint>> {
        let mut known = Vec::new();
        for marks in marks.chunks(MARKS_AT_ONCE) {
            let answers: Vec<bool> = self.query("SMISMEMBER", marks).await?;
            known.extend(marks.iter().zip(answers).filter_map(|(mark, is_known)| is_known.then_some(*mark)));
        }
        Ok(known)
    }

    pub fn note_queued(&self, request: &Request, parent: Option<PageId>) {
        let (identity, Tree { ids, pages }) = (request.identity(), &mut *self.tree.lock());
        let id = *ids.entry(identity).or_insert_with(|| {
            pages.push(Page { mark: None, parent, unfinished: 0, outcome: Outcome::Skipped });
            pages.len() as PageId - 1
        });
        let page = &mut pages[id as usize];
        page.unfinished += 1;
        page.mark = page.mark.or((!request.dedupe.dont_filter).then_some(identity));
    }

    pub fn id_of(&self, request: &Request) -> PageId {
        self.tree.lock().ids.get(&request.identity()).copied().unwrap_or_default()
    }

    pub fn note_finished(&self, id: PageId, outcome: Outcome) {
        if let Some(page) = self.tree.lock().pages.get_mut(id as usize) {
            page.unfinished = page.unfinished.saturating_sub(1);
            page.outcome = outcome;
        }
    }

    /// Adds the pages that the next crawl can do without. Children go first, in case this is cut short too.
    pub async fn record(&self) -> Result<()> {
        let Tree { mut pages, .. } = std::mem::take(&mut *self.tree.lock());
        let mut marks = Vec::new();
        while let Some(page) = pages.pop() {
            if page.unfinished > 0 || page.outcome == Outcome::Failed {
                page.parent.into_iter().for_each(|parent| pages[parent as usize].unfinished += 1);
            } else if page.outcome == Outcome::Fetched {
                marks.extend(page.mark);
            }
        }
        for marks in marks.chunks(MARKS_AT_ONCE) {
            self.query::<()>("SADD", marks).await?;
        }
        Ok(())
    }
}

impl Drop for Earlier {
    fn drop(&mut self) {
        self.is_impatient.store(true, Ordering::Relaxed);
    }
}
