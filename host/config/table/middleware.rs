//! The stock middlewares.

settings! {
    /// Obey robots.txt.
    ROBOTSTXT: bool = "plugins.robotstxt.enabled" | "ROBOTSTXT_OBEY", Switch, "true", SetWith("robots");
    /// The limit for a whole download.
    DOWNLOAD_TIMEOUT: Seconds = "plugins.downloadtimeout.seconds" | "DOWNLOAD_TIMEOUT", Time, "180", Lower;
    /// The deepest level to crawl. 0 is no limit.
    DEPTH_LIMIT: u64 = "plugins.depth.limit" | "DEPTH_LIMIT", Kind::COUNT, "0", Set;
    /// A request's priority falls by its depth times this.
    DEPTH_PRIORITY: i32 = "plugins.depth.priority" | "DEPTH_PRIORITY", Kind::RANK, "0", Set;
    /// Count the requests of each depth.
    DEPTH_STATS: bool = "plugins.depth.verbose-stats" | "DEPTH_STATS_VERBOSE", Switch, "false", Set;
}
