//! MessagePack, read in place. Nothing is decoded or allocated until it is asked for.

mod columns;
#[cfg(test)]
mod tests;
mod writer;

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use rmp::Marker;

use super::bytes::{Reader, malformed, sign_extend};

pub use super::bytes::Error;
pub use columns::table;
pub use writer::Writer;

type Result<T> = std::result::Result<T, Error>;

/// A scalar, or the head of an array or map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// Nil.
    Nil,
    /// True or false.
    Bool(bool),
    /// Any integer, from `i64::MIN` to `u64::MAX`.
    Int(i128),
    /// A float of either width.
    Float(f64),
    /// A string, which need not be valid UTF-8.
    String(&'a [u8]),
    /// Raw bytes.
    Binary(&'a [u8]),
    /// An extension's type and bytes.
    Extension(i8, &'a [u8]),
    /// An array of this many items.
    Array(usize),
    /// A map of this many pairs.
    Map(usize),
}

impl Value<'_> {
    /// The name of the value's type.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::String(_) => "string",
            Self::Binary(_) => "binary",
            Self::Extension(..) => "extension",
            Self::Array(_) => "array",
            Self::Map(_) => "map",
        }
    }

    /// How many values follow directly inside this one.
    pub fn children(self) -> usize {
        match self {
            Self::Array(items) => items,
            Self::Map(pairs) => 2 * pairs,
            _ => 0,
        }
    }
}

/// The place of a value, and the bytes that encode it.
pub type WithBytes<'a> = (Cursor<'a>, &'a [u8]);

/// A place in a document.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    data: &'a [u8],
    offset: usize,
}

impl<'a> Cursor<'a> {
    /// The value that starts at `offset` in `data`.
    pub fn new(data: &'a [u8], offset: usize) -> Self {
        Self { data, offset }
    }

    /// Where the value starts.
    pub fn offset(self) -> usize {
        self.offset
    }

