use rhai::plugin::*;
use rhai::{Array, Map};
use yaml_serde::Value;

use super::ScriptResult;
use super::convert::to_bytes;
use crate::io::diagnostic::Diagnostic;
use crate::io::input;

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
#[export_module]
pub mod module {
    /// The document in a string or bytes. Keys become strings, and an integer past `i64` its bit
    /// pattern.
    #[rhai_fn(return_raw)]
    pub fn parse(text: Dynamic) -> ScriptResult<Dynamic> {
        let document = yaml_serde::from_str(&input::text(&to_bytes(text)?));
        Ok(from_yaml(document.map_err(|cause| Diagnostic::error("bad-yaml", cause))?))
    }
}
