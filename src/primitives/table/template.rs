//! Rows as free text, such as a listing.

use std::fmt::Write;

use super::{Cell, Column, Error, Result, Table};
use crate::primitives::terminal::printable;

enum Part<'a> {
    Text(&'a str),
    /// A cell, and for a number in hexadecimal, its least number of digits.
    Cell(&'a Column, Option<usize>),
}

impl Table {
    /// The `pieces` for each row in turn. A piece is a list of templates, of which the first whose
    /// cells are all there is used. `{name}` is a cell, and `{name:6x}` one in six hexadecimal
    /// digits. A cell is not there if it is empty, false or has no text.
    pub fn fill(&self, pieces: &[Vec<String>]) -> Result<String> {
        let pieces = pieces.iter().map(|piece| piece.iter().map(|it| self.parts(it)).collect());
        let pieces: Vec<Vec<_>> = pieces.collect::<Result<_>>()?;
        let mut text = String::new();
        for row in 0..self.len {
            let is_there = |part: &Part| match part {
                Part::Text(_) => true,
                Part::Cell(column, _) => {
                    !matches!(column.get(row), Cell::Null | Cell::Bool(false) | Cell::Text(""))
                }
            };
            for piece in &pieces {
                if let Some(parts) = piece.iter().find(|parts| parts.iter().all(is_there)) {
                    parts.iter().for_each(|part| part.write(row, &mut text));
                }
            }
        }
        Ok(text)
    }

    fn parts<'a>(&'a self, template: &'a str) -> Result<Vec<Part<'a>>> {
        let (mut parts, mut rest) = (Vec::new(), template);
        while let Some((text, after)) = rest.split_once('{') {
            let fail = || Error::within(template, "write a cell as `{name}` or `{name:6x}`");
            let (field, after) = after.split_once('}').ok_or_else(fail)?;
            let (name, digits) = match field.split_once(':') {
                Some((name, "x")) => (name, Some(0)),
                Some((name, spec)) => {
                    let digits = spec.strip_suffix('x').and_then(|it| it.parse::<u8>().ok());
                    (name, Some(digits.ok_or_else(fail)?.into()))
                }
                None => (field, None),
            };
            parts.extend([Part::Text(text), Part::Cell(self.column(name)?, digits)]);
            rest = after;
        }
        parts.push(Part::Text(rest));
        parts.retain(|part| !matches!(part, Part::Text("")));
        Ok(parts)
    }
}

impl Part<'_> {
    fn write(&self, row: usize, text: &mut String) {
        // Writing to memory cannot fail.
        let _ = match *self {
            Self::Text(literal) => text.write_str(literal),
            Self::Cell(column, digits) => match (column.get(row), digits) {
                (Cell::Text(cell), _) => text.write_str(&printable(cell)),
                (Cell::Int(number), Some(digits)) => write!(text, "{number:0digits$x}"),
                // True only lets its template be used.
                (Cell::Bool(_), _) => Ok(()),
                (cell, _) => write!(text, "{cell}"),
            },
        };
    }
}
