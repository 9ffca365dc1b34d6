//! Builds projects with the real binary, and keeps each result until something that went into it changes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::support::*;

/// The files below a path, sorted, without what tools leave there.
fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return Vec::from_iter(path.exists().then(|| path.into())) };
    let mut entries: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    entries
        .retain(|entry| !["target", "__pycache__", ".mypy_cache"].iter().any(|name| entry.ends_with(name)));
    entries.sort();
    entries.iter().flat_map(|entry| files(entry)).collect()
}

pub fn kept(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("languages");
    std::fs::create_dir_all(&folder).unwrap();
    folder.join(name)
}

/// Gives a command the compilers that scripts/setup/languages.sh installed.
pub fn with_compilers(command: &mut Command) -> &mut Command {
    let missing = "CRAWLBOX_TEST_COMPILERS is not set; run scripts/test";
    let path =
        [std::env::var_os("CRAWLBOX_TEST_COMPILERS").expect(missing), std::env::var_os("PATH").unwrap()];
    command.env("PATH", path.join(&OsString::from(":"))).env("CARGO_TARGET_DIR", kept("cargo"));
    command.env_remove("RUSTC").env_remove("CARGO")
}

/// Runs a tool, with no limit on its time.
pub fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
}

/// Has `make` write `plugins/NAME.wasm` from the folder `NAME`, unless it did so from the same inputs before.
pub fn make_once(scratch: &Scratch, name: &str, language: &str, variant: &str, make: impl FnOnce(&str)) {
    let host = if language == "python" { "host/python" } else { "host/toolchain" };
    let inputs =
        [host, "host/toolchain/mod.rs", "host/cli/build.rs", "wit", &format!("sdk/{language}")].map(project);
    let mut hash = Sha256::new_with_prefix(variant);
    for root in inputs.into_iter().chain([scratch.path(name)]) {
        for file in files(&root) {
            hash.update(file.strip_prefix(&root).unwrap().as_os_str().as_encoded_bytes());
            hash.update(std::fs::read(file).unwrap());
        }
    }
    let built =
        kept(&format!("{language}-{name}-{}.wasm", data_encoding::HEXLOWER.encode(&hash.finalize()[..12])));
    // One build at a time for a language: they are heavy, and two tests may want the same one.
    let lock = std::fs::File::create(kept(&format!("{language}.lock"))).unwrap();
    lock.lock().unwrap();
    let output = format!("plugins/{name}.wasm");
    if built.exists() {
        scratch.write(&output, std::fs::read(built).unwrap());
    } else {
        make(&output);
        std::fs::copy(scratch.path(&output), kept(&format!("{language}.draft"))).unwrap();
        std::fs::rename(kept(&format!("{language}.draft")), built).unwrap();
    }
}

/// `crawlbox build NAME -o plugins/NAME.wasm`.
pub fn build(scratch: &Scratch, name: &str, language: &str) {
    make_once(scratch, name, language, "", |output| {
        succeed(with_compilers(&mut scratch.command(&["build", name, "-o", output])));
    });
}

/// Copies a folder of the checkout to `NAME`, where it gets its SDK from the binary.
pub fn copy(scratch: &Scratch, source: &str, name: &str) {
    let source = project(source);
    for file in files(&source) {
        let text = std::fs::read_to_string(&file).unwrap().replace("../../../sdk/", "./sdk/");
        scratch.write(&format!("{name}/{}", file.strip_prefix(&source).unwrap().display()), text);
    }
}

/// The counters of a run with `--stats stats.json`.
pub fn stats(scratch: &Scratch) -> serde_json::Value {
    serde_json::from_str(&scratch.read("stats.json")).unwrap()
}
