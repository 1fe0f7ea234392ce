use std::borrow::Cow;
use std::sync::Arc;

use bstr::ByteSlice;
use bytes::Bytes;
use rhai::plugin::*;
use rhai::{Array, Map};

use super::convert::{from_text, mismatch, or_unit, to_array, to_pair, to_strings};
use super::json::to_json;
use super::table::TableHandle;
use super::{ScriptResult, malformed};
use crate::io::table::{Cell, ColumnBuilder, Table, split_alias};
use crate::primitives::msgpack::{self, Cursor, Value, Writer};

/// How deeply values may nest. A script can wrap one in several more, and still share it between
/// threads or write it as YAML.
const MAX_DEPTH: usize = 48;

/// A value can take one byte in a document, and hundreds once it is decoded or in a table.
const MAX_DECODED: usize = 1_000_000;
const MAX_ROWS: usize = 4_000_000;

impl From<msgpack::Error> for Box<EvalAltResult> {
    fn from(error: msgpack::Error) -> Self {
        malformed(error)
    }
}

/// A column of a table, written `KEY`, then perhaps `: TYPE`, then perhaps ` as NAME`.
struct ColumnSpec<'a> {
    key: &'a str,
    name: &'a str,
    is_count: bool,
    is_string: bool,
}

impl<'a> ColumnSpec<'a> {
    fn parse(spec: &'a str) -> Self {
        let (typed, alias) = split_alias(spec);
        let (count, string) = (typed.strip_suffix(": count"), typed.strip_suffix(": string"));
        let key = count.or(string).unwrap_or(typed);
        Self {
            key,
            name: alias.unwrap_or(key),
            is_count: count.is_some(),
            is_string: string.is_some(),
        }
    }

    fn accepts(&self, value: Value) -> bool {
        match value {
            Value::Int(value) if self.is_count => u32::try_from(value).is_ok(),
            Value::String(_) => !self.is_count,
            _ => !self.is_count && !self.is_string,
        }
    }

    fn refusal(&self, at: Cursor, found: Value) -> Box<EvalAltResult> {
        let expected = if self.is_count { "a 32-bit count" } else { "a string" };
        let found = match found {
            Value::Int(value) => value.to_string(),
            other => format!("of type {}", other.kind()),
        };
        fault(at, format!("{} should be {expected}, not {found}", self.key))
    }
}

/// Turns the values at a cursor into script values.
struct Decoder<'a> {
    document: &'a Bytes,
    cursor: Cursor<'a>,
    count: usize,
}

impl<'a> Decoder<'a> {
    fn value(&mut self, depth: usize) -> ScriptResult<Dynamic> {
        self.count += 1;
        if depth > MAX_DEPTH {
            return Err(fault(self.cursor, format!("values nest over {MAX_DEPTH} deep")));
        } else if self.count > MAX_DECODED {
            return Err(fault(self.cursor, format!("a value holds over {MAX_DECODED} others")));
        }
        Ok(match self.cursor.step()? {
            Value::Nil => Dynamic::UNIT,
            Value::Bool(value) => value.into(),
            Value::Int(value) => (value as i64).into(),
            Value::Float(value) => value.into(),
            Value::String(text) => from_text(text).into(),
            Value::Binary(data) => Dynamic::from(self.document.slice_ref(data)),
            Value::Extension(kind, data) => Dynamic::from_map(Map::from([
                ("extension".into(), i64::from(kind).into()),
                ("data".into(), Dynamic::from(self.document.slice_ref(data))),
            ])),
            Value::Array(items) => {
                (0..items).map(|_| self.value(depth + 1)).collect::<ScriptResult<Array>>()?.into()
            }
            Value::Map(pairs) => self.pairs(pairs, depth, &[])?.into(),
        })
    }

    /// The next `count` pairs, but for the keys `left_out`. As in a look-up, a key's first value wins.
    fn pairs(&mut self, count: usize, depth: usize, left_out: &[String]) -> ScriptResult<Map> {
        let mut map = Map::new();
        for _ in 0..count {
            let key = self.key()?;
            if left_out.iter().any(|name| *name == key) {
                self.cursor.skip()?;
            } else {
                map.entry(key.into()).or_insert(self.value(depth + 1)?);
            }
        }
        Ok(map)
    }

    /// A key as text. One that is a map would double its quotes at each level.
    fn key(&mut self) -> ScriptResult<Cow<'a, str>> {
        let start = self.cursor;
        match self.cursor.step()? {
            Value::String(text) => Ok(text.to_str_lossy()),
            found @ (Value::Array(_) | Value::Map(_)) => Err(start.wrong_type("key", found).into()),
            _ => {
                self.cursor = start;
                Ok(self.value(0)?.to_string().into())
            }
        }
    }
}