    /// The value here.
    #[inline]
    pub fn value(mut self) -> Result<Value<'a>> {
        self.quick_step()
    }

    /// Reads a value, and moves to its first child or else to the value after it.
    #[inline(always)]
    pub fn step(&mut self) -> Result<Value<'a>> {
        let mut r = Reader::new(self.data, self.offset as u64, "a msgpack value");
        let signed = |r: &mut Reader, size: u32| {
            r.big(size.into()).map(|bits| Value::Int(sign_extend(bits, 8 * size).into()))
        };
        let sized = |r: &mut Reader<'a>, size| r.big(size).and_then(|len| r.take(len));
        let extension =
            |r: &mut Reader<'a>, len| Result::Ok(Value::Extension(r.big(1)? as i8, r.take(len)?));
        let sized_extension = |r: &mut Reader<'a>, size| {
            let len = r.big(size)?;
            extension(r, len)
        };
        // Each child takes at least a byte, so callers may reserve memory by a count that passes.
        let counted = |r: &mut Reader, size| {
            let count = r.big(size)?;
            { *r }.take(count).map(<[u8]>::len)
        };
        let value = match Marker::from_u8(r.take(1)?[0]) {
            Marker::Null => Value::Nil,
            Marker::False => Value::Bool(false),
            Marker::True => Value::Bool(true),
            Marker::FixPos(value) => Value::Int(value.into()),
            Marker::FixNeg(value) => Value::Int(value.into()),
            Marker::U8 => Value::Int(r.big(1)?.into()),
            Marker::U16 => Value::Int(r.big(2)?.into()),
            Marker::U32 => Value::Int(r.big(4)?.into()),
            Marker::U64 => Value::Int(r.big(8)?.into()),
            Marker::I8 => signed(&mut r, 1)?,
            Marker::I16 => signed(&mut r, 2)?,
            Marker::I32 => signed(&mut r, 4)?,
            Marker::I64 => signed(&mut r, 8)?,
            Marker::F32 => Value::Float(f32::from_bits(r.big(4)? as u32).into()),
            Marker::F64 => Value::Float(f64::from_bits(r.big(8)?)),
            Marker::FixStr(len) => Value::String(r.take(len.into())?),
            Marker::Str8 => Value::String(sized(&mut r, 1)?),
            Marker::Str16 => Value::String(sized(&mut r, 2)?),
            Marker::Str32 => Value::String(sized(&mut r, 4)?),
            Marker::Bin8 => Value::Binary(sized(&mut r, 1)?),
            Marker::Bin16 => Value::Binary(sized(&mut r, 2)?),
            Marker::Bin32 => Value::Binary(sized(&mut r, 4)?),
            Marker::FixExt1 => extension(&mut r, 1)?,
            Marker::FixExt2 => extension(&mut r, 2)?,
            Marker::FixExt4 => extension(&mut r, 4)?,
            Marker::FixExt8 => extension(&mut r, 8)?,
            Marker::FixExt16 => extension(&mut r, 16)?,
            Marker::Ext8 => sized_extension(&mut r, 1)?,
            Marker::Ext16 => sized_extension(&mut r, 2)?,
            Marker::Ext32 => sized_extension(&mut r, 4)?,
            Marker::FixArray(items) => Value::Array(items.into()),
            Marker::Array16 => Value::Array(counted(&mut r, 2)?),
            Marker::Array32 => Value::Array(counted(&mut r, 4)?),
            Marker::FixMap(pairs) => Value::Map(pairs.into()),
            Marker::Map16 => Value::Map(counted(&mut r, 2)?),
            Marker::Map32 => Value::Map(counted(&mut r, 4)?),
            Marker::Reserved => {
                return Err(self.refuse("no msgpack value starts with the byte 0xc1"));
            }
        };
        self.offset = r.offset as usize;
        Ok(value)
    }

    /// As [`step`](Self::step), but quicker for the short strings and small numbers that most are.
    #[inline(always)]
    fn quick_step(&mut self) -> Result<Value<'a>> {
        let rest = self.data.get(self.offset..).unwrap_or_default();
        let (value, size) = match *rest {
            [byte @ 0..=0x7f, ..] => (Value::Int(byte.into()), 1),
            [byte @ 0xa0..=0xbf, ref text @ ..] if text.len() >= 0x1f => {
                let len = usize::from(byte & 0x1f);
                (Value::String(&text[..len]), 1 + len)
            }
            _ => return self.step(),
        };
        self.offset += size;
        Ok(value)
    }

    /// Moves past a value and all that is inside it. Depth costs no stack.
    #[inline]
    pub fn skip(&mut self) -> Result<()> {
        let mut cursor = *self;
        let mut pending = 1usize;
        while pending > 0 {
            // Most of a document is short keys, small numbers and small maps. Plain branches on
            // them are predicted far better than the jump through every type in `step`.
            match cursor.data.get(cursor.offset) {
                Some(&byte @ 0xa0..=0xbf) => cursor.offset += 1 + usize::from(byte & 0x1f),
                Some(0..=0x7f) => cursor.offset += 1,
                Some(&byte @ 0x80..=0x8f) => {
                    cursor.offset += 1;
                    pending = pending.saturating_add(2 * usize::from(byte & 0xf));
                }
                _ => pending = pending.saturating_add(cursor.step()?.children()),
            }
            pending -= 1;
        }
        Reader::new(self.data, self.offset as u64, "a msgpack value")
            .take((cursor.offset - self.offset) as u64)?;
        *self = cursor;
        Ok(())
    }

    /// Whether JSON or YAML can hold the value here with no loss, within `depth` levels. If so,
    /// moves past it. Nil does not count, since people use it to mean that a key is absent.
    pub fn skip_plain(&mut self, depth: usize) -> Result<bool> {
        /// Even with every byte escaped, such a key is within YAML's 1,024 characters.
        const MAX_KEY_LEN: usize = 160;
        let value = self.step()?;
        let mut keys = foldhash::HashSet::default();
        for index in 0..value.children() {
            let is_key = matches!(value, Value::Map(_)) && index % 2 == 0;
            let is_new =
                |key| matches!(key, Value::String(k) if k.len() <= MAX_KEY_LEN && keys.insert(k));
            if depth == 0
                || (is_key && !self.value().map(is_new)?)
                || !self.skip_plain(depth - 1)?
            {
                return Ok(false);
            }
        }
        Ok(match value {
            Value::Nil | Value::Binary(_) | Value::Extension(..) => false,
            Value::Int(value) => i64::try_from(value).is_ok(),
            Value::Float(value) => value.is_finite(),
            Value::String(text) => str::from_utf8(text).is_ok(),
            Value::Bool(_) | Value::Array(_) | Value::Map(_) => true,
        })
    }

    /// An error about the value here.
    #[cold]
    pub fn refuse(self, cause: impl ToString) -> Error {
        malformed(self.offset as u64, cause)
    }

    /// The error for the value here, which is `found`.
    pub fn wrong_type(self, expected: &'static str, found: Value) -> Error {
        self.refuse(format!("expected a msgpack {expected}, found {}", found.kind()))
    }

    /// The integer here, which must be in `range`.
    pub fn integer(self, range: RangeInclusive<i64>) -> Result<i64> {
        let (min, max) = (range.start(), range.end());
        match self.value()? {
            Value::Int(value) => (i64::try_from(value).ok().filter(|value| range.contains(value)))
                .ok_or_else(|| self.refuse(format!("{value} is not between {min} and {max}"))),
            other => Err(self.wrong_type("int", other)),
        }
    }

    /// Moves to the first item of the array here, and returns the number of items.
    pub fn enter_array(&mut self) -> Result<usize> {
        let start = *self;
        match self.step()? {
            Value::Array(items) => Ok(items),
            other => Err(start.wrong_type("array", other)),
        }
    }

    /// Moves to the first key of the map here, and returns the number of pairs.
    pub fn enter_map(&mut self) -> Result<usize> {
        let start = *self;
        match self.step()? {
            Value::Map(pairs) => Ok(pairs),
            other => Err(start.wrong_type("map", other)),
        }
    }

    /// The items of an array, or the keys and values of a map by turns.
    pub fn children(mut self) -> Result<Vec<Self>> {
        let count = self.step()?.children();
        let mut children = Vec::new();
        for _ in 0..count {
            children.push(self);
            self.skip()?;
        }
        Ok(children)
    }

    /// Item `index` of the array here.
    pub fn item(mut self, index: usize) -> Result<Option<Self>> {
        if index >= self.enter_array()? {
            return Ok(None);
        }
        (0..index).try_for_each(|_| self.skip())?;
        Ok(Some(self))
    }

    /// The first value under `key` in the map here.
    pub fn get(mut self, key: Value) -> Result<Option<Self>> {
        for _ in 0..self.enter_map()? {
            let found = self.value()? == key;
            self.skip()?;
            if found {
                return Ok(Some(self));
            }
            self.skip()?;
        }
        Ok(None)
    }

    /// For each map in the array here, its first value under `key`, and the bytes of that.
    pub fn each_under(mut self, key: &str) -> Result<Vec<Option<WithBytes<'a>>>> {
        let mut values = Vec::new();
        for _ in 0..self.enter_array()? {
            let mut found = None;
            for _ in 0..self.enter_map()? {
                let is_it = self.value()? == Value::String(key.as_bytes());
                self.skip()?;
                let start = self;
                self.skip()?;
                if is_it {
                    found.get_or_insert((start, &self.data[start.offset..self.offset]));
                }
            }
            values.push(found);
        }
        Ok(values)
    }

    /// The value that a path such as `outer.inner[0]` leads to. A key may hold dots, or start with one.
    fn follow(self, path: &[u8]) -> Result<Option<Self>> {
        if path.is_empty() {
            return Ok(Some(self));
        }
        for end in (1..=path.len()).filter(|&end| path.get(end).is_none_or(starts_step)) {
            let (step, rest) = path.split_at(end);
            let bare = step.trim_with(|c| ".[]".contains(c));
            let child = match (self.value()?, bare.to_str_lossy().parse()) {
                (Value::Array(_), Ok(index)) => self.item(index)?,
                (Value::Map(_), _) => {
                    self.get(Value::String(step))?.or(self.get(Value::String(bare))?)
                }
                _ => None,
            };
            if let Some(child) = child
                && let Some(found) = child.follow(rest)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// For each map in the array here, calls `each` with the values under `keys`, in one pass. A key
    /// that a map lacks may be a path to a value further in.
    pub fn for_each_row<E: From<Error>>(
        mut self,
        keys: &[impl AsRef<[u8]>],
        mut each: impl FnMut(&[Option<Self>]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut row = Row::new(keys);
        for _ in 0..self.enter_array()? {
            each(row.read(&mut self)?)?;
        }
        Ok(())
    }
}

/// Finds the values under some keys, in one map after another.
struct Row<'a, 'k> {
    keys: Vec<&'k [u8]>,
    /// The numbers of the keys that may be paths.
    paths: Vec<usize>,
    values: Vec<Option<Cursor<'a>>>,
}

impl<'a, 'k> Row<'a, 'k> {
    fn new(keys: &'k [impl AsRef<[u8]>]) -> Self {
        let keys: Vec<_> = keys.iter().map(AsRef::as_ref).collect();
        let is_path = |&index: &usize| keys[index].iter().skip(1).any(starts_step);
        let paths = (0..keys.len()).filter(is_path).collect();
        Self { values: vec![None; keys.len()], keys, paths }
    }

    /// The values in the map at `cursor`, which moves past it.
    #[inline]
    fn read(&mut self, cursor: &mut Cursor<'a>) -> Result<&[Option<Cursor<'a>>]> {
        let map = *cursor;
        self.values.fill(None);
        for _ in 0..cursor.enter_map()? {
            let start = *cursor;
            if let Value::String(name) = cursor.quick_step()? {
                for (&key, value) in self.keys.iter().zip(&mut self.values) {
                    if key == name {
                        value.get_or_insert(*cursor);
                    }
                }
            } else {
                *cursor = start;
                cursor.skip()?;
            }
            cursor.skip()?;
        }
        for &index in &self.paths {
            self.values[index] = self.values[index].or(map.follow(self.keys[index])?);
        }
        Ok(&self.values)
    }
}

fn starts_step(byte: &u8) -> bool {
    matches!(byte, b'.' | b'[')
}
