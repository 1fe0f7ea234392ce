//! Offsets to lines. As for a compiler, a line ends in LF, CRLF or a lone CR.

use memchr::memchr2_iter;

use super::BOM;

/// The offset of each line of a text, for finding many line numbers.
#[derive(Clone, Debug)]
pub struct LineIndex {
    breaks: Vec<usize>,
    first: usize,
}

impl LineIndex {
    /// Indexes `text`.
    pub fn new(text: &[u8]) -> Self {
        let breaks = memchr2_iter(b'\n', b'\r', text).filter(|&at| ends_line(text, at));
        Self { breaks: breaks.collect(), first: line_start(text, 0) }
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

    /// How many line ends the text holds.
    pub fn breaks(&self) -> usize {
        self.breaks.len()
    }
}

/// Where the line that holds `offset` starts. The first line starts after the byte-order mark.
pub fn line_start(text: &[u8], offset: usize) -> usize {
    match memchr2_iter(b'\n', b'\r', &text[..offset]).rfind(|&at| ends_line(text, at)) {
        Some(at) => at + 1,
        None if text.starts_with(BOM) => BOM.len(),
        None => 0,
    }
}

/// Where the line that holds `offset` ends, after its line end if it has one.
pub fn line_end(text: &[u8], offset: usize) -> usize {
    let mut ends = memchr2_iter(b'\n', b'\r', &text[offset..]).map(|at| offset + at);
    ends.find(|&at| ends_line(text, at)).map_or(text.len(), |at| at + 1)
}

/// Whether the CR or LF at `at` is the last byte of a line.
fn ends_line(text: &[u8], at: usize) -> bool {
    !text[at..].starts_with(b"\r\n")
}
