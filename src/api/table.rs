use std::sync::Arc;

use parking_lot::RwLock;
use rhai::plugin::*;
use rhai::{Array, FnPtr, Map};

use super::convert::{
    PathHandle, TableHandle, cast, mismatch, or_unit, to_array, to_items, to_strings,
};
use super::{ScriptResult, session};
use crate::primitives::demangle;
use crate::primitives::table::{self, Cell, Column, ColumnBuilder, Expression, Groups};
use crate::quirks::callback;

/// A cell as a script value.
fn from_cell(cell: Cell) -> Dynamic {
    match cell {
        Cell::Null => Dynamic::UNIT,
        Cell::Bool(value) => value.into(),
        Cell::Int(value) => value.into(),
        Cell::Float(value) => value.into(),
        Cell::Text(text) => text.into(),
    }
}

fn push(column: &mut ColumnBuilder, value: &Dynamic) -> ScriptResult<()> {
    let scalar = (value.as_int().map(Cell::Int))
        .or_else(|_| value.as_bool().map(Cell::Bool))
        .or_else(|_| value.as_float().map(Cell::Float))
        .or_else(|_| value.as_unit().map(|()| Cell::Null));
    if let Ok(cell) = scalar {
        column.push(cell);
    } else if let Some(text) = value.read_lock::<ImmutableString>() {
        column.push(Cell::Text(&text));
    } else if let Some(path) = value.read_lock::<PathHandle>() {
        column.push(Cell::Text(&path.to_string_lossy()));
    } else if value.is_array() || value.is_map() || value.is::<bytes::Bytes>() {
        column.push(Cell::Text(&super::json::to_json(value)?.to_string()));
    } else {
        return Err(mismatch("a number, string, bool or () for a cell", value));
    }
    Ok(())
}

/// Script values as a column.
pub fn to_column(values: &[Dynamic]) -> ScriptResult<Column> {
    let mut column = ColumnBuilder::with_capacity(values.len());
    values.iter().try_for_each(|value| push(&mut column, value))?;
    Ok(column.finish())
}

fn row_map(table: &table::Table, row: usize) -> Map {
    table.row(row).map(|(name, cell)| (name.into(), from_cell(cell))).collect()
}

/// What `for row in table` runs over.
pub fn iterate(table: TableHandle) -> impl Iterator<Item = Dynamic> {
    (0..table.len()).map(move |row| row_map(&table, row).into())
}

/// The numbers of the first `limit` rows that pass a test, which is a query or a closure.
fn passing(
    context: &NativeCallContext,
    table: &table::Table,
    test: &Dynamic,
    limit: usize,
) -> ScriptResult<Vec<usize>> {
    if let Some(query) = test.read_lock::<ImmutableString>() {
        return Ok(Expression::parse(&query)?.matching_rows(table)?);
    }
    let test = test.read_lock::<FnPtr>().ok_or_else(|| mismatch("a query or a closure", test))?;
    let passes = |row| {
        let verdict = callback::call(&test, context, [row_map(table, row).into()])?;
        let verdict = if verdict.is_unit() { Dynamic::FALSE } else { verdict };
        Ok(verdict.as_bool().map_err(|_| mismatch("true or false", &verdict))?.then_some(row))
    };
    (0..table.len()).map(passes).filter_map(Result::transpose).take(limit).collect()
}

fn with(table: &TableHandle, name: &str, column: Column) -> ScriptResult<TableHandle> {
    Ok(Arc::new(table::Table::clone(table).with(name, column)?))
}

/// What closures gave, by a hash of a column's name and of the cells that they got.
#[derive(Default)]
pub struct Results(RwLock<foldhash::HashMap<u128, Dynamic>>);

impl Results {
    fn get(
        &self,
        key: u128,
        work: impl FnOnce() -> ScriptResult<Dynamic>,
    ) -> ScriptResult<Dynamic> {
        if let Some(known) = self.0.read().get(&key) {
            return Ok(known.clone());
        }
        let mut result = work()?;
        callback::detach(&mut result)?;
        self.0.write().insert(key, result.clone());
        Ok(result)
    }

