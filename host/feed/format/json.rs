//! JSON Lines, and one JSON array.

use std::io::{self, BufRead, Write};

use serde::Deserializer;
use serde::de::{SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Lines, Old, Out, for_each_line};

pub(super) fn render_lines(old: &mut Old, lines: Lines, out: &mut Out) -> io::Result<()> {
    for line in (&mut old.text).split(b'\n') {
        out.write_all(&line?)?;
        out.write_all(b"\n")?;
    }
    io::copy(&mut lines.reader(), out).map(drop)
}

pub(super) fn render_array(old: &mut Old, lines: Lines, out: &mut Out) -> io::Result<()> {
    out.write_all(b"[")?;
    let mut array = Array { out, is_empty: true };
    if !old.is_blank()? {
        let mut old = serde_json::Deserializer::from_reader(&mut old.text);
        old.deserialize_seq(&mut array)?;
        old.end()?;
    }
    for_each_line(lines, |item| array.push(item))?;
    array.out.write_all(b"\n]\n")
}

struct Array<W> {
    out: W,
    is_empty: bool,
}

impl<W: Write> Array<W> {
    fn push(&mut self, json: &str) -> io::Result<()> {
        self.out.write_all(if std::mem::take(&mut self.is_empty) { b"\n" } else { b",\n" })?;
        self.out.write_all(json.as_bytes())
    }
}

impl<'de, W: Write> Visitor<'de> for &mut Array<W> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an array of items")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            self.push(item.get()).map_err(serde::de::Error::custom)?;
        }
        Ok(())
    }
}
