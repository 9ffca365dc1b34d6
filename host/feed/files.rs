//! Locks, drafts and pieces of files.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

pub const BUFFER: usize = 1 << 16;

/// A stretch of a file, which can be read any number of times.
#[derive(Clone)]
pub struct Stretch<'a>(pub &'a File, pub Range<u64>);

impl<'a> Stretch<'a> {
    pub fn whole(file: &'a File) -> io::Result<Self> {
        Ok(Self(file, 0..file.metadata()?.len()))
    }

    pub fn reader(&self) -> BufReader<Self> {
        BufReader::with_capacity(BUFFER, self.clone())
    }
}

impl Read for Stretch<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.1.end.saturating_sub(self.1.start).min(buffer.len() as u64) as usize;
        self.0.read_exact_at(&mut buffer[..wanted], self.1.start)?;
        self.1.start += wanted as u64;
        Ok(wanted)
    }
}

/// `None` for a file that is not there.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Fails if another process has the lock. A file system without locks is used unguarded.
pub fn locked(attempt: Result<(), TryLockError>) -> io::Result<()> {
    match attempt {
        Err(TryLockError::WouldBlock) => {
            Err(io::Error::other("another crawl is writing it; wait for that one, or name another file"))
        }
        _ => Ok(()),
    }
}

/// Whether an open file is still the one at a path.
pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    let (open, named) = (file.metadata()?, if_found(path.symlink_metadata())?);
    Ok(named.is_some_and(|named| (named.dev(), named.ino()) == (open.dev(), open.ino())))
}

/// Makes a new name in a folder last through a power cut, where the file system can.
pub fn sync_folder_of(path: &Path) {
    let _ = File::open(path.with_file_name("")).and_then(|folder| folder.sync_all());
}

/// For a file whose name we chose: whatever was planted under that name must lead nowhere else.
pub fn beside_options() -> OpenOptions {
    let mut options = File::options();
    options.read(true).custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32);
    options
}

/// A path in the same folder, whose name is this one's with something around it.
pub fn beside(path: &Path, before: &str, after: &str) -> PathBuf {
    let mut name = std::ffi::OsString::from(before);
    name.extend([path.file_name().unwrap_or_default(), after.as_ref()]);
    path.with_file_name(name)
}

/// The next version of a file. Its name is fixed, so that it also keeps other crawls away from that file,
/// and so that one which a kill leaves behind is cleared by the next crawl.
pub struct Draft {
    pub file: File,
    path: PathBuf,
}

impl Draft {
    pub fn of(target: &Path) -> io::Result<Self> {
        let path = Self::path_of(target);
        loop {
            Self::clear(target)?;
            let file = match beside_options().write(true).create_new(true).open(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                other => other?,
            };
            locked(file.try_lock())?;
            if is_at(&file, &path)? {
                return Ok(Self { file, path });
            }
        }
    }

    /// Removes an abandoned draft of a file, and fails if there is one in use.
    pub fn clear(target: &Path) -> io::Result<()> {
        let path = Self::path_of(target);
        let in_the_way = |cause| io::Error::other(format!("{} is in the way: {cause}", path.display()));
        let Some(old) = if_found(beside_options().open(&path)).map_err(in_the_way)? else { return Ok(()) };
        locked(old.try_lock())?;
        if is_at(&old, &path)? { std::fs::remove_file(&path).map_err(in_the_way) } else { Ok(()) }
    }

    fn path_of(target: &Path) -> PathBuf {
        beside(target, ".", ".crawlbox-draft")
    }

    pub fn publish(&self, target: &Path) -> io::Result<()> {
        std::fs::rename(&self.path, target).inspect(|()| sync_folder_of(target))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if is_at(&self.file, &self.path).unwrap_or(false) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

/// The length and CRC-32 of some bytes, which can be carried on as they grow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Checksum {
    pub length: u64,
    crc: u32,
}

impl Checksum {
    pub fn of_file(file: &File) -> io::Result<Self> {
        let mut sum = Self::default();
        sum.add_all(Stretch::whole(file)?).map(|()| sum)
    }

    pub fn add(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc);
        hasher.update(bytes);
        *self = Self { length: self.length + bytes.len() as u64, crc: hasher.finalize() };
    }

    pub fn add_all(&mut self, stretch: Stretch) -> io::Result<()> {
        let mut reader = stretch.reader();
        while let bytes @ [_, ..] = reader.fill_buf()? {
            self.add(bytes);
            reader.consume(BUFFER);
        }
        Ok(())
    }
}
