//! Order and pace.

use crate::frontier::Order;

settings! {
    /// `priority` (highest first, oldest among equals), `bfs` (a queue) or `dfs` (a stack).
    ORDER: Order = "scheduler.order", Choice(&["priority", "bfs", "dfs"]), "priority", Set;
    /// Requests in flight at once. With 1 the order is exact.
    CONCURRENCY: usize = "downloader.concurrency" | "CONCURRENT_REQUESTS", Kind::SLOTS, "64", Lower;
    /// Requests in flight at once to one host.
    PER_HOST: u32 = "downloader.per-host" | "CONCURRENT_REQUESTS_PER_DOMAIN", Kind::SLOTS, "4", Lower;
    /// The least time between two requests to one host.
    DELAY: Seconds = "downloader.delay" | "DOWNLOAD_DELAY", Time, "0", Raise;
    /// Adds up to half of the delay at random.
    JITTER: bool = "downloader.jitter" | "RANDOMIZE_DOWNLOAD_DELAY", Switch, "false", Set;
    /// The ceiling of every wait that a server or a plugin causes: an outage, Retry-After, Crawl-delay.
    MAX_WAIT: Seconds = "downloader.max-wait", Time, "10m", Lower;
}
