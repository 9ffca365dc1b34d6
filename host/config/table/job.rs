//! Where a crawl's state and items are kept.

settings! {
    /// A folder or a Redis URL that keeps the crawl's state.
    LOCATION: Option<String> = "job.location" | "JOBDIR", Text, "", Nothing;
}
