//! Operations on the rows that share a key: summaries, joins and work done once per key.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashSet;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::{Cell, Column, Error, Result, Table, split_alias};

/// The rows of some columns, numbered by their distinct keys in order of first appearance.
pub struct Groups<'a> {
    keys: Vec<&'a Column>,
    hasher: RandomState,
    /// The hash of each group's key, and its number.
    index: HashTable<(u64, usize)>,
    /// The first row of each group.
    pub first_rows: Vec<usize>,
    /// The group of each row.
    pub group_of_row: Vec<usize>,
}

impl<'a> Groups<'a> {
    /// Groups `table`'s rows by the columns `keys`. With no keys, all rows form one group.
    pub fn new(table: &'a Table, keys: &[impl AsRef<str>]) -> Result<Self> {
        let keys = table.columns(keys)?;
        let mut groups = Self {
            keys: keys.clone(),
            hasher: RandomState::default(),
            index: HashTable::new(),
            first_rows: Vec::new(),
            group_of_row: Vec::new(),
        };
        groups.group_of_row = per_run(&keys, table.len(), |row| {
            groups.find(&keys, row).unwrap_or_else(|hash| {
                let group = groups.first_rows.len();
                groups.index.insert_unique(hash, (hash, group), |&(hash, _)| hash);
                groups.first_rows.push(row);
                group
            })
        });
        Ok(groups)
    }

    /// The group whose key is that of `row` in `columns`; or else the hash of that key.
    #[inline]
    fn find(&self, columns: &[&Column], row: usize) -> std::result::Result<usize, u64> {
        let mut state = self.hasher.build_hasher();
        columns.iter().for_each(|column| column.get(row).hash(&mut state));
        let hash = state.finish();
        let is_it = |&(known, group): &(u64, usize)| {
            known == hash && is_same(&self.keys, self.first_rows[group], columns, row)
        };
        self.index.find(hash, is_it).map(|&(_, group)| group).ok_or(hash)
    }

    /// The cells of each group's key.
    pub fn keys(&self) -> impl Iterator<Item = impl Iterator<Item = Cell<'a>> + Clone> {
        self.first_rows.iter().map(|&row| self.keys.iter().map(move |column| column.get(row)))
    }

    /// Turns a column with a cell per group into one with a cell per row.
    pub fn spread(&self, per_group: &Column) -> Column {
        per_group.pick(&self.group_of_row)
    }
}

/// What `look_up` gives for each of `len` rows. A row with the `keys` of the one before is spared it.
fn per_run<T: Copy>(keys: &[&Column], len: usize, mut look_up: impl FnMut(usize) -> T) -> Vec<T> {
    let mut results = Vec::with_capacity(len);
    for row in 0..len {
        results.push(match results.last() {
            Some(&last) if is_same(keys, row, keys, row - 1) => last,
            _ => look_up(row),
        });
    }
    results
}

#[inline]
fn is_same(columns: &[&Column], row: usize, others: &[&Column], other_row: usize) -> bool {
    columns.iter().zip(others).all(|(column, other)| column.get(row) == other.get(other_row))
}

impl Table {
    /// One row per distinct key, then a column per summary: `count`, or `sum`, `mean`, `min`,
    /// `max`, `first` or `distinct` of a column, as in `"max(size) as largest"`.
    pub fn group(&self, keys: &[impl AsRef<str>], summaries: &[impl AsRef<str>]) -> Result<Self> {
        let groups = Groups::new(self, keys)?;
        let mut members = vec![Vec::new(); groups.first_rows.len()];
        groups.group_of_row.iter().enumerate().for_each(|(row, &group)| members[group].push(row));
        let mut table = self.select(keys)?.pick(&groups.first_rows);
        for summary in summaries {
            let (call, alias) = split_alias(summary.as_ref());
            let column = self.summarise(call, &members)?;
            table = table.with(alias.map_or_else(|| default_name(call), String::from), column)?;
        }
        Ok(table)
    }

