//! What ends a crawl early. Each is off at 0.

settings! {
    /// Stop after this many responses.
    PAGES: u64 = "budget.pages" | "CLOSESPIDER_PAGECOUNT", Kind::COUNT, "0", Tighten;
    /// Stop after this many items.
    ITEMS: u64 = "budget.items" | "CLOSESPIDER_ITEMCOUNT", Kind::COUNT, "0", Tighten;
    /// Stop after downloading this much.
    BYTES: u64 = "budget.bytes", Size, "0", Tighten;
    /// Stop after this many plugin errors and lost requests.
    ERRORS: u64 = "budget.errors" | "CLOSESPIDER_ERRORCOUNT", Kind::COUNT, "0", Tighten;
    /// Stop after this time.
    TIME: Seconds = "budget.time" | "CLOSESPIDER_TIMEOUT", Time, "0", Tighten;
    /// Stop when no item has come for this time.
    TIME_WITHOUT_ITEMS: Seconds = "budget.time-without-items" | "CLOSESPIDER_TIMEOUT_NO_ITEM", Time, "0", Tighten;
    /// Stop after this many responses in a row without an item.
    PAGES_WITHOUT_ITEMS: u64 = "budget.pages-without-items" | "CLOSESPIDER_PAGECOUNT_NO_ITEM", Kind::COUNT, "0", Tighten;
    /// Stop when this many requests are queued.
    QUEUED: u64 = "budget.queued", Kind::COUNT, "0", Tighten;
    /// Stop when a queue that is kept in memory takes this much.
    QUEUE_MEMORY: u64 = "budget.queue-memory", Size, "2GiB", Tighten;
}