fn fault(at: Cursor, cause: String) -> Box<EvalAltResult> {
    malformed(format!("at offset {:#x}: {cause}", at.offset()))
}

/// A cursor that keeps its document alive.
#[derive(Clone, Debug)]
pub struct Node {
    document: Bytes,
    offset: usize,
}

impl Node {
    fn cursor(&self) -> Cursor<'_> {
        Cursor::new(&self.document, self.offset)
    }

    fn at(&self, cursor: Cursor) -> Self {
        Self { document: self.document.clone(), offset: cursor.offset() }
    }

    /// The value if it is an integer, which may lie beyond `i64`.
    fn wide_integer(&self) -> Option<i128> {
        if let Ok(Value::Int(value)) = self.cursor().value() { Some(value) } else { None }
    }

    /// Every `step`th child of a container, from the `first`.
    fn children(&self, first: usize, step: usize) -> ScriptResult<Array> {
        let children = self.cursor().children()?.into_iter().skip(first).step_by(step);
        Ok(to_array(children.map(|child| self.at(child))))
    }

    fn decoder<'a>(&'a self, cursor: Cursor<'a>) -> Decoder<'a> {
        Decoder { document: &self.document, cursor, count: 0 }
    }

    /// A row per map in each of `arrays`, and the number of the array that each row is from.
    fn table<'a>(
        &self,
        arrays: impl IntoIterator<Item = Option<Cursor<'a>>>,
        specs: Array,
    ) -> ScriptResult<(Table, Vec<usize>)> {
        let specs = to_strings(specs.into())?;
        let specs: Vec<_> = specs.iter().map(|spec| ColumnSpec::parse(spec)).collect();
        let keys: Vec<_> = specs.iter().map(|spec| spec.key).collect();
        let mut columns = vec![ColumnBuilder::default(); specs.len()];
        let mut origins = Vec::new();
        for (origin, array) in arrays.into_iter().enumerate() {
            let Some(array) = array else { continue };
            if origins.len() + { array }.enter_array()? > MAX_ROWS {
                return Err(fault(array, format!("a table would have over {MAX_ROWS} rows")));
            }
            array.for_each_row(&keys, |values| {
                origins.push(origin);
                let mut cells = specs.iter().zip(&mut columns).zip(values);
                cells.try_for_each(|((spec, column), &value)| self.push(column, spec, value))
            })?;
        }
        let columns = columns.into_iter().map(ColumnBuilder::finish);
        Ok((Table::new(specs.iter().map(|spec| spec.name).zip(columns))?, origins))
    }

    fn push(
        &self,
        column: &mut ColumnBuilder,
        spec: &ColumnSpec,
        value: Option<Cursor>,
    ) -> ScriptResult<()> {
        let Some(cursor) = value else {
            column.push(Cell::Null);
            return Ok(());
        };
        match cursor.value()? {
            Value::Nil => column.push(Cell::Null),
            found if !spec.accepts(found) => return Err(spec.refusal(cursor, found)),
            Value::Bool(value) => column.push(Cell::Bool(value)),
            Value::Int(value) => column.push(Cell::Int(value as i64)),
            Value::Float(value) => column.push(Cell::Float(value)),
            Value::String(text) => column.push(Cell::Text(&text.to_str_lossy())),
            _ => column.push(Cell::Text(&to_json(&self.decoder(cursor).value(0)?)?.to_string())),
        }
        Ok(())
    }
}

fn write(out: &mut Writer, value: &Dynamic, depth: usize) -> ScriptResult<()> {
    if depth > MAX_DEPTH {
        return Err(malformed(format!("values nest over {MAX_DEPTH} deep")));
    }
    let scalar = (value.as_int().map(|value| Value::Int(value.into())))
        .or_else(|_| value.as_bool().map(Value::Bool))
        .or_else(|_| value.as_float().map(Value::Float))
        .or_else(|_| value.as_unit().map(|()| Value::Nil));
    if let Ok(scalar) = scalar {
        out.push(scalar);
    } else if let Some(text) = value.read_lock::<ImmutableString>() {
        out.push(Value::String(text.as_bytes()));
    } else if let Some(map) = value.read_lock::<Map>() {
        out.push(Value::Map(map.len()));
        for (key, item) in map.iter() {
            out.push(Value::String(key.as_bytes()));
            write(out, item, depth + 1)?;
        }
    } else if let Some(items) = value.read_lock::<Array>() {
        out.push(Value::Array(items.len()));
        items.iter().try_for_each(|item| write(out, item, depth + 1))?;
    } else if let Some(data) = value.read_lock::<Bytes>() {
        out.push(Value::Binary(&data));
    } else if let Some(node) = value.read_lock::<Node>() {
        out.push_encoded(&module::encoded(&mut node.clone())?);
    } else {
        return Err(mismatch("a value that msgpack can hold", value));
    }
    Ok(())
}

