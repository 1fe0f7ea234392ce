//! A static archive with new contents for some members.

use std::collections::BTreeMap;

use super::{Result, Rope, overwrite};
use crate::primitives::bytes::{Bytes, Reader, malformed, range};

const MAGIC_LEN: u64 = 8;
const HEADER_LEN: u64 = 60;
const SIZE_FIELD: std::ops::Range<usize> = 48..58;

/// `archive`, with each of `members` in place of the contents that start at its key. The names,
/// dates and symbols stay, so the new members must define what the old ones did.
pub fn with_members(archive: &Bytes, members: &BTreeMap<u64, Rope>) -> Result<Rope> {
    let mut edits = Vec::new();
    let mut indexes = Vec::new();
    // Where each header was, to where it will be.
    let mut moved = BTreeMap::new();
    let (mut old, mut new) = (MAGIC_LEN, MAGIC_LEN);
    let mut unused = members.len();
    while old < archive.len() as u64 {
        let header = &archive[range(archive, old, HEADER_LEN, "an archive member's header")?];
        let size = str::from_utf8(&header[SIZE_FIELD]).ok().and_then(|it| it.trim().parse().ok());
        let size: u64 = size.ok_or_else(|| malformed(old, "this member has no size"))?;
        let body = range(archive, old + HEADER_LEN, size, "an archive member")?;
        match header[..16].trim_ascii_end() {
            b"/" => indexes.push((body.clone(), 4)),
            b"/SYM64/" => indexes.push((body.clone(), 8)),
            name if name.starts_with(b"#1/") || name.starts_with(b"__.SYMDEF") => {
                return Err(malformed(old, "an archive in BSD's format cannot be changed"));
            }
            _ => {}
        }
        moved.insert(old, new);
        let end = (body.end as u64).next_multiple_of(2);
        let mut new_size = size;
        if let Some(contents) = members.get(&(body.start as u64)) {
            new_size = contents.len();
            let field = format!("{new_size:<10}");
            if field.len() > SIZE_FIELD.len() {
                return Err(malformed(old, "this member would be too large for an archive"));
            }
            let mut padded = contents.clone();
            padded.push(Bytes::from_static(&b"\n"[..(new_size % 2) as usize]));
            edits.push(overwrite(old + SIZE_FIELD.start as u64, field.as_bytes()));
            edits.push((body.start as u64..end.min(archive.len() as u64), padded));
            unused -= 1;
        }
        (old, new) = (end, new + HEADER_LEN + new_size.next_multiple_of(2));
    }
    if unused > 0 {
        return Err(malformed(0, "a new member has no old one to replace"));
    }
    if let Some((second, _)) = indexes.get(1) {
        return Err(malformed(
            second.start as u64,
            "an archive with two indexes cannot be changed",
        ));
    }
    for (body, width) in indexes {
        let mut reader = Reader::new(&archive[..body.end], body.start as u64, "the symbol index");
        let mut offsets = Vec::new();
        for _ in 0..reader.big(width)? {
            let at = reader.offset;
            let offset = moved.get(&reader.big(width)?).filter(|&&it| width == 8 || it >> 32 == 0);
            let offset =
                offset.ok_or_else(|| malformed(at, "the index cannot name this member"))?;
            offsets.extend_from_slice(&offset.to_be_bytes()[8 - width as usize..]);
        }
        edits.push(overwrite(body.start as u64 + width, &offsets));
    }
    Rope::of(archive.clone()).replaced(edits)
}
