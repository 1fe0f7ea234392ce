use std::sync::Arc;

use rhai::plugin::*;
use rhai::{Array, Map};

use super::ScriptResult;
use super::convert::{TableHandle, from_text, mismatch, or_unit, to_array, to_bytes, to_strings};
use crate::primitives::bytes::{self as raw, Field, Reader};
use crate::primitives::table::{Cell, Table, split_alias};

fn to_field(declaration: &Dynamic) -> Option<Field> {
    let parts = declaration.read_lock::<Array>()?;
    let [name, start, bits, sign @ ..] = &parts[..] else { return None };
    let number = |value: &Dynamic| value.as_int().ok()?.try_into().ok();
    let signed = match sign {
        [] => false,
        [word] if word.to_string() == "signed" => true,
        _ => return None,
    };
    Some(Field { name: name.to_string(), start: number(start)?, bits: number(bits)?, signed })
}

/// Runs of bytes, cheap to slice and to pass around. An unsigned 64-bit value is held as the
/// integer with the same bits.
/// > let data = bytes::from_hex("fe ff 41 00");
/// > let layout = bytes::layout(1, [["low", 0, 4], ["high", 4, 4]]);
#[export_module(manifest)]
pub mod module {
    pub type Bytes = raw::Bytes;
    pub type Layout = Arc<raw::Layout>;

    /// A string or a blob as bytes.
    #[rhai_fn(return_raw)]
    pub fn of(data: Dynamic) -> ScriptResult<Bytes> {
        to_bytes(data)
    }

    /// The bytes that pairs of hexadecimal digits spell, with any white space between; `()` if the
    /// text is anything else.
    pub fn from_hex(digits: &str) -> Dynamic {
        let digits: String = digits.split_whitespace().collect();
        or_unit(::hex::decode(digits).ok().map(Bytes::from))
    }

    /// Each integer as `size` little-endian bytes; `()` if one is not an unsigned integer that fits.
    /// > bytes::integers(2, [1, 2]).hex // => "01000200"
    pub fn integers(size: i64, values: Array) -> Dynamic {
        let mut out = Vec::new();
        let mut push = |value: &Dynamic| {
            let bytes = value.as_int().ok()?.to_le_bytes();
            let (low, high) = bytes.split_at_checked(size as usize)?;
            high.iter().all(|&byte| byte == 0).then(|| out.extend_from_slice(low))
        };
        or_unit(values.iter().try_for_each(&mut push).map(|()| Bytes::from(out)))
    }

    /// Strings, blobs and bytes, one after the other.
    /// > bytes::concat(["a", bytes::of("b")]) == bytes::of("ab") // => true
    #[rhai_fn(return_raw)]
    pub fn concat(parts: Array) -> ScriptResult<Bytes> {
        Ok(parts.into_iter().map(to_bytes).collect::<ScriptResult<Vec<_>>>()?.concat().into())
    }

    /// The number of bytes.
    /// > [data.len, data.len()] // => [4, 4]
    #[rhai_fn(name = "len", get = "len", global, pure)]
    pub fn len(bytes: &mut Bytes) -> i64 {
        bytes.len() as i64
    }

    /// The bytes as a string. Whatever is not UTF-8 becomes U+FFFD.
    /// > bytes::from_hex("68 69").text // => "hi"
    #[rhai_fn(get = "text", pure)]
    pub fn text(bytes: &mut Bytes) -> ImmutableString {
        from_text(bytes)
    }

    /// Whether `text` loses nothing.
    /// > bytes::from_hex("e9").is_utf8 // => false
    #[rhai_fn(get = "is_utf8", pure)]
    pub fn is_utf8(bytes: &mut Bytes) -> bool {
        str::from_utf8(bytes).is_ok()
    }

    /// Two hexadecimal digits per byte.
    /// > bytes::of("hi").hex // => "6869"
    #[rhai_fn(get = "hex", pure)]
    pub fn hex(bytes: &mut Bytes) -> String {
        ::hex::encode(bytes)
    }

    /// The `size` bytes at `offset`, without a copy.
    #[rhai_fn(global, pure, return_raw)]
    pub fn slice(bytes: &mut Bytes, offset: i64, size: i64) -> ScriptResult<Bytes> {
        Ok(Bytes::slice(bytes, raw::range(bytes, offset as u64, size as u64, "a part")?))
    }