    fn key<'a>(name: &str, cells: impl Iterator<Item = Cell<'a>>, text: &mut Vec<u8>) -> u128 {
        text.clear();
        for cell in cells {
            let (kind, number, rest) = match cell {
                Cell::Null => (0, 0, ""),
                Cell::Bool(value) => (1, value.into(), ""),
                Cell::Int(value) => (2, value as u64, ""),
                Cell::Float(value) => (3, value.to_bits(), ""),
                Cell::Text(value) => (4, value.len() as u64, value),
            };
            text.push(kind);
            text.extend(number.to_le_bytes());
            text.extend(rest.as_bytes());
        }
        text.extend(name.as_bytes());
        xxhash_rust::xxh3::xxh3_128(text)
    }
}

/// Rows of named columns, with native sorting, filtering, grouping and output. A table never
/// changes: each method returns a new one. A cell is a number, a string, a bool or `()`.
/// Wherever a list of names is wanted, one name will do. `for row in table` gives each row as a map.
/// > let rows = table::of(["name", "size"], [["a", 8], ["b", 2], ["a", 4]]);
#[export_module(manifest)]
pub mod module {
    pub type Table = TableHandle;
    pub type Memo = Arc<Results>;

    /// A table with the columns `names`. Each row is an array in that order, or a map, whose other
    /// keys are ignored. An array, a map or bytes in a cell become JSON text.
    #[rhai_fn(return_raw)]
    pub fn of(names: Array, rows: Array) -> ScriptResult<Table> {
        let names = to_strings(names.into())?;
        let mut columns = vec![ColumnBuilder::default(); names.len()];
        for row in &rows {
            if let Some(map) = row.read_lock::<Map>() {
                for (column, name) in columns.iter_mut().zip(&names) {
                    push(column, map.get(name.as_str()).unwrap_or(&Dynamic::UNIT))?;
                }
                continue;
            }
            let cells =
                row.read_lock::<Array>().ok_or_else(|| mismatch("an array or a map", row))?;
            if cells.len() != names.len() {
                return Err(format!("the row {row} should have {} cells", names.len()).into());
            }
            columns
                .iter_mut()
                .zip(cells.iter())
                .try_for_each(|(column, cell)| push(column, cell))?;
        }
        let columns = names.into_iter().zip(columns.into_iter().map(ColumnBuilder::finish));
        Ok(Arc::new(table::Table::new(columns)?))
    }

    /// The rows of all the tables, in order. A `()` among them is skipped, and a column that a
    /// table lacks is empty in its rows.
    /// > table::concat([rows, rows]).len // => 6
    #[rhai_fn(return_raw)]
    pub fn concat(tables: Array) -> ScriptResult<Table> {
        let tables = tables.into_iter().filter(|item| !item.is_unit());
        let tables = tables.map(|item| cast::<Table>(item, "a table").map(Arc::unwrap_or_clone));
        Ok(Arc::new(table::Table::concat(&tables.collect::<ScriptResult<Vec<_>>>()?)))
    }

    /// The columns that a query for `filter`, or a key for `sorted`, reads.
    /// > table::columns_in("size > 2") // => ["size"]
    #[rhai_fn(return_raw)]
    pub fn columns_in(query: &str) -> ScriptResult<Array> {
        Ok(to_array(Expression::parse(table::sort_key(query).0)?.columns().iter().cloned()))
    }

    /// The number of rows.
    /// > [rows.len, rows.len(), rows.names] // => [3, 3, ["name", "size"]]
    #[rhai_fn(name = "len", get = "len", global, pure)]
    pub fn len(table: &mut Table) -> i64 {
        table.len() as i64
    }

    /// The names of the columns.
    #[rhai_fn(get = "names", pure)]
    pub fn names(table: &mut Table) -> Array {
        to_array(table.names().map(String::from))
    }

    /// One row, as a map. A negative index counts from the end.
    /// > rows[-1] // => #{ name: "a", size: 4 }
    #[rhai_fn(index_get, pure, return_raw)]
    pub fn row(table: &mut Table, index: i64) -> ScriptResult<Map> {
        let row = if index < 0 { index + table.len() as i64 } else { index };
        match usize::try_from(row) {
            Ok(row) if row < table.len() => Ok(row_map(table, row)),
            _ => Err(EvalAltResult::ErrorArrayBounds(table.len(), index, Position::NONE).into()),
        }
    }

