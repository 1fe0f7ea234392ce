//! LLVM's offload binary: images, each described by a map of strings.

use super::{Entry, MAX_ID_LEN, Result, check_apart, malformed};
use crate::primitives::bytes::{Reader, range, until_nul};

pub const MAGIC: &[u8] = b"\x10\xff\x10\xad";

const HEADER_LEN: u64 = 32;
const MAX_STRINGS: u64 = 1024;

/// The images, and where the offload binary ends.
pub fn list(data: &[u8]) -> Result<(Vec<Entry>, usize)> {
    let mut header = Reader::new(data, MAGIC.len() as u64, "the offload binary's header");
    let (version, size, first) = (header.little(4)?, header.little(8)?, header.little(8)?);
    // Version 2 allows several images, and adds a length to each pair of strings.
    let (count, pair_len) = match version {
        1 => (1, 16),
        2 => (header.little(8)?, 24),
        _ => return Err(malformed(4, format!("unknown offload binary version {version}"))),
    };
    let data = &data[range(data, 0, size.max(HEADER_LEN), "the offload binary")?];
    let mut reader = Reader::new(data, first, "an offload entry");
    let mut entries = Vec::new();
    for _ in 0..count {
        let _kinds_and_flags = reader.take(8)?;
        let (strings, string_count) = (reader.little(8)?, reader.little(8)?);
        let (offset, size) = (reader.little(8)?, reader.little(8)?);
        range(data, offset, size, "an offload image")?;
        if string_count > MAX_STRINGS {
            return Err(malformed(strings, format!("an image has over {MAX_STRINGS} strings")));
        }
        let (mut triple, mut arch) = (&b""[..], &b""[..]);
        let mut pairs = Reader::new(data, strings, "an offload entry's strings");
        for _ in 0..string_count {
            let mut pair = Reader::new(pairs.take(pair_len)?, 0, "a pair of strings");
            match (string(data, pair.little(8)?)?, pair.little(8)?) {
                (b"triple", value) => triple = string(data, value)?,
                (b"arch", value) => arch = string(data, value)?,
                _ => {}
            }
        }
        entries.push(Entry::new(&[triple, b"--", arch].concat(), offset, size)?);
    }
    check_apart(&entries, data.len() as u64)?;
    Ok((entries, data.len()))
}

fn string(data: &[u8], offset: u64) -> Result<&[u8]> {
    let rest = &data[range(data, offset, 1, "a string")?.start..];
    Ok(until_nul(&rest[..rest.len().min(MAX_ID_LEN)]))
}
