//! YAML for people to edit: a line per short record, chosen keys first, addresses in hexadecimal.

use std::fmt::Write;

use serde_json::{Map, Value};

/// How to write a document.
#[derive(Clone, Debug, Default)]
pub struct Style {
    /// Keys that come first, in this order. Other keys keep theirs.
    pub first: Vec<String>,
    /// Keys whose integers are written in hexadecimal.
    pub hex: Vec<String>,
}

/// An array of scalars gets a line per item past this width.
const WIDTH: usize = 100;

impl Style {
    /// `value` as a document.
    pub fn write(&self, value: &Value) -> String {
        let mut out = String::new();
        self.block(&mut out, value, 0);
        out
    }

    /// Writes whole lines. The first one's indentation is already there.
    fn block(&self, out: &mut String, value: &Value, indent: usize) {
        let next_line = |out: &mut String, index: usize, indent: usize| {
            out.extend(std::iter::repeat_n(' ', if index == 0 { 0 } else { indent }));
        };
        match value {
            Value::Object(map) if !map.is_empty() => {
                for (index, (key, item)) in self.pairs(map).into_iter().enumerate() {
                    next_line(out, index, indent);
                    string(out, key);
                    if is_one_line(item) {
                        out.push_str(": ");
                        self.flow(out, item, key);
                        out.push('\n');
                    } else {
                        out.push_str(":\n");
                        next_line(out, 1, indent + 2);
                        self.block(out, item, indent + 2);
                    }
                }
            }
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    next_line(out, index, indent);
                    out.push_str("- ");
                    if item.as_object().is_some_and(|map| map.values().all(is_scalar)) {
                        self.flow(out, item, "");
                        out.push('\n');
                    } else {
                        self.block(out, item, indent + 2);
                    }
                }
            }
            _ => {
                self.flow(out, value, "");
                out.push('\n');
            }
        }
    }

    fn flow(&self, out: &mut String, value: &Value, key: &str) {
        match value {
            Value::String(text) => string(out, text),
            Value::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { ", " });
                    self.flow(out, item, key);
                }
                out.push(']');
            }
            Value::Object(map) => {
                out.push('{');
                for (index, (key, item)) in self.pairs(map).into_iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { ", " });
                    string(out, key);
                    out.push_str(": ");
                    self.flow(out, item, key);
                }
                out.push('}');
            }
            _ => {
                let _ = match value.as_u64() {
                    Some(n @ 1..) if self.hex.iter().any(|hex| hex == key) => write!(out, "{n:#x}"),
                    _ => write!(out, "{value}"),
                };
            }
        }
    }

    fn pairs<'a>(&self, map: &'a Map<String, Value>) -> Vec<(&'a String, &'a Value)> {
        let mut pairs: Vec<_> = map.iter().collect();
        let place = |key| self.first.iter().position(|first| first == key);
        pairs.sort_by_cached_key(|&(key, _)| place(key).unwrap_or(usize::MAX));
        pairs
    }
}

fn is_scalar(value: &Value) -> bool {
    !value.is_array() && !value.is_object()
}

fn is_one_line(value: &Value) -> bool {
    let width = |item: &Value| item.as_str().map_or(4, str::len) + 2;
    match value {
        Value::Array(items) => {
            items.iter().all(is_scalar) && items.iter().map(width).sum::<usize>() <= WIDTH
        }
        Value::Object(map) => map.is_empty(),
        _ => true,
    }
}

/// Writes `text` bare if no version of YAML could take it for anything but a string.
fn string(out: &mut String, text: &str) {
    const WORDS: [&str; 11] =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", ".inf", ".nan"];
    let name = text.strip_prefix('.').unwrap_or(text);
    let is_bare = text.starts_with(|c: char| c.is_ascii_alphabetic() || "._".contains(c))
        && (text.starts_with('_') || name.starts_with(|c: char| c.is_ascii_alphabetic()))
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
        && text.parse::<f64>().is_err();
    if is_bare {
        return out.push_str(text);
    }
    out.push('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\n' => out.push_str("\\n"),
            _ if letter.is_control()
                || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(letter) =>
            {
                let _ = write!(out, "\\u{:04x}", u32::from(letter));
            }
            _ => out.push(letter),
        }
    }
    out.push('"');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::super::parse;
    use super::*;

    #[test]
    fn short_records_take_a_line_each() {
        let style = Style { first: vec!["name".into()], hex: vec!["at".into()] };
        let value = json!({"rows": [{"at": 16, "name": "no"}, {"of": [1, 2], "name": "b"}]});
        assert_eq!(
            style.write(&value),
            "rows:\n  - {name: \"no\", at: 0x10}\n  - name: b\n    of: [1, 2]\n"
        );
    }

    fn values() -> impl Strategy<Value = Value> {
        let text =
            || prop_oneof!["(?s).{0,6}", "[-.:_#01enx ~\n\u{85}]{0,4}", "(?i)(null|\\.?inf|nan)"];
        let scalar = prop_oneof![
            any::<Option<bool>>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            (-1e30..1e30).prop_map(Value::from),
            text().prop_map(Value::from),
        ];
        scalar.prop_recursive(4, 32, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_parser_reads_back_the_same_value(value in values()) {
            let text = Style::default().write(&value);
            prop_assert_eq!(yaml_serde::from_str::<Value>(&text).unwrap(), value.clone(), "{}", text);
            let json = value.to_string();
            prop_assert_eq!(parse(&text).unwrap(), parse(&json).unwrap(), "{}", text);
        }
    }
}