    /// Every row, as a map.
    #[rhai_fn(global, pure)]
    pub fn rows(table: &mut Table) -> Array {
        iterate(table.clone()).collect()
    }

    /// The cells of one column, or the value of a query such as `"offset + size"` in each row.
    /// > rows.column("size") // => [8, 2, 4]
    #[rhai_fn(global, pure, return_raw)]
    pub fn column(table: &mut Table, name: &str) -> ScriptResult<Array> {
        Ok(table.evaluate(name)?.iter().map(from_cell).collect())
    }

    /// These columns, in this order. `"old as new"` renames one.
    /// > rows.select(["size as bytes"]).names // => ["bytes"]
    #[rhai_fn(global, pure, return_raw)]
    pub fn select(table: &mut Table, names: Dynamic) -> ScriptResult<Table> {
        Ok(Arc::new(table.select(&to_strings(names)?)?))
    }

    /// The first `count` rows.
    #[rhai_fn(global, pure)]
    pub fn take(table: &mut Table, count: i64) -> Table {
        let rows: Vec<_> = (0..table.len().min(count.max(0) as usize)).collect();
        Arc::new(table.pick(&rows))
    }

    /// The rows that pass a test: a closure that gets each row, or a query, which is far quicker.
    /// A query has column names, values, comparisons, `&& || !`, `+ - * / %`, `& | ^ << >>`, `??`
    /// for an empty cell, and `~` for a regular expression.
    /// > rows.filter(|row| row.size > 2).column("size") // => [8, 4]
    /// > rows.filter("size & 4 != 0 && name ~ '^a'").len // => 1
    #[rhai_fn(global, pure, return_raw)]
    pub fn filter(
        context: NativeCallContext,
        table: &mut Table,
        test: Dynamic,
    ) -> ScriptResult<Table> {
        Ok(Arc::new(table.pick(&passing(&context, table, &test, usize::MAX)?)))
    }

    /// The first row that `filter` would give, as a map; `()` if there is none.
    /// > rows.find(|row| row.size < 8).name // => "b"
    #[rhai_fn(global, pure, return_raw)]
    pub fn find(
        context: NativeCallContext,
        table: &mut Table,
        test: Dynamic,
    ) -> ScriptResult<Dynamic> {
        Ok(or_unit(passing(&context, table, &test, 1)?.first().map(|&row| row_map(table, row))))
    }

    /// The first row whose column `name` is `value`, or is any item of an array; `()` if none is.
    /// > rows.find("name", "b").size // => 2
    #[rhai_fn(name = "find", global, pure, return_raw)]
    pub fn find_value(table: &mut Table, name: &str, value: Dynamic) -> ScriptResult<Dynamic> {
        let values = to_column(&to_items(value))?;
        let row = table.column(name)?.iter().position(|cell| values.iter().any(|it| it == cell));
        Ok(or_unit(row.map(|row| row_map(table, row))))
    }

    /// The rows whose column `name` is `value`, or is any item of an array.
    /// > rows.filter("name", ["b", "c"]).rows() // => [#{ name: "b", size: 2 }]
    #[rhai_fn(name = "filter", global, pure, return_raw)]
    pub fn filter_value(table: &mut Table, name: &str, value: Dynamic) -> ScriptResult<Table> {
        Ok(Arc::new(table.pick(&table.rows_with(name, &to_column(&to_items(value))?)?)))
    }

    /// The rows in order of each key in turn. `"-size"` or `"size:desc"` puts the largest first.
    /// > rows.sorted("-size").take(2).column("size") // => [8, 4]
    #[rhai_fn(global, pure, return_raw)]
    pub fn sorted(table: &mut Table, keys: Dynamic) -> ScriptResult<Table> {
        Ok(Arc::new(table.sort(&to_strings(keys)?)?))
    }

    /// One row per distinct key, then a column per summary: `"count"`, or `sum`, `mean`, `min`,
    /// `max`, `first` or `distinct` of a column, as in `"max(size) as largest"`.
    /// > rows.group("name", ["count", "sum(size) as total"])[0] // => #{ name: "a", count: 2, total: 12 }
    #[rhai_fn(global, pure, return_raw)]
    pub fn group(table: &mut Table, keys: Dynamic, summaries: Dynamic) -> ScriptResult<Table> {
        Ok(Arc::new(table.group(&to_strings(keys)?, &to_strings(summaries)?)?))
    }

