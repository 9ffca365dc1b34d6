//! The check of links. Which pages refer to a broken URL is known only at the end, so until then the store
//! holds the links of each page, as short digests. That also carries them over a job's restart.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use crawlbox_sdk::prelude::*;

use crate::fields::{Field, Row};
use crate::referer_of;

/// By page: its URL and the digests of its links.
const PAGES: &str = "page/";
/// By URL: a [`Broken`] that is yet to be reported.
const BROKEN: &str = "broken/";
/// By the digests of a redirect's end and start: the URL of its start.
const REDIRECTS: &str = "redirect/";
/// By the digests of a broken URL and of a page that refers to it: the URL of the page.
const REFERERS: &str = "referer/";
/// The last key of [`PAGES`] that was searched for broken links.
const SEARCHED: &str = "searched";
const MENTIONED: &str = "mentioned";
const REPORTED: &str = "linkcheck/broken";

const DIGEST_LENGTH: usize = 16;
const KEYS_AT_ONCE: u32 = 1000;
/// One call does this much of the report, which is well within the limits of a call.
const TIME_PER_CALL: Duration = Duration::from_secs(3);
const ENTRIES_PER_CALL: usize = 50_000;
const REFERERS_IN_THE_LOG: usize = 5;

#[derive(Serialize, Deserialize)]
struct Broken {
    url: String,
    status: Option<u16>,
    error: String,
    referer: Option<String>,
}

