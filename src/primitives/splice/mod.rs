//! New files that are mostly pieces of old ones: an ELF file with one section's contents changed,
//! or an archive with other members. Nothing large is copied until the result is written.

pub mod archive;
pub mod elf;
mod layout;
mod references;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::bytes::{Bytes, Error, malformed};

type Result<T> = std::result::Result<T, Error>;

/// Runs of bytes that stand for one after the other.
#[derive(Clone, Debug, Default)]
pub struct Rope {
    pieces: Vec<Bytes>,
    /// Where each piece ends.
    ends: Vec<u64>,
}

impl Rope {
    /// The one piece `bytes`.
    pub fn of(bytes: impl Into<Bytes>) -> Self {
        let mut rope = Self::default();
        rope.push(bytes.into());
        rope
    }

    /// The number of bytes.
    pub fn len(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// The pieces, in order.
    pub fn pieces(&self) -> &[Bytes] {
        &self.pieces
    }

    /// Adds a piece at the end.
    pub fn push(&mut self, bytes: Bytes) {
        if !bytes.is_empty() {
            self.ends.push(self.len() + bytes.len() as u64);
            self.pieces.push(bytes);
        }
    }

    /// Adds the pieces of `other` at the end.
    pub fn append(&mut self, other: &Self) {
        other.pieces.iter().for_each(|piece| self.push(piece.clone()));
    }

    /// Adds zeros until there are `len` bytes.
    pub fn pad_to(&mut self, len: u64) {
        static ZEROS: [u8; 4096] = [0; 4096];
        while self.len() < len {
            self.push(Bytes::from_static(&ZEROS[..ZEROS.len().min((len - self.len()) as usize)]));
        }
    }

    /// A copy of all the bytes in one run.
    pub fn joined(&self) -> Vec<u8> {
        self.pieces.concat()
    }

    /// As much of `range` as there is.
    fn slice(&self, range: Range<u64>) -> Self {
        let mut part = Self::default();
        let first = self.ends.partition_point(|&end| end <= range.start);
        for (piece, &end) in self.pieces[first..].iter().zip(&self.ends[first..]) {
            let start = end - piece.len() as u64;
            if start >= range.end {
                break;
            }
            let (from, to) = (range.start.max(start) - start, range.end.min(end) - start);
            part.push(piece.slice(from as usize..to as usize));
        }
        part
    }

    /// This rope with each range replaced.
    fn replaced(&self, mut edits: Vec<(Range<u64>, Self)>) -> Result<Self> {
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut result, mut done) = (Self::default(), 0);
        for (range, new) in edits {
            if range.start < done || range.end > self.len() {
                return Err(malformed(
                    range.start,
                    "this overlaps another part of the file, or its end",
                ));
            }
            result.append(&self.slice(done..range.start));
            result.append(&new);
            done = range.end;
        }
        result.append(&self.slice(done..self.len()));
        Ok(result)
    }
}

/// An edit that writes `bytes` over those at `offset`.
fn overwrite(offset: u64, bytes: &[u8]) -> (Range<u64>, Rope) {
    (offset..offset + bytes.len() as u64, Rope::of(bytes.to_vec()))
}
