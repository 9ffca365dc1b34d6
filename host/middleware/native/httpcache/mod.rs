//! Keeps responses on disk, and answers from there: always, or as RFC 9111 allows.

mod entry;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use http::header::{AUTHORIZATION, COOKIE, IF_MODIFIED_SINCE, IF_NONE_MATCH, RANGE};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use http_cache_semantics::{AfterResponse, BeforeRequest, CacheOptions, CachePolicy};
use sha2::{Digest, Sha256};
use url::Position;

use super::Opened;
use super::cookies::jar_of;
use crate::config::table::middleware;
use crate::download::SizeLimit;
use crate::engine::Context;
use crate::error::Explain;
use crate::middleware::{DownloaderMiddleware, Hooks, Verdict, Visit};
use crate::model::{Failure, FailureKind, Request, Response};
use crate::{Error, Result};
use entry::Entry;

const VALIDATORS: [HeaderName; 2] = [IF_NONE_MATCH, IF_MODIFIED_SINCE];
/// More than the head of any entry.
const HEAD_ALLOWANCE: usize = 2 << 20;

struct HttpCache {
    context: Arc<Context>,
    folder: PathBuf,
    obeys_headers: bool,
    expiry: Duration,
    is_offline: bool,
    ignored: Vec<u16>,
    limit: SizeLimit,
    opened: SystemTime,
}

pub(super) async fn open(context: Arc<Context>) -> Result<Opened> {
    let settings = context.settings();
    let policy = settings.get(&middleware::HTTPCACHE_POLICY);
    let obeys_headers = match policy.to_ascii_lowercase().rsplit('.').next() {
        Some("replay" | "dummy" | "dummypolicy") => false,
        Some("rfc9111" | "rfc2616" | "rfc2616policy" | "rfc9111policy") => true,
        _ => {
            return Err(Error::Usage(format!(
                "setting HTTPCACHE_POLICY must be replay or rfc9111, not {policy:?}"
            )));
        }
    };
    let folder = PathBuf::from(settings.get(&middleware::HTTPCACHE_DIR));
    std::fs::create_dir_all(&folder)
        .or_usage(|| format!("cannot use {} as HTTPCACHE_DIR", folder.display()))?;
    let cache = HttpCache {
        context,
        folder,
        obeys_headers,
        expiry: settings.get(&middleware::HTTPCACHE_EXPIRY).duration(),
        is_offline: settings.get(&middleware::HTTPCACHE_OFFLINE),
        ignored: settings.get(&middleware::HTTPCACHE_IGNORED),
        limit: SizeLimit::new(&settings),
        opened: SystemTime::now(),
    };
    Ok(Opened::downloader(900, Hooks::PROCESS_REQUEST | Hooks::PROCESS_RESPONSE, cache))
}

/// A request as the policy sees it. The policy is stored, so it gets only a digest of each credential.
fn for_policy(request: &Request) -> http::Request<()> {
    let mut seen = http::Request::new(());
    *seen.method_mut() = request.method.clone();
    *seen.uri_mut() = request.url()[..Position::AfterQuery].parse().unwrap_or_default();
    *seen.headers_mut() = request.sent_headers();
    seen.headers_mut().iter_mut().for_each(|(name, value)| {
        if crate::model::Credential::of_header(name).is_some() {
            *value =
                HeaderValue::try_from(hex_digest([value.as_bytes()])).expect("hex digits are visible ASCII");
        }
    });
    seen
}

fn head_of(response: &Response) -> http::Response<()> {
    let mut head = http::Response::new(());
    (*head.status_mut(), *head.headers_mut()) = (response.status, response.headers().clone());
    head
}

fn hex_digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let hasher = parts.into_iter().fold(Sha256::new(), |hasher, part| {
        hasher.chain_update((part.len() as u64).to_le_bytes()).chain_update(part)
    });
    data_encoding::HEXLOWER.encode(&hasher.finalize()[..20])
}

impl HttpCache {
    /// Named by fingerprint, jar and login, so that no one is shown another's page.
    fn path(&self, request: &Request) -> PathBuf {
        let login =
            request.header(&AUTHORIZATION).cloned().or_else(|| self.context.scope.login(request.url()));
        let headers = [
            login.as_ref(),
            request.headers.get(COOKIE),
            request.headers.get(RANGE),
            request.headers.get(http::header::HOST),
        ];
        let brought =
            request.cookies.iter().flat_map(|cookie| [cookie.name.as_bytes(), cookie.value.as_bytes()]);
        let fingerprint = request.fingerprint().0;
        let parts = [&fingerprint, jar_of(request).as_bytes()].into_iter();
        let name = hex_digest(
            parts.chain(headers.map(|value| value.map_or(&[][..], HeaderValue::as_bytes))).chain(brought),
        );
        self.folder.join(&name[..2]).join(name)
    }

    async fn load(&self, visit: &Visit) -> Option<Entry> {
        let (path, limit) = (self.path(&visit.request), self.limit.for_request(&visit.request));
        let size = usize::try_from(std::fs::metadata(&path).ok()?.len()).ok()?;
        limit.is_reached(size.saturating_sub(HEAD_ALLOWANCE)).ok()?;
        let mut reservation = self.context.held.reservation(visit.is_hosts);
        reservation.grow(size).await;
        let mut entry = tokio::task::spawn_blocking(move || Entry::read(&path, size)).await.ok()??;
        limit.is_reached(entry.response.body().len()).ok()?;
        reservation.attach_to(&mut entry.response);
        Some(entry).filter(|entry| {
            self.expiry.is_zero() || entry.stored.elapsed().is_ok_and(|age| age <= self.expiry)
        })
    }

