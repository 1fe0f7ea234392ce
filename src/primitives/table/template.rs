//! Rows as free text, such as a listing.

use super::{Cell, Column, Error, Result, Table};
use crate::primitives::terminal::printable;

/// Text with cells in it.
struct Template<'a> {
    fields: Vec<Field<'a>>,
    /// What follows the last field.
    end: String,
}

struct Field<'a> {
    /// The text between the previous field and this one.
    before: String,
    column: &'a Column,
    /// For a number in hexadecimal, its least number of digits.
    digits: Option<u8>,
    /// Whether no cell needs escaping, which is quicker to learn for all at once.
    is_plain: bool,
}

impl Table {
    /// The `pieces` for each row in turn. A piece is a list of templates, of which the first whose
    /// cells are all there is used. `{name}` is a cell, and `{name:6x}` one in six hexadecimal
    /// digits. A cell is not there if it is empty, false or has no text.
    pub fn fill(&self, pieces: &[Vec<String>]) -> Result<String> {
        let parse = |piece: &Vec<String>| -> Result<Vec<Template>> {
            piece.iter().map(|text| self.template(text)).collect()
        };
        let pieces: Vec<_> = pieces.iter().map(parse).collect::<Result<_>>()?;
        let mut text = String::with_capacity(64 * self.len);
        for row in 0..self.len {
            for piece in &pieces {
                if let Some(template) = piece.iter().find(|template| template.fits(row)) {
                    template.fields.iter().for_each(|field| field.write(row, &mut text));
                    push(&mut text, &template.end);
                }
            }
        }
        Ok(text)
    }

    fn template<'a>(&'a self, text: &str) -> Result<Template<'a>> {
        let (mut fields, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once('{') {
            let fail = || Error::within(text, "write a cell as `{name}` or `{name:6x}`");
            let (field, after) = after.split_once('}').ok_or_else(fail)?;
            let (name, digits) = match field.split_once(':') {
                Some((name, "x")) => (name, Some(1)),
                Some((name, spec)) => {
                    let digits = spec.strip_suffix('x').and_then(|it| it.parse().ok());
                    (name, Some(digits.filter(|it| (1..=16).contains(it)).ok_or_else(fail)?))
                }
                None => (field, None),
            };
            let column = self.column(name)?;
            let is_plain = column.pages().all(|page| printable(page).len() == page.len());
            fields.push(Field { before: before.into(), column, digits, is_plain });
            rest = after;
        }
        Ok(Template { fields, end: rest.into() })
    }
}

impl Template<'_> {
    #[inline]
    fn fits(&self, row: usize) -> bool {
        self.fields.iter().all(|field| field.column.has_value(row))
    }
}

impl Field<'_> {
    #[inline]
    fn write(&self, row: usize, text: &mut String) {
        push(text, &self.before);
        match (self.column.get(row), self.digits) {
            (Cell::Text(cell), _) if self.is_plain => text.push_str(cell),
            (Cell::Text(cell), _) => text.push_str(&printable(cell)),
            (Cell::Int(number), None) => text.push_str(itoa::Buffer::new().format(number)),
            (Cell::Int(number), Some(least)) => {
                let digits = (16 - number.leading_zeros() / 4).max(least.into());
                let digit = |place| b"0123456789abcdef"[(number >> (4 * place) & 15) as usize];
                (0..digits).rev().for_each(|place| text.push(digit(place).into()));
            }
            // True only lets its template be used.
            (Cell::Bool(_), _) => {}
            (cell, _) => text.push_str(&cell.to_string()),
        }
    }
}

/// Most texts around a field are empty or one character, which are not worth a call to copy.
#[inline]
fn push(text: &mut String, part: &str) {
    match *part.as_bytes() {
        [] => {}
        [byte] => text.push(byte.into()),
        _ => text.push_str(part),
    }
}
