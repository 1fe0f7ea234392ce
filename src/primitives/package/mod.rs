//! The files in a zip or tar archive, a Debian package or a compressed file, through any nesting
//! of these. They are unpacked one after another, in memory.

mod compression;
mod names;
#[cfg(test)]
mod tests;
mod walk;

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

use super::bytes::{Bytes, Error, malformed, release};
use compression::Compression;
pub use walk::walk;

/// How much of its start is kept of a file that is not wanted.
pub const HEAD_LEN: usize = 4096;
/// The largest file that is held in memory.
pub const MAX_MEMBER: u64 = 4 << 30;

/// A batch ends at this many files, or this many bytes.
const BATCH_LEN: usize = 128;
const BATCH_BYTES: usize = 64 << 20;

/// One file in a package.
#[derive(Clone, Debug)]
pub struct Member {
    /// A relative path that no other wanted file has, and that cannot lead out of a folder. It is
    /// empty for the package itself, and for what a compressed file holds.
    pub name: String,
    /// All of a wanted file, and the start of any other; or why it could not be read.
    pub contents: Result<Bytes, String>,
}

/// Some files of a package, in order.
#[derive(Debug, Default)]
pub struct Batch {
    /// The files.
    pub members: Vec<Member>,
    /// About how many of the package's own bytes have been read so far.
    pub done: usize,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Format {
    Zip,
    Tar,
    Debian,
    Compressed(Compression),
}

impl Format {
    fn of(head: &[u8]) -> Option<Self> {
        if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
            Some(Self::Zip)
        } else if head.starts_with(b"!<arch>\ndebian-binary") {
            Some(Self::Debian)
        } else if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) {
            Some(Self::Tar)
        } else {
            Compression::of(head).map(Self::Compressed)
        }
    }
}

fn head_of(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD_LEN);
    stream.take(HEAD_LEN as u64).read_to_end(&mut head)?;
    Ok(head)
}

/// Whether `data` is an archive, or is compressed and holds an archive or a wanted file.
pub fn is_package(data: &[u8], is_wanted: impl Fn(&[u8]) -> bool) -> bool {
    match Format::of(data) {
        Some(Format::Compressed(compression)) => (compression.decoder(data).and_then(head_of))
            .is_ok_and(|head| Format::of(&head).is_some() || is_wanted(&head)),
        format => format.is_some(),
    }
}

/// The most that `size` bytes may unpack to. Real packages shrink a hundredfold at most.
pub fn unpacked_limit(size: usize) -> u64 {
    (size as u64).saturating_mul(1000).max(256 << 20)
}

/// The files in `package`, a batch at a time. A thread unpacks the next batch meanwhile, and ends
/// when the receiver is dropped. `is_wanted` judges a file by its start.
pub fn batches(
    package: Bytes,
    is_wanted: impl Fn(&[u8]) -> bool + Send + 'static,
) -> io::Result<Receiver<Batch>> {
    let (sender, receiver) = sync_channel(0);
    thread::Builder::new().spawn(move || {
        let (mut batch, mut size) = (Batch::default(), 0);
        walk(&package, &is_wanted, &mut |member, done| {
            size += member.contents.as_ref().map_or(0, Bytes::len);
            batch.members.push(member);
            batch.done = done;
            if batch.members.len() < BATCH_LEN && size < BATCH_BYTES {
                return true;
            }
            release(&package);
            let is_large = std::mem::take(&mut size) > 4 * BATCH_BYTES;
            // An empty batch is taken only when the one before is done with. So two very large
            // files are never in memory together.
            sender.send(std::mem::take(&mut batch)).is_ok()
                && (!is_large || sender.send(Batch { members: Vec::new(), done }).is_ok())
        });
        let _ = sender.send(batch);
    })?;
    Ok(receiver)
}

/// What one compressed stream holds, which must be `size` bytes.
pub fn decompress(stream: &[u8], size: u64) -> Result<Bytes, Error> {
    let compression =
        Compression::of(stream).ok_or_else(|| malformed(0, "this data is not compressed"))?;
    let contents = (compression.decoder(stream))
        .and_then(|decoder| read_whole(decoder.take(size.saturating_add(1)), size))
        .map_err(|cause| malformed(0, format!("cannot decompress this data: {cause}")))?;
    if contents.len() as u64 != size {
        return Err(malformed(0, format!("this data does not hold the {size} bytes it claims")));
    }
    Ok(contents)
}

/// All of `stream`, which claims to have `size` bytes.
fn read_whole(stream: impl Read, size: u64) -> io::Result<Bytes> {
    let too_large = || io::Error::other("it is over the limit of 4 GiB for one file");
    if size > MAX_MEMBER {
        return Err(too_large());
    }
    let mut contents = Vec::new();
    // Only what the stream really fills of this is ever touched.
    contents.try_reserve_exact(size as usize)?;
    match stream.take(MAX_MEMBER + 1).read_to_end(&mut contents)? as u64 {
        0..=MAX_MEMBER => Ok(contents.into()),
        _ => Err(too_large()),
    }
}
