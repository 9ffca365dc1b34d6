//! Replaces and closes the plugins of a running crawl.

use std::sync::Arc;

use super::Engine;
use crate::Result;
use crate::middleware::{Chains, Loaded, Visit};

impl Engine {
    /// Adds, replaces or removes a plugin for the requests that start from now on.
    pub fn replace_plugin(&self, name: &str, new: Option<Loaded>) {
        let mut retired = self.retired.lock();
        let mut plugins = self.chains.load().plugins.clone();
        retired.extend(plugins.extract_if(.., |plugin| plugin.name == name));
        if let Some(new) = new {
            // As at the start: by name, and the spider last.
            let place = plugins[..plugins.len() - 1].partition_point(|plugin| plugin.name < new.name);
            plugins.insert(place, new.into());
        }
        self.chains.store(Chains::new(self.context.clone(), plugins).into());
    }

    /// Closes the replaced plugins that no request uses any more.
    pub async fn close_retired(&self) -> Result<()> {
        self.close_retired_if(|plugin| Arc::strong_count(plugin) == 1).await
    }

    pub(super) async fn close_retired_if(&self, is_due: fn(&mut Arc<Loaded>) -> bool) -> Result<()> {
        let due: Vec<_> = self.retired.lock().extract_if(.., is_due).collect();
        for plugin in due {
            self.close_plugin(&plugin, "reloaded").await?;
        }
        Ok(())
    }

    /// Closes a plugin and commits what it did in closing.
    pub(super) async fn close_plugin(&self, plugin: &Loaded, reason: &str) -> Result<()> {
        let Some(lifecycle) = &plugin.lifecycle else { return Ok(()) };
        let mut visit = Visit::without_request();
        if let Err(failure) = lifecycle.close(&mut visit, reason).await {
            self.context.report_loss(&mut visit, &failure);
        }
        self.commit(None, &mut visit).await
    }
}
