//! Grows the scope by the public hosts that the server of a URL target redirects it to.

use std::sync::Arc;

use bytes::Bytes;
use foldhash::HashMap;
use http::Method;
use parking_lot::RwLock;
use url::{Position, Url};

use super::Gate;
use super::address::is_plainly_private;
use super::gate::host_of;
use crate::Result;
use crate::engine::{Context, Scope};
use crate::middleware::Visit;
use crate::model::{Request, Response};

/// Its keys are the URLs that targets were redirected to, and its values the number of hops.
const SPACE: &str = "scope";
const MAX_HOPS: u8 = 20;

/// The targets, and the URLs that they were redirected to, that have not answered for good. Each with its hops.
#[derive(Default)]
pub(super) struct TargetRedirects(RwLock<HashMap<Box<str>, u8>>);

impl TargetRedirects {
    pub(super) fn expect(&self, url: &Url, hops: u8) {
        self.0.write().entry(key(url).into()).or_insert(hops);
    }
}

fn key(url: &Url) -> &str {
    &url[..Position::AfterQuery]
}

impl Gate {
    /// Takes in what earlier runs and other workers of the job have learned.
    pub(super) async fn watch_job(self: Arc<Self>, context: &Context) -> Result<()> {
        let watcher = move |url: &str, hops: Option<&[u8]>| {
            if let (Ok(url), Some(&[hops])) = (Url::parse(url), hops) {
                self.join(host_of(&url));
                self.redirects.expect(&url, hops);
            }
        };
        context.frontier.watch(SPACE, Arc::new(watcher)).await
    }

    pub(super) fn follow_target(&self, context: &Context, visit: &mut Visit, response: &Response) {
        let url = visit.request.url();
        let Some(hops) = self.redirects.0.read().get(key(url)).copied() else { return };
        // A start list may have millions of targets, so each is forgotten once it has its last answer.
        if response.status.is_success() || matches!(response.status.as_u16(), 400 | 403..=405 | 410) {
            self.redirects.0.write().remove(key(url));
        }
        let Some(next) = response.redirect_target(url) else { return };
        if visit.is_hosts || hops >= MAX_HOPS || could_steer_a_redirect(&visit.request) {
            return;
        }
        let is_outside = !self.covers(&next);
        if is_outside && is_plainly_private(&next) {
            return;
        }
        self.redirects.expect(&next, hops + 1);
        if is_outside && self.join(host_of(&next)) {
            tracing::info!("{url} redirects to {}, which joins the scope", host_of(&next));
        }
        if is_outside || hops > 0 {
            context.state.write(
                &mut visit.commit,
                SPACE,
                key(&next).into(),
                Some(Bytes::from(vec![hops + 1])),
            );
        }
    }
}

/// Many servers build a redirect from what the request says about its host, and a plugin can say anything.
fn could_steer_a_redirect(request: &Request) -> bool {
    let is_steering =
        |name: &str| ["host", "forwarded", "-url", "-uri"].iter().any(|part| name.contains(part));
    request.method != Method::GET
        || !request.body.is_empty()
        || request.headers.keys().any(|name| is_steering(name.as_str()))
}
