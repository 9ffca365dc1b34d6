//! Says why a file is not a plugin. Each fault continues a sentence that starts with the file's name.

use wasmtime::component::Component;

use crate::model::{printable, shortened};

const PACKAGE: &str = "crawlbox:plugin/";
/// Versions that differ only after this are compatible.
const SERIES: &str = "0.1.";
const ROLES: [&str; 4] = ["spider", "downloader-middleware", "spider-middleware", "pipeline"];

const MAGIC: &[u8] = b"\0asm";
const HEADER_SIZE: usize = 8;
const CORE_MODULE_LAYER: [u8; 2] = [0, 0];
const REBUILD: &str = "build it with `crawlbox build`";

/// Checks that the bytes are a whole component, by the header and the lengths of the sections.
pub fn check_framing(bytes: &[u8]) -> Result<(), String> {
    let cut_short = || format!("is cut short after {} bytes; copy or build it again", bytes.len());
    if bytes.is_empty() {
        return Err("is empty; copy or build it again".into());
    }
    if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(bytes) {
        return Err(format!("is not WebAssembly in binary form; download it again, or {REBUILD}"));
    }
    let (header, mut sections) = bytes.split_at_checked(HEADER_SIZE).ok_or_else(cut_short)?;
    if header.ends_with(&CORE_MODULE_LAYER) {
        return Err(format!("is a core Wasm module, not a component; {REBUILD}"));
    }
    while let [_id, rest @ ..] = sections {
        sections = after_section(rest).ok_or_else(cut_short)?;
    }
    Ok(())
}

/// Skips a length in LEB128 and as many bytes.
fn after_section(bytes: &[u8]) -> Option<&[u8]> {
    let last = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)?;
    let length = bytes[..=last].iter().rev().fold(0, |length, byte| length << 7 | u64::from(byte & 0x7f));
    bytes[last + 1..].get(usize::try_from(length).ok()?..)
}

/// Checks that a component was built for this contract.
pub fn check_contract(component: &Component) -> Result<(), String> {
    let kind = component.component_type();
    let exports = kind.exports(component.engine()).map(|(name, _)| name);
    for name in exports.chain(kind.imports(component.engine()).map(|(name, _)| name)) {
        let version = name.split_once('@').map_or("without a version", |(_, version)| version);
        if name.starts_with(PACKAGE) && !version.starts_with(SERIES) {
            return Err(format!(
                "was built for the contract {}, and this crawlbox has version {SERIES}x; \
                 {REBUILD}, or use the crawlbox that it was made for",
                shortened(version)
            ));
        }
    }
    let lacking = match (exports_interface(component, "lifecycle"), roles(component).is_empty()) {
        (true, false) => return Ok(()),
        (_, true) => "exports no spider, middleware or pipeline",
        (false, false) => "does not export crawlbox:plugin/lifecycle",
    };
    Err(format!("is a component, but it {lacking}; start from `crawlbox new` and {REBUILD}"))
}

fn exports_interface(component: &Component, name: &str) -> bool {
    component.get_export_index(None, format!("{PACKAGE}{name}@{SERIES}0").as_str()).is_some()
}

pub fn roles(component: &Component) -> Vec<&'static str> {
    ROLES.into_iter().filter(|role| exports_interface(component, role)).collect()
}

pub fn imports(component: &Component) -> Vec<String> {
    let kind = component.component_type();
    kind.imports(component.engine()).map(|(name, _)| printable(&shortened(name)).into_owned()).collect()
}

fn quoted(cause: &wasmtime::Error) -> String {
    printable(&shortened(&format!("{cause:#}"))).into_owned()
}

pub fn invalid(cause: &wasmtime::Error) -> String {
    format!("is damaged or not a valid component ({}); copy or build it again", quoted(cause))
}

pub fn unlinked(cause: &wasmtime::Error) -> String {
    format!(
        "has an import that crawlbox does not offer ({}); a plugin gets the host services and WASI 0.2 \
         without HTTP, so build it without that import, or use a newer crawlbox",
        quoted(cause)
    )
}

pub fn mistyped(cause: &wasmtime::Error) -> String {
    format!("has exports that do not fit the contract ({}); {REBUILD}", quoted(cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_component_that_is_cut_inside_a_section_is_known_as_cut() {
        let whole = include_bytes!("../../plugins/dist/depth.wasm");
        assert_eq!(check_framing(whole), Ok(()));
        let faults: Vec<_> = (1..whole.len()).filter_map(|end| check_framing(&whole[..end]).err()).collect();
        assert!(faults.iter().all(|fault| fault.starts_with("is cut short")));
        assert!(whole.len() - faults.len() < 500, "only the ends of sections may pass");
    }
}
