//! What jobs of every kind have in common.

mod redis;

pub(crate) use redis::{RedisAccess, RedisLink, RedisServer};
