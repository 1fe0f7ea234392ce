use bytes::Bytes;
use rhai::Array;
use rhai::plugin::*;

use super::ScriptResult;
use super::convert::{cast, or_unit, to_array};
use crate::primitives::words;

/// Bytes as little-endian 32-bit words, such as machine code that is not decoded.
#[export_module(manifest)]
pub mod module {
    /// The offset of each word whose bits under `mask` are `value`.
    /// > words::find(bytes::integers(4, [0x10, 0x21, 0x31]), 0xf, 1) // => [4, 8]
    pub fn find(bytes: Bytes, mask: i64, value: i64) -> Array {
        to_array(words::find(&bytes, mask as u32, value as u32).into_iter().map(|at| at as i64))
    }

    /// For the stretch from each of the rising offsets `starts` to the next, its length without the words
    /// at its end that are among `padding`. The first word stays. The last offset gets `()`.
    /// > words::unpadded_lens(bytes::integers(4, [0, 7, 0, 9, 0, 0]), [0, 16, 24], [0, 9]) // => [8, 4, ()]
    #[rhai_fn(return_raw)]
    pub fn unpadded_lens(bytes: Bytes, starts: Array, padding: Array) -> ScriptResult<Array> {
        let offset = |start| Ok(cast::<i64>(start, "an offset")? as usize);
        let word = |word| Ok(cast::<i64>(word, "a word")? as u32);
        let starts = starts.into_iter().map(offset).collect::<ScriptResult<Vec<_>>>()?;
        let padding = padding.into_iter().map(word).collect::<ScriptResult<Vec<_>>>()?;
        let mut lens = words::unpadded_lens(&bytes, &starts, &padding);
        lens.resize(starts.len(), None);
        Ok(lens.into_iter().map(|len| or_unit(len.map(|len| len as i64))).collect())
    }

    /// A 48-bit hash of the bytes that ignores the words at the offsets `holes`. Do not store it:
    /// another release may give another.
    /// > words::digest(bytes::of("sameTHIS"), [4]) == words::digest(bytes::of("sameTHAT"), [4]) // => true
    #[rhai_fn(return_raw)]
    pub fn digest(bytes: Bytes, holes: Array) -> ScriptResult<i64> {
        let offset = |hole| Ok(cast::<i64>(hole, "an offset")? as usize);
        let holes = holes.into_iter().map(offset).collect::<ScriptResult<_>>()?;
        Ok((words::digest(&bytes, holes) >> 16) as i64)
    }
}
