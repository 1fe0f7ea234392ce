use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Receiver;

use bytes::Bytes;
use parking_lot::Mutex;
use rhai::Array;
use rhai::plugin::*;

use super::ScriptResult;
use super::convert::{or_unit, to_array, to_bytes, to_map};
use crate::io::diagnostic::Diagnostic;
use crate::primitives::bundle::Format;
use crate::primitives::package::{self, Batch, Member};
use crate::primitives::{coff, elf};

/// A package that every copy of its handle reads on from.
pub struct Shared {
    batches: Mutex<Receiver<Batch>>,
    done: AtomicUsize,
}

/// The test for a file that another module reads, or that has one of the `starts`.
fn wanted(starts: Array) -> ScriptResult<impl Fn(&[u8]) -> bool + Send + 'static> {
    let starts = starts.into_iter().map(to_bytes).collect::<ScriptResult<Vec<_>>>()?;
    Ok(move |head: &[u8]| {
        head.starts_with(elf::MAGIC)
            || Format::of(head).is_some()
            || coff::is_coff(head)
            || starts.iter().any(|start| head.starts_with(start))
    })
}

fn from_member(Member { name, contents }: Member) -> rhai::Map {
    to_map([
        ("name", name.into()),
        ("bytes", or_unit(contents.clone().ok())),
        ("fault", or_unit(contents.err())),
    ])
}

/// The files in a zip or tar archive, a Debian package or a compressed file, through any nesting
/// of these. They are unpacked in memory, a batch at a time. A file is wanted if `elf`, `coff` or
/// `bundle` reads it, or if it begins with one of the strings or bytes `starts`.
/// > let wheel = fs::read("tests/fixtures/rocm/demo-1.0.whl");
#[export_module(manifest)]
pub mod module {
    pub type Package = Arc<Shared>;

    /// Whether the bytes are an archive, or are compressed and hold an archive or a wanted file.
    /// > archives::is_package(wheel, []) // => true
    #[rhai_fn(return_raw)]
    pub fn is_package(bytes: Bytes, starts: Array) -> ScriptResult<bool> {
        Ok(package::is_package(&bytes, wanted(starts)?))
    }

    /// Starts to unpack the bytes.
    /// > let files = archives::parse(wheel, []);
    #[rhai_fn(return_raw, volatile)]
    pub fn parse(bytes: Bytes, starts: Array) -> ScriptResult<Package> {
        let batches = package::batches(bytes, wanted(starts)?)
            .map_err(|cause| Diagnostic::error("no-thread", cause))?;
        Ok(Arc::new(Shared { batches: Mutex::new(batches), done: AtomicUsize::new(0) }))
    }

    /// The next files, or `()` at the end. Each has a relative `name` that cannot lead out of a
    /// folder, and its `bytes`: all of a wanted file, and the first 4,096 of any other. One that
    /// could not be read has a `fault` instead. An empty name stands for the package itself.
    /// > archives::parse(wheel, []).next_files()[0].name // => "demo/__init__.py"
    #[rhai_fn(global, pure, volatile)]
    pub fn next_files(package: &mut Package) -> Dynamic {
        let batch = package.batches.lock().recv().ok();
        or_unit(batch.map(|batch| {
            package.done.fetch_max(batch.done, Ordering::Relaxed);
            to_array(batch.members.into_iter().map(from_member))
        }))
    }

    /// About how many of the package's own bytes have been read.
    /// > archives::parse(wheel, []).done // => 0
    #[rhai_fn(get = "done", pure, volatile)]
    pub fn done(package: &mut Package) -> i64 {
        package.done.load(Ordering::Relaxed) as i64
    }

    /// What a gzip, bzip2, xz or zstd stream holds, which must be `size` bytes.
    /// > archives::decompress(bytes::from_hex("28b52ffd 2002 110000 6869"), 2).text // => "hi"
    #[rhai_fn(return_raw)]
    pub fn decompress(stream: Bytes, size: i64) -> ScriptResult<Bytes> {
        Ok(package::decompress(&stream, size as u64)?)
    }

    /// The most that a file of `size` bytes may unpack to: 256 MiB or 1,000 times its size.
    /// > archives::unpacked_limit(1_000_000) // => 1_000_000_000
    pub fn unpacked_limit(size: i64) -> i64 {
        package::unpacked_limit(size.max(0) as usize).min(i64::MAX as u64) as i64
    }
}
