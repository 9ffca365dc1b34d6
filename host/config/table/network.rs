//! The downloader.

use std::collections::BTreeMap;

settings! {
    /// The largest body, after decoding. 0 is no limit.
    MAX_SIZE: u64 = "downloader.max-size" | "DOWNLOAD_MAXSIZE", Size, "64MiB", Tighten;
    /// The proxies that plugins may choose among, each a name with its URL.
    PROXIES: BTreeMap<String, String> = "proxies", Table(&Text), "", Nothing;
}
