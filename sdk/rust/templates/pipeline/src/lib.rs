//! Adds a field to every item. Answer `ItemVerdict::Discard` to drop one.

// Sends `println!` and its kin to the log.
#[allow(unused_imports)]
#[macro_use]
extern crate crawlbox_sdk;

use crawlbox_sdk::prelude::*;

/// Its fields are read from its config.
#[derive(Deserialize)]
struct Label {}

impl Plugin for Label {
    const STATELESS: bool = true;
}

impl Pipeline for Label {
    fn process_item(&mut self, item: &mut Item) -> Result<ItemVerdict> {
        item.insert("pipeline".into(), "{{name}}".into());
        Ok(ItemVerdict::Keep)
    }
}

plugin!(Label: Pipeline);
