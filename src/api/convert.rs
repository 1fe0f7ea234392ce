//! Arguments that scripts may give in more than one form.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use bytes::Bytes;
use rhai::{
    Array, Blob, Dynamic, EvalAltResult, ImmutableString, Map, NativeCallContext, Position,
};

use super::ScriptResult;

/// A path as a script holds it. Unlike a string, it keeps a name that is not UTF-8.
pub type PathHandle = Arc<Path>;

/// A table as scripts hold it.
pub type TableHandle = Arc<crate::primitives::table::Table>;

/// The error for a value of the wrong type.
pub fn mismatch(expected: &str, found: &Dynamic) -> Box<EvalAltResult> {
    let found = found.type_name();
    EvalAltResult::ErrorMismatchDataType(expected.into(), found.into(), Position::NONE).into()
}

/// The value as a `T`, which is called `expected` in the error.
pub fn cast<T: 'static>(value: Dynamic, expected: &str) -> ScriptResult<T> {
    value.try_cast_result().map_err(|value| mismatch(expected, &value))
}

/// Any value as `${value}` would show it.
pub fn to_text(context: &NativeCallContext, value: &Dynamic) -> ScriptResult<ImmutableString> {
    let shown = |_| context.call_native_fn("to_string", (value.clone(),));
    value.clone().into_immutable_string().or_else(shown)
}

/// A string or a `Path`, as a path.
pub fn to_path(value: &Dynamic) -> ScriptResult<PathHandle> {
    if let Some(path) = value.read_lock::<PathHandle>() {
        return Ok(path.clone());
    }
    let text = value.read_lock::<ImmutableString>().ok_or_else(|| mismatch("a path", value))?;
    Ok(Path::new(text.as_str()).into())
}

/// One path or an array of them, as a list.
pub fn to_paths(value: Dynamic) -> ScriptResult<Vec<PathHandle>> {
    to_items(value).iter().map(to_path).collect()
}

/// A path as a script value.
pub fn from_path(path: impl Into<PathBuf>) -> Dynamic {
    Dynamic::from(PathHandle::from(path.into()))
}

/// A script's string, whose bytes can then be shared rather than copied.
struct Text(ImmutableString);

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// A string, a blob or `Bytes`, as bytes.
pub fn to_bytes(value: Dynamic) -> ScriptResult<Bytes> {
    value
        .try_cast_result::<Bytes>()
        .or_else(|value| value.try_cast_result().map(|text| Bytes::from_owner(Text(text))))
        .or_else(|value| value.try_cast_result::<Blob>().map(Bytes::from))
        .map_err(|value| mismatch("bytes or a string", &value))
}

/// Bytes as a script's string, with U+FFFD for what is not UTF-8.
pub fn from_text(bytes: &[u8]) -> ImmutableString {
    bytes.to_str_lossy().as_ref().into()
}

/// One value or an array of them, as a list.
pub fn to_items(value: Dynamic) -> Array {
    value.try_cast_result().unwrap_or_else(|single| vec![single])
}

/// One string or an array of them, as a list.
pub fn to_strings(value: Dynamic) -> ScriptResult<Vec<String>> {
    to_items(value).into_iter().map(|item| cast(item, "a string")).collect()
}

/// A value, or `()` for none.
pub fn or_unit<T: Clone + Send + Sync + 'static>(value: Option<T>) -> Dynamic {
    value.map_or(Dynamic::UNIT, Dynamic::from)
}

/// Values as a script's array.
pub fn to_array<T: Clone + Send + Sync + 'static>(items: impl IntoIterator<Item = T>) -> Array {
    items.into_iter().map(Dynamic::from).collect()
}

/// Named values as a script's map.
pub fn to_map<const N: usize>(entries: [(&str, Dynamic); N]) -> Map {
    // For so few entries, inserting is quicker than the sort that `collect` does.
    let mut map = Map::new();
    map.extend(entries.map(|(key, value)| (key.into(), value)));
    map
}

/// A script's map of settings, in which a missing key and `()` are the same.
pub struct Fields(pub Map);

impl Fields {
    /// What `convert` makes of each of an array of such maps.
    pub fn convert<T>(
        items: Array,
        convert: impl Fn(Self) -> ScriptResult<T>,
    ) -> ScriptResult<Vec<T>> {
        items.into_iter().map(|item| convert(Self(cast(item, "a map")?))).collect()
    }

    /// Takes the value under `key` out of the map.
    pub fn take<T: 'static>(&mut self, key: &str) -> ScriptResult<Option<T>> {
        let wrong = |value| mismatch(&format!("another type for `{key}`"), &value);
        let value = self.0.get_mut(key).map(Dynamic::take).filter(|value| !value.is_unit());
        value.map(|value| value.try_cast_result().map_err(wrong)).transpose()
    }

    pub fn required<T: 'static>(&mut self, key: &str) -> ScriptResult<T> {
        Ok(self.take(key)?.ok_or_else(|| format!("this map lacks `{key}`"))?)
    }

    pub fn or_default<T: Default + 'static>(&mut self, key: &str) -> ScriptResult<T> {
        Ok(self.take(key)?.unwrap_or_default())
    }

    /// A 64-bit value, which scripts hold as its bit pattern.
    pub fn bits(&mut self, key: &str) -> ScriptResult<u64> {
        Ok(self.or_default::<i64>(key)? as u64)
    }

    pub fn narrow<T: TryFrom<i64>>(&mut self, key: &str) -> ScriptResult<T> {
        let value: i64 = self.or_default(key)?;
        Ok(value.try_into().map_err(|_| format!("{value} is out of range for `{key}`"))?)
    }
}