/// MessagePack, read in place: nothing is decoded until it is asked for.
#[export_module(manifest)]
pub mod module {
    pub type Msgpack = Node;

    /// The value at the start of the bytes.
    pub fn parse(document: Bytes) -> Msgpack {
        Node { document, offset: 0 }
    }

    /// The value at `offset` in the bytes, from whose start errors count their offsets.
    #[rhai_fn(name = "parse")]
    pub fn parse_at(document: Bytes, offset: i64) -> Msgpack {
        Node { document, offset: offset as usize }
    }

    /// A script value, encoded; `.bytes` is the document. A map's keys are in sorted order. A value
    /// that is `Msgpack` already keeps its bytes.
    #[rhai_fn(return_raw)]
    pub fn of(value: Dynamic) -> ScriptResult<Msgpack> {
        let mut out = Writer::default();
        write(&mut out, &value, 0)?;
        Ok(parse(out.finish().into()))
    }

    /// A map of `[key, value]` pairs, in the order given. A key can be any value.
    #[rhai_fn(return_raw)]
    pub fn of_pairs(pairs: Array) -> ScriptResult<Msgpack> {
        let mut out = Writer::default();
        out.push(Value::Map(pairs.len()));
        for pair in pairs {
            to_pair(pair)?.iter().try_for_each(|item| write(&mut out, item, 1))?;
        }
        Ok(parse(out.finish().into()))
    }

    /// Whether text can stand for the value with no loss: it holds only booleans, finite floats,
    /// integers within `i64`, UTF-8 strings, arrays, and maps with distinct short string keys.
    #[rhai_fn(get = "is_plain", pure, return_raw)]
    pub fn is_plain(node: &mut Msgpack) -> ScriptResult<bool> {
        // A document that holds the value nests a little deeper than it does.
        Ok(node.cursor().skip_plain(MAX_DEPTH / 2)?)
    }

    /// "nil", "bool", "int", "float", "string", "binary", "extension", "array" or "map".
    #[rhai_fn(get = "kind", pure, return_raw)]
    pub fn kind(node: &mut Msgpack) -> ScriptResult<ImmutableString> {
        Ok(node.cursor().value()?.kind().into())
    }

    /// The number of items in an array, or of pairs in a map; 0 for any other value.
    #[rhai_fn(get = "len", pure, return_raw)]
    pub fn len(node: &mut Msgpack) -> ScriptResult<i64> {
        Ok(match node.cursor().value()? {
            Value::Array(count) | Value::Map(count) => count as i64,
            _ => 0,
        })
    }

    /// The value as it is encoded.
    #[rhai_fn(get = "bytes", pure, return_raw)]
    pub fn encoded(node: &mut Msgpack) -> ScriptResult<Bytes> {
        let mut end = node.cursor();
        end.skip()?;
        Ok(node.document.slice(node.offset..end.offset()))
    }

    /// An array's item or a map's value, by an integer or a string; `()` if there is none.
    #[rhai_fn(index_get, pure, return_raw)]
    pub fn get(node: &mut Msgpack, key: Dynamic) -> ScriptResult<Dynamic> {
        let cursor = node.cursor();
        let found = match (key.as_int(), cursor.value()?) {
            (Ok(key), Value::Map(_)) => cursor.get(Value::Int(key.into()))?,
            (Ok(index), _) => cursor.item(index as usize)?,
            _ => {
                let name =
                    key.read_lock::<ImmutableString>().ok_or_else(|| mismatch("a key", &key))?;
                cursor.get(Value::String(name.as_bytes()))?
            }
        };
        Ok(or_unit(found.map(|cursor| node.at(cursor))))
    }

    /// The items of an array, in order.
    #[rhai_fn(global, pure, return_raw)]
    pub fn items(node: &mut Msgpack) -> ScriptResult<Array> {
        node.cursor().enter_array()?;
        node.children(0, 1)
    }

    /// The keys of a map, in the order in which they are stored.
    #[rhai_fn(global, pure, return_raw)]
    pub fn keys(node: &mut Msgpack) -> ScriptResult<Array> {
        node.cursor().enter_map()?;
        node.children(0, 2)
    }

    /// The values of a map, in the order in which they are stored.
    #[rhai_fn(global, pure, return_raw)]
    pub fn values(node: &mut Msgpack) -> ScriptResult<Array> {
        node.cursor().enter_map()?;
        node.children(1, 2)
    }

