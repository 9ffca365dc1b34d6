//! The generated side of the contract.
#![allow(missing_docs, clippy::too_many_arguments)]

wit_bindgen::generate!({ path: "../../wit", world: "plugin" });

use crate::exports::Exports;

#[cfg(target_family = "wasm")]
export!(Exports);
