//! Arrays of maps as a table.

use bstr::ByteSlice;

use super::{Cursor, Error, Value};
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
    fn read<'b>(&self, cursor: Cursor<'b>) -> Result<Value<'b>, Error> {
        let value = cursor.value()?;
        let found = match value {
            Value::Nil => return Ok(value),
            Value::Int(count) if self.is_count && u32::try_from(count).is_ok() => return Ok(value),
            Value::String(_) if self.is_string => return Ok(value),
            _ if !self.is_count && !self.is_string => return Ok(value),
            Value::Int(value) => value.to_string(),
            other => format!("of type {}", other.kind()),
        };
        let expected = if self.is_count { "a 32-bit count" } else { "a string" };
        Err(cursor.refuse(format!("{} should be {expected}, not {found}", self.key)))
    }
}

/// A row per map in each of `arrays`, and the number of the array that each row is from.
/// `describe` gives the text for a value that no cell can hold.
pub fn table<'a, E: From<Error> + From<table::Error>>(
    arrays: &[Option<Cursor<'a>>],
    specs: &[String],
    describe: impl Fn(Cursor<'a>) -> Result<String, E>,
) -> Result<(Table, Vec<usize>), E> {
    let specs: Vec<_> = specs.iter().map(|spec| Spec::parse(spec)).collect();
    let keys: Vec<_> = specs.iter().map(|spec| spec.key).collect();
    let mut columns = vec![ColumnBuilder::default(); specs.len()];
    let mut origins = Vec::new();
    for (origin, &array) in arrays.iter().enumerate() {
        let Some(array) = array else { continue };
        if origins.len() + { array }.enter_array()? > MAX_ROWS {
            return Err(array.refuse(format!("a table would have over {MAX_ROWS} rows")).into());
        }
        array.for_each_row(&keys, |cursors| -> Result<(), E> {
            origins.push(origin);
            for ((spec, column), &cursor) in specs.iter().zip(&mut columns).zip(cursors) {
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
                    _ => column.push(Cell::Text(&describe(cursor)?)),
                }
            }
            Ok(())
        })?;
    }
    let columns = columns.into_iter().map(ColumnBuilder::finish);
    Ok((Table::new(specs.iter().map(|spec| spec.name).zip(columns))?, origins))
}
