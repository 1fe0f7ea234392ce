use bytes::Bytes;
use rhai::Map;
use rhai::plugin::*;

use super::convert::{to_array, to_bytes, to_map};
use super::{ScriptResult, malformed};
use crate::primitives::versions;

/// Versions of a file, each a string or bytes: telling them apart, storing them and merging them.
#[export_module(manifest)]
pub mod module {
    /// A fingerprint of 32 hexadecimal digits (XXH3). It is not cryptographic.
    /// > versions::digest("") // => "99aa06d3014798d86001c324468d497f"
    #[rhai_fn(return_raw)]
    pub fn digest(data: Dynamic) -> ScriptResult<String> {
        Ok(versions::digest(&to_bytes(data)?))
    }

    /// The data as a Zstandard frame.
    #[rhai_fn(return_raw)]
    pub fn compress(data: Dynamic) -> ScriptResult<Bytes> {
        Ok(versions::compress(&to_bytes(data)?).map_err(malformed)?.into())
    }

    /// The data of a frame that `compress` made. More than `limit` bytes are an error.
    /// > versions::decompress(versions::compress("text"), 100).text // => "text"
    #[rhai_fn(return_raw)]
    pub fn decompress(frame: Bytes, limit: i64) -> ScriptResult<Bytes> {
        Ok(versions::decompress(&frame, limit as usize).map_err(malformed)?.into())
    }

    /// How much of the longer text is in lines that the other has too, from 0 to 100.
    /// > versions::likeness("a\nb\n", "a\nc\n") // => 50
    #[rhai_fn(return_raw)]
    pub fn likeness(one: Dynamic, other: Dynamic) -> ScriptResult<i64> {
        Ok(versions::likeness(&to_bytes(one)?, &to_bytes(other)?) as i64)
    }

    /// Merges the changes that `ours` and `theirs` have made to `base`, as git does. The result has
    /// the `text`, and the offset of each of its `clashes`, whose markers carry the two labels.
    /// > versions::merge("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "ours", "theirs").text.text // => "A\nb\nC\n"
    #[rhai_fn(return_raw)]
    pub fn merge(
        base: Dynamic,
        ours: Dynamic,
        theirs: Dynamic,
        our_label: &str,
        their_label: &str,
    ) -> ScriptResult<Map> {
        let labels = [our_label, their_label];
        let merged =
            versions::merge(&to_bytes(base)?, &to_bytes(ours)?, &to_bytes(theirs)?, labels);
        let clashes = to_array(merged.clashes.into_iter().map(|offset| offset as i64));
        let text = Dynamic::from(Bytes::from(merged.text));
        Ok(to_map([("text", text), ("clashes", clashes.into())]))
    }
}