    /// The value and all inside it, as script values. Keys become strings, an integer past `i64`
    /// its bit pattern, and an extension a map of `extension` and `data`. The limit is a million values.
    #[rhai_fn(global, pure, return_raw)]
    pub fn decode(node: &mut Msgpack) -> ScriptResult<Dynamic> {
        node.decoder(node.cursor()).value(0)
    }

    /// As `decode`, for a map, without these keys. Their values are only skipped.
    #[rhai_fn(global, pure, return_raw)]
    pub fn decode_except(node: &mut Msgpack, keys: Array) -> ScriptResult<Map> {
        let mut decoder = node.decoder(node.cursor());
        let count = decoder.cursor.enter_map()?;
        decoder.pairs(count, 0, &to_strings(keys.into())?)
    }

    /// The value, which must be an integer from `min` to `max`.
    #[rhai_fn(global, pure, return_raw)]
    pub fn integer(node: &mut Msgpack, min: i64, max: i64) -> ScriptResult<i64> {
        Ok(node.cursor().integer(min..=max)?)
    }

    /// A row per map in an array, with a column per key. `"key as name"` renames one, and
    /// `"key: count"` or `"key: string"` makes a value of another type an error. No script value
    /// is built, so this is far quicker than `decode`. An array or a map becomes JSON text.
    #[rhai_fn(global, pure, return_raw)]
    pub fn to_table(node: &mut Msgpack, keys: Array) -> ScriptResult<TableHandle> {
        Ok(Arc::new(node.table([Some(node.cursor())], keys)?.0))
    }

    /// As `to_table`, for the arrays that the maps of an array have under `key`: a row per inner
    /// map, followed by the cells of the row of `outer` that stands for the map that holds it.
    #[rhai_fn(global, pure, return_raw)]
    pub fn to_inner_table(
        node: &mut Msgpack,
        key: &str,
        keys: Array,
        outer: TableHandle,
    ) -> ScriptResult<TableHandle> {
        let mut arrays = Vec::new();
        node.cursor().for_each_row(&[key], |values| {
            arrays.push(values[0]);
            ScriptResult::Ok(())
        })?;
        if arrays.len() != outer.len() {
            return Err("`outer` must have a row for each map of the array".into());
        }
        let (mut table, origins) = node.table(arrays, keys)?;
        for name in outer.names() {
            table = table.with(name, outer.column(name)?.pick(&origins))?;
        }
        Ok(Arc::new(table))
    }

    /// Compares the value, with another on either side. Nil equals `()`.
    #[rhai_fn(
        name = "==",
        name = "!=",
        name = "<",
        name = "<=",
        name = ">",
        name = ">=",
        global,
        pure,
        return_raw
    )]
    pub fn compare(
        context: NativeCallContext,
        node: &mut Msgpack,
        other: Dynamic,
    ) -> ScriptResult<bool> {
        let other_integer = match other.read_lock::<Node>() {
            Some(other) => other.wide_integer(),
            None => other.as_int().ok().map(i128::from),
        };
        let operands: (Dynamic, Dynamic) = match (node.wide_integer(), other_integer) {
            // As a bit pattern, an integer beyond `i64` would be less than zero.
            (Some(own), Some(other)) => ((own.cmp(&other) as i64).into(), 0_i64.into()),
            (Some(own), _) if other.is_float() => ((own as f64).into(), other),
            // Asking whether a key is there must not decode all that is under it.
            _ if other.is_unit() && !matches!(node.cursor().value(), Ok(Value::Nil)) => {
                (true.into(), other)
            }
            _ => (decode(node)?, other),
        };
        context.call_native_fn(context.fn_name(), operands)
    }

    /// Whether a map has this key, an array this item, or a string this part. This is also `item in node`.
    #[rhai_fn(global, pure, return_raw)]
    pub fn contains(
        context: NativeCallContext,
        node: &mut Msgpack,
        item: Dynamic,
    ) -> ScriptResult<bool> {
        let whole = match node.cursor().value()? {
            Value::Map(_) => keys(node)?.into(),
            Value::Array(_) => items(node)?.into(),
            _ => decode(node)?,
        };
        context.call_native_fn("contains", (whole, item))
    }

    /// Whether a map has the value as a key, or a string or a range holds it. This is `node in whole`.
    #[rhai_fn(name = "contains", global, return_raw)]
    pub fn is_in(context: NativeCallContext, whole: Dynamic, node: Msgpack) -> ScriptResult<bool> {
        context.call_native_fn("contains", (whole, node.decoder(node.cursor()).value(0)?))
    }

    /// The value as JSON.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure, return_raw)]
    pub fn to_string(node: &mut Msgpack) -> ScriptResult<String> {
        Ok(to_json(&decode(node)?)?.to_string())
    }
}