/// FNV-1a of the form in which the crawl compares URLs.
fn digest(url: &str) -> String {
    let canonical = urls::canonical(url).unwrap_or_else(|_| url.into());
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", canonical.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

fn keys(prefix: &str, mut after: Option<String>) -> impl Iterator<Item = String> {
    let batches = std::iter::from_fn(move || {
        let batch = store::keys(prefix, after.as_deref(), KEYS_AT_ONCE);
        after = Some(batch.last()?.clone());
        Some(batch)
    });
    batches.flatten()
}

pub fn note_links(page: &Response, filters: &[Links]) -> Result {
    let mut targets = HashSet::new();
    for filter in filters {
        for mut link in page.links(filter)? {
            link.url.truncate(link.url.find('#').unwrap_or(link.url.len()));
            targets.insert(link.url);
        }
    }
    if targets.is_empty() {
        return Ok(());
    }
    let (url, digests) = (page.url(), targets.iter().map(|target| digest(target)).collect::<String>());
    store::set(&format!("{PAGES}{}", digest(&url)), (url, digests))
}

pub fn note_redirect(from: &str, to: &str) -> Result {
    store::set(&format!("{REDIRECTS}{}{}", digest(to), digest(from)), from)
}

pub fn note(request: &Request, status: Option<u16>, error: String) -> Result {
    let url = request.url();
    // A refresh tag is a redirect too, and shows only here.
    for from in request.meta::<Vec<String>>("redirect_urls").unwrap_or_default() {
        note_redirect(&from, &url)?;
    }
    store::set(
        &format!("{BROKEN}{}", digest(&url)),
        Broken { url, status, error, referer: referer_of(request) },
    )
}

/// The URLs that redirect to one, in any number of hops, by digest.
fn redirects_to(end: &str) -> Result<BTreeMap<String, String>> {
    let (mut found, mut open) = (BTreeMap::new(), vec![end.to_owned()]);
    while let Some(to) = open.pop() {
        let prefix = format!("{REDIRECTS}{to}");
        for key in keys(&prefix, None) {
            let from = &key[prefix.len()..];
            if from != end && !found.contains_key(from) {
                found.insert(from.to_owned(), store::get(&key)?.unwrap_or_default());
                open.push(from.to_owned());
            }
        }
    }
    Ok(found)
}

/// What is left of one call's share of the work.
struct Share {
    until: f64,
    entries: usize,
}

impl Share {
    fn is_used_up(&self) -> bool {
        self.entries >= ENTRIES_PER_CALL || crawl::now() > self.until
    }
}

/// Files each page under the broken URLs that it refers to. False if there is more to do.
fn search_pages(share: &mut Share) -> Result<bool> {
    let mut pages = keys(PAGES, store::get(SEARCHED)?).peekable();
    if pages.peek().is_none() {
        return Ok(true);
    }
    let mut leads_to = BTreeMap::<String, Vec<String>>::new();
    for key in keys(BROKEN, None) {
        let broken = &key[BROKEN.len()..];
        for link in redirects_to(broken)?.into_keys().chain([broken.to_owned()]) {
            leads_to.entry(link).or_default().push(broken.to_owned());
        }
    }
    if leads_to.is_empty() {
        return Ok(true);
    }
    while let Some(key) = pages.next() {
        let (page, links): (String, String) = store::get(&key)?.unwrap_or_default();
        let links =
            (0..links.len()).step_by(DIGEST_LENGTH).filter_map(|at| links.get(at..at + DIGEST_LENGTH));
        for broken in links.filter_map(|link| leads_to.get(link)).flatten() {
            store::set(&format!("{REFERERS}{broken}{}", &key[PAGES.len()..]), &page)?;
            share.entries += 1;
        }
        if share.is_used_up() || pages.peek().is_none() {
            store::set(SEARCHED, key)?;
            break;
        }
    }
    Ok(pages.peek().is_none())
}

/// Emits an item per broken URL, and logs it. False if it must be called again for the rest.
pub fn report(fields: &[Field], has_markdown: bool) -> Result<bool> {
    let mut share = Share { until: crawl::now() + TIME_PER_CALL.as_secs_f64(), entries: 0 };
    if !search_pages(&mut share)? {
        return Ok(false);
    }
    let mut reported = crawl::stat::<u64>(REPORTED).unwrap_or(0);
    for key in keys(BROKEN, None) {
        let Some(Broken { url, status, error, referer }) = store::get(&key)? else { continue };
        let digest = &key[BROKEN.len()..];
        let mut referers = BTreeSet::from_iter(referer.clone());
        for key in keys(&format!("{REFERERS}{digest}"), None) {
            referers.extend(store::get::<String>(&key)?);
        }
        let referers = Vec::from_iter(referers);
        let via = Vec::from_iter(redirects_to(digest)?.into_values().collect::<BTreeSet<_>>());
        log(&url, &error, &referers, &via);
        share.entries += 1 + referers.len();
        let row = Row::new(&url, status, referer.as_deref(), fields, has_markdown);
        emit(row.with_error(error).with_sources(&referers, &via))?;
        store::delete(&key);
        crawl::count(REPORTED, 1);
        reported += 1;
        if share.is_used_up() {
            return Ok(false);
        }
    }
    store::delete(SEARCHED);
    crawl::count_max(REPORTED, 0);
    info!("broken links: {reported}");
    Ok(true)
}

fn log(url: &str, error: &str, referers: &[String], via: &[String]) {
    let mut text = format!("broken: {url} ({error})");
    for (label, urls) in [("by a redirect from", via), ("on", referers)] {
        text.extend(urls.iter().take(REFERERS_IN_THE_LOG).map(|url| format!("\n{label} {url}")));
        if urls.len() > REFERERS_IN_THE_LOG {
            text += &format!("\nand {} more, which its item lists", urls.len() - REFERERS_IN_THE_LOG);
        }
    }
    warning!("{text}");
}

/// A crawl that stops early emits no report, so what it has found goes to the log.
pub fn mention_unreported() -> Result {
    // Each instance is closed, and one list is enough.
    let progress = crawl::stat::<u64>("scheduler/dequeued");
    if store::get(MENTIONED)? == Some(progress) {
        return Ok(());
    }
    store::set(MENTIONED, progress)?;
    for key in keys(BROKEN, None).take(ENTRIES_PER_CALL) {
        if let Some(Broken { url, error, referer, .. }) = store::get(&key)? {
            log(&url, &error, referer.as_slice(), &[]);
        }
    }
    warning!("the check is not complete; broken links become items when the crawl, or its --job, finishes");
    Ok(())
}
