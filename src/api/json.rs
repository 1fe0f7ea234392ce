use rhai::plugin::*;
use rhai::{Array, Map};
use serde_json::Value;

use super::ScriptResult;
use super::convert::{PathHandle, TableHandle, mismatch, to_bytes};
use crate::io::diagnostic::Diagnostic;
use crate::io::input;
use crate::primitives::table::Format;

/// How deeply the data that scripts exchange with files may nest.
pub const MAX_DEPTH: usize = 128;

/// A script value as JSON.
pub fn to_json(value: &Dynamic) -> ScriptResult<Value> {
    nested(value, 0)
}

fn nested(value: &Dynamic, depth: usize) -> ScriptResult<Value> {
    if depth > MAX_DEPTH {
        return Err(format!("a value for JSON may nest {MAX_DEPTH} deep").into());
    }
    let scalar = (value.as_int().map(Value::from))
        .or_else(|_| value.as_bool().map(Value::from))
        .or_else(|_| value.as_float().map(Value::from))
        .or_else(|_| value.as_unit().map(Value::from));
    if let Ok(scalar) = scalar {
        Ok(scalar)
    } else if let Some(text) = value.read_lock::<ImmutableString>() {
        Ok(text.as_str().into())
    } else if let Some(items) = value.read_lock::<Array>() {
        items.iter().map(|item| nested(item, depth + 1)).collect()
    } else if let Some(map) = value.read_lock::<Map>() {
        map.iter().map(|(key, item)| Ok((key.as_str(), nested(item, depth + 1)?))).collect()
    } else if let Some(table) = value.read_lock::<TableHandle>() {
        Ok(serde_json::from_str(&table.render(Format::Json)).map_err(|cause| cause.to_string())?)
    } else if let Some(data) = value.read_lock::<bytes::Bytes>() {
        Ok(format!("{:x}", *data).into())
    } else if let Some(path) = value.read_lock::<PathHandle>() {
        Ok(path.to_string_lossy().into())
    } else {
        Err(mismatch("a value that JSON can hold", value))
    }
}

/// JSON as a script value. The parser has bounded the depth already.
pub fn from_json(value: Value) -> Dynamic {
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(value) => value.into(),
        Value::Number(number) => match number.as_i64().or(number.as_u64().map(u64::cast_signed)) {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        Value::String(text) => text.into(),
        Value::Array(items) => items.into_iter().map(from_json).collect::<Array>().into(),
        Value::Object(pairs) => pairs
            .into_iter()
            .map(|(key, item)| (key.into(), from_json(item)))
            .collect::<Map>()
            .into(),
    }
}

/// JSON, to and from script values. A table is written as an array of objects, and bytes as a
/// hexadecimal string.
#[export_module(manifest)]
pub mod module {
    /// The document in a string or bytes. An integer past `i64` becomes its bit pattern.
    /// > json::parse(`{"sizes": [1, 2]}`).sizes // => [1, 2]
    #[rhai_fn(return_raw)]
    pub fn parse(text: Dynamic) -> ScriptResult<Dynamic> {
        let document = serde_json::from_str(&input::text(&to_bytes(text)?));
        Ok(from_json(document.map_err(|cause| Diagnostic::error("bad-json", cause))?))
    }

    /// The value on one line.
    /// > json::compact(#{ a: [1, ()] }) // => `{"a":[1,null]}`
    #[rhai_fn(return_raw)]
    pub fn compact(value: Dynamic) -> ScriptResult<String> {
        Ok(serde_json::to_string(&to_json(&value)?).map_err(|cause| cause.to_string())?)
    }

    /// The value on indented lines.
    /// > json::pretty([1]) // => "[\n  1\n]"
    #[rhai_fn(return_raw)]
    pub fn pretty(value: Dynamic) -> ScriptResult<String> {
        Ok(format!("{:#}", to_json(&value)?))
    }
}
