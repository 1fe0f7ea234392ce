//! A table as text. Cells come from other people's files, so none of them can put a control code
//! on a terminal or a formula in a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;
use std::str::FromStr;

use rayon::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::{Cell, Column, Error, Table};
use crate::primitives::terminal::printable;

/// How a table is written.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Format {
    /// Aligned columns, for people.
    Table,
    /// Tab-separated values under a header row.
    Tsv,
    /// Comma-separated values under a header row.
    Csv,
    /// An array of objects, one to a line.
    Json,
}

impl Format {
    /// The name of each format, the default first.
    pub const NAMES: [&str; 4] = ["table", "tsv", "csv", "json"];
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let index = Self::NAMES.iter().position(|known| *known == name);
        let formats = [Self::Table, Self::Tsv, Self::Csv, Self::Json];
        let unknown = || format!("there is no table format `{name}`; use table, tsv, csv or json");
        index.map(|index| formats[index]).ok_or_else(|| Error(unknown()))
    }
}

/// A longer cell overflows its column, so that one outlier does not widen every row.
const MAX_PADDED_WIDTH: usize = 100;

/// The rows that one thread formats at a time.
const BATCH_ROWS: usize = 2048;

impl Table {
    /// The text that [`write`](Self::write) gives.
    pub fn render(&self, format: Format) -> String {
        let mut text = Vec::new();
        self.write(format, &mut text).expect("writing to memory cannot fail");
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Writes the table, in large pieces: `out` needs no buffer.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        if format != Format::Json {
            return self.write_part(format, true, out);
        }
        out.write_all(b"[")?;
        self.write_json(true, out)?;
        out.write_all(if self.is_empty() { b"]\n" } else { b"\n]\n" })
    }

    /// As [`write`](Self::write), on this thread alone, and without the header or JSON's brackets.
    pub fn write_rows(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        self.write_part(format, false, out)
    }

    fn write_part(&self, format: Format, is_whole: bool, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Table => {
                let layout: Vec<_> = self.columns.iter().map(Alignment::of).collect();
                self.write_lines(is_whole, out, &|line, cells| aligned_line(line, cells, &layout))
            }
            Format::Tsv | Format::Csv => {
                let separator = if format == Format::Tsv { b'\t' } else { b',' };
                self.write_lines(is_whole, out, &|line, cells| {
                    separated_line(line, cells, separator)
                })
            }
            Format::Json => self.write_json(is_whole, out),
        }
    }

    fn write_lines(
        &self,
        is_whole: bool,
        out: &mut dyn Write,
        line: &(dyn Fn(&mut Vec<u8>, &[Cell]) + Sync),
    ) -> io::Result<()> {
        if self.columns.is_empty() {
            return Ok(());
        }
        if is_whole {
            let mut header = Vec::new();
            line(&mut header, &self.names().map(Cell::Text).collect::<Vec<_>>());
            out.write_all(&header)?;
        }
        self.write_batches(is_whole, out, |text, rows| {
            let mut cells = Vec::with_capacity(self.columns.len());
            for row in rows {
                cells.clear();
                cells.extend(self.columns.iter().map(|(_, column)| column.get(row)));
                line(text, &cells);
            }
            Ok(())
        })
    }

    fn write_json(&self, is_whole: bool, out: &mut dyn Write) -> io::Result<()> {
        let keys = self.names().map(serde_json::to_vec).collect::<Result<Vec<_>, _>>()?;
        self.write_batches(is_whole, out, |text, rows| {
            for row in rows {
                text.extend_from_slice(if row == 0 { b"\n{" } else { b",\n{" });
                for (index, (_, cell)) in self.row(row).enumerate() {
                    text.extend((index > 0).then_some(b','));
                    text.extend_from_slice(&keys[index]);
                    text.push(b':');
                    match cell {
                        Cell::Null => text.extend_from_slice(b"null"),
                        Cell::Bool(value) => serde_json::to_writer(&mut *text, &value)?,
                        Cell::Int(value) => serde_json::to_writer(&mut *text, &value)?,
                        Cell::Float(value) => serde_json::to_writer(&mut *text, &value)?,
                        Cell::Text(value) => serde_json::to_writer(&mut *text, value)?,
                    }
                }
                text.push(b'}');
            }
            Ok(())
        })
    }

    /// Formats a batch of rows per thread at a time, into buffers that stay in the cache.
    fn write_batches(
        &self,
        is_parallel: bool,
        out: &mut dyn Write,
        format: impl Fn(&mut Vec<u8>, Range<usize>) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        let threads = if is_parallel { rayon::current_num_threads() } else { 1 };
        let threads = threads.min(self.len / BATCH_ROWS + 1);
        let mut buffers = vec![Vec::new(); threads];
        for first in (0..self.len).step_by(threads * BATCH_ROWS) {
            buffers.par_iter_mut().enumerate().try_for_each(|(index, buffer)| {
                let start = first + index * BATCH_ROWS;
                buffer.clear();
                format(buffer, start..self.len.min(start + BATCH_ROWS))
            })?;
            buffers.iter().try_for_each(|buffer| out.write_all(buffer))?;
        }
        Ok(())
    }
}

