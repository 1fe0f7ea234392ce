//! Cells, and the columns that store them.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// One value in a table. Cells are ordered: empty, then booleans, then numbers, then text.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    /// No value.
    Null,
    /// True or false.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A floating-point number.
    Float(f64),
    /// Text.
    Text(&'a str),
}

impl Cell<'_> {
    /// The value of an integer or a float.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    /// The value of an integer.
    #[inline]
    pub fn integer(self) -> Option<i64> {
        if let Self::Int(value) = self { Some(value) } else { None }
    }

    /// Whether there is no value.
    pub fn is_null(self) -> bool {
        matches!(self, Self::Null)
    }

    /// Cells of the same rank can be compared by value.
    pub(super) fn rank(self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Bool(_) => 1,
            Self::Int(_) | Self::Float(_) => 2,
            Self::Text(_) => 3,
        }
    }

    /// What sort of value this is, for messages.
    pub(super) fn noun(self) -> &'static str {
        ["an empty cell", "true or false", "a number", "text"][usize::from(self.rank())]
    }
}

/// A number as a float and what that rounded off, so that integers and floats share one order.
fn exact(cell: Cell) -> (f64, i128) {
    match cell {
        Cell::Int(value) => (value as f64, i128::from(value) - value as f64 as i128),
        // Adding zero turns -0.0 into 0.0.
        other => (other.number().unwrap_or_default() + 0.0, 0),
    }
}

impl Ord for Cell<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(&b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(&b),
            (a, b) => a.rank().cmp(&b.rank()).then_with(|| {
                let (a, b) = (exact(a), exact(b));
                a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
            }),
        }
    }
}

impl PartialOrd for Cell<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cell<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => std::ptr::eq(a, b) || a == b,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Cell<'_> {}

impl Hash for Cell<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Null => state.write_u8(0),
            Self::Bool(value) => value.hash(state),
            Self::Int(value) => state.write_i64(value),
            Self::Float(value) if value.fract() == 0.0 && value.abs() <= i64::MAX as f64 => {
                state.write_i64(value as i64);
            }
            Self::Float(value) => state.write_u64(value.to_bits()),
            Self::Text(text) => text.hash(state),
        }
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// A cell whose text is a range of one of its column's pages.
#[derive(Clone, Copy, Debug)]
enum Slot {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text { page: u32, start: u32, end: u32 },
}

/// A list of cells. Clones share everything; picking rows and concatenating share the text.
#[derive(Clone, Debug, Default)]
pub struct Column {
    slots: Arc<Vec<Slot>>,
    pages: Arc<Vec<Arc<String>>>,
}

impl Column {
    /// The same cell, `len` times.
    pub fn repeat(cell: Cell, len: usize) -> Self {
        let one = Self::from_iter([cell]);
        Self { slots: Arc::new(vec![one.slots[0]; len]), pages: one.pages }
    }

    /// The columns' cells, one column after the other.
    pub fn concat(columns: &[Self]) -> Self {
        let mut slots = Vec::with_capacity(columns.iter().map(Self::len).sum());
        let mut pages = Vec::new();
        for column in columns {
            slots.extend(column.slots_after(pages.len()));
            pages.extend(column.pages.iter().cloned());
        }
        Self { slots: Arc::new(slots), pages: Arc::new(pages) }
    }

    /// The column with `cells` in these `rows`. Panics if it has no such row.
    pub fn patch(mut self, rows: &[usize], cells: &Self) -> Self {
        if !rows.is_empty() {
            let slots = Arc::make_mut(&mut self.slots);
            rows.iter()
                .zip(cells.slots_after(self.pages.len()))
                .for_each(|(&row, it)| slots[row] = it);
            Arc::make_mut(&mut self.pages).extend(cells.pages.iter().cloned());
        }
        self
    }