    /// Adds the other columns of `other`, from its first row with the same `keys`. They are empty
    /// where there is no such row.
    /// > rows.join(table::of(["name", "owner"], [["b", "us"]]), "name").column("owner") // => [(), "us", ()]
    #[rhai_fn(global, pure, return_raw)]
    pub fn join(table: &mut Table, other: Table, keys: Dynamic) -> ScriptResult<Table> {
        Ok(Arc::new(table.join(&other, &to_strings(keys)?)?))
    }

    /// As `join`, from the row of `other` with the greatest `key` that is not above this row's.
    /// Of ranges that start at their keys, that is the one which may hold it.
    /// > rows.join_floor(table::of(["size", "class"], [[8, "large"], [3, "small"]]), "size").column("class") // => ["large", (), "small"]
    #[rhai_fn(global, pure, return_raw)]
    pub fn join_floor(table: &mut Table, other: Table, key: &str) -> ScriptResult<Table> {
        Ok(Arc::new(table.join_floor(&other, key)?))
    }

    /// Adds or replaces a column. `cells` is a closure that gets each row, an array with a cell per
    /// row, or one value for all.
    /// > rows.with_column("bits", |row| row.size * 8).column("bits") // => [64, 16, 32]
    #[rhai_fn(global, pure, return_raw)]
    pub fn with_column(
        context: NativeCallContext,
        table: &mut Table,
        name: &str,
        cells: Dynamic,
    ) -> ScriptResult<Table> {
        let column = if let Some(work) = cells.read_lock::<FnPtr>() {
            let cells = iterate(table.clone()).map(|row| callback::call(&work, &context, [row]));
            to_column(&cells.collect::<ScriptResult<Array>>()?)?
        } else if let Some(cells) = cells.read_lock::<Array>() {
            to_column(&cells)?
        } else {
            Column::repeat(to_column(std::slice::from_ref(&cells))?.get(0), table.len())
        };
        with(table, name, column)
    }

    /// As `with_column`, for many rows: `work` gets only the cells of the columns `inputs`, and is
    /// called once per distinct combination.
    /// > rows.with_column("upper", "name", |name| name.to_upper())[0].upper // => "A"
    #[rhai_fn(name = "with_column", global, pure, return_raw)]
    pub fn with_column_from(
        context: NativeCallContext,
        table: &mut Table,
        name: &str,
        inputs: Dynamic,
        work: FnPtr,
    ) -> ScriptResult<Table> {
        let groups = Groups::new(table, &to_strings(inputs)?)?;
        let keys = groups.keys().map(|key| key.map(from_cell).collect::<Array>());
        let results: ScriptResult<Array> =
            keys.map(|key| callback::call(&work, &context, key)).collect();
        with(table, name, groups.spread(&to_column(&results?)?))
    }

    /// A place for results that would otherwise be worked out again and again. Threads share it.
    #[rhai_fn(volatile)]
    pub fn memo() -> Memo {
        Memo::default()
    }

    /// What `work` gave when the memo was first asked for this `name`.
    /// > let memo = table::memo(); [memo.recall("n", || 1), memo.recall("n", || 2)] // => [1, 1]
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn recall(
        context: NativeCallContext,
        memo: &mut Memo,
        name: &str,
        work: FnPtr,
    ) -> ScriptResult<Dynamic> {
        let key = Results::key(name, std::iter::empty(), &mut Vec::new());
        memo.get(key, || callback::call(&work, &context, []))
    }

