//! Arrays of maps as a table.

use bstr::ByteSlice;

use super::{Cursor, Error, Row, Value};
use crate::primitives::table::{self, Cell, ColumnBuilder, Table, split_alias};

/// A value can take one byte in a document, and hundreds once it is in a table.
const MAX_ROWS: usize = 4_000_000;

/// A column, written `KEY`, then perhaps `: TYPE`, then perhaps ` as NAME`.
struct Spec<'a> {
    key: &'a str,
    name: &'a str,
    is_count: bool,
    is_string: bool,
}

impl<'a> Spec<'a> {
    fn parse(spec: &'a str) -> Self {
        let (typed, alias) = split_alias(spec);
        let (count, string) = (typed.strip_suffix(": count"), typed.strip_suffix(": string"));
        let key = count.or(string).unwrap_or(typed);
        let name = alias.unwrap_or(key);
        Self { key, name, is_count: count.is_some(), is_string: string.is_some() }
    }

    /// The value at `cursor`, if the column may hold it.
    #[inline(always)]
    fn read<'b>(&self, cursor: Cursor<'b>) -> Result<Value<'b>, Error> {
        let value = cursor.value()?;
        let fits = match value {
            Value::Nil => true,
            Value::Int(count) if self.is_count => u32::try_from(count).is_ok(),
            Value::String(_) if self.is_string => true,
            _ => !self.is_count && !self.is_string,
        };
        if fits { Ok(value) } else { Err(self.refusal(cursor, value)) }
    }

    #[cold]
    fn refusal(&self, cursor: Cursor, value: Value) -> Error {
        let found = match value {
            Value::Int(value) => value.to_string(),
            other => format!("of type {}", other.kind()),
        };
        let expected = if self.is_count { "a 32-bit count" } else { "a string" };
        cursor.refuse(format!("{} should be {expected}, not {found}", self.key))
    }
}

/// A row per map in each of `arrays`, and the number of the array that each row is from.
/// `describe` gives the text for a value that no cell can hold, given that number.
pub fn table<'a, E: From<Error> + From<table::Error>>(
    arrays: &[Option<Cursor<'a>>],
    specs: &[String],
    describe: impl Fn(usize, Cursor<'a>) -> Result<String, E>,
) -> Result<(Table, Vec<usize>), E> {
    let specs: Vec<_> = specs.iter().map(|spec| Spec::parse(spec)).collect();
    let keys: Vec<_> = specs.iter().map(|spec| spec.key).collect();
    let mut columns = vec![ColumnBuilder::default(); specs.len()];
    let mut origins = Vec::new();
    let mut row = Row::new(&keys);
    for (origin, &array) in arrays.iter().enumerate() {
        let Some(array) = array else { continue };
        let mut next = array;
        let count = next.enter_array()?;
        if origins.len() + count > MAX_ROWS {
            return Err(array.refuse(format!("a table would have over {MAX_ROWS} rows")).into());
        }
        origins.resize(origins.len() + count, origin);
        for _ in 0..count {
            for ((spec, column), &cursor) in
                specs.iter().zip(&mut columns).zip(row.read(&mut next)?)
            {
                let Some(cursor) = cursor else {
                    column.push(Cell::Null);
                    continue;
                };
                match spec.read(cursor)? {
                    Value::Nil => column.push(Cell::Null),
                    Value::Bool(value) => column.push(Cell::Bool(value)),
                    Value::Int(value) => column.push(Cell::Int(value as i64)),
                    Value::Float(value) => column.push(Cell::Float(value)),
                    Value::String(text) => column.push(Cell::Text(&text.to_str_lossy())),
                    _ => column.push(Cell::Text(&describe(origin, cursor)?)),
                }
            }
        }
    }
    let columns = columns.into_iter().map(ColumnBuilder::finish);
    Ok((Table::new(specs.iter().map(|spec| spec.name).zip(columns))?, origins))
}
