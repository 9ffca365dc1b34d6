//! The SDKs, their templates and the contract, carried in the binary so that it needs no checkout.

use std::path::{Path, PathBuf};
use std::{fs, io};

use include_dir::{Dir, DirEntry, include_dir};

/// Each embedded folder, under its path in the repository. `cargo package` leaves out sdk/rust, as it does
/// every folder with a Cargo.toml, so that comes from a generated copy.
static ROOTS: [(&str, Dir); 3] = [
    ("sdk/rust", include_dir!("$CARGO_MANIFEST_DIR/plugins/dist/rust-sdk")),
    ("sdk", include_dir!("$CARGO_MANIFEST_DIR/sdk")),
    ("wit", include_dir!("$CARGO_MANIFEST_DIR/wit")),
];

/// An embedded file.
pub struct File {
    /// Relative to the folder that was asked for. A file stored as `NAME.in` is called `NAME`.
    pub path: PathBuf,
    /// Its bytes.
    pub contents: &'static [u8],
}

/// The files below a folder of the repository, such as `wit` or `sdk/python/templates/spider`, by path.
pub fn files(folder: &str) -> Vec<File> {
    let root = ROOTS.iter().find_map(|(path, root)| Some((Path::new(folder).strip_prefix(path).ok()?, root)));
    let mut found = Vec::new();
    if let Some((below, root)) = root {
        collect(root, below, &mut found);
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found
}

fn collect(folder: &'static Dir, below: &Path, found: &mut Vec<File>) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) if is_cache(inner.path()) => {}
            DirEntry::Dir(inner) => collect(inner, below, found),
            DirEntry::File(file) => {
                let Ok(path) = file.path().strip_prefix(below) else { continue };
                let is_renamed = path.extension().is_some_and(|extension| extension == "in");
                let path = if is_renamed { path.with_extension("") } else { path.to_owned() };
                found.push(File { path, contents: file.contents() });
            }
        }
    }
}

/// What tools leave behind in a checkout.
fn is_cache(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name == "__pycache__"
}

/// Writes the files below a folder of the repository into `target`, except for an SDK's templates.
pub fn unpack(folder: &str, target: &Path) -> io::Result<()> {
    let mut wanted = files(folder).into_iter().filter(|file| !file.path.starts_with("templates"));
    wanted.try_for_each(|file| write(&target.join(file.path), file.contents))
}

/// Writes a file and makes the folders above it.
pub(super) fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, contents)
}
