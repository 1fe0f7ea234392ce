//! Samples as text, straight from their bytes: a capture has too many values to store as cells.

use rayon::prelude::*;

use super::Samples;

/// The values that one thread formats at a time.
const BATCH_VALUES: usize = 1 << 13;

/// The place of one number in a row.
#[derive(Clone, Debug)]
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
#[derive(Clone, Debug)]
pub struct Template {
    /// The timestamp's place.
    pub time: Blank,
    /// If set, the time is counted from the first sample, in units of this many ticks.
    pub ticks_per_unit: Option<f64>,
    /// Each column's place.
    pub columns: Vec<Blank>,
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
        samples.for_each(|timestamp, values| {
            if samples.first_index > 0 || !text.is_empty() {
                text.extend_from_slice(self.separator.as_bytes());
            }
            match self.ticks_per_unit {
                Some(ticks) => {
                    self.time.fill(&mut text, &(samples.elapsed(timestamp) / ticks).to_string());
                }
                None => self.time.fill(&mut text, digits.format(timestamp)),
            }
            for (blank, &value) in self.columns.iter().zip(values) {
                blank.fill(&mut text, digits.format(value));
            }
            text.extend_from_slice(self.end.as_bytes());
        });
        text
    }
}
