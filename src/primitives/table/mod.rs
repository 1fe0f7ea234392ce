//! Rows of named columns: the value that every command with row output builds and prints.
//!
//! A table never changes. Each operation gives a new one that shares what it can with the old.

mod column;
mod expression;
mod group;
mod output;
mod template;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::primitives::suggest;
pub use column::{Cell, Column, ColumnBuilder};
pub use expression::{Expression, regex};
pub use group::Groups;
pub use output::Format;

/// Why a table operation failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// An expression or a summary that cannot be read or evaluated.
    fn within(text: &str, cause: impl std::fmt::Display) -> Self {
        Self(format!("in `{text}`: {cause}"))
    }
}

/// The result of a table operation.
pub type Result<T> = std::result::Result<T, Error>;

/// Named columns of equal length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<(String, Column)>,
    len: usize,
}

impl Table {
    /// A table of these columns. Of two with the same name, the later one is kept.
    pub fn new<N: Into<String>>(columns: impl IntoIterator<Item = (N, Column)>) -> Result<Self> {
        let mut places = foldhash::HashMap::default();
        columns.into_iter().try_fold(Self::default(), |table, (name, column)| {
            let name = name.into();
            let place = *places.entry(name.clone()).or_insert(table.columns.len());
            table.with_at(place, name, column)
        })
    }

    /// A table of rows that each have one cell per name.
    pub fn from_rows<'a, const N: usize>(
        names: [&str; N],
        rows: impl IntoIterator<Item = [Cell<'a>; N]>,
    ) -> Self {
        let rows = rows.into_iter();
        let mut builders = names.map(|_| ColumnBuilder::with_capacity(rows.size_hint().0));
        let mut len = 0;
        for row in rows {
            builders.iter_mut().zip(row).for_each(|(builder, cell)| builder.push(cell));
            len += 1;
        }
        let columns = names.map(String::from).into_iter().zip(builders.map(ColumnBuilder::finish));
        Self { columns: columns.collect(), len }
    }

    /// The tables' rows, one table after the other. A column that a table lacks is empty there.
    pub fn concat(tables: &[Self]) -> Self {
        let mut names: Vec<&str> = Vec::new();
        for name in tables.iter().flat_map(Self::names) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let column = |name: &str| {
            let part = |table: &Self| {
                table.find(name).cloned().unwrap_or_else(|| Column::repeat(Cell::Null, table.len))
            };
            (name.to_owned(), Column::concat(&tables.iter().map(part).collect::<Vec<_>>()))
        };
        Self {
            columns: names.into_iter().map(column).collect(),
            len: tables.iter().map(Self::len).sum(),
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The names of the columns, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    /// Each column's name and its cell in `row`.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (&str, Cell<'_>)> {
        self.columns.iter().map(move |(name, column)| (name.as_str(), column.get(row)))
    }

    fn find(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|(known, _)| known == name).map(|(_, column)| column)
    }

    /// The column called `name`.
    pub fn column(&self, name: &str) -> Result<&Column> {
        self.find(name).ok_or_else(|| {
            let advice = match suggest::nearest(name, self.names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the columns are {}", Vec::from_iter(self.names()).join(", ")),
            };
            Error(format!("there is no column `{name}`; {advice}"))
        })
    }

    /// The column called `text` or, if there is none, the values of that expression.
    pub fn evaluate(&self, text: &str) -> Result<Column> {
        self.find(text).cloned().map_or_else(|| Expression::parse(text)?.values(self), Ok)
    }

    /// The columns called `names`.
    pub fn columns(&self, names: &[impl AsRef<str>]) -> Result<Vec<&Column>> {
        names.iter().map(|name| self.column(name.as_ref())).collect()
    }

    /// Adds a column at the end, or replaces the one of that name in its place.
    pub fn with(self, name: impl Into<String>, column: Column) -> Result<Self> {
        let name = name.into();
        let place = self.names().take_while(|known| *known != name).count();
        self.with_at(place, name, column)
    }

