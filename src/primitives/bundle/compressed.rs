//! The compressed offload bundle: a header, then one zlib or zstd stream of a plain bundle.

use std::io::{self, Read};

use flate2::bufread::ZlibDecoder;

use super::{Entry, Error, Result, malformed, plain};
use crate::primitives::bytes::{Reader, range};

pub const MAGIC: &[u8] = b"CCOB";

/// The most that one bundle may hold when decompressed.
pub const MAX_DECOMPRESSED: u64 = 16 << 30;

/// The longest list of entries in a compressed bundle: room for tens of thousands.
const MAX_LIST: u64 = 4 << 20;

const HASH_LEN: usize = 8;

/// How a bundle is compressed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Method {
    /// zlib.
    Zlib,
    /// Zstandard.
    Zstd,
}

impl Method {
    /// The name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        }
    }
}

/// The header of a compressed bundle.
#[derive(Clone, Copy, Debug)]
pub struct Compressed {
    /// The header's version, from 1 to 3.
    pub version: u16,
    /// How the rest is compressed.
    pub method: Method,
    /// The size of the bundle inside.
    pub size: u64,
    hash: [u8; HASH_LEN],
    header_len: usize,
}

/// What every version's header holds of the bundle inside: the start of its MD5.
pub(super) fn hash(bundle: &[u8]) -> [u8; HASH_LEN] {
    let digest = md5::compute(bundle);
    std::array::from_fn(|index| digest[index])
}

impl Compressed {
    /// The header at the start of `data`, and where the compressed bundle ends.
    pub(super) fn parse(data: &[u8]) -> Result<(Self, usize)> {
        let mut reader = Reader::new(data, MAGIC.len() as u64, "the compressed bundle's header");
        let version = reader.little(2)? as u16;
        let method = match reader.little(2)? {
            0 => Method::Zlib,
            1 => Method::Zstd,
            other => return Err(malformed(6, format!("unknown compression method {other}"))),
        };
        let (total, size) = match version {
            1 => (None, reader.little(4)?),
            2 => (Some(reader.little(4)?), reader.little(4)?),
            3 => (Some(reader.little(8)?), reader.little(8)?),
            _ => return Err(malformed(4, format!("unknown compressed bundle version {version}"))),
        };
        let hash = reader.little(HASH_LEN as u64)?.to_le_bytes();
        if size > MAX_DECOMPRESSED {
            return Err(malformed(
                8,
                format!("this bundle claims {size} bytes; the limit is 16 GiB"),
            ));
        }
        let header = Self { version, method, size, hash, header_len: reader.offset as usize };
        let end = match total {
            Some(total) if total < reader.offset => {
                return Err(malformed(
                    8,
                    format!("{total} bytes cannot hold this bundle's header"),
                ));
            }
            Some(total) => range(data, 0, total, "the compressed bundle")?.end,
            None => header.header_len + header.stream_len(&data[header.header_len..])?,
        };
        Ok((header, end))
    }

    /// Version 1 does not say where it ends; only its stream does.
    fn stream_len(&self, stream: &[u8]) -> Result<usize> {
        match self.method {
            Method::Zstd => zstd::zstd_safe::find_frame_compressed_size(stream)
                .map_err(|code| self.corrupt(zstd::zstd_safe::get_error_name(code))),
            Method::Zlib => {
                let mut decoder = ZlibDecoder::new(stream).take(self.size + 1);
                io::copy(&mut decoder, &mut io::sink()).map_err(|cause| self.corrupt(cause))?;
                Ok(decoder.into_inner().total_in() as usize)
            }
        }
    }

    fn corrupt(&self, cause: impl std::fmt::Display) -> Error {
        let method = self.method.name();
        malformed(self.header_len as u64, format!("cannot decompress this {method} data: {cause}"))
    }

    pub(super) fn list(&self, bundle: &[u8]) -> Result<Vec<Entry>> {
        let mut start = self.decompress(bundle, 4096)?;
        if !start.starts_with(plain::MAGIC) {
            return Ok(vec![Entry { id: String::new(), offset: 0, size: self.size }]);
        }
        if let Err(Error::Truncated(_)) = plain::list(&start, self.size as usize) {
            start = self.decompress(bundle, MAX_LIST)?;
        }
        Ok(plain::list(&start, self.size as usize)?.0)
    }

    /// The first `end` bytes of what `bundle` holds, or all of them. The hash is checked if all are
    /// asked for: it takes longer than decompressing does.
    pub(super) fn decompress(&self, bundle: &[u8], end: u64) -> Result<Vec<u8>> {
        let stream = &bundle[self.header_len..];
        // Past halfway, finishing in one call beats streaming, which copies out of its window.
        let whole = end >= self.size / 2;
        let wanted = if whole { self.size } else { end };
        let mut out = Vec::new();
        // Only what the stream really fills of this is ever touched.
        out.try_reserve_exact(wanted as usize)
            .map_err(|_| self.corrupt(format!("there is no memory for its {wanted} bytes")))?;
        let mut read = || {
            match self.method {
                Method::Zlib => {
                    // Asking for one byte more reaches the checksum at the end.
                    ZlibDecoder::new(stream).take(wanted + u64::from(whole)).read_to_end(&mut out)
                }
                Method::Zstd if whole => {
                    zstd::bulk::Decompressor::new()?.decompress_to_buffer(stream, &mut out)
                }
                Method::Zstd => {
                    let mut decoder = zstd::Decoder::with_buffer(stream)?;
                    decoder.window_log_max(31)?;
                    decoder.take(wanted).read_to_end(&mut out)
                }
            }
        };
        if read().map_err(|cause| self.corrupt(cause))? as u64 != wanted {
            return Err(self.corrupt(format!("it does not hold the {} bytes it claims", self.size)));
        }
        // The streams that clang makes with zstd have no checksum of their own.
        if end >= self.size && hash(&out) != self.hash {
            let at = (self.header_len - HASH_LEN) as u64;
            return Err(malformed(at, "this bundle's contents do not have the hash in its header"));
        }
        Ok(out)
    }
}
