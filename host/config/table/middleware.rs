//! The stock middlewares.

use std::collections::BTreeMap;

const TIMES: Kind = Whole(0, 1_000_000);

settings! {
    /// Obey robots.txt.
    ROBOTSTXT: bool = "plugins.robotstxt.enabled" | "ROBOTSTXT_OBEY", Switch, "true", SetWith("robots");
    /// The name to look for in robots.txt, in place of those in the User-Agent.
    ROBOTSTXT_AGENT: Option<String> = "plugins.robotstxt.agent" | "ROBOTSTXT_USER_AGENT", Text, "", SetWith("robots");
    /// How long to go by a robots.txt before fetching it again.
    ROBOTSTXT_LIFETIME: Seconds = "plugins.robotstxt.lifetime", Time, "1d", Read;
    /// The user for Basic authentication.
    HTTPAUTH_USER: Option<String> = "plugins.httpauth.user" | "HTTPAUTH_USER", Text, "", SetSecret;
    /// That user's password.
    HTTPAUTH_PASSWORD: Option<String> = "plugins.httpauth.password" | "HTTPAUTH_PASS", Text, "", SetSecret;
    /// The one host, or host:port, that gets the password.
    HTTPAUTH_HOST: Option<String> = "plugins.httpauth.host" | "HTTPAUTH_DOMAIN", Text, "", Set;
    /// The limit for a whole download.
    DOWNLOAD_TIMEOUT: Seconds = "plugins.downloadtimeout.seconds" | "DOWNLOAD_TIMEOUT", Time, "180", Tighten;
    /// The headers that a request gets unless it has them.
    DEFAULT_HEADERS: BTreeMap<String, String> = "plugins.defaultheaders.headers" | "DEFAULT_REQUEST_HEADERS", Table(&Text),
        r#"{"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "Accept-Language": "en"}"#, SetSecret;
    /// The User-Agent of a request that has none.
    USER_AGENT: String = "plugins.useragent.value" | "USER_AGENT", Text, concat!("crawlbox/", env!("CARGO_PKG_VERSION")), Set;
    /// A spider's own User-Agent, which beats `USER_AGENT`.
    SPIDERS_USER_AGENT: Option<String> = "plugins.useragent.spiders-own", Text, "", Set;
    /// Try again after a failure that may pass.
    RETRY: bool = "plugins.retry.enabled" | "RETRY_ENABLED", Switch, "true", Set;
    /// How often, besides the first attempt.
    RETRY_TIMES: u32 = "plugins.retry.times" | "RETRY_TIMES", TIMES, "2", Set;
    /// The statuses that are tried again.
    RETRY_STATUSES: Vec<u16> = "plugins.retry.statuses" | "RETRY_HTTP_CODES", Kind::STATUSES, "408,429,500,502,503,504,522,524", Set;
    /// Added to the priority of each retry.
    RETRY_PRIORITY: i32 = "plugins.retry.priority-adjust" | "RETRY_PRIORITY_ADJUST", Kind::RANK, "-1", Set;
    /// The wait before the first retry. It doubles each time, up to 30 s, and up to half is added at random.
    RETRY_BACKOFF: Seconds = "plugins.retry.backoff", Time, "0.5", Raise;
    /// Ask for `_escaped_fragment_` snapshots.
    AJAXCRAWL: bool = "plugins.ajaxcrawl.enabled" | "AJAXCRAWL_ENABLED", Switch, "false", Set;
    /// Follow refresh tags and headers.
    METAREFRESH: bool = "plugins.metarefresh.enabled" | "METAREFRESH_ENABLED", Switch, "true", Set;
    /// A refresh is followed if its delay is under this.
    METAREFRESH_DELAY: Seconds = "plugins.metarefresh.max-delay" | "METAREFRESH_MAXDELAY", Time, "100", Set;
    /// Ask for compressed bodies, and decode them.
    COMPRESSION: bool = "plugins.httpcompression.enabled" | "COMPRESSION_ENABLED", Switch, "true", Set;
    /// Follow redirects.
    REDIRECT: bool = "plugins.redirect.enabled" | "REDIRECT_ENABLED", Switch, "true", Set;
    /// The most redirects and refreshes in a row.
    REDIRECT_TIMES: u32 = "plugins.redirect.max-times" | "REDIRECT_MAX_TIMES", TIMES, "20", Set;
    /// Added to the priority at each hop.
    REDIRECT_PRIORITY: i32 = "plugins.redirect.priority-adjust" | "REDIRECT_PRIORITY_ADJUST", Kind::RANK, "2", Set;
    /// Keep cookies and send them back.
    COOKIES: bool = "plugins.cookies.enabled" | "COOKIES_ENABLED", Switch, "true", Set;
    /// Log every cookie that is sent or received, with its value.
    COOKIES_DEBUG: bool = "plugins.cookies.debug" | "COOKIES_DEBUG", Switch, "false", SetWith("credentials");
    /// The size of all jars together. Past it, the cookies that were set longest ago go.
    COOKIES_SIZE: usize = "plugins.cookies.max-size", Size, "32MiB", Lower;
    /// Use the proxies of the environment and of the meta key `proxy`.
    HTTPPROXY: bool = "plugins.httpproxy.enabled" | "HTTPPROXY_ENABLED", Switch, "true", Read;
    /// Keep the `downloader/*` counters.
    STATS: bool = "plugins.stats.enabled" | "DOWNLOADER_STATS", Switch, "true", Set;
    /// Keep responses on disk, and answer from there.
    HTTPCACHE: bool = "plugins.httpcache.enabled" | "HTTPCACHE_ENABLED", Switch, "false", Read;
    /// The cache's folder.
    HTTPCACHE_DIR: String = "plugins.httpcache.dir" | "HTTPCACHE_DIR", Path, "httpcache", Nothing;
    /// `replay` answers with whatever was stored, and `rfc9111` as the headers allow. Scrapy's class names work too.
    HTTPCACHE_POLICY: String = "plugins.httpcache.policy" | "HTTPCACHE_POLICY", Text, "replay", Set;
    /// An entry that is older is a miss. 0 is never.
    HTTPCACHE_EXPIRY: Seconds = "plugins.httpcache.expiry" | "HTTPCACHE_EXPIRATION_SECS", Time, "0", Set;
    /// Drop what is not in the cache, and never go to the network.
    HTTPCACHE_OFFLINE: bool = "plugins.httpcache.offline" | "HTTPCACHE_IGNORE_MISSING", Switch, "false", Set;
    /// The statuses that are not stored.
    HTTPCACHE_IGNORED: Vec<u16> = "plugins.httpcache.ignore-statuses" | "HTTPCACHE_IGNORE_HTTP_CODES", Kind::STATUSES, "", Set;
    /// Let every status reach the callback.
    HTTPERROR_ALL: bool = "plugins.httperror.allow-all" | "HTTPERROR_ALLOW_ALL", Switch, "false", Set;
    /// The statuses besides 2xx that reach the callback.
    HTTPERROR_ALLOWED: Vec<u16> = "plugins.httperror.allowed" | "HTTPERROR_ALLOWED_CODES", Kind::STATUSES, "", Set;
    /// Send the Referer header.
    REFERER: bool = "plugins.referer.enabled" | "REFERER_ENABLED", Switch, "true", Set;
    /// The referrer policy where neither the request nor the page names one.
    REFERRER_POLICY: String = "plugins.referer.policy" | "REFERRER_POLICY", Text, "strict-origin-when-cross-origin", Set;
    /// The longest URL that a spider may put out. 0 is no limit.
    URL_LENGTH: u64 = "plugins.urllength.limit" | "URLLENGTH_LIMIT", Kind::COUNT, "2083", Set;
    /// The deepest level to crawl. 0 is no limit.
    DEPTH_LIMIT: u64 = "plugins.depth.limit" | "DEPTH_LIMIT", Kind::COUNT, "0", Set;
    /// A request's priority falls by its depth times this.
    DEPTH_PRIORITY: i32 = "plugins.depth.priority" | "DEPTH_PRIORITY", Kind::RANK, "0", Set;
    /// Count the requests of each depth.
    DEPTH_STATS: bool = "plugins.depth.verbose-stats" | "DEPTH_STATS_VERBOSE", Switch, "false", Set;
}
