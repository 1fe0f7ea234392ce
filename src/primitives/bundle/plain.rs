//! Clang's offload bundle: a magic string, a count, and an offset, size and ID per entry.

use super::{Entry, Result, check_apart, malformed};
use crate::primitives::bytes::Reader;

pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// The entries listed in `header`, and where the bundle ends. No entry may pass `limit`.
pub fn list(header: &[u8], limit: usize) -> Result<(Vec<Entry>, usize)> {
    let mut reader = Reader::new(header, MAGIC.len() as u64, "the bundle's list of entries");
    let mut entries = Vec::new();
    let mut end = 0;
    for _ in 0..reader.little(8)? {
        let at = reader.offset;
        let (offset, size, id_len) = (reader.little(8)?, reader.little(8)?, reader.little(8)?);
        let entry = Entry::new(reader.take(id_len)?, offset, size)?;
        if entry.id.is_empty() {
            return Err(malformed(at, "this bundle entry has no ID"));
        }
        // An empty entry's offset may point at padding that was never written.
        if size > 0 {
            end = end.max(offset.saturating_add(size));
        }
        if end > limit as u64 {
            let id = entry.id.escape_debug();
            let cause = format!("entry `{id}` needs {end} bytes of bundle, but there are {limit}");
            return Err(malformed(at, cause));
        }
        entries.push(entry);
    }
    check_apart(&entries, end)?;
    Ok((entries, end.max(reader.offset) as usize))
}
