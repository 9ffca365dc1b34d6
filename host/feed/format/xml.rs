//! XML 1.0 in the shape that Scrapy's readers know: `<items>`, `<item>`, and `<value>` for each entry of a list.

use std::io::{self, Write};

use quick_xml::events::Event;
use quick_xml::{Reader, Writer};
use serde_json::value::RawValue;

use super::{Fields, Lines, Old, Out, Text, for_each_line, text_of};

const ROOT: &str = "items";

pub(super) fn render(old: &mut Old, lines: Lines, out: &mut Out) -> io::Result<()> {
    let write_items = |out: &mut Out| {
        for_each_line(lines, |item| {
            write_element("item", serde_json::from_str(item)?, out)?;
            out.write_all(b"\n")
        })
    };
    if old.is_blank()? {
        writeln!(out, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<{ROOT}>")?;
        write_items(out)?;
        return writeln!(out, "</{ROOT}>");
    }
    let (mut reader, mut writer, mut buffer) =
        (Reader::from_reader(&mut old.text), Writer::new(out), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    let (mut depth, mut roots) = (0usize, 0);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(io::Error::other)?;
        match &event {
            Event::Decl(declaration) => {
                let encoding = declaration.encoding().transpose().map_err(io::Error::other)?;
                if encoding.is_some_and(|name| !name.eq_ignore_ascii_case("utf-8")) {
                    return Err(io::Error::other("it is not in UTF-8"));
                }
            }
            Event::Start(start) if depth == 0 && start.name().as_ref() != ROOT => {
                return Err(io::Error::other(format!("its root is not <{ROOT}>")));
            }
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 1 => {
                (depth, roots) = (0, roots + 1);
                write_items(writer.get_mut())?;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if (depth, roots) == (0, 1) => return Ok(()),
            Event::Eof => return Err(io::Error::other("it is not one whole XML document")),
            _ => {}
        }
        writer.write_event(event)?;
    }
}

fn write_element(name: &str, value: &RawValue, out: &mut Out) -> io::Result<()> {
    let tag = if is_plain_name(name) { name } else { "field" };
    write!(out, "<{tag}")?;
    if tag != name {
        out.write_all(b" name=\"")?;
        write_escaped(name, true, out)?;
        out.write_all(b"\"")?;
    }
    out.write_all(b">")?;
    let json = value.get();
    if json.starts_with('{') {
        let Fields(fields) = serde_json::from_str(json)?;
        fields.into_iter().try_for_each(|(Text(name), value)| write_element(&name, value, out))?;
    } else if json.starts_with('[') {
        let values: Vec<&RawValue> = serde_json::from_str(json)?;
        values.into_iter().try_for_each(|value| write_element("value", value, out))?;
    } else {
        write_escaped(&text_of(value)?, false, out)?;
    }
    write!(out, "</{tag}>")
}

/// Parsers differ on names beyond ASCII, a colon means a namespace, and names that start with "xml" are reserved.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'))
        && !name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("xml"))
}

fn write_escaped(text: &str, is_attribute: bool, out: &mut Out) -> io::Result<()> {
    let mut done = 0;
    for (at, c) in text.char_indices() {
        let escape = match c {
            '&' => "&amp;",
            '<' => "&lt;",
            '>' => "&gt;",
            '\r' => "&#13;",
            '"' if is_attribute => "&quot;",
            '\n' if is_attribute => "&#10;",
            '\t' if is_attribute => "&#9;",
            '\n' | '\t' => continue,
            // XML 1.0 has no way to write these (section 2.2).
            ..' ' | '\u{fffe}' | '\u{ffff}' => "\u{fffd}",
            _ => continue,
        };
        out.write_all(&text.as_bytes()[done..at])?;
        out.write_all(escape.as_bytes())?;
        done = at + c.len_utf8();
    }
    out.write_all(&text.as_bytes()[done..])
}
