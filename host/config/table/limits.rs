//! What one plugin may use. Each can also be set for one plugin, as `plugins.NAME.limits.*`.

settings! {
    /// The memory of one instance. What the host holds for one call is limited to the same again.
    MEMORY: usize = "limits.memory", Size, "256MiB", Lower;
    /// The time of one call, host work and sleeps included.
    TIME: Seconds = "limits.time", Time, "10s", Lower;
    /// The requests and items that one call may put out.
    OUTPUT: usize = "limits.output", Size, "128MiB", Lower;
    /// The keys and values in a plugin's store.
    STORE: usize = "limits.store", Size, "256MiB", Lower;
    /// Log lines per second. More are counted and left out.
    LOG_RATE: u32 = "limits.log-rate", Whole(1, 1_000_000_000), "1000", Lower;
    /// The size of a plugin's file.
    FILE_SIZE: u64 = "limits.file-size", Size, "128MiB", Read;
}
