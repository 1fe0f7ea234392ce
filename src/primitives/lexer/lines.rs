//! Offsets to lines.

use memchr::{memchr, memchr_iter, memrchr};

use super::BOM;

/// The offset of each line of a text, for finding many line numbers.
#[derive(Debug)]
pub struct LineIndex {
    breaks: Vec<usize>,
    first: usize,
}

impl LineIndex {
    /// Indexes `text`.
    pub fn new(text: &[u8]) -> Self {
        Self { breaks: memchr_iter(b'\n', text).collect(), first: line_start(text, 0) }
    }

    /// The number, from 1, of the line that holds `offset`.
    pub fn line(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&at| at < offset) + 1
    }

    /// The offset at which line number `line` starts, if there is such a line.
    pub fn start_of(&self, line: usize) -> Option<usize> {
        match line.checked_sub(2) {
            Some(previous) => self.breaks.get(previous).map(|at| at + 1),
            None => Some(self.first),
        }
    }

    /// How many line feeds the text holds.
    pub fn breaks(&self) -> usize {
        self.breaks.len()
    }
}

/// Where the line that holds `offset` starts. The first line starts after the byte-order mark.
pub fn line_start(text: &[u8], offset: usize) -> usize {
    match memrchr(b'\n', &text[..offset]) {
        Some(at) => at + 1,
        None if text.starts_with(BOM) => BOM.len(),
        None => 0,
    }
}

/// Where the line that holds `offset` ends, after its line feed if it has one.
pub fn line_end(text: &[u8], offset: usize) -> usize {
    memchr(b'\n', &text[offset..]).map_or(text.len(), |at| offset + at + 1)
}
