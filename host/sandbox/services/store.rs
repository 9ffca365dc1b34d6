//! A plugin's key-value store.

use std::sync::Arc;

use bytes::Bytes;
use wasmtime::Result;

use super::super::bindings::store;
use super::super::clock::Deadline;
use super::super::limits::size;
use super::super::plugin::Identity;
use super::super::state::{Answer, State};

/// The space that holds the size of each plugin's store.
const SIZES: &str = "store-sizes";
/// What an entry costs besides its key and its value.
const ENTRY_OVERHEAD: usize = 96;
const MAX_KEY: usize = 4 << 10;
const MAX_KEYS_PER_CALL: usize = 10_000;

/// What a store call needs across its waits, during which the state itself cannot be borrowed.
struct Access(Arc<Identity>, Arc<Deadline>, String);

impl Access {
    /// A store that fails stops the crawl, so that the request is neither committed nor lost.
    async fn wait<T>(&self, read: impl Future<Output = crate::Result<T>>) -> Result<T> {
        Ok(self.1.stopped_for(read).await.inspect_err(|error| self.0.context.control.fail(error.clone()))?)
    }

    async fn read(&self, space: &str, key: &str) -> Result<Option<Bytes>> {
        self.wait(self.0.context.state.read(space, key)).await
    }
}

impl State {
    fn access(&self) -> Result<Access> {
        self.check_admitted()?;
        Ok(Access(self.plugin.clone(), self.deadline.clone(), format!("store/{}", self.plugin.name)))
    }

    async fn write(&mut self, key: String, value: Option<Vec<u8>>) -> Answer<()> {
        let access = self.access()?;
        if key.len() > MAX_KEY {
            return Ok(Err(format!("a store's key may be at most {MAX_KEY} bytes long")));
        }
        let weight =
            |value: Option<usize>| value.map_or_default(|value| ENTRY_OVERHEAD + key.len() + value) as i64;
        let new = weight(value.as_ref().map(Vec::len));
        let Access(plugin, deadline, space) = &access;
        let _one_writer = deadline.stopped_for(plugin.store_writer.lock()).await;
        let stored_size = access.read(SIZES, &plugin.name).await?;
        let old_size =
            stored_size.and_then(|bytes| Some(i64::from_le_bytes(bytes[..].try_into().ok()?))).unwrap_or(0);
        let old = weight(access.read(space, &key).await?.map(|old| old.len()));
        let new_size = (old_size + new - old).max(0);
        let limit = self.limits().store;
        if new > old && new_size as usize > limit {
            return Ok(Err(format!("the store is full at its limit of {} (limits.store)", size(limit))));
        }
        self.keep(new as usize + 4 * ENTRY_OVERHEAD + 2 * key.len())?;
        let (state, commit) = (&plugin.context.state, &mut self.visit.commit);
        state.write(commit, space, key, value.map(Bytes::from));
        if new != old {
            state.write(commit, SIZES, plugin.name.to_string(), Some(new_size.to_le_bytes().to_vec().into()));
        }
        Ok(Ok(()))
    }
}

/// The start of a text, which compares with every key as the whole does. A store may fail on a longer one.
fn bound(text: &str) -> &str {
    &text[..text.ceil_char_boundary(MAX_KEY + 1)]
}

impl store::Host for State {
    async fn get(&mut self, key: String) -> Result<Option<Vec<u8>>> {
        let access = self.access()?;
        if key.len() > MAX_KEY {
            return Ok(None);
        }
        Ok(access.read(&access.2, &key).await?.map(Vec::from))
    }

    async fn set(&mut self, key: String, value: Vec<u8>) -> Answer<()> {
        self.write(key, Some(value)).await
    }

    async fn delete(&mut self, key: String) -> Result<()> {
        self.write(key, None).await.map(drop)
    }

    async fn keys(&mut self, prefix: String, after: Option<String>, limit: u32) -> Result<Vec<String>> {
        let (access, limit) = (self.access()?, MAX_KEYS_PER_CALL.min(limit as usize));
        access
            .wait(access.0.context.state.keys(&access.2, bound(&prefix), after.as_deref().map(bound), limit))
            .await
    }
}
