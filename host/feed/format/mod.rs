//! Renders JSON Lines as a document, after what an older document held.

mod csv;
mod json;
mod xml;

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::files::{BUFFER, Stretch};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Higher levels take several times as long as a fast crawl, for files that are a little smaller.
const GZIP_LEVEL: Compression = Compression::new(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Format {
    Lines,
    Json,
    Csv,
    Xml,
}

/// A format, and whether it is compressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    format: Format,
    is_zipped: bool,
}

/// The new items.
pub type Lines<'a> = &'a Stretch<'a>;

impl Layout {
    /// Plain JSON Lines.
    pub const LINES: Self = Self { format: Format::Lines, is_zipped: false };

    /// The layout of a name such as `csv` or `jsonl.gz`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let format = match name.trim_suffix(".gz") {
            "jsonl" | "jl" | "ndjson" | "jsonlines" => Format::Lines,
            "json" => Format::Json,
            "csv" => Format::Csv,
            "xml" => Format::Xml,
            _ => return None,
        };
        Some(Self { format, is_zipped: name.ends_with(".gz") })
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        name.match_indices('.').find_map(|(at, _)| Self::named(&name[at + 1..]))
    }

    pub fn zipped_if_named_so(self, path: &str) -> Self {
        Self { is_zipped: self.is_zipped || path.ends_with(".gz"), ..self }
    }

    /// Fails if this is no document that can be added to.
    pub fn check(self, old: Stretch) -> io::Result<()> {
        self.render_plain(Some(old.clone()), &Stretch(old.0, 0..0), io::sink())
    }

    pub fn render(self, old: Option<Stretch>, lines: Lines, out: impl Write) -> io::Result<()> {
        if !self.is_zipped {
            return self.render_plain(old, lines, out);
        }
        let mut zipped = GzEncoder::new(out, GZIP_LEVEL);
        self.render_plain(old, lines, &mut zipped)?;
        zipped.finish().map(drop)
    }

    fn render_plain(self, old: Option<Stretch>, lines: Lines, mut out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER, &mut out as &mut dyn Write);
        let mut old = Old::open(old, self.is_zipped)?;
        // Excel goes by the mark, so a CSV that has one keeps it.
        if old.has_mark && self.format == Format::Csv {
            out.write_all(BYTE_ORDER_MARK)?;
        }
        match self.format {
            Format::Lines => json::render_lines(&mut old, lines, &mut out),
            Format::Json => json::render_array(&mut old, lines, &mut out),
            Format::Csv => csv::render(&mut old, lines, &mut out),
            Format::Xml => xml::render(&mut old, lines, &mut out),
        }?;
        out.flush()
    }
}

type Out<'a> = BufWriter<&'a mut dyn Write>;

/// The text of the document that is added to.
struct Old<'a> {
    text: BufReader<Box<dyn Read + 'a>>,
    has_mark: bool,
}

impl<'a> Old<'a> {
    fn open(file: Option<Stretch<'a>>, is_zipped: bool) -> io::Result<Self> {
        let bytes: Box<dyn Read> = match file.filter(|file| !file.1.is_empty()) {
            Some(file) if is_zipped => Box::new(MultiGzDecoder::new(file)),
            Some(file) => Box::new(file),
            None => Box::new(io::empty()),
        };
        let mut text = BufReader::with_capacity(BUFFER, bytes);
        let has_mark = text.fill_buf()?.starts_with(BYTE_ORDER_MARK);
        text.consume(if has_mark { BYTE_ORDER_MARK.len() } else { 0 });
        Ok(Self { text, has_mark })
    }

    /// Skips white space, and says whether that was all.
    fn is_blank(&mut self) -> io::Result<bool> {
        loop {
            let buffered = self.text.fill_buf()?;
            match buffered.len() - buffered.trim_ascii_start().len() {
                0 => return Ok(buffered.is_empty()),
                blank => self.text.consume(blank),
            }
        }
    }
}

fn for_each_line(lines: Lines, mut visit: impl FnMut(&str) -> io::Result<()>) -> io::Result<()> {
    let (mut reader, mut line) = (lines.reader(), String::new());
    while reader.read_line(&mut line)? > 0 {
        visit(line.trim_end_matches('\n'))?;
        line.clear();
    }
    Ok(())
}

/// A JSON string, borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// The fields of an object in their order. Values stay JSON text, so that no number is rounded.
struct Fields<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self(Vec::with_capacity(8)))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

/// A string's text, nothing for null, and anything else as JSON.
fn text_of(value: &RawValue) -> io::Result<Cow<'_, str>> {
    Ok(match value.get() {
        "null" => "".into(),
        json if json.starts_with('"') => serde_json::from_str::<Text>(json)?.0,
        json => json.into(),
    })
}
