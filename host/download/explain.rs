//! Turns the client's errors into failures that say what happened.

use std::error::Error;
use std::io;

use url::Url;

use super::gate::not_public;
use super::resolver::Unresolved;
use crate::config::table::network;
use crate::model::{Failure, FailureKind, host_key};

/// An error and all that lies behind it. `io::Error::source` skips the error that it wraps.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => (*error).source(),
    })
}

fn find<E: Error + 'static>(error: &reqwest::Error) -> Option<&E> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map_or_default(ToString::to_string)
}

pub(super) fn unresolved(why: &Unresolved, url: &Url) -> Failure {
    match why {
        Unresolved::NotPublic => not_public(url),
        Unresolved::Lookup(cause) => Failure::new(
            FailureKind::Dns,
            format!("cannot resolve {}: {cause}", url.host_str().unwrap_or_default()),
        ),
    }
}

/// For an error before the response's headers were in.
pub(super) fn no_response(error: &reqwest::Error, url: &Url, proxy: Option<&Url>) -> Failure {
    let peer = match proxy {
        Some(proxy) => format!("{} through the proxy {}", host_key(url), host_key(proxy)),
        None => host_key(url).into(),
    };
    if let Some(why) = find::<Unresolved>(error).filter(|_| proxy.is_none()) {
        return unresolved(why, url);
    }
    let cause = root_cause(error);
    let (kind, message) = match find::<rustls::Error>(error) {
        Some(rustls::Error::InvalidCertificate(why)) => {
            let cure = format!("to trust another CA, set {}", network::CA_FILE.0.name);
            (FailureKind::Tls, format!("the certificate of {peer} is not valid: {why}; {cure}"))
        }
        Some(rustls::Error::InvalidMessage(_)) if error.is_connect() => {
            (FailureKind::Tls, format!("{peer} does not speak TLS; try http:// in place of https://"))
        }
        Some(_) if error.is_connect() => (FailureKind::Tls, format!("no TLS connection to {peer}: {cause}")),
        _ if error.is_builder() => (FailureKind::Dropped, format!("the request cannot be sent: {cause}")),
        _ if error.is_timeout() => (FailureKind::Timeout, format!("the connection to {peer} timed out")),
        _ if error.is_connect() => (FailureKind::Connect, format!("cannot connect to {peer}: {cause}")),
        _ => (FailureKind::Network, format!("no response from {peer}: {cause}")),
    };
    Failure::new(kind, message)
}

/// For an error in the middle of a body.
pub(super) fn cut_body(error: &reqwest::Error, received: usize) -> Failure {
    Failure::new(
        FailureKind::CutBody,
        format!("the body ended after {received} bytes: {}", root_cause(error)),
    )
}

/// Whether the peer closed the connection without a word, as many TLS servers do.
pub(super) fn is_abrupt_close(error: &reqwest::Error) -> bool {
    find::<io::Error>(error).is_some_and(|cause| cause.kind() == io::ErrorKind::UnexpectedEof)
}
