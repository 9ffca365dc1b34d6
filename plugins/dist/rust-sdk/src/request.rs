//! A request in the host.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::crawlbox::plugin::{crawl, http};
use crate::{Cookie, Dedupe, Header, Result};

/// Something to fetch.
pub struct Request(pub(crate) http::Request);

/// Methods that only pass on to the host.
macro_rules! forward {
    ($handle:tt; $($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self $(, $argument: $type)*) $(-> $result)? {
            self.$handle.$name($($argument),*)
        }
    )*};
}

/// The header methods that requests and responses share.
macro_rules! header_methods {
    ($handle:tt) => {
        /// The first value of a header, as text.
        pub fn header(&self, name: &str) -> Option<String> {
            self.header_bytes(name).map(|value| String::from_utf8_lossy(&value).into_owned())
        }

        /// The first value of a header, as it is.
        pub fn header_bytes(&self, name: &str) -> Option<Vec<u8>> {
            self.$handle.header(name)
        }

        /// Replaces all values of a header.
        #[track_caller]
        pub fn set_header(&self, name: &str, value: impl AsRef<[u8]>) -> Result {
            Ok(self.$handle.set_header(name, value.as_ref())?)
        }

        /// Adds a value to a header.
        #[track_caller]
        pub fn add_header(&self, name: &str, value: impl AsRef<[u8]>) -> Result {
            Ok(self.$handle.add_header(name, value.as_ref())?)
        }

        forward! { $handle;
            /// All headers.
            fn headers() -> Vec<Header>;
            /// Removes a header.
            fn remove_header(name: &str);
            /// The URL.
            fn url() -> String;
            /// The body.
            fn body() -> Vec<u8>;
            /// Replaces the body.
            fn set_body(body: &[u8]);
        }
    };
}

pub(crate) use {forward, header_methods};

impl Request {
    /// A GET of an absolute URL.
    #[track_caller]
    pub fn get(url: &str) -> Result<Self> {
        Ok(Self(http::Request::create(url)?))
    }

    /// A POST of an absolute URL.
    #[track_caller]
    pub fn post(url: &str, content_type: &str, body: impl AsRef<[u8]>) -> Result<Self> {
        let request = Self::get(url)?;
        request.set_method("POST")?;
        request.set_header("content-type", content_type)?;
        request.set_body(body.as_ref());
        Ok(request)
    }

    /// The same request, to be sent again.
    pub fn copy(&self) -> Self {
        Self(self.0.copy())
    }

    /// The same request for another URL, without what that origin must not learn.
    #[track_caller]
    pub fn derive(&self, url: &str) -> Result<Self> {
        Ok(Self(self.0.derive(url)?))
    }

    /// Names the callback, in a chain: `response.follow(href)?.to("product").schedule()`.
    pub fn to(self, callback: &str) -> Self {
        self.set_callback(callback);
        self
    }

    /// Sends it to the frontier.
    pub fn schedule(self) {
        crawl::schedule(self.0);
    }

    /// Sets the method.
    #[track_caller]
    pub fn set_method(&self, method: &str) -> Result {
        Ok(self.0.set_method(method)?)
    }

    /// Sets a header unless it is there.
    #[track_caller]
    pub fn set_default_header(&self, name: &str, value: impl AsRef<[u8]>) -> Result {
        Ok(self.0.set_default_header(name, value.as_ref())?)
    }

    /// The value under a meta key, if it is there and of this type.
    pub fn meta<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(&self.0.meta(key)?).ok()
    }

    /// Whether a meta key holds something other than false, null, 0 or "".
    pub fn meta_flag(&self, key: &str) -> bool {
        self.0.meta(key).is_some_and(|json| !matches!(json.as_str(), "false" | "null" | "0" | "\"\""))
    }

    /// Sets a meta key.
    #[track_caller]
    pub fn set_meta(&self, key: &str, value: impl Serialize) -> Result {
        Ok(self.0.set_meta(key, &serde_json::to_string(&value)?)?)
    }

    header_methods!(0);

    forward! { 0;
        /// The method.
        fn method() -> String;
        /// The cookies that it brings along.
        fn cookies() -> Vec<Cookie>;
        /// Replaces those cookies.
        fn set_cookies(cookies: &[Cookie]);
        /// The name of its callback, or empty.
        fn callback() -> String;
        /// Names its callback.
        fn set_callback(name: &str);
        /// The name of its errback, or empty.
        fn errback() -> String;
        /// Names its errback.
        fn set_errback(name: &str);
        /// Higher goes first.
        fn priority() -> i32;
        /// Sets the priority.
        fn set_priority(priority: i32);
        /// Seconds to wait in the frontier.
        fn delay() -> f64;
        /// Sets the delay.
        fn set_delay(seconds: f64);
        /// Seconds for the whole download.
        fn timeout() -> Option<f64>;
        /// Sets the timeout.
        fn set_timeout(seconds: f64);
        /// Lets the downloader leave out a large body that is not HTML.
        fn set_html_only(html_only: bool);
        /// The SHA-1 of method, canonical URL and body.
        fn fingerprint() -> String;
        /// When it is compared with earlier requests.
        fn dedupe() -> Dedupe;
        /// Sets that.
        fn set_dedupe(dedupe: Dedupe);
        /// Compares it by this key in place of its fingerprint.
        fn set_dedupe_key(key: &str);
        /// Removes a meta key.
        fn remove_meta(key: &str);
        /// Bytes that only the spider can read.
        fn spider_data() -> Vec<u8>;
        /// Sets those bytes.
        fn set_spider_data(data: &[u8]);
    }
}
