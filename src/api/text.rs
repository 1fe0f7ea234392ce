use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rhai::Array;
use rhai::plugin::*;

use super::ScriptResult;
use super::convert::{or_unit, to_array, to_strings, to_text};
use super::msgpack::operand;
use super::table::to_column;
use crate::io::diagnostic::Diagnostic;
use crate::primitives::{format, suggest, table, terminal};

/// The expression for `pattern`. Compiling takes far longer than matching, so recent ones are kept.
fn compiled(pattern: &str) -> Result<Arc<regex::Regex>, String> {
    const MOST_KEPT: usize = 128;
    static KEPT: Mutex<BTreeMap<String, Arc<regex::Regex>>> = Mutex::new(BTreeMap::new());
    if let Some(known) = KEPT.lock().get(pattern) {
        return Ok(known.clone());
    }
    let regex = Arc::new(table::regex(pattern)?);
    let mut kept = KEPT.lock();
    if kept.len() == MOST_KEPT {
        kept.clear();
    }
    kept.insert(pattern.to_owned(), regex.clone());
    Ok(regex)
}

/// What Rhai's own strings lack.
/// > let gpu = text::regex("gfx([0-9a-f]+)");
#[export_module(manifest)]
pub mod module {
    pub type Regex = Arc<regex::Regex>;

    /// The items as text, with `separator` between them.
    #[rhai_fn(global, pure, return_raw)]
    pub fn join(
        context: NativeCallContext,
        items: &mut Array,
        separator: &str,
    ) -> ScriptResult<String> {
        let texts = items.iter().map(|item| to_text(&context, item));
        Ok(texts.collect::<ScriptResult<Vec<_>>>()?.join(separator))
    }

    /// Whether one of the items equals `text`. This is also `text in items`.
    /// > [["a", 1].contains("a"), "1" in ["a", 1]] // => [true, false]
    #[rhai_fn(global, pure, return_raw)]
    pub fn contains(
        context: NativeCallContext,
        items: &mut Array,
        text: ImmutableString,
    ) -> ScriptResult<bool> {
        Ok(index_of(context, items, text)? >= 0)
    }

    /// The index of the first item that equals `text`, or -1.
    /// > [[1, "a"].index_of("a"), ["a"].index_of("b")] // => [1, -1]
    #[rhai_fn(global, pure, return_raw)]
    pub fn index_of(
        context: NativeCallContext,
        items: &mut Array,
        text: ImmutableString,
    ) -> ScriptResult<i64> {
        // Rhai's own search looks `==` up for each item, which takes a hundred times as long.
        for (index, item) in (0..).zip(items.iter()) {
            let is_equal = match item.as_immutable_string_ref() {
                Ok(item) => *item == text,
                Err(_) => context.call_native_fn("==", (item.clone(), text.clone()))?,
            };
            if is_equal {
                return Ok(index);
            }
        }
        Ok(-1)
    }

    /// The words of the text, which white space separates.
    /// > "a b\nc".words.join("-") // => "a-b-c"
    #[rhai_fn(get = "words")]
    pub fn words(text: &str) -> Array {
        to_array(text.split_whitespace().map(ImmutableString::from))
    }

    /// The lines of the text, without their ends.
    /// > ["a b\nc".lines, "_a1".is_identifier] // => [["a b", "c"], true]
    #[rhai_fn(get = "lines")]
    pub fn lines(text: &str) -> Array {
        to_array(text.lines().map(ImmutableString::from))
    }

