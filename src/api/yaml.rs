use rhai::plugin::*;
use rhai::{Array, Map};

use super::ScriptResult;
use super::convert::{to_bytes, to_strings};
use super::json::to_json;
use crate::io::diagnostic::Diagnostic;
use crate::io::input;
use crate::primitives::yaml::{self, Node, Style};

impl From<yaml::Error> for Box<EvalAltResult> {
    fn from(error: yaml::Error) -> Self {
        let diagnostic = Diagnostic::error("bad-yaml", &error);
        if error.cause.contains("indentation") {
            let help = "indent with spaces, and each line of a value further than its key";
            return diagnostic.with_help(help).into();
        }
        diagnostic.into()
    }
}

/// The parser has bounded the depth and the size already.
fn from_yaml(node: &Node) -> Dynamic {
    match node {
        Node::Null => Dynamic::UNIT,
        Node::Bool(value) => (*value).into(),
        Node::Int(value) => (*value).into(),
        Node::Float(value) => (*value).into(),
        Node::Text(text) => text.as_ref().into(),
        Node::List(items) => items.iter().map(from_yaml).collect::<Array>().into(),
        Node::Map(pairs) => {
            let pairs = pairs.iter().map(|(key, value)| (key.as_ref().into(), from_yaml(value)));
            pairs.collect::<Map>().into()
        }
    }
}

/// YAML, and so also JSON, as script values.
#[export_module(manifest)]
pub mod module {
    /// The document in a string or bytes. Keys become strings, and an integer past `i64` its bit
    /// pattern.
    /// > yaml::parse("a: [1, x]") // => #{ a: [1, "x"] }
    #[rhai_fn(return_raw)]
    pub fn parse(text: Dynamic) -> ScriptResult<Dynamic> {
        let text = input::text(&to_bytes(text)?);
        Ok(from_yaml(&yaml::parse(&text)?))
    }

    /// The value as a document. The keys that `first` lists come first, in that order, and the
    /// integers under the keys that `hex` lists are in hexadecimal.
    /// > yaml::pretty(#{ a: 1, b: 16 }, ["b"], ["b"]) // => "b: 0x10\na: 1\n"
    #[rhai_fn(return_raw)]
    pub fn pretty(value: Dynamic, first: Array, hex: Array) -> ScriptResult<String> {
        let style = Style { first: to_strings(first.into())?, hex: to_strings(hex.into())? };
        Ok(style.write(&to_json(&value)?))
    }
}
