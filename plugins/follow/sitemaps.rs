//! Finds a site's sitemaps and schedules the pages that they list.

use crawlbox_sdk::prelude::*;

use crate::patterns::Patterns;
use crate::{lastmod, prepared};

const READ: &str = "sitemap/read";
const LISTED: &str = "sitemap/listed";
const TOO_OLD: &str = "sitemap/too_old";
const FILTERED: &str = "sitemap/filtered";

/// Why a URL is fetched as a sitemap. Each but the last is a guess, and the next is tried when it is none.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Target,
    Robots,
    UsualPath,
    Listed,
}

impl Step {
    pub fn named(callback: &str) -> Option<Self> {
        [Self::Target, Self::Robots, Self::UsualPath, Self::Listed]
            .into_iter()
            .find(|step| step.name() == callback)
    }

    fn name(self) -> &'static str {
        match self {
            // The host gives the requests of a start list this callback.
            Self::Target => "sitemap-target",
            Self::Robots => "sitemap-robots",
            Self::UsualPath => "sitemap-usual",
            Self::Listed => "sitemap",
        }
    }

    fn schedule(self, url: &str, referer: &str) -> Result {
        let request = prepared(Request::get(url)?, referer).to(self.name());
        request.set_html_only(false);
        if self == Self::Target {
            // A target that turns out to be a page must still be crawled when a sitemap lists it.
            request.set_dedupe(Dedupe::Never);
        }
        request.schedule();
        Ok(())
    }
}

pub fn start(target: &str) -> Result {
    let parts = urls::split(target)?;
    match parts.path == "/" && parts.query.is_none() {
        true => Step::Robots.schedule(&urls::join(target, "/robots.txt")?, ""),
        false => Step::Target.schedule(target, ""),
    }
}

pub fn look_further(step: Step, request: &Request) -> Result {
    let url = request.url();
    stay_at_the_top(request);
    match step {
        Step::Target => Step::Robots.schedule(&urls::join(&url, "/robots.txt")?, ""),
        Step::Robots => Step::UsualPath.schedule(&urls::join(&url, "/sitemap.xml")?, ""),
        Step::UsualPath => Ok(()),
        Step::Listed => {
            warning!("{url} is named as a sitemap, but is none or is over downloader.max-size");
            Ok(())
        }
    }
}

/// However many indexes lead to a page, it is one step from the start.
fn stay_at_the_top(request: &Request) {
    request.remove_meta("depth");
}

pub fn read(step: Step, response: &Response, patterns: &Patterns, earliest: Option<i64>) -> Result {
    let url = response.url();
    let is_robots = urls::split(&url)?.path == "/robots.txt";
    let Some(sitemap) = response.sitemap().filter(|sitemap| !(is_robots && sitemap.entries.is_empty()))
    else {
        return look_further(step, &response.request());
    };
    stay_at_the_top(&response.request());
    let (mut too_old, mut filtered) = (0, 0);
    for entry in &sitemap.entries {
        let Some((target, request)) = urls::join(&url, &entry.url)
            .ok()
            .and_then(|target| Request::get(&target).ok().map(|request| (target, request)))
        else {
            warning!("{url} lists {:?}, which is no http or https URL", entry.url);
            continue;
        };
        // An index's own dates are often stale, so every sitemap in it is read.
        if sitemap.is_index {
            Step::Listed.schedule(&target, &url)?;
        } else if entry
            .lastmod
            .as_deref()
            .zip(earliest)
            .is_some_and(|(date, earliest)| lastmod::is_before(date, earliest))
        {
            too_old += 1;
        } else if patterns.admit(&target) {
            prepared(request, &url).schedule();
        } else {
            filtered += 1;
        }
    }
    if !sitemap.is_index {
        for (counter, amount) in
            [(READ, 1), (LISTED, sitemap.entries.len() as i64), (TOO_OLD, too_old), (FILTERED, filtered)]
        {
            crawl::count(counter, amount);
        }
    }
    Ok(())
}

pub fn explain_outcome() {
    match [READ, LISTED, TOO_OLD, FILTERED].map(|counter| crawl::stat::<u64>(counter).unwrap_or(0)) {
        [0, ..] => warning!(
            "no sitemap was found through robots.txt or at /sitemap.xml; give its URL as the target, or leave out --sitemap"
        ),
        [_, listed, 0, 0] => info!("URLs in sitemaps: {listed}"),
        [_, listed, too_old, filtered] => {
            info!(
                "URLs in sitemaps: {listed}, of which --since left out {too_old}, and --allow and --deny {filtered}"
            )
        }
    }
}
