//! Large lists of names, used where they lie.

use std::ops::Range;

use bstr::ByteSlice;
use bytes::Bytes;
use memchr::{memchr, memchr_iter, memchr2};

use super::Error;
use crate::primitives::lexer::{BOM, MAX_TEXT_LEN};

/// Tab-separated text with a header row, whose first column is the key. Blank rows and rows that
/// start with `#` are skipped. A row is split only when its key is met.
#[derive(Clone, Debug)]
pub struct NameTable {
    text: Bytes,
    columns: Vec<String>,
    /// The offset of the first row after the header.
    body: usize,
}

impl NameTable {
    /// Reads the header of `text`.
    pub fn new(text: Bytes) -> Result<Self, Error> {
        if text.len() > MAX_TEXT_LEN {
            return Err(Error::Rule("a table of names may hold 1 GiB".into()));
        }
        let body = if text.starts_with(BOM) { BOM.len() } else { 0 };
        let mut table = Self { text, columns: Vec::new(), body };
        let header = table
            .keys()
            .next()
            .ok_or_else(|| Error::Rule("this table has no header row".into()))?;
        table.columns = table.cells(header.start).map(|cell| cell.to_str_lossy().into()).collect();
        table.body = table.row_end(header.start);
        Ok(table)
    }

    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The index of the column called `name`.
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        let found = self.columns.iter().position(|column| column.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::Rule(format!("this table has no column `{name}`")))
    }

    /// The cells of the row at offset `row`.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        self.text[row..self.row_end(row)].split(|&byte| byte == b'\t').map(<[u8]>::trim_ascii)
    }

    /// The first of `columns` that is not empty in the row at offset `row`.
    pub(super) fn first_of(&self, row: usize, columns: &[usize]) -> Option<&[u8]> {
        columns
            .iter()
            .filter_map(|&column| self.cells(row).nth(column))
            .find(|cell| !cell.is_empty())
    }

    pub(super) fn text(&self) -> &Bytes {
        &self.text
    }

    /// The offsets of each row's key, which start where the row does.
    pub(super) fn keys(&self) -> impl Iterator<Item = Range<usize>> {
        let text = &self.text[..];
        let ends = memchr_iter(b'\n', &text[self.body..]).map(|at| self.body + at + 1);
        let keys = std::iter::once(self.body).chain(ends).map(|row| {
            let rest = &text[row..];
            let key = &rest[..memchr2(b'\t', b'\n', rest).unwrap_or(rest.len())];
            row..row + key.trim_ascii_end().len()
        });
        keys.filter(|key| !key.is_empty() && text[key.start] != b'#')
    }

    fn row_end(&self, row: usize) -> usize {
        memchr(b'\n', &self.text[row..]).map_or(self.text.len(), |at| row + at + 1)
    }
}
