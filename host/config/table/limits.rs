//! What one plugin may use. Each limit can also be set for one plugin, as `plugins.NAME.limits.*`.

settings! {
    /// The memory of one instance. The same again for what the host holds for one call, and for what it keeps until a request commits.
    MEMORY: usize = "limits.memory", Size, "256MiB", Lower;
    /// The time of one call, host work and sleeps included.
    TIME: Seconds = "limits.time", Time, "10s", Lower;
    /// The requests and items that a plugin may put out for one request, or in one call of `start`.
    OUTPUT: usize = "limits.output", Size, "128MiB", Lower;
    /// One request that a plugin makes or changes, with its URL, headers, body and meta.
    REQUEST_SIZE: usize = "limits.request-size", Size, "16MiB", Lower;
    /// The keys and values in a plugin's store.
    STORE: usize = "limits.store", Size, "256MiB", Lower;
    /// Log lines per second. More are counted and left out.
    LOG_RATE: u32 = "limits.log-rate", Whole(1, 1_000_000_000), "1000", Lower;
    /// The size of a plugin's file.
    FILE_SIZE: u64 = "limits.file-size", Size, "128MiB", Read;
    /// The processor time for compiling a plugin's file, summed over all threads.
    COMPILE_TIME: Seconds = "limits.compile-time", Time, "60s", Read;
    /// The memory for compiling a plugin's file.
    COMPILE_MEMORY: u64 = "limits.compile-memory", Size, "2GiB", Read;
    /// How often a running crawl looks for new, changed and removed plugin files. 0 is never.
    RELOAD_INTERVAL: Seconds = "reload.interval", Time, "0.25", Read;
}
