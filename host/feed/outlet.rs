//! Feeds that take JSON Lines as they come.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, FileTypeExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::mpsc;

use super::files::{Draft, Stretch, locked, sync_folder_of};
use super::format::Layout;
use crate::job::RedisLink;
use crate::model::{Item, printable};

const FULL_PIPE_WAIT: Duration = Duration::from_millis(2);

pub enum Outlet {
    File(File),
    Stream(Stream),
    Channel(mpsc::Sender<Item>),
    List(Box<RedisLink>, String),
}

impl Outlet {
    /// Takes whole lines. A broken pipe means that the reader has left.
    pub fn write(&mut self, lines: &[u8]) -> io::Result<()> {
        let mut each = lines.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
        match self {
            Self::File(file) => append_whole(file, lines),
            Self::Stream(stream) => stream.write_all(lines),
            Self::Channel(channel) => each.try_for_each(|line| {
                let item = Item::from_json(String::from_utf8_lossy(line).into()).map_err(io::Error::other)?;
                channel.blocking_send(item).map_err(|_| ErrorKind::BrokenPipe.into())
            }),
            Self::List(link, key) => link
                .query(redis::cmd("RPUSH").arg(&*key).arg(each.collect::<Vec<_>>()))
                .map_err(io::Error::other),
        }
    }

    pub fn sync(&self) -> io::Result<()> {
        if let Self::File(file) = self { file.sync_data() } else { Ok(()) }
    }

    /// A FIFO that got nothing is still opened, so that its reader sees the end.
    pub fn finish(&mut self) -> io::Result<()> {
        if let Self::Stream(stream) = self { stream.file().map(drop) } else { Ok(()) }
    }
}

/// Opens a JSON Lines file to add to it. Crawls that keep no count of its bytes can share it.
pub fn open_lines(path: &Path, is_shared: bool) -> io::Result<File> {
    Draft::clear(path)?;
    let file = File::options().read(true).append(true).create(true).open(path)?;
    locked(if is_shared { file.try_lock_shared() } else { file.try_lock() })?;
    sync_folder_of(path);
    Ok(file)
}

/// Ends a last line that has no line break, as editors leave it.
pub fn end_last_line(mut file: &File) -> io::Result<()> {
    let (length, mut last) = (file.metadata()?.len(), *b"\n");
    if length > 0 {
        file.read_exact_at(&mut last, length - 1)?;
    }
    let is_only_a_mark = length == 3 && Stretch(file, 0..3).reader().bytes().flatten().eq("\u{feff}".bytes());
    if last == *b"\n" || is_only_a_mark { Ok(()) } else { file.write_all(b"\n") }
}

/// Leaves no half line behind when the disk fills up.
fn append_whole(mut file: &File, lines: &[u8]) -> io::Result<()> {
    let mut done = 0;
    while done < lines.len() {
        match file.write(&lines[done..]) {
            Ok(written) => done += written,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => {
                let half = &lines[memchr::memrchr(b'\n', &lines[..done]).map_or_default(|at| at + 1)..done];
                let start = file.metadata()?.len().saturating_sub(half.len() as u64);
                let mut tail = vec![0; half.len()];
                if !half.is_empty() && file.read_exact_at(&mut tail, start).is_ok() && tail == half {
                    file.set_len(start)?;
                }
                return Err(error);
            }
        }
    }
    Ok(())
}

/// Standard output, a device or a FIFO.
pub struct Stream {
    path: Option<PathBuf>,
    file: Option<File>,
}

impl Stream {
    pub fn open(path: Option<PathBuf>) -> io::Result<Self> {
        // Opening a FIFO waits for its reader, which is left to the thread that writes.
        let is_fifo = path.iter().flat_map(|path| path.metadata()).any(|found| found.file_type().is_fifo());
        let mut stream = Self { path, file: None };
        if !is_fifo {
            stream.file()?;
        }
        Ok(stream)
    }

    fn file(&mut self) -> io::Result<&mut File> {
        let file = match (self.file.take(), &self.path) {
            (Some(file), _) => file,
            (None, Some(path)) => File::options().append(true).open(path)?,
            (None, None) => io::stdout().as_fd().try_clone_to_owned()?.into(),
        };
        Ok(self.file.insert(file))
    }

    /// Writes a whole document.
    pub fn render(&mut self, layout: Layout, lines: Stretch) -> io::Result<()> {
        if !self.file()?.is_terminal() {
            return layout.render(None, &lines, self);
        }
        // CSV has no escapes for what a terminal would act on.
        let mut text = Vec::new();
        layout.render(None, &lines, &mut text)?;
        String::from_utf8_lossy(&text).lines().try_for_each(|line| writeln!(self, "{}", printable(line)))
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match self.file()?.write(bytes) {
                // Some parents hand down a pipe that does not block.
                Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::sleep(FULL_PIPE_WAIT),
                other => return other,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
