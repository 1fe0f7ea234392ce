//! Reading a file or a pipe of any size, a piece at a time.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytes::{Buf, Bytes};

use super::diagnostic::Diagnostic;

/// How much is read at a time to be skipped.
const SKIP_SIZE: usize = 1 << 16;

/// Bytes that are read once, from start to end.
pub struct Stream {
    path: PathBuf,
    reader: Box<dyn Read + Send>,
    /// What has been read, but not yet taken.
    ahead: Bytes,
    offset: u64,
    size: Option<u64>,
}

impl Stream {
    /// The most that can be taken or seen at once.
    pub const MAX_PIECE: usize = 1 << 28;

    /// The file at `path`, or standard input if `path` is `-`.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        if path == "-" {
            return Ok(Self::new(path, io::stdin(), None));
        }
        let file = File::open(path).map_err(|cause| Diagnostic::unreadable(path, &cause))?;
        let size = file.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
        Ok(Self::new(path, file, size))
    }

    fn new(path: &Path, reader: impl Read + Send + 'static, size: Option<u64>) -> Self {
        Self { path: path.into(), reader: Box::new(reader), ahead: Bytes::new(), offset: 0, size }
    }

    /// The number of bytes taken or skipped so far.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The size of the whole, if it is a file.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The next `count` bytes, or fewer at the end, which stay to be taken.
    pub fn peek(&mut self, count: usize) -> Result<Bytes, Diagnostic> {
        let count = count.min(Self::MAX_PIECE);
        if self.ahead.len() < count {
            let mut bytes = Vec::with_capacity(count);
            bytes.extend_from_slice(&self.ahead);
            let mut missing = (&mut self.reader).take((count - bytes.len()) as u64);
            missing.read_to_end(&mut bytes).map_err(|e| Diagnostic::unreadable(&self.path, &e))?;
            self.ahead = bytes.into();
        }
        Ok(self.ahead.slice(..count.min(self.ahead.len())))
    }

    /// The next `count` bytes, or fewer at the end.
    pub fn take(&mut self, count: usize) -> Result<Bytes, Diagnostic> {
        let bytes = self.peek(count)?;
        self.advance(bytes.len());
        Ok(bytes)
    }

    /// Passes over `count` bytes, or fewer at the end, and returns how many.
    pub fn skip(&mut self, count: u64) -> Result<u64, Diagnostic> {
        let mut left = count;
        loop {
            match self.take(left.min(SKIP_SIZE as u64) as usize)?.len() {
                0 => return Ok(count - left),
                taken => left -= taken as u64,
            }
        }
    }

    /// Passes over blocks of `size` bytes for as long as they are all zero.
    pub fn skip_zeros(&mut self, size: usize) -> Result<(), Diagnostic> {
        let size = size.clamp(1, SKIP_SIZE);
        loop {
            // Reading further copies what is ahead, so that is used up first.
            let count = if self.ahead.len() < size { SKIP_SIZE } else { self.ahead.len() };
            let bytes = self.peek(count - count % size)?;
            if let Some(first) = bytes.iter().position(|&byte| byte != 0) {
                self.advance(first - first % size);
                return Ok(());
            }
            if self.take(bytes.len())?.is_empty() {
                return Ok(());
            }
        }
    }

    fn advance(&mut self, count: usize) {
        self.ahead.advance(count);
        self.offset += count as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peeking_takes_nothing_and_skipping_stops_at_data_or_the_end() {
        let data = [&b"abcd"[..], &[0; 200_002], b"xy", &[0; 5]].concat();
        let mut stream = Stream::new("test".as_ref(), io::Cursor::new(data), None);
        assert_eq!(stream.peek(2).unwrap(), "ab");
        assert_eq!(stream.take(4).unwrap(), "abcd");
        stream.skip_zeros(4).unwrap();
        assert_eq!((stream.offset(), stream.take(4).unwrap()), (200_004, "\0\0xy".into()));
        assert_eq!(stream.skip(u64::MAX).unwrap(), 5);
        assert!(stream.take(1).unwrap().is_empty());
    }
}
