//! Records of little-endian bit fields, declared once for both reading and writing.

use std::ops::Range;

use super::{OutOfBounds, range, sign_extend};

/// The largest record, in bytes.
const MAX_SIZE: u64 = 1 << 20;

/// Why a layout cannot be declared or written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LayoutError(String);

/// A run of bits. Bit 0 is the lowest bit of the record's first byte.
#[derive(Clone, Debug)]
pub struct Field {
    /// What the field is called.
    pub name: String,
    /// Its lowest bit.
    pub start: u32,
    /// Its width, from 1 to 64.
    pub bits: u32,
    /// Whether it is a two's-complement number.
    pub signed: bool,
}

impl Field {
    fn bytes(&self) -> Range<usize> {
        self.start as usize / 8..(self.start as usize + self.bits as usize).div_ceil(8)
    }

    /// The bytes that the field touches, as one number.
    fn window(&self, record: &[u8]) -> u128 {
        record[self.bytes()].iter().rfold(0, |window, &byte| window << 8 | u128::from(byte))
    }

    fn narrow(&self, value: u64) -> i64 {
        if self.signed { sign_extend(value, self.bits) } else { (value & self.mask()) as i64 }
    }

    fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// The field's value in a record of its layout. An unsigned 64-bit value is a bit pattern.
    pub fn read(&self, record: &[u8]) -> i64 {
        self.narrow((self.window(record) >> (self.start % 8)) as u64)
    }

    /// Sets the field in a record of its layout, and leaves every other bit alone.
    pub fn write(&self, record: &mut [u8], value: i64) -> Result<(), LayoutError> {
        if self.narrow(value as u64) != value {
            let Self { name, bits, .. } = self;
            return Err(LayoutError(format!("{value} does not fit the {bits} bits of `{name}`")));
        }
        let placed = |bits: u64| u128::from(bits & self.mask()) << (self.start % 8);
        let window = self.window(record) & !placed(u64::MAX) | placed(value as u64);
        record[self.bytes()].copy_from_slice(&window.to_le_bytes()[..self.bytes().len()]);
        Ok(())
    }
}

/// The fields of a fixed-size record.
#[derive(Clone, Debug)]
pub struct Layout {
    size: usize,
    fields: Vec<Field>,
}

impl Layout {
    /// A record of `size` bytes. Its fields must lie inside it and apart; gaps are allowed.
    pub fn new(size: u64, mut fields: Vec<Field>) -> Result<Self, LayoutError> {
        if size > MAX_SIZE {
            return Err(LayoutError(format!(
                "a record of {size} bytes is over the limit of 1 MiB"
            )));
        }
        fields.sort_by_key(|field| field.start);
        let mut names = foldhash::HashSet::default();
        let mut previous: Option<&Field> = None;
        for field @ Field { name, .. } in &fields {
            if !(1..=64).contains(&field.bits) || field.bytes().end as u64 > size {
                let cause = format!("field `{name}` must have 1 to 64 bits, all inside the record");
                return Err(LayoutError(cause));
            }
            let overlapped = previous.filter(|other| other.start + other.bits > field.start);
            if let Some(other) = overlapped.map(|other| &other.name).or(names.replace(name)) {
                return Err(LayoutError(format!("fields `{other}` and `{name}` collide")));
            }
            previous = Some(field);
        }
        Ok(Self { size: size as usize, fields })
    }

    /// The size of a record, in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The fields, lowest first.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The field called `name`.
    pub fn field(&self, name: &str) -> Result<&Field, LayoutError> {
        let field = self.fields.iter().find(|field| field.name == name);
        field.ok_or_else(|| LayoutError(format!("this layout has no field `{name}`")))
    }

    /// The name and the value of each field of the record at `offset` in `data`.
    pub fn read<'a>(
        &'a self,
        data: &'a [u8],
        offset: u64,
    ) -> Result<impl Iterator<Item = (&'a str, i64)>, OutOfBounds> {
        let record = self.record(data, offset)?;
        Ok(self.fields.iter().map(|field| (field.name.as_str(), field.read(record))))
    }

    /// The record at `offset` in `data`.
    pub fn record<'a>(&self, data: &'a [u8], offset: u64) -> Result<&'a [u8], OutOfBounds> {
        Ok(&data[range(data, offset, self.size as u64, "a record of bit fields")?])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn field(name: &str, start: u32, bits: u32, signed: bool) -> Field {
        Field { name: name.into(), start, bits, signed }
    }

    #[test]
    fn fields_cross_bytes_and_keep_their_sign() {
        let record = [0b1010_0000, 0b0000_0111];
        assert_eq!(field("a", 5, 6, false).read(&record), 0b111_101);
        assert_eq!(field("a", 5, 6, true).read(&record), -3);
    }

    #[test]
    fn mistakes_are_refused() {
        assert!(field("a", 0, 3, false).write(&mut [0], 8).is_err());
        assert!(field("a", 0, 3, false).write(&mut [0], -1).is_err());
        assert!(field("a", 0, 3, true).write(&mut [0], 4).is_err());
        assert!(Layout::new(1, vec![field("a", 4, 5, false)]).is_err());
        assert!(Layout::new(1, vec![field("a", 0, 3, false), field("b", 2, 1, false)]).is_err());
        assert!(Layout::new(1, vec![field("a", 0, 3, false), field("a", 3, 1, false)]).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_write_changes_only_its_field(old: u128, start in 0..64u32, bits in 1..=64u32, value: u64) {
            let (field, value) = (field("a", start, bits, false), value >> (64 - bits));
            let mut record = old.to_le_bytes();
            field.write(&mut record, value as i64).unwrap();
            prop_assert_eq!(field.read(&record) as u64, value);
            prop_assert_eq!((u128::from_le_bytes(record) ^ old) & !(((1 << bits) - 1) << start), 0);
        }
    }
}
