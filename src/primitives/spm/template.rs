//! Samples as text, straight from their bytes: a capture has too many values to store as cells.

use rayon::prelude::*;

use super::{EMPTY, Samples};

/// The values that one thread formats at a time.
const BATCH_VALUES: usize = 1 << 13;

/// The place of one number in a row.
#[derive(Clone, Debug, Default)]
pub struct Blank {
    /// The text that comes before the number.
    pub before: String,
    /// Spaces on the left fill the number up to this width.
    pub width: usize,
}

impl Blank {
    #[inline]
    fn fill(&self, text: &mut Vec<u8>, number: &str) {
        text.extend_from_slice(self.before.as_bytes());
        if self.width > number.len() {
            text.resize(text.len() + self.width - number.len(), b' ');
        }
        text.extend_from_slice(number.as_bytes());
    }
}

/// The text around the numbers of each sample.
#[derive(Clone, Debug, Default)]
pub struct Template {
    /// The timestamp's place.
    pub time: Blank,
    /// If set, the time is counted from the first sample, in units of this many ticks.
    pub ticks_per_unit: Option<f64>,
    /// What comes between the time and the columns.
    pub opening: String,
    /// The place of each count, and then of each formula.
    pub columns: Vec<Blank>,
    /// What comes between the columns that a row has.
    pub between: String,
    /// What stands for an empty value. If it is not set, the row does not have that column.
    pub empty: Option<String>,
    /// If set, the results of formulas are rounded to this many decimals.
    pub decimals: Option<u8>,
    /// What ends a row.
    pub end: String,
    /// What comes between rows.
    pub separator: String,
}

impl Template {
    /// A row for each sample, in pieces to be written one after the other.
    pub fn render(&self, samples: &Samples) -> Vec<Vec<u8>> {
        let batches = samples.split(BATCH_VALUES.div_ceil(1 + self.columns.len()));
        batches.par_iter().map(|batch| self.rows(batch)).collect()
    }

    fn rows(&self, samples: &Samples) -> Vec<u8> {
        const USUAL_DIGITS: usize = 8;
        let blanks = self.columns.iter().chain([&self.time]);
        let row: usize = blanks.map(|b| b.before.len() + b.width.max(USUAL_DIGITS)).sum();
        let mut text = Vec::with_capacity(samples.len() * row);
        let mut digits = itoa::Buffer::new();
        samples.for_each(|timestamp, counts, results| {
            if samples.first_index > 0 || !text.is_empty() {
                text.extend_from_slice(self.separator.as_bytes());
            }
            match self.ticks_per_unit {
                Some(ticks) => {
                    self.time.fill(&mut text, &(samples.elapsed(timestamp) / ticks).to_string());
                }
                None => self.time.fill(&mut text, digits.format(timestamp)),
            }
            text.extend_from_slice(self.opening.as_bytes());
            let start = text.len();
            let mut fill = |blank: &Blank, number: Option<&str>| {
                let Some(number) = number.or(self.empty.as_deref()) else { return };
                if !self.between.is_empty() && text.len() > start {
                    text.extend_from_slice(self.between.as_bytes());
                }
                blank.fill(&mut text, number);
            };
            for (blank, &count) in self.columns.iter().zip(counts) {
                fill(blank, (count != EMPTY).then_some(digits.format(count)));
            }
            for (blank, result) in self.columns.iter().skip(counts.len()).zip(results) {
                let number = match self.decimals.map(usize::from) {
                    Some(decimals) => format!("{result:.decimals$}"),
                    None => result.to_string(),
                };
                fill(blank, (!result.is_nan()).then_some(&number));
            }
            text.extend_from_slice(self.end.as_bytes());
        });
        text
    }
}
