//! Containers of device code: offload bundles, plain or compressed, LLVM offload binaries and
//! static archives. One level is read at a time; an entry may be a container again.

mod archive;
mod compressed;
mod offload;
mod plain;
#[cfg(test)]
mod tests;
pub mod writer;

use super::bytes::{Bytes, Error, RELEASE_STEP, malformed, release};

pub use compressed::{Compressed, MAX_DECOMPRESSED, Method};

type Result<T> = std::result::Result<T, Error>;

/// The longest name of an entry. Names can share their bytes, so this bounds their total.
const MAX_ID_LEN: usize = 4096;

/// The kinds of container.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Format {
    /// A clang offload bundle.
    Bundle,
    /// A compressed clang offload bundle.
    Compressed,
    /// An LLVM offload binary.
    Offload,
    /// A static archive.
    Archive,
}

impl Format {
    /// The container that `data` starts with, if any.
    pub fn of(data: &[u8]) -> Option<Self> {
        [
            (plain::MAGIC, Self::Bundle),
            (compressed::MAGIC, Self::Compressed),
            (offload::MAGIC, Self::Offload),
            (archive::MAGIC, Self::Archive),
            (archive::THIN_MAGIC, Self::Archive),
        ]
        .into_iter()
        .find_map(|(magic, format)| data.starts_with(magic).then_some(format))
    }

    /// The name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bundle => "bundle",
            Self::Compressed => "compressed bundle",
            Self::Offload => "offload binary",
            Self::Archive => "archive",
        }
    }
}

/// One file in a container.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Entry {
    /// A bundle's entry ID, an offload binary's `TRIPLE--ARCH`, or an archive member's name.
    pub id: String,
    /// Where it starts in the container's [payload](Container::payload).
    pub offset: u64,
    /// Its size, uncompressed.
    pub size: u64,
}

impl Entry {
    fn new(id: &[u8], offset: u64, size: u64) -> Result<Self> {
        if id.len() > MAX_ID_LEN {
            return Err(malformed(offset, format!("this entry's name is over {MAX_ID_LEN} bytes")));
        }
        Ok(Self { id: String::from_utf8_lossy(id).into_owned(), offset, size })
    }
}

/// Refuses entries that add up to more than their container's `size`. If they could share their
/// bytes, a small file could unfold into billions of images.
fn check_apart(entries: &[Entry], size: u64) -> Result<()> {
    let left = entries.iter().try_fold(size, |left, entry| left.checked_sub(entry.size));
    left.map(drop).ok_or_else(|| malformed(0, "this container's entries overlap each other"))
}

/// One container, located but not yet decompressed.
#[derive(Clone, Debug)]
pub struct Container {
    /// What kind it is.
    pub format: Format,
    /// Where it starts in the data that it was found in.
    pub offset: usize,
    /// The container as it is stored.
    pub bytes: Bytes,
    contents: Contents,
}

#[derive(Clone, Debug)]
enum Contents {
    Listed(Vec<Entry>),
    Compressed(Compressed),
}

impl Container {
    /// The containers that fill `data`, one after the other with only zeros between, as a linker
    /// leaves them in a section.
    pub fn split(data: &Bytes) -> Result<Vec<Self>> {
        let mut containers = Vec::new();
        let (mut offset, mut released) = (0, 0);
        // A magic number can occur inside a payload, so the next one is found by size, not search.
        while let Some(padding) = bstr::ByteSlice::find_not_byteset(&data[offset..], b"\0") {
            offset += padding;
            let container = Self::parse(data, offset).map_err(|error| error.shifted(offset))?;
            offset += container.bytes.len();
            containers.push(container);
            if offset > released + RELEASE_STEP {
                release(&data[released..offset]);
                released = offset;
            }
        }
        Ok(containers)
    }

    fn parse(data: &Bytes, offset: usize) -> Result<Self> {
        let rest = &data[offset..];
        let format = Format::of(rest).ok_or_else(|| {
            let start = rest[..rest.len().min(8)].escape_ascii();
            malformed(0, format!("expected a bundle or an archive, found \"{start}\""))
        })?;
        let listed = |(entries, size)| (Contents::Listed(entries), size);
        let (contents, size) = match format {
            Format::Bundle => listed(plain::list(rest, rest.len())?),
            Format::Offload => listed(offload::list(rest)?),
            Format::Archive => listed((archive::list(rest)?, rest.len())),
            Format::Compressed => {
                let (header, size) = Compressed::parse(rest)?;
                (Contents::Compressed(header), size)
            }
        };
        Ok(Self { format, offset, bytes: data.slice(offset..offset + size), contents })
    }

    /// The header of a compressed bundle.
    pub fn compression(&self) -> Option<&Compressed> {
        match &self.contents {
            Contents::Compressed(header) => Some(header),
            Contents::Listed(_) => None,
        }
    }

    /// The entries. Of a compressed bundle, only the list at its start is decompressed.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        match &self.contents {
            Contents::Listed(entries) => Ok(entries.clone()),
            Contents::Compressed(header) => header.list(&self.bytes),
        }
    }

    /// The bytes that entries' offsets refer to, at least up to `end`, where decompression stops.
    /// If that is a compressed bundle's whole size, its hash is checked.
    pub fn payload(&self, end: u64) -> Result<Bytes> {
        match &self.contents {
            Contents::Listed(_) => Ok(self.bytes.clone()),
            Contents::Compressed(header) => Ok(header.decompress(&self.bytes, end)?.into()),
        }
    }
}
