//! CSV (RFC 4180), with a column for every field that any item has.

use std::borrow::Cow;
use std::io;

use csv::{ByteRecord, ReaderBuilder, Terminator, WriterBuilder};
use foldhash::HashMap;

use super::{Fields, Lines, Old, Out, Text, for_each_line, text_of};

pub(super) fn render(old: &mut Old, lines: Lines, out: &mut Out) -> io::Result<()> {
    let mut old = ReaderBuilder::new().flexible(true).from_reader(&mut old.text);
    let mut header = old.headers()?.clone();
    let old_width = header.len();
    let mut unclaimed: HashMap<String, usize> = header.iter().map(String::from).zip(0..).collect();
    let mut columns: HashMap<String, usize> = HashMap::default();
    for_each_line(lines, |item| {
        for (Text(name), _) in serde_json::from_str::<Fields>(item)?.0 {
            if !columns.contains_key(&*name) {
                let title = defused(name.clone());
                let column = unclaimed.remove(&*title).unwrap_or_else(|| {
                    header.push_field(&title);
                    header.len() - 1
                });
                columns.insert(name.into(), column);
            }
        }
        Ok(())
    })?;
    if header.is_empty() {
        return Ok(());
    }

    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(out);
    writer.write_record(&header).map_err(plain)?;
    let mut row = ByteRecord::new();
    while old.read_byte_record(&mut row)? {
        if row.len() > old_width {
            let line = row.position().map_or_default(csv::Position::line);
            return Err(io::Error::other(format!("line {line} has more cells than the header")));
        }
        row.extend(std::iter::repeat_n("", header.len() - row.len()));
        writer.write_byte_record(&row).map_err(plain)?;
    }
    for_each_line(lines, |item| {
        let mut cells = vec![Cow::Borrowed(""); header.len()];
        for (Text(name), value) in serde_json::from_str::<Fields>(item)?.0 {
            let text = text_of(value)?;
            if let Some(column) = columns.get(&*name) {
                cells[*column] = if value.get().starts_with('"') { defused(text) } else { text };
            }
        }
        writer.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(plain)
    })?;
    writer.flush()
}

/// Keeps the kind of an I/O error, by which a closed pipe is known.
fn plain(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn defused(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_negative_number = text.strip_prefix('-').is_some_and(|rest| rest.splitn(2, '.').all(is_digits));
    let visible = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    let is_active =
        text.starts_with(['\t', '\r']) || visible.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_active && !is_negative_number { format!("'{text}").into() } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_run_is_defused() {
        for active in
            ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "\t1", "\r1", "\n=1", "\0=1", "-", "-1.2.3", "＝1"]
        {
            assert_eq!(defused(active.into()), format!("'{active}"));
        }
        for harmless in ["", "a=b", "-5", "-0.25", "'=1", "1-2"] {
            assert_eq!(defused(harmless.into()), harmless);
        }
    }
}
