//! The HTTP client, and the gate that stands before it. There is no other way to the network.

mod address;
mod body;
mod clients;
mod explain;
mod gate;
mod resolver;
mod size_limit;
mod spool;
mod target_redirects;
mod tls;

use std::borrow::Cow;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use http::Method;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use tokio::time::Instant;
use url::Url;

use crate::Result;
use crate::config::table::{middleware, network};
use crate::engine::{Context, Scope};
use crate::frontier::counter;
use crate::middleware::{Download, Fetched, Visit};
use crate::model::{Failure, FailureKind, Request, Response, Source, header_bytes};
use body::{BodyReader, Read, Received};
use clients::Clients;
pub use gate::Gate;
use gate::Reach;
use resolver::{Names, Unresolved};
pub use size_limit::SizeLimit;
pub use spool::Spool;

/// A redirect's body is read if it comes at once and is small, and is otherwise done without.
const REDIRECT_BODY_TIME: Duration = Duration::from_secs(1);
const REDIRECT_BODY_SIZE: usize = 1 << 20;
/// Keeps a deadline within what a clock can hold.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 86_400);

/// Fetches requests that the gate lets out.
pub struct Downloader {
    context: Arc<Context>,
    gate: Arc<Gate>,
    names: Arc<Names>,
    clients: Clients,
    limit: SizeLimit,
    timeout: Duration,
    proxy_judges_names: bool,
}

impl Downloader {
    /// Sets up the clients from the settings, and restores the scope that the job has grown to.
    pub async fn open(context: Arc<Context>, gate: Arc<Gate>) -> Result<Self> {
        let settings = context.settings();
        gate.clone().watch_job(&context).await?;
        let names = Arc::new(Names::new(&settings));
        Ok(Self {
            clients: Clients::new(&settings, names.clone())?,
            limit: SizeLimit::new(&settings),
            timeout: settings.get(&middleware::DOWNLOAD_TIMEOUT).duration(),
            proxy_judges_names: settings.get(&network::PROXY_JUDGES_NAMES),
            context,
            gate,
            names,
        })
    }

    async fn fetch(&self, visit: &mut Visit) -> Result<Response, Failure> {
        let request = &visit.request;
        let (url, proxy) = (request.url(), request.attempt.proxy.as_deref());
        let client = self.client(url, self.gate.judge(request, visit.may_leave_scope)?, proxy).await?;
        let timeout = request.timeout.into_iter().chain([self.timeout]).find(|timeout| !timeout.is_zero());
        let timeout = timeout.map_or(LONGEST_TIMEOUT, |timeout| timeout.min(LONGEST_TIMEOUT));
        let started = Instant::now();
        let mut deadline = pin!(tokio::time::sleep_until(started + timeout));
        let mut incoming = tokio::select! {
            biased;
            answer = client.execute(self.outgoing(request)) => answer.map_err(|error| {
                if error.is_connect() {
                    self.names.forget(url.host_str().unwrap_or_default());
                }
                explain::no_response(&error, url, proxy)
            })?,
            () = &mut deadline => {
                return Err(Failure::new(FailureKind::Timeout, format!("timed out: no response within {timeout:?}")));
            }
        };
        let headers = std::mem::take(incoming.headers_mut());
        let mut response = Response::new(Source::Server, incoming.status(), headers, Default::default());
        (response.version, response.latency) = (incoming.version(), started.elapsed());

        if let Some(spool) = visit.spool.as_ref().filter(|_| response.status.is_success()) {
            let (mut spool, mut received) = (spool.lock().await, 0);
            let filled = Box::pin(spool.fill(&mut incoming, response.headers_mut(), &mut received)).await;
            visit.commit.counts.add(counter::BYTES, header_bytes(response.headers()) + received);
            response.body_skipped = true;
            return filled.map(|()| response);
        }
        let mut limit = self.limit.for_request(request);
        let is_redirect = response.is_redirect();
        if is_redirect {
            limit.bytes = limit.bytes.min(REDIRECT_BODY_SIZE);
            deadline.as_mut().reset(Instant::now() + REDIRECT_BODY_TIME);
        }
        let (headers, html_only) = (response.headers(), request.html_only);
        let reservation = self.context.held.reservation(visit.is_hosts);
        let mut reader =
            BodyReader { url, headers, limit, html_only, reservation, received: Received::default() };
        let read = reader.read(&mut incoming, deadline).await;
        let BodyReader { reservation, received, .. } = reader;
        visit.commit.counts.add(
            counter::BYTES,
            "HTTP/1.1 200 OK\r\n".len() + header_bytes(headers) + received.bytes().len(),
        );
        match read {
            Ok(Read::Whole) => {
                response.set_body(received.into_bytes());
                reservation.attach_to(&mut response);
            }
            Err(failure) if !is_redirect => return Err(failure),
            _ => response.body_skipped = true,
        }
        self.gate.learn(&self.context, visit, &response);
        Ok(response)
    }

    async fn client(
        &self,
        url: &Url,
        reach: Reach,
        proxy: Option<&Url>,
    ) -> Result<Cow<'_, reqwest::Client>, Failure> {
        let Some(proxy) = proxy else { return Ok(Cow::Borrowed(self.clients.direct(reach))) };
        if let Some(name) = url.domain().filter(|_| reach == Reach::Public && !self.proxy_judges_names) {
            match self.names.resolve(name, reach).await {
                Ok(_) => {}
                // A network whose only way out is its proxy has no DNS, and a target still goes from http to https.
                Err(Unresolved::Lookup(_)) if url.port().is_none() && self.gate.was_given(url) => {}
                Err(why) => {
                    let mut failure = explain::unresolved(&why, url);
                    failure.message +=
                        &format!("; to leave names to the proxy, set {}", network::PROXY_JUDGES_NAMES.0.name);
                    return Err(failure);
                }
            }
        }
        self.clients
            .through(proxy)
            .map(Cow::Owned)
            .map_err(|error| explain::no_response(&error, url, Some(proxy)))
    }

    fn outgoing(&self, request: &Request) -> reqwest::Request {
        let mut outgoing = reqwest::Request::new(request.method.clone(), request.url().clone());
        let mut headers = request.sent_headers();
        remove_connection_headers(&mut headers);
        if let Some(login) = self.gate.login(request.url()) {
            headers.entry(header::AUTHORIZATION).or_insert(login);
        }
        if !request.body.is_empty() {
            *outgoing.body_mut() = Some(request.body.clone().into());
        } else if [Method::POST, Method::PUT, Method::PATCH].contains(&request.method) {
            headers.insert(header::CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        *outgoing.headers_mut() = headers;
        outgoing
    }
}

/// Framing is the client's alone, or one request could smuggle another. A proxy's password travels in its URL.
fn remove_connection_headers(headers: &mut HeaderMap) {
    let is_ours = |name: &HeaderName, value: &HeaderValue| match name.as_str() {
        "connection" => !value.as_bytes().eq_ignore_ascii_case(b"close"),
        "content-length" | "transfer-encoding" | "te" | "trailer" | "upgrade" | "expect" | "keep-alive" => {
            true
        }
        "proxy-authorization" | "proxy-connection" | "http2-settings" => true,
        _ => false,
    };
    while let Some(name) =
        headers.iter().find(|(name, value)| is_ours(name, value)).map(|(name, _)| name.clone())
    {
        headers.remove(name);
    }
}

#[async_trait]
impl Download for Downloader {
    async fn download(&self, visit: &mut Visit) -> Fetched {
        self.fetch(visit).await.map_or_else(Fetched::Failed, Fetched::Response)
    }
}
