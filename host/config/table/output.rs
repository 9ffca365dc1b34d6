//! What a crawl writes besides its feeds.

settings! {
    /// The least level that the log shows.
    LOG_LEVEL: String = "log.level" | "LOG_LEVEL", Choice(&["debug", "info", "warning", "error", "critical"]), "info", Read;
}
