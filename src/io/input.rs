//! Reading files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytes::Bytes;

use super::diagnostic::Diagnostic;
use crate::primitives::bytes::map;
use crate::primitives::lexer::BOM;

/// Below this size, copying a file is quicker than mapping it.
const MAP_FROM: u64 = 1 << 20;

/// The contents of the file at `path`, or of standard input if `path` is `-`.
pub fn read(path: &Path) -> Result<Bytes, Diagnostic> {
    let contents = if path == "-" { read_all(io::stdin(), 0) } else { read_file(path) };
    contents.map_err(|cause| Diagnostic::unreadable(path, &cause))
}

/// A text file's contents as a string, with no byte-order mark and with `\n` ending each line.
pub fn text(contents: &[u8]) -> String {
    String::from_utf8_lossy(contents.strip_prefix(BOM).unwrap_or(contents)).replace("\r\n", "\n")
}

fn read_file(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size < MAP_FROM {
        // Through `take`, the file is not asked for its size and position once more.
        return read_all(file.take(u64::MAX), size as usize + 1);
    }
    // SAFETY: rhoc replaces files by renaming, so it never changes one that it has mapped. As for
    // any reader of mapped files, another process must not truncate the file meanwhile.
    unsafe { map(&file) }
}

fn read_all(mut reader: impl Read, capacity: usize) -> io::Result<Bytes> {
    let mut contents = Vec::with_capacity(capacity);
    reader.read_to_end(&mut contents)?;
    Ok(contents.into())
}
