//! The downloader.

use std::collections::BTreeMap;

settings! {
    /// The largest body, after decoding. 0 is no limit.
    MAX_SIZE: u64 = "downloader.max-size" | "DOWNLOAD_MAXSIZE", Size, "64MiB", Tighten;
    /// The bytes of all large responses held at once. The oldest download may always finish.
    MAX_HELD: usize = "downloader.max-held", Size, "128MiB", Lower;
    /// The limit for making a connection, TLS included.
    CONNECT_TIMEOUT: Seconds = "downloader.connect-timeout", Time, "30", Lower;
    /// Offer HTTP/2 to servers that speak TLS.
    HTTP2: bool = "downloader.http2", Switch, "true", Set;
    /// A PEM file of certificates to trust besides the system's.
    CA_FILE: Option<String> = "downloader.ca-file", Path, "", Nothing;
    /// Refuse a server whose certificate is not valid.
    VERIFY: bool = "downloader.verify-certificates" | "DOWNLOAD_VERIFY_CERTIFICATES", Switch, "true", Read;
    /// Remember the addresses of names.
    DNS_CACHE: bool = "dns.cache" | "DNSCACHE_ENABLED", Switch, "true", Read;
    /// How many names to remember.
    DNS_CACHE_SIZE: usize = "dns.cache-size" | "DNSCACHE_SIZE", Kind::COUNT, "10000", Lower;
    /// How long to remember a name. It is forgotten sooner when a connection to it fails.
    DNS_LIFETIME: Seconds = "dns.lifetime", Time, "5m", Read;
    /// The limit for resolving a name.
    DNS_TIMEOUT: Seconds = "dns.timeout" | "DNS_TIMEOUT", Time, "20", Lower;
    /// Adapt each host's delay to its latency and errors.
    AUTOTHROTTLE: bool = "autothrottle.enabled" | "AUTOTHROTTLE_ENABLED", Switch, "false", Set;
    /// The delay that a host starts with.
    AUTOTHROTTLE_START: Seconds = "autothrottle.start-delay" | "AUTOTHROTTLE_START_DELAY", Time, "5", Set;
    /// The longest delay that latency and errors can cause.
    AUTOTHROTTLE_MAX: Seconds = "autothrottle.max-delay" | "AUTOTHROTTLE_MAX_DELAY", Time, "60", Set;
    /// The requests to have in flight to a host on average. `downloader.per-host` and `downloader.delay` still hold.
    AUTOTHROTTLE_TARGET: f64 = "autothrottle.target-concurrency" | "AUTOTHROTTLE_TARGET_CONCURRENCY", Number, "1", Set;
    /// Log each change of a host's pace.
    AUTOTHROTTLE_DEBUG: bool = "autothrottle.debug" | "AUTOTHROTTLE_DEBUG", Switch, "false", Set;
    /// The proxies that plugins may choose among, each a name with its URL.
    PROXIES: BTreeMap<String, String> = "proxies", Table(&Text), "", Nothing;
    /// Behind a proxy, do not resolve names here to see that they are public. The proxy must then guard its network.
    PROXY_JUDGES_NAMES: bool = "downloader.proxy-judges-names", Switch, "false", Read;
}
