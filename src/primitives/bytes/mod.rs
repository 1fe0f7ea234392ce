//! Checked reads of binary data. The handle is [`Bytes`], whose slices share one buffer or mapping.

mod layout;
mod mapping;

use std::fmt::Write;
use std::ops::Range;

pub use bytes::Bytes;
pub use layout::{Field, Layout, LayoutError};
pub use mapping::{RELEASE_STEP, map, release, with_path_at};

/// Something that would end after the data does.
#[derive(Debug, thiserror::Error)]
#[error("at offset {offset:#x}: {what} needs {size} bytes, but the data ends at {len:#x}")]
pub struct OutOfBounds {
    /// What was being read.
    pub what: &'static str,
    /// Where it starts.
    pub offset: u64,
    /// Its size.
    pub size: u64,
    /// The size of the data.
    pub len: usize,
}

/// What is wrong with a binary file, or with a part of one.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A part lies past the end of the data.
    #[error(transparent)]
    Truncated(#[from] OutOfBounds),
    /// A part makes no sense.
    #[error("at offset {offset:#x}: {cause}")]
    Malformed {
        /// Where the part starts.
        offset: u64,
        /// What is wrong with it.
        cause: String,
    },
}

impl Error {
    /// The same error, for data that starts `by` bytes earlier.
    pub(super) fn shifted(mut self, by: usize) -> Self {
        let offset = match &mut self {
            Self::Truncated(error) => {
                error.len += by;
                &mut error.offset
            }
            Self::Malformed { offset, .. } => offset,
        };
        *offset = offset.saturating_add(by as u64);
        self
    }
}

pub(super) fn malformed(offset: u64, cause: impl ToString) -> Error {
    Error::Malformed { offset, cause: cause.to_string() }
}

/// The range of `size` bytes at `offset`, if `data` has them. `what` names them in the error.
#[inline]
pub fn range(
    data: &[u8],
    offset: u64,
    size: u64,
    what: &'static str,
) -> Result<Range<usize>, OutOfBounds> {
    match offset.checked_add(size) {
        Some(end) if end <= data.len() as u64 => Ok(offset as usize..end as usize),
        _ => Err(OutOfBounds { what, offset, size, len: data.len() }),
    }
}

/// The text before the first zero byte, or all of it.
pub fn until_nul(data: &[u8]) -> &[u8] {
    &data[..memchr::memchr(0, data).unwrap_or(data.len())]
}

/// Reads one thing after another.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    data: &'a [u8],
    /// Where the next read starts.
    pub offset: u64,
    what: &'static str,
}

impl<'a> Reader<'a> {
    /// Starts at `offset`. `what` names the structure there, for errors.
    pub fn new(data: &'a [u8], offset: u64, what: &'static str) -> Self {
        Self { data, offset, what }
    }

    /// The next `size` bytes.
    #[inline]
    pub fn take(&mut self, size: u64) -> Result<&'a [u8], OutOfBounds> {
        let taken = &self.data[range(self.data, self.offset, size, self.what)?];
        self.offset += size;
        Ok(taken)
    }

    /// The next little-endian integer of up to eight bytes.
    #[inline]
    pub fn little(&mut self, size: u64) -> Result<u64, OutOfBounds> {
        Ok(self.take(size)?.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    /// The next big-endian integer of up to eight bytes.
    #[inline]
    pub fn big(&mut self, size: u64) -> Result<u64, OutOfBounds> {
        Ok(self.take(size)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }
}

/// The low `bits` bits of `value`, read as a two's-complement number.
pub fn sign_extend(value: u64, bits: u32) -> i64 {
    ((value << (64 - bits)) as i64) >> (64 - bits)
}

/// Sixteen bytes to a line, in hexadecimal and as ASCII, numbered from `address`.
pub fn hex_dump(data: &[u8], address: u64) -> String {
    let mut dump = String::with_capacity(data.len() * 5);
    for (index, line) in data.chunks(16).enumerate() {
        let _ = write!(dump, "{:08x} ", address.wrapping_add(index as u64 * 16));
        for byte in line {
            let _ = write!(dump, " {byte:02x}");
        }
        dump.extend(std::iter::repeat_n(' ', 2 + 3 * (16 - line.len())));
        dump.extend(line.iter().map(|&b| if matches!(b, b' '..=b'~') { b as char } else { '.' }));
        dump.push('\n');
    }
    dump
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_stop_at_the_end() {
        let mut reader = Reader::new(&[1, 2, 3, 4, 5], 0, "the header");
        assert_eq!((reader.little(2).unwrap(), reader.big(2).unwrap()), (0x0201, 0x0304));
        let message = "at offset 0x4: the header needs 4 bytes, but the data ends at 0x5";
        assert_eq!(reader.little(4).unwrap_err().to_string(), message);
        assert!(reader.take(u64::MAX).is_err());
    }

    #[test]
    fn a_short_last_line_keeps_its_columns() {
        let dump = hex_dump(b"0123456789abcdef\x1b!", 0x100);
        let lines: Vec<_> = dump.lines().collect();
        assert!(lines[1].starts_with("00000110  1b 21 "));
        assert_eq!(lines[0].find("0123"), lines[1].find(".!"));
    }
}
