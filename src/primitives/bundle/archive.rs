//! Static archives. Only the members' headers are read: the symbol index, which goblin's `Archive`
//! would parse, can be larger than all of them.

use bstr::ByteSlice;
use goblin::archive::{Member, SIZEOF_HEADER};

use super::{Entry, Result, malformed};
use crate::primitives::bytes::range;

pub const MAGIC: &[u8] = goblin::archive::MAGIC;
pub const THIN_MAGIC: &[u8] = b"!<thin>\n";

/// The members, without the archive's own indexes.
pub fn list(data: &[u8]) -> Result<Vec<Entry>> {
    if data.starts_with(THIN_MAGIC) {
        return Err(malformed(
            0,
            "a thin archive only names its members; give those files instead",
        ));
    }
    let mut entries = Vec::new();
    let mut long_names = &b""[..];
    let mut next = MAGIC.len();
    while next < data.len() {
        let at = next as u64;
        range(data, at, SIZEOF_HEADER as u64, "an archive member's header")?;
        let member = Member::parse(data, &mut next)
            .map_err(|_| malformed(at, "this is not an archive member's header"))?;
        let body = range(data, member.offset, member.size() as u64, "an archive member")?;
        next = body.end.next_multiple_of(2);
        let name = match member.raw_name().trim_end().strip_prefix('/') {
            Some("/") => {
                long_names = &data[body];
                continue;
            }
            Some("" | "SYM64/" | "<ECSYMBOLS>/") => continue,
            Some(index) => (index.parse().ok())
                .and_then(|index: usize| long_names.get(index..).filter(|rest| !rest.is_empty()))
                // Microsoft's tools end a name with a zero.
                .map(|rest| &rest[..rest.find_byteset(b"\n\0").unwrap_or(rest.len())])
                .ok_or_else(|| malformed(at, "this member's name is not in the table of names"))?,
            None if member.extended_name().starts_with("__.SYMDEF") => continue,
            None => member.extended_name().as_bytes(),
        };
        let name = name.strip_suffix(b"/").unwrap_or(name);
        entries.push(Entry::new(name, member.offset, body.len() as u64)?);
    }
    Ok(entries)
}
