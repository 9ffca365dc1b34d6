//! The generated side of the contract.
#![allow(clippy::too_many_arguments)]

wasmtime::component::bindgen!({
    path: "wit",
    world: "plugin",
    imports: {
        "crawlbox:plugin/store": async | trappable,
        "crawlbox:plugin/crawl.pause-host": async | trappable,
        default: trappable,
    },
    exports: { default: async },
});

pub use self::crawlbox::plugin::*;
pub use exports::crawlbox::plugin::*;