    /// As `with_column` with `inputs`, for a table that comes in parts: `work` is not called for a
    /// combination that the `memo` has for this `name`.
    /// > let memo = table::memo(); rows.with_column("half", "size", memo, |size| size / 2); rows.with_column("half", "size", memo, |size| throw "not called").column("half") // => [4, 1, 2]
    #[rhai_fn(name = "with_column", global, pure, return_raw)]
    pub fn with_column_once(
        context: NativeCallContext,
        table: &mut Table,
        name: &str,
        inputs: Dynamic,
        memo: Memo,
        work: FnPtr,
    ) -> ScriptResult<Table> {
        let groups = Groups::new(table, &to_strings(inputs)?)?;
        let (mut results, mut text) = (ColumnBuilder::default(), Vec::new());
        for cells in groups.keys() {
            let key = Results::key(name, cells.clone(), &mut text);
            let call = || callback::call(&work, &context, Array::from_iter(cells.map(from_cell)));
            push(&mut results, &memo.get(key, call)?)?;
        }
        with(table, name, groups.spread(&results.finish()))
    }

    /// Adds or replaces a column with the value of a query in each row.
    /// > rows.computed("bits", "size * 8").column("bits") // => [64, 16, 32]
    #[rhai_fn(global, pure, return_raw)]
    pub fn computed(table: &mut Table, name: &str, query: &str) -> ScriptResult<Table> {
        with(table, name, table.evaluate(query)?)
    }

    /// Changes a few rows. `changes` has their numbers in its column `key`, and their new cells in
    /// its other columns. A column that is new is empty in the other rows.
    /// > rows.patched(table::of(["row", "size"], [[1, 9]]), "row").column("size") // => [8, 9, 4]
    #[rhai_fn(global, pure, return_raw)]
    pub fn patched(table: &mut Table, changes: Table, key: &str) -> ScriptResult<Table> {
        Ok(Arc::new(table.patch(&changes, key)?))
    }

    /// The rows as free text: all the `pieces` for each in turn. In a piece, `{name}` is a cell, and
    /// `{name:6x}` one in six hexadecimal digits. A piece is left out if a cell of it is empty, false or
    /// "", and true has no text. Of an array of pieces, the first that is not left out is used.
    /// > rows.computed("big", "size > 4").filled(["{name}", ["{big}! ", "={size:2x} "]]) // => "a! b=02 a=04 "
    #[rhai_fn(global, pure, return_raw)]
    pub fn filled(table: &mut Table, pieces: Array) -> ScriptResult<String> {
        Ok(table.fill(&pieces.into_iter().map(to_strings).collect::<ScriptResult<Vec<_>>>()?)?)
    }

    /// Adds or replaces a column with the C++ names in the column `source`, demangled.
    /// > rows.with_column("name", "_Z1fi").demangle("name", "name")[0].name // => "f(int)"
    #[rhai_fn(global, pure, return_raw)]
    pub fn demangle(table: &mut Table, name: &str, source: &str) -> ScriptResult<Table> {
        with(table, name, table.map_text(source, demangle::demangle)?)
    }

    /// Prints the table as "table", "tsv", "csv" or "json".
    /// > rows.show("json")
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn show(context: NativeCallContext, table: &mut Table, format: &str) -> ScriptResult<()> {
        // The console reports its own failures, and stops the script.
        let _ = table.write(format.parse()?, &mut session(&context).console.writer());
        Ok(())
    }

    /// Prints only the rows, for a table that comes in parts: with no header, and in JSON with no
    /// brackets, but with a comma between one part and the next. Parts may come from a `par_map`.
    /// > rows.take(0).show("csv"); rows.show_rows("csv")
    #[rhai_fn(global, pure, return_raw, volatile)]
    pub fn show_rows(
        context: NativeCallContext,
        table: &mut Table,
        format: &str,
    ) -> ScriptResult<()> {
        let (format, table) = (format.parse()?, table.clone());
        if !table.is_empty() {
            let separator = if format == table::Format::Json { "," } else { "" };
            let write = move |out: &mut dyn std::io::Write| table.write_rows(format, out);
            session(&context).console.write_part(separator, Box::new(write));
        }
        Ok(())
    }

    /// The text that `show` would print.
    /// > rows.take(1).render("csv") // => "name,size\na,8\n"
    #[rhai_fn(global, pure, return_raw)]
    pub fn render(table: &mut Table, format: &str) -> ScriptResult<String> {
        Ok(table.render(format.parse()?))
    }

    /// The table in aligned columns.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure, return_raw)]
    pub fn to_string(table: &mut Table) -> ScriptResult<String> {
        Ok(render(table, "table")?.trim_end().to_owned())
    }
}
