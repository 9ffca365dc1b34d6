//! The folder that files are kept in. No name in it comes from a page or a plugin, bar a plain extension.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use data_encoding::HEXLOWER;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use url::Url;

/// As in Scrapy, so that a folder that it has filled can be used again.
const WHOLE: &str = "full";
const PARTIAL: &str = ".partial";
const MAX_EXTENSION: usize = 8;

/// For a URL that has no extension.
const EXTENSIONS: [(&str, &str); 9] = [
    ("image/jpeg", "jpg"),
    ("image/png", "png"),
    ("image/gif", "gif"),
    ("image/webp", "webp"),
    ("image/avif", "avif"),
    ("image/svg+xml", "svg"),
    ("application/pdf", "pdf"),
    ("application/zip", "zip"),
    ("text/csv", "csv"),
];

/// A file that is in the folder.
#[derive(Debug, Clone)]
pub struct Kept {
    /// Relative to the folder.
    pub path: String,
    /// The SHA-256, in hex.
    pub checksum: String,
}

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    /// Makes the folder, and clears away what killed crawls left half done.
    pub fn open(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root.join(WHOLE))?;
        fs::create_dir_all(root.join(PARTIAL))?;
        for entry in fs::read_dir(root.join(PARTIAL))? {
            let path = entry?.path();
            if File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
                fs::remove_file(path)?;
            }
        }
        Ok(Self(root.into()))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// The file of a URL, if an earlier download left it here.
    pub fn find(&self, url: &Url) -> io::Result<Option<Kept>> {
        let others =
            EXTENSIONS.iter().map(|(_, extension)| Some(*extension)).filter(|_| extension_of(url).is_none());
        for path in [extension_of(url)].into_iter().chain(others).map(|extension| name(url, extension)) {
            match File::open(self.0.join(&path)) {
                Ok(file) => return Ok(Some(Kept { path, checksum: checksum(file)? })),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    /// A file to download to. It is locked, which tells other crawls that it is in use.
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let draft = tempfile::Builder::new().make_in(self.0.join(PARTIAL), create)?;
        let _ = draft.as_file().try_lock();
        Ok(draft)
    }

    /// Gives a finished download its name. A file that has its name is whole, even after a loss of power.
    pub fn keep(&self, draft: NamedTempFile, url: &Url, media_type: &str, hash: &[u8]) -> io::Result<Kept> {
        let by_type =
            || EXTENSIONS.iter().find(|(known, _)| *known == media_type).map(|(_, extension)| *extension);
        let path = name(url, extension_of(url).or_else(by_type));
        draft.as_file().sync_data()?;
        draft.persist(self.0.join(&path))?;
        Ok(Kept { path, checksum: HEXLOWER.encode(hash) })
    }
}

fn extension_of(url: &Url) -> Option<&str> {
    let (_, extension) = url.path().rsplit_once('.')?;
    let is_plain = extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_plain && (1..=MAX_EXTENSION).contains(&extension.len())).then_some(extension)
}

fn name(url: &Url, extension: Option<&str>) -> String {
    let stem = HEXLOWER.encode(&Sha1::digest(url.as_str()));
    extension.map_or_else(|| format!("{WHOLE}/{stem}"), |extension| format!("{WHOLE}/{stem}.{extension}"))
}

fn checksum(file: File) -> io::Result<String> {
    let (mut reader, mut hash) = (BufReader::with_capacity(1 << 16, file), Sha256::new());
    loop {
        let bytes = reader.fill_buf()?;
        let length = bytes.len();
        if length == 0 {
            return Ok(HEXLOWER.encode(&hash.finalize()));
        }
        hash.update(bytes);
        reader.consume(length);
    }
}
