//! The compressors that packages use.

use std::io::{self, BufRead, Read};

use liblzma::stream::{CONCATENATED, Stream};

/// A decoder may keep 2 to this power of bytes of history: 16 times what `xz -9` needs.
const MAX_WINDOW_LOG: u32 = 30;

/// How a stream is compressed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Compression {
    Deflate,
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    /// The compression of the stream that starts with `head`, if it has any.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // A parallel compressor starts with a frame that decoders skip.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// What `stream` holds, through any number of frames.
    pub fn decoder<'a>(self, stream: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Deflate => Box::new(flate2::bufread::DeflateDecoder::new(stream)),
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(stream)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(stream)),
            Self::Xz => {
                let state = Stream::new_stream_decoder(1 << MAX_WINDOW_LOG, CONCATENATED)?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(stream, state))
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(stream)?;
                decoder.window_log_max(MAX_WINDOW_LOG)?;
                Box::new(decoder)
            }
        })
    }
}
