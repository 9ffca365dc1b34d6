//! The archive's file. It only grows, and by whole records.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flate2::bufread::GzDecoder;
use parking_lot::Mutex;

const SYNC_INTERVAL: Duration = Duration::from_secs(1);
const GZIP_START: [u8; 3] = [0x1f, 0x8b, 8];

pub struct ArchiveFile {
    file: Arc<File>,
    /// False for a pipe or a device, which can be neither mended nor synced.
    is_regular: bool,
    tail: Mutex<Tail>,
}

struct Tail {
    /// What goes before this run's first record. A crawl that never starts adds nothing.
    opening: Vec<u8>,
    length: u64,
    synced_at: Instant,
}

impl ArchiveFile {
    /// Opens a file to add to it, and cuts off the part of a record that a killed crawl left.
    pub fn open(path: &Path, opening: Vec<u8>) -> io::Result<Self> {
        let is_regular = path.metadata().map_or(true, |metadata| metadata.is_file());
        let file = File::options().create(true).read(is_regular).append(true).open(path)?;
        let mut length = 0;
        if is_regular {
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(io::Error::other("another crawl is writing to it; give each its own file"));
            }
            length = whole_length(&mut BufReader::with_capacity(1 << 16, &file))?;
            if length < file.metadata()?.len() {
                tracing::warn!(
                    "the archive {} ended in an unfinished record, which is removed",
                    path.display()
                );
                file.set_len(length)?;
            }
        }
        Ok(Self {
            file: file.into(),
            is_regular,
            tail: Tail { opening, length, synced_at: Instant::now() }.into(),
        })
    }

    pub fn append(&self, records: &[u8]) -> io::Result<()> {
        let mut tail = self.tail.lock();
        for part in [&std::mem::take(&mut tail.opening), records] {
            if let Err(error) = (&*self.file).write_all(part) {
                // If this fails too, the next run mends the file.
                let _ = self.file.set_len(tail.length);
                return Err(error);
            }
            tail.length += part.len() as u64;
        }
        if self.is_regular && tail.synced_at.elapsed() > SYNC_INTERVAL {
            tail.synced_at = Instant::now();
            let file = self.file.clone();
            tokio::task::spawn_blocking(move || file.sync_data());
        }
        Ok(())
    }

    pub fn finish(&self) -> io::Result<()> {
        self.append(&[])?;
        if self.is_regular { self.file.sync_data() } else { Ok(()) }
    }
}

/// The length of the whole records that a file starts with. Fails if more follows than the start of another.
fn whole_length(reader: &mut (impl BufRead + Seek)) -> io::Result<u64> {
    loop {
        let whole = reader.stream_position()?;
        if reader.fill_buf()?.is_empty() {
            return Ok(whole);
        }
        let mut member = GzDecoder::new(&mut *reader);
        let mut start = [0; 5];
        let read = member.read_exact(&mut start).and_then(|()| match &start {
            b"WARC/" => io::copy(&mut member, &mut io::sink()),
            _ => Err(ErrorKind::InvalidData.into()),
        });
        let Err(error) = read else { continue };
        reader.seek(SeekFrom::Start(whole))?;
        let is_started = reader.fill_buf()?.iter().zip(GZIP_START).all(|(byte, expected)| *byte == expected);
        // After a loss of power, a file may be longer than what reached the disk.
        if (is_started && error.kind() == ErrorKind::UnexpectedEof) || (whole > 0 && is_all_zeros(reader)?) {
            return Ok(whole);
        }
        return Err(io::Error::other(match whole {
            0 => "it exists and is not a compressed WARC file; name another".into(),
            _ => format!("it is damaged after byte {whole}, so nothing is added to it; name another"),
        }));
    }
}

fn is_all_zeros(reader: &mut impl BufRead) -> io::Result<bool> {
    Ok(reader.bytes().find(|byte| !matches!(byte, Ok(0))).transpose()?.is_none())
}

#[cfg(test)]
mod tests {
    use super::super::record;
    use super::*;

    #[test]
    fn a_file_that_is_cut_anywhere_keeps_its_whole_records() {
        let (first, second) = (record::info(), record::info());
        let file = [&first[..], &second].concat();
        for cut in 0..=file.len() {
            let expected = [file.len(), first.len(), 0].into_iter().find(|end| *end <= cut).unwrap();
            assert_eq!(whole_length(&mut io::Cursor::new(&file[..cut])).unwrap(), expected as u64, "{cut}");
        }
        let padded = [&first[..], &[0; 100]].concat();
        assert_eq!(whole_length(&mut io::Cursor::new(padded)).unwrap(), first.len() as u64);
    }

    #[test]
    fn other_files_are_left_alone() {
        let damaged = [&record::info()[..], b"something else", &record::info()].concat();
        for file in [&b"a"[..], b"WARC/1.1\r\nnot compressed", &damaged] {
            assert!(whole_length(&mut io::Cursor::new(file)).is_err());
        }
    }
}