    fn summarise(&self, call: &str, members: &[Vec<usize>]) -> Result<Column> {
        let fail = |cause: &str| Error::within(call, cause);
        if call == "count" {
            return Ok(members.iter().map(|rows| Cell::Int(rows.len() as i64)).collect());
        }
        let usage = "expected count, or sum, mean, min, max, first or distinct of a (column)";
        let parts = call.strip_suffix(')').and_then(|call| call.split_once('('));
        let (function, name) = parts.ok_or_else(|| fail(usage))?;
        let column = self.column(name.trim())?;
        let summary = |rows: &Vec<usize>| {
            let mut cells = rows.iter().map(|&row| column.get(row)).filter(|cell| !cell.is_null());
            let total = || sum(cells.clone()).ok_or_else(|| fail("only numbers can be added"));
            let cell = match function {
                "sum" => Some(total()?),
                "mean" => (total()?.number().zip(Some(cells.count()).filter(|&count| count > 0)))
                    .map(|(total, count)| Cell::Float(total / count as f64)),
                "min" => cells.min(),
                "max" => cells.max(),
                "first" => cells.next(),
                "distinct" => Some(Cell::Int(cells.collect::<HashSet<_>>().len() as i64)),
                _ => return Err(fail(usage)),
            };
            Ok(cell.unwrap_or(Cell::Null))
        };
        members.iter().map(summary).collect()
    }

    /// Adds `other`'s remaining columns, from its first row with the same `keys`.
    /// They are empty where there is no such row.
    pub fn join(&self, other: &Self, keys: &[impl AsRef<str>]) -> Result<Self> {
        let (ours, theirs) = (self.columns(keys)?, Groups::new(other, keys)?);
        let partner = |row| theirs.find(&ours, row).ok().map(|group| theirs.first_rows[group]);
        self.beside(other, keys, &per_run(&ours, self.len, partner))
    }

    /// As [`join`](Self::join), from the row of `other` with the greatest `key` that is not above
    /// ours. Of ranges that start at their keys, that is the one which may hold it.
    pub fn join_floor(&self, other: &Self, key: &str) -> Result<Self> {
        let other = other.sort(&[key])?;
        let starts: Vec<_> = other.column(key)?.iter().collect();
        let partner = |cell: Cell| {
            let row = starts.partition_point(|start| *start <= cell).checked_sub(1)?;
            (starts[row].rank() == cell.rank() && !cell.is_null()).then_some(row)
        };
        self.beside(&other, &[key], &self.column(key)?.iter().map(partner).collect::<Vec<_>>())
    }

    fn beside(
        &self,
        other: &Self,
        keys: &[impl AsRef<str>],
        partners: &[Option<usize>],
    ) -> Result<Self> {
        let is_key = |name: &str| keys.iter().any(|key| key.as_ref() == name);
        let mut added = other.columns.iter().filter(|(name, _)| !is_key(name));
        added
            .try_fold(self.clone(), |table, (name, column)| table.with(name, column.pick(partners)))
    }

    /// The column `name` with its distinct texts passed through `convert`, in parallel batches. A
    /// cell stays as it is where `convert` gives `None`.
    pub fn map_text(
        &self,
        name: &str,
        convert: impl Fn(Vec<String>) -> Vec<Option<String>> + Sync,
    ) -> Result<Column> {
        const BATCH: usize = 512;
        let (column, groups) = (self.column(name)?, Groups::new(self, &[name])?);
        let convert_batch = |rows: &[usize]| -> Column {
            let cells = rows.iter().map(|&row| column.get(row));
            let texts = convert(cells.clone().map(|cell| cell.to_string()).collect());
            cells.zip(&texts).map(|(cell, text)| text.as_deref().map_or(cell, Cell::Text)).collect()
        };
        let batches: Vec<_> = groups.first_rows.par_chunks(BATCH).map(convert_batch).collect();
        Ok(groups.spread(&Column::concat(&batches)))
    }
}

/// `"max(size)"` is called `max_size`.
fn default_name(call: &str) -> String {
    call.trim_end_matches(')').replace('(', "_")
}

/// The total, which stays an integer for as long as it fits one.
fn sum<'a>(mut cells: impl Iterator<Item = Cell<'a>>) -> Option<Cell<'static>> {
    cells.try_fold(Cell::Int(0), |total, cell| match (total, cell) {
        (Cell::Int(a), Cell::Int(b)) if a.checked_add(b).is_some() => Some(Cell::Int(a + b)),
        _ => Some(Cell::Float(total.number()? + cell.number()?)),
    })
}
