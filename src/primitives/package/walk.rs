//! One pass through a package, and the limits on it.

use std::cell::{Cell, RefCell};
use std::io::{self, BufReader, Error, Read};

use rawzip::{CompressionMethod, ZipArchive};

use super::names::{Taken, below};
use super::{Compression, Format, Member, head_of, read_whole, unpacked_limit};
use crate::primitives::bundle::Container;
use crate::primitives::bytes::Bytes;

/// Archives and compressors inside each other. A compressed tar in a zip counts as three.
const MAX_DEPTH: usize = 8;
const MAX_ENTRIES: usize = 2_000_000;
const MAX_NAME_LEN: usize = 4096;
/// The `tar` crate holds an entry's long name and attributes in memory, whatever their size.
const MAX_TAR_HEADER: u64 = 1 << 20;
const TAR_BLOCK: u64 = 512;

/// Gives `each` the files in `package` and how far through it they are, until it returns false.
/// A fault is a member too: after one in a zip's entry or in a nested package, the walk goes on.
pub fn walk(
    package: &Bytes,
    is_wanted: &dyn Fn(&[u8]) -> bool,
    each: &mut dyn FnMut(Member, usize) -> bool,
) {
    let limit = unpacked_limit(package.len());
    let walk = Walk {
        is_wanted,
        package,
        done: Cell::new(0),
        each: RefCell::new(each),
        taken: RefCell::new(Taken::new()),
        unpacked: Allowance::new(
            limit,
            format!("the package unpacks to over {limit} bytes, which is the limit for its size"),
        ),
        entries: Cell::new(0),
        is_over: Cell::new(false),
    };
    let outcome = match Format::of(package) {
        Some(Format::Zip) => walk.zip("", package, 1),
        Some(Format::Debian) => walk.debian("", package, 1),
        _ => walk.file("", &mut Tracked(package, &walk), package.len() as u64, 0),
    };
    if let Err(cause) = outcome {
        let _ = walk.emit(String::new(), Err(cause.to_string()));
    }
}

/// A number of bytes that may yet be read, and what to say when they are spent.
struct Allowance {
    left: Cell<Option<u64>>,
    excess: String,
}

impl Allowance {
    fn new(bytes: u64, excess: String) -> Self {
        Self { left: Cell::new(Some(bytes)), excess }
    }
}

/// A stream that is charged to an allowance.
struct Metered<'a, R>(R, &'a Allowance);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Allowance { left, excess } = self.1;
        let count = self.0.read(buffer)?;
        left.set(left.get().and_then(|left| left.checked_sub(count as u64)));
        left.get().map(|_| count).ok_or_else(|| Error::other(excess.clone()))
    }
}

/// A part of the package, which notes how far it has been read.
struct Tracked<'a, 'b>(&'a [u8], &'a Walk<'b>);

impl Read for Tracked<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.reach(self.0);
        self.0.read(buffer)
    }
}

struct Walk<'a> {
    package: &'a [u8],
    done: Cell<usize>,
    is_wanted: &'a dyn Fn(&[u8]) -> bool,
    each: RefCell<&'a mut dyn FnMut(Member, usize) -> bool>,
    taken: RefCell<Taken>,
    unpacked: Allowance,
    entries: Cell<usize>,
    /// Whether nobody listens any more, or the package has too many entries.
    is_over: Cell<bool>,
}