    async fn store(&self, visit: &mut Visit, response: &Response, policy: Option<CachePolicy>) {
        let (path, entry) = (
            self.path(&visit.request),
            Entry { stored: SystemTime::now(), response: response.clone(), policy },
        );
        match tokio::task::spawn_blocking(move || entry.write(&path))
            .await
            .unwrap_or_else(|panic| Err(panic.into()))
        {
            Ok(()) => visit.commit.counts.add("httpcache/store", 1),
            Err(cause) => self.context.control.fail(Error::Failed(format!(
                "cannot write to the cache in {}: {cause}",
                self.folder.display()
            ))),
        }
    }

    /// The entry's response if it may stand for the server's. If it must be revalidated, the attempt asks for that.
    fn consult(&self, request: &mut Request, entry: Entry) -> Option<Response> {
        // A retry, or a redirect back to the same URL, wants another answer than the one that this run just got.
        let wants_another = request.dedupe.not_this_once && entry.stored >= self.opened;
        if self.is_offline || !(self.obeys_headers || wants_another) {
            return Some(entry.response);
        }
        let policy = entry.policy.filter(|_| !wants_another)?;
        match policy.before_request(&for_policy(request), SystemTime::now()) {
            BeforeRequest::Fresh(_) => return Some(entry.response),
            BeforeRequest::Stale { request: conditional, matches: true }
                if !has_own_validators(&request.headers) =>
            {
                for (name, value) in VALIDATORS
                    .into_iter()
                    .filter_map(|name| conditional.headers.get(&name).map(|value| (name, value)))
                {
                    request.attempt.set_credential(name, value.clone(), None);
                }
            }
            BeforeRequest::Stale { .. } => {}
        }
        None
    }

    /// The stored response that a 304 confirms, with the headers that it renews.
    async fn confirmed(&self, visit: &mut Visit, served: &Response) -> Option<Response> {
        let Entry { mut response, policy, .. } = self.load(visit).await?;
        let (AfterResponse::NotModified(policy, renewed) | AfterResponse::Modified(policy, renewed)) =
            policy?.after_response(&for_policy(&visit.request), &head_of(served), SystemTime::now());
        // The library wants the validators repeated, which many servers do not do. The 304 holds all the same.
        if renewed.status != StatusCode::NOT_MODIFIED {
            let describes_body = |name: &&HeaderName| name.as_str().starts_with("content-");
            for (name, value) in served.headers().iter().filter(|(name, _)| !describes_body(name)) {
                response.headers_mut().try_insert(name, value.clone()).ok()?;
            }
            self.store(visit, &response, Some(policy)).await;
        }
        visit.commit.counts.add("httpcache/revalidate", 1);
        self.context.scope.learn(&self.context, visit, &response);
        Some(response)
    }
}

fn has_own_validators(headers: &HeaderMap) -> bool {
    VALIDATORS.iter().any(|name| headers.contains_key(name))
}

#[async_trait]
impl DownloaderMiddleware for HttpCache {
    async fn process_request(&self, visit: &mut Visit) -> Verdict {
        let url = visit.request.url();
        // What the gate would refuse is not to be had from an earlier crawl with a wider scope either.
        let is_cached = !visit.request.meta.flag("dont_cache")
            && self.context.scope.may_reach(url, visit.may_leave_scope);
        let entry = if is_cached { self.load(visit).await } else { None };
        if let Some(response) = entry.and_then(|entry| self.consult(&mut visit.request, entry)) {
            visit.commit.counts.add("httpcache/hit", 1);
            self.context.scope.learn(&self.context, visit, &response);
            return Verdict::Respond(response.into());
        }
        visit.commit.counts.add("httpcache/miss", is_cached.into());
        if self.is_offline {
            visit.commit.counts.add("httpcache/ignore", 1);
            return Verdict::Fail(Failure::new(FailureKind::Dropped, "not in the cache, which is offline"));
        }
        Verdict::Proceed
    }

    async fn process_response(&self, visit: &mut Visit, response: &mut Response) -> Verdict {
        let Some(served) = response.as_served().filter(|_| !visit.request.meta.flag("dont_cache")) else {
            return Verdict::Proceed;
        };
        let status = served.status;
        if status == StatusCode::NOT_MODIFIED {
            if visit.request.attempt.credentials.iter().any(|(name, ..)| VALIDATORS.contains(name)) {
                let Some(confirmed) = self.confirmed(visit, served).await else {
                    return Verdict::Fail(Failure::new(
                        FailureKind::Network,
                        "its entry left the cache while it was revalidated",
                    ));
                };
                // The cookies of the 304 came from the server, so that stays what was served.
                response.replace_with(confirmed);
            }
            return Verdict::Proceed;
        }
        let options = CacheOptions { shared: false, ..CacheOptions::default() };
        let policy = CachePolicy::new_options(
            &for_policy(&visit.request),
            &head_of(served),
            SystemTime::now(),
            options,
        );
        let is_robots_outage =
            visit.is_hosts && (status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS);
        let is_partial = served.body_skipped && !served.is_redirect();
        if is_partial
            || is_robots_outage
            || self.ignored.contains(&status.as_u16())
            || (self.obeys_headers && !policy.is_storable())
        {
            visit.commit.counts.add("httpcache/uncacheable", 1);
        } else {
            self.store(visit, served, policy.is_storable().then_some(policy)).await;
        }
        Verdict::Proceed
    }
}
