use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use parking_lot::Mutex;
use rhai::plugin::*;

use super::convert::to_path;
use super::{ScriptResult, session};
use crate::io::diagnostic::Diagnostic;
use crate::io::stream;

/// A stream that every copy of its handle reads on from.
pub struct Shared {
    stream: Mutex<stream::Stream>,
    opened: Instant,
}

impl Shared {
    /// Reads, and shows how far through its file the stream then is.
    fn read<T>(
        &self,
        context: &NativeCallContext,
        read: impl FnOnce(&mut stream::Stream) -> Result<T, Diagnostic>,
    ) -> ScriptResult<T> {
        let mut stream = self.stream.lock();
        let result = read(&mut stream)?;
        let console = &session(context).console;
        match stream.size().filter(|&size| stream.offset() < size) {
            Some(size) => console.show_progress(self.opened, stream.offset() as _, size as _),
            None => console.end_progress(),
        }
        Ok(result)
    }
}

fn to_count(count: i64) -> usize {
    count.max(0) as usize
}

/// Files and pipes that are too large to hold, read a piece at a time. A piece is at most 256 MiB.
/// > let input = stream::open("LICENSE");
#[export_module(manifest)]
pub mod module {
    pub type Stream = Arc<Shared>;

    /// A file, or standard input for `-`.
    #[rhai_fn(return_raw, volatile)]
    pub fn open(path: Dynamic) -> ScriptResult<Stream> {
        let stream = Mutex::new(stream::Stream::open(&to_path(&path)?)?);
        Ok(Arc::new(Shared { stream, opened: Instant::now() }))
    }

    /// The number of bytes taken or skipped so far.
    #[rhai_fn(get = "offset", pure, return_raw, volatile)]
    pub fn offset(context: NativeCallContext, stream: &mut Stream) -> ScriptResult<i64> {
        stream.read(&context, |stream| Ok(stream.offset() as i64))
    }

    /// The next `count` bytes, or fewer at the end, which stay to be taken.
    /// > [input.peek(3).text, input.skip(1), input.take(2).text, input.offset] // => ["MIT", 1, "IT", 3]
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn peek(
        context: NativeCallContext,
        stream: &mut Stream,
        count: i64,
    ) -> ScriptResult<Bytes> {
        stream.read(&context, |stream| stream.peek(to_count(count)))
    }

    /// The next `count` bytes, or fewer at the end.
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn take(
        context: NativeCallContext,
        stream: &mut Stream,
        count: i64,
    ) -> ScriptResult<Bytes> {
        stream.read(&context, |stream| stream.take(to_count(count)))
    }

    /// Passes over `count` bytes, or fewer at the end, and returns how many.
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn skip(context: NativeCallContext, stream: &mut Stream, count: i64) -> ScriptResult<i64> {
        stream.read(&context, |stream| Ok(stream.skip(to_count(count) as u64)? as i64))
    }

    /// Passes over blocks of `size` bytes for as long as they are all zero.
    /// > input.skip_zeros(16); input.offset // => 0
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn skip_zeros(
        context: NativeCallContext,
        stream: &mut Stream,
        size: i64,
    ) -> ScriptResult<()> {
        stream.read(&context, |stream| stream.skip_zeros(to_count(size)))
    }
}