    fn with_at(mut self, place: usize, name: String, column: Column) -> Result<Self> {
        if self.columns.is_empty() {
            self.len = column.len();
        }
        if column.len() != self.len {
            let (cells, rows) = (column.len(), self.len);
            let cause = format!("column `{name}` has {cells} cells, but the table has {rows} rows");
            return Err(Error(cause));
        }
        match self.columns.get_mut(place) {
            Some((_, old)) => *old = column,
            None => self.columns.push((name, column)),
        }
        Ok(self)
    }

    /// These columns, in this order. `"old as new"` renames one.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Self> {
        names.iter().try_fold(Self::default(), |table, name| {
            let (old, new) = split_alias(name.as_ref());
            table.with(new.unwrap_or(old), self.column(old)?.clone())
        })
    }

    /// These rows, in this order, with an empty row for each `None`.
    pub fn pick<R: Into<Option<usize>> + Copy>(&self, rows: &[R]) -> Self {
        let columns = self.columns.iter().map(|(name, column)| (name.clone(), column.pick(rows)));
        Self { columns: columns.collect(), len: rows.len() }
    }

    /// The table with the cells of `changes`, whose column `key` has the number of the row that each
    /// of its rows is for. A column that is new is empty in the other rows.
    pub fn patch(&self, changes: &Self, key: &str) -> Result<Self> {
        let row = |cell: Cell| {
            let row = cell.integer().and_then(|row| usize::try_from(row).ok());
            row.filter(|&row| row < self.len)
                .ok_or_else(|| Error(format!("there is no row `{cell}` among {}", self.len)))
        };
        let rows = changes.column(key)?.iter().map(row).collect::<Result<Vec<_>>>()?;
        let mut changed = changes.columns.iter().filter(|(name, _)| name != key);
        changed.try_fold(self.clone(), |table, (name, cells)| {
            let old =
                self.find(name).cloned().unwrap_or_else(|| Column::repeat(Cell::Null, self.len));
            table.with(name, old.patch(&rows, cells))
        })
    }

    /// The rows for which `condition` is true.
    pub fn filter(&self, condition: &Expression) -> Result<Self> {
        Ok(self.pick(&condition.matching_rows(self)?))
    }

    /// The numbers of the rows whose cell in the column `name` is one of `values`.
    pub fn rows_with(&self, name: &str, values: &Column) -> Result<Vec<usize>> {
        let (column, values) = (self.column(name)?, foldhash::HashSet::from_iter(values.iter()));
        Ok((0..self.len).filter(|&row| values.contains(&column.get(row))).collect())
    }

    /// A stable sort by each key in turn. `"-name"` or `"name:desc"` puts the largest first.
    pub fn sort(&self, keys: &[impl AsRef<str>]) -> Result<Self> {
        let keys = keys.iter().map(|key| {
            let (name, descending) = sort_key(key.as_ref());
            Ok((self.column(name)?, descending))
        });
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let mut rows: Vec<usize> = (0..self.len).collect();
        rows.par_sort_by(|&a, &b| {
            let mut by_key = keys.iter().map(|&(column, descending)| {
                let order = column.get(a).cmp(&column.get(b));
                if descending { order.reverse() } else { order }
            });
            by_key.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        });
        Ok(self.pick(&rows))
    }
}

/// The column that a sort key names, and whether the largest comes first.
pub fn sort_key(key: &str) -> (&str, bool) {
    match key.strip_prefix('-').or(key.strip_suffix(":desc")) {
        Some(name) => (name, true),
        None => (key.strip_suffix(":asc").unwrap_or(key), false),
    }
}

/// Splits `"what as name"`.
pub fn split_alias(text: &str) -> (&str, Option<&str>) {
    text.rsplit_once(" as ").map_or((text, None), |(what, name)| (what, Some(name)))
}
