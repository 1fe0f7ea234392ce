//! Writing offload bundles.

use std::io;

use super::{compressed, plain};
use crate::primitives::splice::Rope;

/// A plain bundle of `(ID, contents)` entries, each at a multiple of `align`.
pub fn bundle(entries: &[(&str, &[u8])], align: usize) -> Vec<u8> {
    let entries: Vec<_> = entries.iter().map(|(id, data)| (id, Rope::of(data.to_vec()))).collect();
    rope(&entries, align as u64).joined()
}

/// As [`bundle`], without a copy of the contents.
pub fn rope(entries: &[(impl AsRef<str>, Rope)], align: u64) -> Rope {
    let mut list = plain::MAGIC.to_vec();
    list.extend((entries.len() as u64).to_le_bytes());
    let rows = entries.iter().map(|(id, _)| 24 + id.as_ref().len());
    let mut end = (list.len() + rows.sum::<usize>()) as u64;
    for (id, data) in entries {
        let (id, offset) = (id.as_ref(), end.next_multiple_of(align));
        list.extend([offset, data.len(), id.len() as u64].map(u64::to_le_bytes).as_flattened());
        list.extend_from_slice(id.as_bytes());
        end = offset + data.len();
    }
    let mut out = Rope::of(list);
    for (_, data) in entries {
        out.pad_to(out.len().next_multiple_of(align));
        out.append(data);
    }
    out
}

/// `bundle`, compressed with zstd. The header is of version 2, which more runtimes read than
/// version 3, and which limits the bundle to 4 GiB.
pub fn compress(bundle: &[u8]) -> io::Result<Vec<u8>> {
    const VERSION: u16 = 2;
    const ZSTD: u16 = 1;
    const HEADER_LEN: usize = 24;
    let field = |size: usize| {
        let size = u32::try_from(size).map(u32::to_le_bytes);
        size.map_err(|_| io::Error::other("a compressed bundle can hold 4 GiB at most"))
    };
    let size = field(bundle.len())?;
    let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
    // Code for one GPU is much like that for the next, which may be megabytes away.
    compressor.long_distance_matching(true)?;
    let stream = compressor.compress(bundle)?;
    Ok([
        compressed::MAGIC,
        &VERSION.to_le_bytes(),
        &ZSTD.to_le_bytes(),
        &field(HEADER_LEN + stream.len())?,
        &size,
        &compressed::hash(bundle),
        &stream,
    ]
    .concat())
}
