//! Where a crawl's state and items are kept.

use std::path::PathBuf;

settings! {
    /// A folder or a Redis URL that keeps the crawl's state.
    LOCATION: Option<String> = "job.location" | "JOBDIR", Text, "", Nothing;
    /// What the keys in Redis start with. By default the spider's name, or for `follow` the first host.
    NAME: Option<String> = "job.name", Text, "", Read;
    /// Start a finished job over, except for the pages that gave items and no requests.
    AGAIN: bool = "job.again", Switch, "false", Read;
    /// Forget the job first.
    FRESH: bool = "job.fresh" | "SCHEDULER_FLUSH_ON_START", Switch, "false", Read;
    /// Wait for more URLs when a job in Redis is done.
    WAIT: bool = "job.wait", Switch, "false", Read;
    /// Drop an item whose value of this field was emitted before.
    UNIQUE: Option<String> = "job.unique", Text, "", Read;
    /// How long a worker may be silent before its requests go to others. Whoever creates the job decides.
    LEASE_TIME: Seconds = "job.lease-time", Time, "10s", Read;
    /// The Redis that holds the dedupe set of a crawl that is no job.
    REDIS_URL: Option<String> = "redis.url" | "REDIS_URL", Text, "", Nothing;
    /// The password for a Redis URL that has none.
    REDIS_PASSWORD: Option<String> = "redis.password" | "REDIS_PASSWORD", Text, "", Nothing;
    /// A PEM file of the authorities that `rediss://` trusts, in place of the system's.
    REDIS_CA: Option<PathBuf> = "redis.ca-file", Path, "", Nothing;
    /// How long Redis may be away before the crawl fails.
    REDIS_OUTAGE: Seconds = "redis.max-outage", Time, "5m", Read;
    /// The set of fingerprints. By default `NAME:dupefilter`.
    SEEN_KEY: Option<String> = "redis.dupefilter-key" | "DUP_REDIS_KEY" | "SCHEDULER_DUPEFILTER_KEY", Text, "", Read;
    /// The list that `-o redis://` adds to. By default `NAME:items`.
    ITEMS_KEY: Option<String> = "redis.items-key" | "REDIS_ITEMS_KEY", Text, "", Read;
    /// The list, set or sorted set of URLs to crawl. By default `NAME:start_urls`.
    START_KEY: Option<String> = "redis.start-urls-key" | "REDIS_START_URLS_KEY", Text, "", Read;
}
