use rhai::plugin::*;
use rhai::{Array, Map};
use yaml_serde::Value;

use super::ScriptResult;
use super::convert::{to_bytes, to_strings};
use super::json::to_json;
use crate::io::diagnostic::Diagnostic;
use crate::io::input;
use crate::primitives::yaml_writer::Style;

/// The parser has bounded the depth already.
fn from_yaml(value: Value) -> Dynamic {
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(value) => value.into(),
        Value::Number(number) => {
            match number.as_i64().or(number.as_u64().map(|bits| bits as i64)) {
                Some(whole) => whole.into(),
                None => number.as_f64().unwrap_or_default().into(),
            }
        }
        Value::String(text) => text.into(),
        Value::Sequence(items) => items.into_iter().map(from_yaml).collect::<Array>().into(),
        Value::Mapping(pairs) => {
            let pair = |(key, value)| (from_yaml(key).to_string().into(), from_yaml(value));
            pairs.into_iter().map(pair).collect::<Map>().into()
        }
        Value::Tagged(tagged) => from_yaml(tagged.value),
    }
}

/// YAML, and so also JSON, as script values.
#[export_module(manifest)]
pub mod module {
    /// The document in a string or bytes. Keys become strings, and an integer past `i64` its bit
    /// pattern.
    #[rhai_fn(return_raw)]
    pub fn parse(text: Dynamic) -> ScriptResult<Dynamic> {
        let document = yaml_serde::from_str(&input::text(&to_bytes(text)?))
            .and_then(|mut document: Value| document.apply_merge().map(|()| document));
        Ok(from_yaml(document.map_err(|cause| Diagnostic::error("bad-yaml", cause))?))
    }

    /// The value as a document. The keys that `first` lists come first, in that order, and the
    /// integers under the keys that `hex` lists are in hexadecimal.
    #[rhai_fn(return_raw)]
    pub fn write(value: Dynamic, first: Array, hex: Array) -> ScriptResult<String> {
        let style = Style { first: to_strings(first.into())?, hex: to_strings(hex.into())? };
        Ok(style.write(&to_json(&value)?))
    }
}
