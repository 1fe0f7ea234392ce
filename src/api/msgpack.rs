use std::borrow::Cow;
use std::sync::Arc;

use bstr::ByteSlice;
use bytes::Bytes;
use rhai::plugin::*;
use rhai::{Array, Map};

use super::convert::{
    TableHandle, cast, from_text, mismatch, or_unit, to_array, to_map, to_strings,
};
use super::json::to_json;
use super::{ScriptResult, malformed};
use crate::primitives::elf::Elf;
use crate::primitives::msgpack::{self, Cursor, Value, Writer};
use crate::primitives::table::{Groups, Table};

/// How deeply values may nest. A script can wrap one in several more, and still share it between
/// threads or write it as YAML.
const MAX_DEPTH: usize = 48;

/// A value can take one byte in a document, and hundreds once it is decoded.
const MAX_DECODED: usize = 1_000_000;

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
            return Err(self.cursor.refuse(format!("values nest over {MAX_DEPTH} deep")).into());
        } else if self.count > MAX_DECODED {
            return Err(self
                .cursor
                .refuse(format!("a value holds over {MAX_DECODED} others"))
                .into());
        }
        Ok(match self.cursor.step()? {
            Value::Nil => Dynamic::UNIT,
            Value::Bool(value) => value.into(),
            Value::Int(value) => (value as i64).into(),
            Value::Float(value) => value.into(),
            Value::String(text) => from_text(text).into(),
            Value::Binary(data) => Dynamic::from(self.document.slice_ref(data)),
            Value::Extension(kind, data) => Dynamic::from_map(to_map([
                ("extension", i64::from(kind).into()),
                ("data", Dynamic::from(self.document.slice_ref(data))),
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

    /// What `for item in node` runs over.
    pub fn iterate(mut self) -> ScriptResult<Array> {
        if !matches!(self.cursor().value()?, Value::Map(_)) {
            return module::values(&mut self);
        }
        let keys = self.cursor().children()?.into_iter().step_by(2);
        keys.map(|key| self.decoder(key).value(0)).collect()
    }
}

/// A row per map in `arrays`, each of which lies in the document of its one of `owners`; and the
/// number of each row's array.
fn table_of(
    arrays: &[Option<Cursor>],
    owners: &[&Node],
    keys: Array,
) -> ScriptResult<(Table, Vec<usize>)> {
    let describe = |origin: usize, at| module::to_string(&mut owners[origin].at(at));
    msgpack::table(arrays, &to_strings(keys.into())?, describe)
}

/// As [`table_of`], followed by the cells of the row of `outer` that each array has.
fn inner_table_of(
    arrays: &[Option<Cursor>],
    owners: &[&Node],
    keys: Array,
    outer: &Table,
) -> ScriptResult<TableHandle> {
    if arrays.len() != outer.len() {
        return Err("`outer` must have a row for each map of the array".into());
    }
    let (mut table, origins) = table_of(arrays, owners, keys)?;
    for name in outer.names() {
        table = table.with(name, outer.column(name)?.pick(&origins))?;
    }
    Ok(Arc::new(table))
}

fn to_nodes(lists: Array) -> ScriptResult<Vec<Node>> {
    lists.into_iter().map(|list| cast(list, "a msgpack array")).collect()
}

/// A value for arithmetic. An integer beyond `i64` is an error: its bit pattern would mislead.
pub fn operand(value: Dynamic) -> ScriptResult<Dynamic> {
    match value.try_cast_result::<Node>() {
        Ok(node) if node.wide_integer().is_some() => {
            Ok(node.cursor().integer(i64::MIN..=i64::MAX)?.into())
        }
        Ok(mut node) => module::decode(&mut node),
        Err(other) => Ok(other),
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

/// MessagePack, read in place: nothing is decoded until it is asked for. A number takes part in
/// arithmetic as its value. `for` runs over the items of an array, or the keys of a map.
/// > let pairs = msgpack::of(#{ a: 2, z: 1 });
/// > let kernels = msgpack::of([#{ name: "k", args: [#{ size: 8 }, #{ size: 4 }] }]);
#[export_module(manifest)]
pub mod module {
    pub type Msgpack = Node;

    /// The value at the start of the bytes.
    /// > msgpack::parse(bytes::from_hex("81 a1 61 07")).decode() // => #{ a: 7 }
    pub fn parse(document: Bytes) -> Msgpack {
        Node { document, offset: 0 }
    }

    /// The value at `offset` in the bytes, from whose start errors count their offsets.
    #[rhai_fn(name = "parse")]
    pub fn parse_at(document: Bytes, offset: i64) -> Msgpack {
        Node { document, offset: offset as usize }
    }

    /// The value in each note of an ELF file that has this `owner` and type. Errors count their offsets
    /// from the start of the file.
    /// > msgpack::in_notes(elf::parse(fs::read("tests/fixtures/rocm/v5-gfx90a.hsaco")), "AMDGPU", 32).len // => 1
    #[rhai_fn(return_raw)]
    pub fn in_notes(file: Arc<Elf>, owner: &str, kind: i64) -> ScriptResult<Array> {
        let notes = file.notes()?.into_iter();
        let wanted = notes.filter(|note| note.owner == owner && i64::from(note.kind) == kind);
        Ok(to_array(wanted.map(|note| Node {
            document: file.bytes().slice(..note.offset + note.data.len()),
            offset: note.offset,
        })))
    }

    /// A script value, encoded; `.bytes` is the document. A map's keys are in sorted order. A value
    /// that is `Msgpack` already keeps its bytes.
    /// > msgpack::of([1, "a"]).bytes.hex // => "9201a161"
    #[rhai_fn(return_raw)]
    pub fn of(value: Dynamic) -> ScriptResult<Msgpack> {
        let mut out = Writer::default();
        write(&mut out, &value, 0)?;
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
    /// > [pairs.kind, pairs.len, pairs.is_plain] // => ["map", 2, true]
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
    /// > pairs["a"] * 3 + pairs.z // => 7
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

    /// The keys of a map, in the order in which they are stored.
    /// > [pairs.keys()[0].decode(), pairs.values()[0].decode()] // => ["a", 2]
    #[rhai_fn(global, pure, return_raw)]
    pub fn keys(node: &mut Msgpack) -> ScriptResult<Array> {
        node.cursor().enter_map()?;
        node.children(0, 2)
    }

    /// The items of an array or the values of a map, in the order in which they are stored.
    #[rhai_fn(global, pure, return_raw)]
    pub fn values(node: &mut Msgpack) -> ScriptResult<Array> {
        match node.cursor().value()? {
            Value::Array(_) => node.children(0, 1),
            Value::Map(_) => node.children(1, 2),
            other => Err(node.cursor().wrong_type("array or map", other).into()),
        }
    }

    /// The value and all inside it, as script values. Keys become strings, an integer past `i64`
    /// its bit pattern, and an extension a map of `extension` and `data`. The limit is a million values.
    #[rhai_fn(global, pure, return_raw)]
    pub fn decode(node: &mut Msgpack) -> ScriptResult<Dynamic> {
        node.decoder(node.cursor()).value(0)
    }

    /// As `decode`, for a map, without these keys. Their values are only skipped.
    /// > pairs.decode_except(["z"]) // => #{ a: 2 }
    #[rhai_fn(global, pure, return_raw)]
    pub fn decode_except(node: &mut Msgpack, keys: Array) -> ScriptResult<Map> {
        let mut decoder = node.decoder(node.cursor());
        let count = decoder.cursor.enter_map()?;
        decoder.pairs(count, 0, &to_strings(keys.into())?)
    }

    /// A row per map in an array, with a column per key. `"outer.inner[0]"` is a nested key,
    /// `"key as name"` renames one, and `"key: count"` or `"key: string"` makes a value of another
    /// type an error. This is far quicker than `decode`. An array or a map becomes JSON text.
    /// > kernels.to_table(["name as kernel", "args[1].size as last"])[0] // => #{ kernel: "k", last: 4 }
    #[rhai_fn(global, pure, return_raw)]
    pub fn to_table(node: &mut Msgpack, keys: Array) -> ScriptResult<TableHandle> {
        Ok(Arc::new(table_of(&[Some(node.cursor())], &[node], keys)?.0))
    }

    /// As `to_table`, for the arrays that the maps of an array have under `key`: a row per inner
    /// map, followed by the cells of the row of `outer` that stands for the map that holds it.
    /// > kernels.to_inner_table("args", ["size"], kernels.to_table(["name"])).column("size") // => [8, 4]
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
        inner_table_of(&arrays, &vec![&*node; arrays.len()], keys, &outer)
    }

    /// As `to_table`, for the maps of several arrays in turn.
    /// > msgpack::table([kernels, kernels], ["name"]).len // => 2
    #[rhai_fn(return_raw)]
    pub fn table(lists: Array, keys: Array) -> ScriptResult<TableHandle> {
        let lists = to_nodes(lists)?;
        let arrays: Vec<_> = lists.iter().map(|list| Some(list.cursor())).collect();
        Ok(Arc::new(table_of(&arrays, &Vec::from_iter(&lists), keys)?.0))
    }

    /// As `to_inner_table`, for several arrays in turn. An inner array is left out if an earlier one
    /// has the same bytes and the same cells in `outer`.
    /// > msgpack::distinct_inner_table([kernels, kernels], "args", ["size"], table::of(["n"], [[1], [1]])).len // => 2
    #[rhai_fn(return_raw)]
    pub fn distinct_inner_table(
        lists: Array,
        key: &str,
        keys: Array,
        outer: TableHandle,
    ) -> ScriptResult<TableHandle> {
        let (lists, names) = (to_nodes(lists)?, Vec::from_iter(outer.names()));
        let groups = Groups::new(&outer, &names)?.group_of_row;
        let (mut arrays, mut owners, mut seen) = (vec![], vec![], foldhash::HashSet::default());
        for list in &lists {
            for found in list.cursor().each_under(key)? {
                let group = groups.get(arrays.len());
                arrays.push(found.filter(|it| seen.insert((group, it.1))).map(|it| it.0));
                owners.push(list);
            }
        }
        inner_table_of(&arrays, &owners, keys, &outer)
    }

    /// Compares the value, with another on either side. Nil equals `()`.
    /// > [pairs.a == 2, pairs.a < 2] // => [true, false]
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
    /// > pairs.contains("z") // => true
    #[rhai_fn(global, pure, return_raw)]
    pub fn contains(
        context: NativeCallContext,
        node: &mut Msgpack,
        item: Dynamic,
    ) -> ScriptResult<bool> {
        let whole = match node.cursor().value()? {
            Value::Map(_) => keys(node)?.into(),
            Value::Array(_) => values(node)?.into(),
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