    /// Says that these bytes will not be read again soon, so that a large file need not stay in
    /// memory. They remain valid.
    /// > data.release(); data.len // => 4
    #[rhai_fn(global, pure, volatile)]
    pub fn release(bytes: &mut Bytes) {
        raw::release(bytes);
    }

    /// The bytes before the first zero.
    /// > data.slice(2, 2).until_nul().text // => "A"
    #[rhai_fn(global, pure)]
    pub fn until_nul(bytes: &mut Bytes) -> Bytes {
        bytes.slice_ref(raw::until_nul(bytes))
    }

    /// Where a slice starts in the bytes that it was cut from; `()` if it is no part of `whole`.
    /// > data.slice(2, 2).offset_in(data) // => 2
    #[rhai_fn(global, pure)]
    pub fn offset_in(part: &mut Bytes, whole: Bytes) -> Dynamic {
        let offset = part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr());
        or_unit((offset < whole.len()).then_some(offset as i64))
    }

    /// The little-endian unsigned integer of `size` bytes at `offset`.
    /// > [data.unsigned(0, 2), data.signed(0, 2)] // => [0xfffe, -2]
    #[rhai_fn(global, pure, return_raw)]
    pub fn unsigned(bytes: &mut Bytes, offset: i64, size: i64) -> ScriptResult<i64> {
        match size {
            1..=8 => {
                Ok(Reader::new(bytes, offset as u64, "an integer").little(size as u64)? as i64)
            }
            _ => Err("an integer has 1 to 8 bytes".into()),
        }
    }

    /// The little-endian signed integer of `size` bytes at `offset`.
    #[rhai_fn(global, pure, return_raw)]
    pub fn signed(bytes: &mut Bytes, offset: i64, size: i64) -> ScriptResult<i64> {
        Ok(raw::sign_extend(unsigned(bytes, offset, size)? as u64, 8 * size as u32))
    }

    /// Whether the bytes start with a string or other bytes.
    #[rhai_fn(global, pure, return_raw)]
    pub fn starts_with(bytes: &mut Bytes, start: Dynamic) -> ScriptResult<bool> {
        Ok(<[u8]>::starts_with(bytes, &to_bytes(start)?))
    }

    /// The offset of the first `needle`, a string or bytes, at or after `from`; `()` if none.
    /// > [data.find("A", 0), data.starts_with("A")] // => [2, false]
    #[rhai_fn(global, pure, return_raw)]
    pub fn find(bytes: &mut Bytes, needle: Dynamic, from: i64) -> ScriptResult<Dynamic> {
        let rest = bytes.get(from as usize..).unwrap_or_default();
        Ok(or_unit(memchr::memmem::find(rest, &to_bytes(needle)?).map(|at| from + at as i64)))
    }

    /// Sixteen bytes to a line, in hexadecimal and as ASCII, numbered from `address`.
    /// > data.hex_dump(0x100).words // => ["00000100", "fe", "ff", "41", "00", "..A."]
    #[rhai_fn(global, pure)]
    pub fn hex_dump(bytes: &mut Bytes, address: i64) -> String {
        raw::hex_dump(bytes, address as u64)
    }

    /// Compares the run with another, a string or a blob.
    /// > bytes::of("a") != bytes::of("b") // => true
    #[rhai_fn(name = "==", name = "!=", global, pure, return_raw)]
    pub fn compare(
        context: NativeCallContext,
        bytes: &mut Bytes,
        other: Dynamic,
    ) -> ScriptResult<bool> {
        Ok((!other.is_unit() && *bytes == to_bytes(other)?) == (context.fn_name() == "=="))
    }

    /// The length and the first few bytes.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn to_string(bytes: &mut Bytes) -> String {
        let (start, more) = bytes.split_at(bytes.len().min(16));
        let more = if more.is_empty() { "" } else { "..." };
        format!("<{} bytes: {:x}{more}>", bytes.len(), bytes.slice_ref(start))
    }

    /// Declares a little-endian record of `size` bytes. Each field is `[name, first bit, bits]`,
    /// then `"signed"` if it is. Fields may leave gaps, but not overlap.
    #[rhai_fn(return_raw)]
    pub fn layout(size: i64, fields: Array) -> ScriptResult<Layout> {
        let field =
            |field| to_field(field).ok_or(format!("{field} is not [name, first bit, bits]"));
        let fields = fields.iter().map(field).collect::<Result<_, _>>()?;
        Ok(Arc::new(raw::Layout::new(size as u64, fields)?))
    }

    /// The size of a record, in bytes.
    /// > [layout.size, layout.names] // => [1, ["low", "high"]]
    #[rhai_fn(get = "size", pure)]
    pub fn size(layout: &mut Layout) -> i64 {
        layout.size() as i64
    }

    /// The names of the fields, lowest bit first.
    #[rhai_fn(get = "names", pure)]
    pub fn names(layout: &mut Layout) -> Array {
        to_array(layout.fields().iter().map(|field| field.name.clone()))
    }

    /// The fields of the record at `offset`, as a map.
    /// > layout.read(bytes::from_hex("21"), 0) // => #{ low: 1, high: 2 }
    #[rhai_fn(global, pure, return_raw)]
    pub fn read(layout: &mut Layout, bytes: Bytes, offset: i64) -> ScriptResult<Map> {
        let fields = layout.read(&bytes, offset as u64)?;
        Ok(fields.map(|(name, value)| (name.into(), value.into())).collect())
    }

    /// As `read`, without the fields that are zero.
    /// > layout.read_nonzero(bytes::from_hex("20"), 0) // => #{ high: 2 }
    #[rhai_fn(global, pure, return_raw)]
    pub fn read_nonzero(layout: &mut Layout, bytes: Bytes, offset: i64) -> ScriptResult<Map> {
        let fields = layout.read(&bytes, offset as u64)?.filter(|&(_, value)| value != 0);
        Ok(fields.map(|(name, value)| (name.into(), value.into())).collect())
    }

    /// Adds the fields `names` to a table as columns, from the records whose offsets are in its
    /// column `offsets`. They are empty where the offset is. `"field as name"` renames one.
    /// > layout.read_each(bytes::from_hex("21 43"), table::of(["at"], [[0], [1]]), "at", "low").column("low") // => [1, 3]
    #[rhai_fn(global, pure, return_raw)]
    pub fn read_each(
        layout: &mut Layout,
        bytes: Bytes,
        table: TableHandle,
        offsets: &str,
        names: Dynamic,
    ) -> ScriptResult<TableHandle> {
        let record = |offset| match offset {
            Cell::Int(offset) => layout.record(&bytes, offset as u64).map(Some),
            _ => Ok(None),
        };
        let records = table.column(offsets)?.iter().map(record).collect::<Result<Vec<_>, _>>()?;
        let mut table = Table::clone(&table);
        for spec in to_strings(names)? {
            let (name, alias) = split_alias(&spec);
            let field = layout.field(name)?;
            let cell = |record: &Option<_>| record.map_or(Cell::Null, |r| Cell::Int(field.read(r)));
            table = table.with(alias.unwrap_or(name), records.iter().map(cell).collect())?;
        }
        Ok(Arc::new(table))
    }

    /// A record with these fields, each an integer or a bool, and zero elsewhere.
    /// > layout.write(#{ low: 1, high: 2 }).hex // => "21"
    #[rhai_fn(global, pure, return_raw)]
    pub fn write(layout: &mut Layout, fields: Map) -> ScriptResult<Bytes> {
        write_over(layout, fields, vec![0; layout.size()].into())
    }

    /// A copy of the record at the start of `old`, with these fields changed.
    /// > layout.write(#{ low: 5 }, bytes::from_hex("21")).hex // => "25"
    #[rhai_fn(name = "write", global, pure, return_raw)]
    pub fn write_over(layout: &mut Layout, fields: Map, old: Bytes) -> ScriptResult<Bytes> {
        let mut record = layout.record(&old, 0)?.to_vec();
        for (name, value) in fields {
            let number = value.as_int().or(value.as_bool().map(i64::from));
            let number = number.map_err(|_| mismatch("an integer", &value))?;
            layout.field(&name)?.write(&mut record, number)?;
        }
        Ok(record.into())
    }
}
