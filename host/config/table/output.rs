//! What a crawl writes besides its feeds.

use std::path::PathBuf;

settings! {
    /// The WARC archive to add to.
    WARC: Option<PathBuf> = "warc.file", Path, "", Nothing;
    /// The folder for each item's `file_urls`. By default that of the images.
    FILES_STORE: Option<PathBuf> = "files.store" | "FILES_STORE", Path, "", Nothing;
    /// The folder for each item's `image_urls`. By default that of the files.
    IMAGES_STORE: Option<PathBuf> = "files.images-store" | "IMAGES_STORE", Path, "", Nothing;
    /// The largest file or image. 0 is no limit.
    FILES_MAX_SIZE: u64 = "files.max-size", Size, "1GiB", Tighten;
    /// How long the server of a file may send nothing. 0 is no limit.
    FILES_IDLE_TIMEOUT: Seconds = "files.idle-timeout", Time, "60", Tighten;
    /// Files in flight at once.
    FILES_CONCURRENCY: usize = "files.concurrency", Kind::SLOTS, "16", Lower;
    /// The least level that the log shows.
    LOG_LEVEL: String = "log.level" | "LOG_LEVEL", Choice(&["debug", "info", "warning", "error", "critical"]), "info", Read;
    /// `text`, or `json` for one object to a line.
    LOG_FORMAT: String = "log.format", Choice(&["text", "json"]), "text", Read;
    /// The time between two lines of progress, where there is no live display. 0 is never.
    LOG_INTERVAL: Seconds = "log.interval" | "LOGSTATS_INTERVAL", Time, "10", Read;
}