impl Walk<'_> {
    /// Notes that `rest` is read next, if it is part of the outermost package.
    fn reach(&self, rest: &[u8]) {
        if self.package.as_ptr_range().contains(&rest.as_ptr()) {
            self.done.set(rest.as_ptr().addr() - self.package.as_ptr().addr());
        }
    }

    fn emit(&self, name: String, contents: Result<Bytes, String>) -> io::Result<()> {
        self.is_over.set(!(self.each.borrow_mut())(Member { name, contents }, self.done.get()));
        if self.is_over.get() { Err(Error::other("the reader has stopped")) } else { Ok(()) }
    }

    /// Makes a member of a fault in the entry `name`, unless it ends the whole walk.
    fn contain(&self, name: String, outcome: io::Result<()>) -> io::Result<()> {
        match outcome {
            Err(cause) if !self.is_over.get() && self.unpacked.left.get().is_some() => {
                self.emit(name, Err(cause.to_string()))
            }
            other => other,
        }
    }

    /// Counts an entry, and gives its name.
    fn enter(&self, folder: &str, name: &[u8]) -> io::Result<String> {
        self.entries.set(self.entries.get() + 1);
        if self.entries.get() > MAX_ENTRIES {
            self.is_over.set(true);
            return Err(Error::other(format!("the package has over {MAX_ENTRIES} entries")));
        }
        if folder.len() + name.len() > MAX_NAME_LEN {
            return Err(Error::other(format!("an entry's name is over {MAX_NAME_LEN} bytes")));
        }
        Ok(below(folder, name))
    }

    /// Any file. `size` is what it claims to have, or 0.
    fn file(&self, name: &str, stream: &mut dyn Read, size: u64, depth: usize) -> io::Result<()> {
        let head = head_of(&mut *stream)?;
        let mut stream = head.chain(stream);
        match Format::of(&head) {
            Some(_) if depth >= MAX_DEPTH => {
                Err(Error::other(format!("packages nest over {MAX_DEPTH} deep")))
            }
            Some(Format::Zip) => self.zip(name, &read_whole(stream, size)?, depth + 1),
            Some(Format::Debian) => self.debian(name, &read_whole(stream, size)?, depth + 1),
            Some(Format::Tar) => self.tar(name, &mut stream, depth + 1),
            Some(Format::Compressed(compression)) => {
                let decoder = compression.decoder(BufReader::with_capacity(1 << 16, stream))?;
                self.file(name, &mut Metered(decoder, &self.unpacked), 0, depth + 1)
            }
            None if (self.is_wanted)(&head) => {
                let contents = read_whole(stream, size)?;
                let name = self.taken.borrow_mut().unique(name);
                self.emit(name, Ok(contents))
            }
            None => self.emit(name.into(), Ok(Bytes::copy_from_slice(&head))),
        }
    }

    fn zip(&self, folder: &str, data: &[u8], depth: usize) -> io::Result<()> {
        let damaged = |cause| Error::other(format!("the zip is damaged or cut short: {cause}"));
        let archive = ZipArchive::from_slice(data).map_err(damaged)?;
        let mut unread = data.len() as u64;
        for record in archive.entries() {
            let record = record.map_err(damaged)?;
            let name = self.enter(folder, record.file_path().as_bytes())?;
            if record.is_dir() || record.mode().is_symlink() {
                continue;
            }
            // If entries could share their bytes, a small file could take hours to read.
            unread = (unread.checked_sub(record.compressed_size_hint()))
                .ok_or_else(|| Error::other("the zip's entries overlap each other"))?;
            let read = || {
                if record.flags().is_encrypted() {
                    return Err(Error::other("it is encrypted"));
                }
                let entry = archive.get_entry(record.wayfinder()).map_err(damaged)?;
                self.reach(entry.data());
                let decoder = match zip_compression(record.compression_method())? {
                    Some(compression) => compression.decoder(entry.data())?,
                    None => Box::new(entry.data()),
                };
                let mut stream = Metered(entry.verifying_reader(decoder), &self.unpacked);
                self.file(&name, &mut stream, record.uncompressed_size_hint(), depth)
            };
            let outcome = read();
            self.contain(name, outcome)?;
        }
        Ok(())
    }

    fn tar(&self, folder: &str, stream: &mut dyn Read, depth: usize) -> io::Result<()> {
        let damaged = |cause| Error::other(format!("the tar is damaged or cut short: {cause}"));
        let header = Allowance::new(MAX_TAR_HEADER, "an entry's header is over 1 MiB".into());
        let mut archive = tar::Archive::new(Metered(&mut *stream, &header));
        for entry in archive.entries()? {
            let mut entry = entry.map_err(|cause| self.unless_spent(cause, damaged))?;
            header.left.set(Some(u64::MAX));
            let name = self.enter(folder, &entry.path_bytes())?;
            let (kind, size) = (entry.header().entry_type(), entry.size());
            // A sparse file's holes come from no decoder.
            let mut body: Box<dyn Read> = match kind.is_gnu_sparse() {
                true => Box::new(Metered(&mut entry, &self.unpacked)),
                false => Box::new(&mut entry),
            };
            let mut body = Exact(body.by_ref().take(size));
            let is_file = kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse();
            let outcome = if is_file { self.file(&name, &mut body, size, depth) } else { Ok(()) };
            if !self.is_over.get() {
                io::copy(&mut body, &mut io::sink()).map_err(|e| self.unless_spent(e, damaged))?;
            }
            self.contain(name, outcome)?;
            header.left.set(Some(MAX_TAR_HEADER));
        }
        if header.left.get() > Some(MAX_TAR_HEADER - TAR_BLOCK) {
            return Err(damaged(Error::other("it has no end mark")));
        }
        // A compressor's checksum comes last.
        io::copy(stream, &mut io::sink()).map(drop)
    }

    /// Passing the limit is no sign of damage.
    fn unless_spent(&self, cause: Error, explain: impl Fn(Error) -> Error) -> Error {
        if self.unpacked.left.get().is_some() { explain(cause) } else { cause }
    }

    /// The files that the package installs.
    fn debian(&self, folder: &str, data: &Bytes, depth: usize) -> io::Result<()> {
        let damaged = |cause| Error::other(format!("the package is damaged or cut short: {cause}"));
        let entries = Container::split(data).and_then(|all| all[0].entries()).map_err(damaged)?;
        let entry = (entries.iter().find(|entry| entry.id.starts_with("data.tar")))
            .ok_or_else(|| Error::other("it is a Debian package with no data.tar"))?;
        let tar = &data[entry.offset as usize..][..entry.size as usize];
        if Format::of(tar).is_none() {
            let name = entry.id.escape_debug();
            return Err(Error::other(format!("its {name} is of an unknown format")));
        }
        self.file(folder, &mut Tracked(tar, self), entry.size, depth)
    }
}

/// A stream that must not end before its limit.
struct Exact<R>(io::Take<R>);

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if self.0.limit() > 0 && !buffer.is_empty() => {
                Err(Error::other(format!("an entry lacks its last {} bytes", self.0.limit())))
            }
            count => Ok(count),
        }
    }
}

fn zip_compression(method: CompressionMethod) -> io::Result<Option<Compression>> {
    Ok(Some(match method {
        CompressionMethod::STORE => return Ok(None),
        CompressionMethod::DEFLATE => Compression::Deflate,
        CompressionMethod::BZIP2 => Compression::Bzip2,
        CompressionMethod::XZ => Compression::Xz,
        CompressionMethod::ZSTD => Compression::Zstd,
        other => return Err(Error::other(format!("it is compressed with zip's method {other}"))),
    }))
}
