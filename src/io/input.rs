//! Reading files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use bytes::Bytes;

use super::diagnostic::Diagnostic;
use crate::primitives::bytes::map;

/// Below this size, copying a file is quicker than mapping it.
const MAP_FROM: u64 = 1 << 20;

/// The contents of the file at `path`, or of standard input if `path` is `-`.
pub fn read(path: &Path) -> Result<Bytes, Diagnostic> {
    let contents = if path == "-" { read_all(io::stdin()) } else { read_file(path) };
    contents.map_err(|cause| Diagnostic::unreadable(path, &cause))
}

/// A text file's contents as a string, with `\n` ending each line. It is UTF-8, unless its
/// byte-order mark says UTF-16. Whatever else it holds becomes U+FFFD.
pub fn text(contents: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(contents);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}

/// The lines of standard input as they arrive, each with its end, decoded as [`text`] would.
pub fn piped_lines() -> impl Iterator<Item = Result<String, Diagnostic>> {
    let reader = BufReader::new(encoding_rs_io::DecodeReaderBytes::new(io::stdin()));
    reader.split(b'\n').flat_map(|piece| match piece {
        Ok(piece) => {
            let lines = text(&[&piece[..], b"\n"].concat());
            lines.split_inclusive('\n').map(|line| Ok(line.to_owned())).collect()
        }
        Err(cause) => vec![Err(Diagnostic::unreadable("-".as_ref(), &cause))],
    })
}

fn read_file(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    if file.metadata()?.len() < MAP_FROM {
        return read_all(file);
    }
    // SAFETY: rhoc replaces files by renaming, so it never changes one that it has mapped. If
    // another process truncates it, `signals` ends this one with an error.
    unsafe { map(&file, path) }
}

fn read_all(mut reader: impl Read) -> io::Result<Bytes> {
    let mut contents = Vec::new();
    reader.read_to_end(&mut contents)?;
    Ok(contents.into())
}
