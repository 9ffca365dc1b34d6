//! Feeds, archives, files, sitemaps, link checks, start lists, secrets, and seeing a crawl.

mod feeds;
mod files;
mod links;
mod seeing;
mod sitemaps;
mod start_lists;
mod warc;

use serde_json::{Value, json};

use crate::support::*;

/// What a Python script in the scratch folder prints.
fn read_with_python(scratch: &Scratch, script: &str) -> String {
    let output = python().args(["-c", script]).current_dir(scratch.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut encoder, text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}
