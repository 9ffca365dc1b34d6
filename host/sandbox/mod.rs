//! Runs plugins as Wasm components: loading, limits, grants and host services. No other module names wasmtime.

mod assets;
mod bindings;
mod charges;
mod clock;
mod code_cache;
mod compile;
mod compiler;
mod handles;
mod home;
mod instance;
mod limits;
mod log;
mod plugin;
mod roles;
mod runtime;
mod services;
mod state;
mod vetting;

pub use assets::Assets;
pub use compile::{Code, Compiled};
pub use compiler::isolate_compiling;
pub use plugin::{Description, Opened, PluginSpec, open};
