//! Who set each of a request's credentials, so that other plugins do not see them.

use http::header::{AUTHORIZATION, COOKIE, PROXY_AUTHORIZATION};
use http::{HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};

use super::Name;

/// A part of a request that holds a password or a cookie.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Credential {
    /// The Authorization header.
    Authorization,
    /// The Proxy-Authorization header.
    ProxyAuthorization,
    /// The Cookie header.
    CookieHeader,
    /// The request's list of cookies.
    Cookies,
    /// The meta key `http_user`.
    HttpUser,
    /// The meta key `http_pass`.
    HttpPass,
    /// The meta key `proxy`, when it holds a URL and not a name.
    ProxyUrl,
}

impl Credential {
    /// The headers that hold credentials.
    pub const HEADERS: [(HeaderName, Self); 3] = [
        (AUTHORIZATION, Self::Authorization),
        (PROXY_AUTHORIZATION, Self::ProxyAuthorization),
        (COOKIE, Self::CookieHeader),
    ];

    /// The credential that a header holds, if any.
    pub fn of_header(name: &HeaderName) -> Option<Self> {
        Self::HEADERS.iter().find(|(header, _)| header == name).map(|(_, credential)| *credential)
    }

    /// The credential that a meta entry holds, if any.
    pub fn of_meta(key: &str, json: &str) -> Option<Self> {
        match key {
            "http_user" => Some(Self::HttpUser),
            "http_pass" => Some(Self::HttpPass),
            "proxy" if json.contains([':', '\\']) => Some(Self::ProxyUrl),
            _ => None,
        }
    }
}

/// The plugin that set each credential. One that is not listed is the host's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Owners(Vec<(Credential, Name)>);

impl Owners {
    /// Whether this plugin set the credential.
    pub fn is(&self, credential: Credential, plugin: &str) -> bool {
        self.0.iter().any(|(held, owner)| *held == credential && owner == plugin)
    }

    /// Records who set a credential; `None` is the host.
    pub fn set(&mut self, credential: Credential, plugin: Option<&str>) {
        self.0.retain(|(held, _)| *held != credential);
        self.0.extend(plugin.map(|plugin| (credential, plugin.into())));
    }
}

/// The value of an Authorization header for Basic authentication (RFC 7617).
pub fn basic_authorization(user: &[u8], password: &[u8]) -> HeaderValue {
    let token = data_encoding::BASE64.encode(&[user, b":", password].concat());
    let mut value = HeaderValue::try_from(format!("Basic {token}")).expect("Base64 is visible ASCII");
    value.set_sensitive(true);
    value
}
