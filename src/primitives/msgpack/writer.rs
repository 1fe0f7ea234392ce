//! Writing MessagePack.

use rmp::encode::{self, ByteBuf};

use super::Value;

/// Writes values in the order given, each in its shortest form. It undoes [`super::Cursor::step`]:
/// the head of an array or a map is followed by its children.
#[derive(Debug, Default)]
pub struct Writer(ByteBuf);

impl Writer {
    /// Adds a scalar, or the head of an array or a map.
    ///
    /// # Panics
    /// If a length needs over 32 bits, or an integer over 64: no document can hold those.
    pub fn push(&mut self, value: Value) {
        let out = &mut self.0;
        let length = |len: usize| u32::try_from(len).expect("a msgpack length has 32 bits");
        let body: &[u8] = match value {
            Value::String(data) | Value::Binary(data) | Value::Extension(_, data) => data,
            _ => &[],
        };
        // Writing to memory cannot fail.
        let _ = match value {
            Value::Nil => encode::write_nil(out).is_ok(),
            Value::Bool(value) => encode::write_bool(out, value).is_ok(),
            Value::Int(value) => match u64::try_from(value) {
                Ok(value) => encode::write_uint(out, value).is_ok(),
                Err(_) => {
                    let value = value.try_into().expect("a msgpack integer has 64 bits");
                    encode::write_sint(out, value).is_ok()
                }
            },
            Value::Float(value) => encode::write_f64(out, value).is_ok(),
            Value::String(text) => encode::write_str_len(out, length(text.len())).is_ok(),
            Value::Binary(data) => encode::write_bin_len(out, length(data.len())).is_ok(),
            Value::Extension(kind, data) => {
                encode::write_ext_meta(out, length(data.len()), kind).is_ok()
            }
            Value::Array(items) => encode::write_array_len(out, length(items)).is_ok(),
            Value::Map(pairs) => encode::write_map_len(out, length(pairs)).is_ok(),
        };
        self.push_encoded(body);
    }

    /// Adds a value that is encoded already.
    pub fn push_encoded(&mut self, encoded: &[u8]) {
        self.0.as_mut_vec().extend_from_slice(encoded);
    }

    /// The document.
    pub fn finish(self) -> Vec<u8> {
        self.0.into_vec()
    }
}

#[cfg(test)]
mod tests {
    use rmpv::Value as Oracle;

    use super::super::Cursor;
    use super::*;

    #[test]
    fn copying_a_document_value_by_value_gives_its_bytes() {
        let numbers = [0, 127, 128, 65_536, -1, -33, i64::MIN].map(Oracle::from);
        let document = Oracle::Map(vec![
            ("z".into(), Oracle::Array(numbers.into())),
            ("a".repeat(32).into(), u64::MAX.into()),
            (7.into(), Oracle::Array(vec![Oracle::Nil, true.into(), 0.5.into()])),
            (Oracle::Binary(vec![1; 300]), Oracle::Ext(5, vec![2; 4])),
        ]);
        let mut expected = Vec::new();
        rmpv::encode::write_value(&mut expected, &document).unwrap();
        let (mut cursor, mut writer) = (Cursor::new(&expected, 0), Writer::default());
        while cursor.offset() < expected.len() {
            writer.push(cursor.step().unwrap());
        }
        assert_eq!(writer.finish(), expected);
    }
}
