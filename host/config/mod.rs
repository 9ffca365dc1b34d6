//! Typed settings, from the operator and from the spider, under our names and Scrapy's.

mod definition;
mod file;
mod grants;
mod kind;
mod plugin;
mod reference;
mod settings;
mod spider;
pub mod table;

pub use definition::{Definition, Key, Seconds, SpiderMay, did_you_mean};
pub use grants::Grants;
pub use kind::Kind;
pub use plugin::PluginTable;
pub use reference::reference;
pub use settings::Settings;
pub use spider::SpiderSetting;

#[cfg(test)]
mod tests;
