//! The Wasm plugins that ship inside the binary.

/// The spider that crawls URL targets.
pub const FOLLOW: &str = "follow";

/// The one stock Wasm plugin that a dropped file may not replace, because it is given the operator's password.
pub const GUARDED: &str = "httpauth";

macro_rules! embedded {
    ($($name:literal)*) => { &[$(($name, include_bytes!(concat!("../../plugins/dist/", $name, ".wasm")))),*] };
}

pub const SPIDERS: &[(&str, &[u8])] = embedded!("follow" "shop");

pub const MIDDLEWARES: &[(&str, &[u8])] = embedded!(
    "ajaxcrawl" "defaultheaders" "depth" "downloadtimeout" "httpauth" "httperror" "metarefresh" "redirect"
    "referer" "retry" "urllength" "useragent"
);
