//! Makes requests of the links that the crawl has not scheduled yet.

use foldhash::HashSet;
use http::Method;
use url::Url;

use super::Filter;
use super::find::walk;
use super::memo::{Spared, essence};
use crate::document::{Budget, Document, Error};
use crate::engine::Context;
use crate::model::{Fingerprint, Request};

/// What following a page's links came to.
#[derive(Default)]
pub struct Followed {
    /// For the links that are new.
    pub requests: Vec<Request>,
    /// How many were not.
    pub duplicates: usize,
}

/// Derives a request from `template` for each new link. `maker` owns any login that a link holds.
pub fn follow(
    context: &Context,
    (document, page): (&Document, &Url),
    filter: &Filter,
    (template, maker): (&Request, &str),
    budget: &mut Budget,
) -> Result<Followed, Error> {
    let Context { link_memo: memo, scope, frontier, reasons, .. } = context;
    let is_plain = template.method == Method::GET && template.body.is_empty() && !template.dedupe.dont_filter;
    let mut followed = Followed::default();
    let mut bases = None;
    let mut on_this_page = HashSet::default();
    walk(document, page, filter, budget, |resolver, link, text, budget| {
        let bases = bases.get_or_insert_with(|| {
            memo.bases(resolver, (scope.generation() + frontier.generation(), filter.any_host))
        });
        let href = essence(link.href);
        // A `#!` fragment names another page to those who crawl it.
        let is_hashbang = link.href.len() > href.len() && link.href.contains("#!");
        let key = memo.key(bases, if is_hashbang { link.href } else { href });
        let may_spare = is_plain && !is_hashbang;
        if let Some(spared) = memo.get(key).filter(|spared| may_spare || *spared == Spared::Unreachable) {
            followed.duplicates += usize::from(spared == Spared::Scheduled);
            return Ok(());
        }
        if !on_this_page.insert(key) {
            return Ok(());
        }
        let Ok(mut url) = filter.resolve(resolver, link.href) else {
            memo.put(key, Spared::Unreachable);
            return Ok(());
        };
        budget.charge(url.as_str().len())?;
        if !is_hashbang && !filter.is_scrapy {
            url.set_fragment(None);
        }
        if !filter.any_host && !scope.covers(&url) {
            memo.put(key, Spared::Unreachable);
            let origin = || url.origin().ascii_serialization();
            reasons.skipped("outside the scope", 1, || format!("{} (--allow-host adds a host)", origin()));
        } else if may_spare && frontier.has_seen(Fingerprint::of(&Method::GET, &url, &[])) {
            memo.put(key, Spared::Scheduled);
            followed.duplicates += 1;
        } else if filter.admits(&url) {
            let mut request = template.derive(url, Some(maker));
            if filter.is_scrapy {
                request.meta.set("link_text", text);
            } else if link.no_referrer {
                request.meta.set("referrer_policy", "no-referrer");
            }
            budget.charge(request.weight())?;
            followed.requests.push(request);
        } else if filter.is_scrapy {
            // Its patterns see the fragment, so the same link may pass with another.
            on_this_page.remove(&key);
        }
        Ok(())
    })?;
    Ok(followed)
}