    /// Whether the text is ASCII letters, digits and underscores, and starts with no digit.
    #[rhai_fn(get = "is_identifier")]
    pub fn is_identifier(text: &str) -> bool {
        text.starts_with(|first: char| !first.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// A copy without white space at either end. Rhai's `trim` changes its string instead.
    /// > " a-b ".trimmed().replaced("-", "+") // => "a+b"
    #[rhai_fn(global)]
    pub fn trimmed(text: &str) -> String {
        text.trim().to_owned()
    }

    /// A copy with each `old` replaced by `new`. Rhai's `replace` changes its string instead.
    #[rhai_fn(global)]
    pub fn replaced(text: &str, old: &str, new: &str) -> String {
        text.replace(old, new)
    }

    /// The text as lines of at most `width` bytes, broken at spaces. A longer word stays whole.
    /// > "one two three".wrapped(8) // => ["one two", "three"]
    #[rhai_fn(global)]
    pub fn wrapped(text: &str, width: i64) -> Array {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ') {
            match lines.last_mut() {
                Some(line) if ((line.len() + word.len()) as i64) < width => {
                    line.extend([" ", word])
                }
                _ => lines.push(word.into()),
            }
        }
        to_array(lines)
    }

    /// The text with its control characters escaped, safe to show on a terminal.
    /// > "\x1b[2J".printable() // => "\\u{1b}[2J"
    #[rhai_fn(global)]
    pub fn printable(text: &str) -> String {
        terminal::printable(text).into_owned()
    }

    /// A number or a string as text, by a `spec` as in Rust or Python, whose parts are all optional:
    /// `<` or `>` to align, `#` for `0x`, `0` to pad with zeros, a width, `,` between thousands, `.`
    /// and the decimals, and then `x`, `X`, `b` for binary, or `size` for a number of bytes.
    /// > [1234.56.format(",.1"), 255.format("#06x"), 1536.format("size"), "a".format(">3")] // => ["1,234.6", "0x00ff", "1.5 KiB", "  a"]
    #[rhai_fn(global, return_raw)]
    pub fn format(value: Dynamic, spec: &str) -> ScriptResult<String> {
        let cells = to_column(&[operand(value)?])?;
        let (value, examples) =
            (cells.get(0), r#"as in `255.format("08x")`, ">8", ",.2" or "size""#);
        Ok(format::format(value, spec)
            .ok_or_else(|| format!("cannot format `{value}` by {spec:?}; write it {examples}"))?)
    }

    /// The candidate that `name` is most likely a misspelling of, or `()` if none is close.
    /// > text::nearest("vgrps", ["lds", "vgprs"]) // => "vgprs"
    #[rhai_fn(return_raw)]
    pub fn nearest(name: &str, candidates: Array) -> ScriptResult<Dynamic> {
        let candidates = to_strings(candidates.into())?;
        Ok(or_unit(suggest::nearest(name, candidates.iter().map(String::as_str)).map(String::from)))
    }

    /// Compiles a regular expression, in the syntax of Rust's `regex` crate. Compiling is slow, so
    /// do it once, and prefer `[A-Za-z0-9_]` to the Unicode-aware `\w`.
    #[rhai_fn(return_raw)]
    pub fn regex(pattern: &str) -> ScriptResult<Regex> {
        Ok(compiled(pattern).map_err(|cause| Diagnostic::error("bad-regex", cause))?)
    }

    /// Whether the expression matches anywhere in the text.
    /// > [gpu.matches("sm_80"), gpu.captures("gfx90a")[1]] // => [false, "90a"]
    #[rhai_fn(global, pure)]
    pub fn matches(regex: &mut Regex, text: &str) -> bool {
        regex.is_match(text)
    }

    /// The first match and then its groups, each `()` if it took no part. `()` if nothing matches.
    #[rhai_fn(global, pure)]
    pub fn captures(regex: &mut Regex, text: &str) -> Dynamic {
        let text_of = |group: Option<regex::Match>| or_unit(group.map(|g| g.as_str().to_owned()));
        or_unit(regex.captures(text).map(|groups| groups.iter().map(text_of).collect::<Array>()))
    }

    /// The text of every match.
    /// > gpu.find_all("gfx90a;gfx942") // => ["gfx90a", "gfx942"]
    #[rhai_fn(global, pure)]
    pub fn find_all(regex: &mut Regex, text: &str) -> Array {
        to_array(regex.find_iter(text).map(|found| found.as_str().to_owned()))
    }

    /// A copy of the text with each match replaced by `new`, in which `$1` is the first group.
    #[rhai_fn(name = "replaced", global)]
    pub fn replaced_matches(text: &str, regex: Regex, new: &str) -> String {
        regex.replace_all(text, new).into_owned()
    }
}