fn separated_line(line: &mut Vec<u8>, cells: &[Cell], separator: u8) {
    if separator == b',' && matches!(cells, [Cell::Null | Cell::Text("")]) {
        // Readers of CSV skip a blank line.
        return line.extend_from_slice(b"\"\"\n");
    }
    for (index, cell) in cells.iter().enumerate() {
        if index > 0 {
            line.push(separator);
        }
        match *cell {
            Cell::Int(value) => {
                line.extend_from_slice(itoa::Buffer::new().format(value).as_bytes())
            }
            Cell::Text(text) => separated_text(line, &printable(text), separator),
            other => line.extend_from_slice(other.to_string().as_bytes()),
        }
    }
    line.push(b'\n');
}

fn separated_text(line: &mut Vec<u8>, text: &str, separator: u8) {
    // Spreadsheets split on semicolons too in many locales, and TSV has no quoting to protect a
    // leading quote.
    let quoted = separator == b',' && memchr::memchr3(b',', b'"', b';', text.as_bytes()).is_some();
    let first = text.trim_ascii_start().bytes().next().unwrap_or_default();
    let formula = matches!(first, b'=' | b'+' | b'-' | b'@') || (first == b'"' && !quoted);
    line.extend(quoted.then_some(b'"'));
    line.extend(formula.then_some(b'\''));
    if quoted {
        line.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        line.push(b'"');
    } else {
        line.extend_from_slice(text.as_bytes());
    }
}

/// Calls `with` on the text that people see for `cell`, and its width.
fn shown<T>(cell: Cell, with: impl FnOnce(&str, usize) -> T) -> T {
    let mut digits = itoa::Buffer::new();
    let text = match cell {
        Cell::Null => Cow::Borrowed("-"),
        Cell::Int(value) => Cow::Borrowed(digits.format(value)),
        Cell::Text(text) => printable(text),
        Cell::Float(value) if value.abs() >= 0.1 => Cow::Owned(format!("{value:.2}")),
        other => Cow::Owned(other.to_string()),
    };
    with(&text, if text.is_ascii() { text.len() } else { text.width() })
}

struct Alignment {
    width: usize,
    right: bool,
}

impl Alignment {
    fn of((name, column): &(String, Column)) -> Self {
        let mut width = 0;
        for cell in column.iter().chain([Cell::Text(name)]) {
            width = width.max(shown(cell, |_, width| width)).min(MAX_PADDED_WIDTH);
            if width == MAX_PADDED_WIDTH {
                break;
            }
        }
        Self { width, right: column.iter().all(|cell| cell.is_null() || cell.number().is_some()) }
    }
}

fn aligned_line(line: &mut Vec<u8>, cells: &[Cell], layout: &[Alignment]) {
    // Spaces are owed until text follows them, so that no line ends in spaces.
    let mut owed = 0;
    for (&cell, alignment) in cells.iter().zip(layout) {
        shown(cell, |text, width| {
            let padding = alignment.width.saturating_sub(width);
            let (before, after) = if alignment.right { (padding, 0) } else { (0, padding) };
            owed += before;
            if !text.is_empty() {
                line.resize(line.len() + std::mem::take(&mut owed), b' ');
                line.extend_from_slice(text.as_bytes());
            }
            owed += after + 2;
        });
    }
    line.push(b'\n');
}