    /// The slots, for a column in which ours follow as many other `pages`.
    fn slots_after(&self, pages: usize) -> impl Iterator<Item = Slot> {
        self.slots.iter().map(move |&slot| match slot {
            Slot::Text { page, start, end } => Slot::Text { page: pages as u32 + page, start, end },
            other => other,
        })
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The cell in `row`. Panics if there is none.
    #[inline(always)]
    pub fn get(&self, row: usize) -> Cell<'_> {
        match self.slots[row] {
            Slot::Null => Cell::Null,
            Slot::Bool(value) => Cell::Bool(value),
            Slot::Int(value) => Cell::Int(value),
            Slot::Float(value) => Cell::Float(value),
            Slot::Text { page, start, end } => {
                Cell::Text(&self.pages[page as usize][start as usize..end as usize])
            }
        }
    }

    /// Whether the cell in `row` is anything but empty, false or "".
    #[inline(always)]
    pub(super) fn has_value(&self, row: usize) -> bool {
        match self.slots[row] {
            Slot::Null | Slot::Bool(false) => false,
            Slot::Text { start, end, .. } => start < end,
            _ => true,
        }
    }

    /// The text of all cells, and perhaps of others that were not picked.
    pub(super) fn pages(&self) -> impl Iterator<Item = &str> {
        self.pages.iter().map(|page| page.as_str())
    }

    /// The cells in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cell<'_>> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The cells in `rows`, with an empty cell for each `None`.
    pub fn pick<R: Into<Option<usize>> + Copy>(&self, rows: &[R]) -> Self {
        let slot = |&row: &R| row.into().map_or(Slot::Null, |row| self.slots[row]);
        Self { slots: Arc::new(rows.iter().map(slot).collect()), pages: self.pages.clone() }
    }
}

impl<'a> FromIterator<Cell<'a>> for Column {
    fn from_iter<I: IntoIterator<Item = Cell<'a>>>(cells: I) -> Self {
        let cells = cells.into_iter();
        let mut builder = ColumnBuilder::with_capacity(cells.size_hint().0);
        cells.for_each(|cell| builder.push(cell));
        builder.finish()
    }
}

/// Makes a column, a cell at a time.
#[derive(Clone, Debug, Default)]
pub struct ColumnBuilder {
    slots: Vec<Slot>,
    full_pages: Vec<Arc<String>>,
    page: String,
}

impl ColumnBuilder {
    /// Pages double up to this size. They never move, so text is copied once.
    const MAX_PAGE: usize = 1 << 16;

    /// A builder with room for `rows` cells.
    pub fn with_capacity(rows: usize) -> Self {
        Self { slots: Vec::with_capacity(rows), ..Self::default() }
    }

    /// Adds a cell. Text is cut at 4 GiB.
    #[inline]
    pub fn push(&mut self, cell: Cell) {
        let slot = match cell {
            Cell::Null => Slot::Null,
            Cell::Bool(value) => Slot::Bool(value),
            Cell::Int(value) => Slot::Int(value),
            Cell::Float(value) => Slot::Float(value),
            Cell::Text(text) => self.store(&text[..text.floor_char_boundary(u32::MAX as usize)]),
        };
        self.slots.push(slot);
    }

    fn store(&mut self, text: &str) -> Slot {
        if text.len() > self.page.capacity() - self.page.len() {
            let capacity = (2 * self.page.capacity()).min(Self::MAX_PAGE).max(text.len());
            let full = std::mem::replace(&mut self.page, String::with_capacity(capacity));
            self.full_pages.push(Arc::new(full));
        }
        let start = self.page.len() as u32;
        self.page.push_str(text);
        Slot::Text { page: self.full_pages.len() as u32, start, end: self.page.len() as u32 }
    }

    /// The finished column.
    pub fn finish(mut self) -> Column {
        self.full_pages.push(Arc::new(self.page));
        Column { slots: Arc::new(self.slots), pages: Arc::new(self.full_pages) }
    }
}
