//! What to read from each sample, and reading it.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Column, Error, Formula, Layout, SLOT_BITS, SLOT_BYTES, Segment};

/// Stands for a count that a sample lacks. For a formula's result, NaN does.
pub const EMPTY: u64 = u64::MAX;

/// What a decoder gives for each sample.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The counts, each the sum of some values.
    pub counts: Vec<Vec<Column>>,
    /// The results that follow them.
    pub formulas: Vec<Formula>,
    /// Whether only the lowest slot of each value is read.
    pub low_only: bool,
    /// Whether a value that is all ones is unusable. Whatever needs it is then empty.
    pub marks_gaps: bool,
}

/// Where a count's 16-bit parts are, lowest first.
#[derive(Debug)]
enum Source {
    /// Slots of the sample.
    Slots(Vec<usize>),
    /// Slots of the engine segment, summed over its copies.
    Sum(Vec<usize>),
    /// The sum of others.
    Several(Vec<Source>),
}

impl Source {
    /// The count, given the value of a slot, and of a slot of the engine segment over its copies.
    #[inline]
    fn value(&self, slot: &impl Fn(usize) -> u64, sum: &impl Fn(usize) -> u64) -> u64 {
        match self {
            Self::Slots(parts) => join(parts, slot),
            Self::Sum(parts) => join(parts, sum),
            Self::Several(sources) => Self::total(sources, slot, sum),
        }
    }

    #[inline(never)]
    fn total(sources: &[Self], slot: &impl Fn(usize) -> u64, sum: &impl Fn(usize) -> u64) -> u64 {
        sources.iter().fold(0, |total, source| total.wrapping_add(source.value(slot, sum)))
    }
}

/// How to read samples of a layout.
#[derive(Debug)]
pub(super) struct Plan {
    pub sample_size: usize,
    global_slots: usize,
    engine_slots: usize,
    timestamp: Vec<usize>,
    /// The counts, then the inputs of each formula.
    sources: Vec<Source>,
    pub counts: usize,
    /// Each formula, with the sources that are its inputs.
    pub formulas: Vec<(Formula, Range<usize>)>,
    /// If gaps are marked, all ones for each slot that holds the lowest part of a value.
    pub watched: Vec<u16>,
    /// If gaps are marked, the slots of each value in each source.
    values: Vec<Vec<Vec<usize>>>,
    /// Whether each source has been found empty.
    was_empty: Vec<AtomicBool>,
}

impl Plan {
    pub fn new(layout: &Layout, timestamp: usize, reading: Reading) -> Result<Self, Error> {
        let slots = |request, engine| -> Result<Vec<usize>, Error> {
            Ok(layout.positions(request, engine)?.iter().map(|position| position.0).collect())
        };
        let parts =
            |slots: &[usize]| slots[..if reading.low_only { 1 } else { slots.len() }].into();
        let (counts, mut columns, mut formulas) = (reading.counts.len(), reading.counts, vec![]);
        for formula in reading.formulas {
            let first = columns.len();
            columns.extend(formula.inputs().map(|input| vec![input]));
            formulas.push((formula, first..columns.len()));
        }

        let (mut sources, mut values) = (vec![], vec![]);
        for terms in &columns {
            let (mut several, mut copies) = (vec![], vec![]);
            for &Column { request, engine } in terms {
                let field = layout.field(request)?;
                let engines = if field.segment == Segment::Engine && engine.is_none() {
                    several.push(Source::Sum(parts(&field.slots)));
                    0..layout.engines
                } else {
                    let engine = engine.unwrap_or(0);
                    several.push(Source::Slots(parts(&slots(request, engine)?)));
                    engine..engine + 1
                };
                for engine in engines.filter(|_| reading.marks_gaps) {
                    copies.push(parts(&slots(request, engine)?));
                }
            }
            sources.push(if several.len() == 1 {
                several.remove(0)
            } else {
                Source::Several(several)
            });
            values.push(copies);
        }

        let sample_size = layout.sample_size();
        let mut watched = vec![0; if reading.marks_gaps { sample_size / SLOT_BYTES } else { 0 }];
        values.iter().flatten().for_each(|parts: &Vec<usize>| watched[parts[0]] = u16::MAX);
        Ok(Self {
            sample_size,
            global_slots: layout.global_slots,
            engine_slots: layout.engine_slots,
            timestamp: slots(timestamp, 0)?,
            was_empty: sources.iter().map(|_| AtomicBool::new(false)).collect(),
            sources,
            counts,
            formulas,
            watched,
            values,
        })
    }

    /// The number of counts and of formulas' inputs.
    pub fn sources(&self) -> usize {
        self.sources.len()
    }

    pub fn timestamp(&self, sample: &[u8]) -> u64 {
        let slots = slots_of(sample);
        join(&self.timestamp, |slot| u16::from_le_bytes(slots[slot]).into())
    }

    /// The counts and then the formulas, by one index, that have met an unusable value.
    pub fn gaps(&self) -> impl Iterator<Item = usize> {
        let counts = (0..self.counts).map(|count| count..count + 1);
        let inputs = counts.chain(self.formulas.iter().map(|(_, inputs)| inputs.clone()));
        let was_empty = |source: usize| self.was_empty[source].load(Ordering::Relaxed);
        inputs.enumerate().filter_map(move |(index, mut all)| all.any(was_empty).then_some(index))
    }

    /// Each count, given each slot's total over many samples.
    pub fn totals(&self, slots: &[u64]) -> impl Iterator<Item = u64> {
        let sum =
            move |slot| slots[self.global_slots + slot..].iter().step_by(self.engine_slots).sum();
        self.sources[..self.counts]
            .iter()
            .map(move |source| source.value(&|slot| slots[slot], &sum))
    }

    /// Calls `visit` with each sample, the value of each source, and the result of each formula.
    #[inline]
    pub fn read(&self, samples: &[u8], mut visit: impl FnMut(&[u8], &[u64], &[f64])) {
        let has_sums = self.sources.iter().any(|source| !matches!(source, Source::Slots(_)));
        let mut sums = vec![0_u32; if has_sums { self.engine_slots } else { 0 }];
        let mut values = vec![0; self.sources.len()];
        let (mut results, mut stack) = (vec![0.0; self.formulas.len()], Vec::new());
        for sample in samples.chunks_exact(self.sample_size) {
            let slots = slots_of(sample);
            // Adding whole segments takes a few vector instructions, where adding each count's
            // copies would take hundreds of loads.
            if !sums.is_empty() {
                sums.fill(0);
                for copy in slots[self.global_slots..].chunks_exact(self.engine_slots) {
                    let pairs = sums.iter_mut().zip(copy);
                    pairs.for_each(|(sum, &slot)| *sum += u32::from(u16::from_le_bytes(slot)));
                }
            }
            let slot = |slot: usize| u16::from_le_bytes(slots[slot]).into();
            for (value, source) in values.iter_mut().zip(&self.sources) {
                *value = source.value(&slot, &|slot| sums[slot].into());
            }
            let is_marked = |(&slot, mask)| u16::from_le_bytes(slot) & mask == u16::MAX;
            if slots.iter().zip(&self.watched).fold(false, |any, pair| any | is_marked(pair)) {
                self.empty_unusable(slots, &mut values);
            }
            for (result, (formula, inputs)) in results.iter_mut().zip(&self.formulas) {
                let inputs = &values[inputs.clone()];
                let is_empty = inputs.contains(&EMPTY);
                *result = if is_empty { f64::NAN } else { formula.apply(inputs, &mut stack) };
            }
            visit(sample, &values, &results);
        }
    }

    #[cold]
    fn empty_unusable(&self, slots: &[[u8; SLOT_BYTES]], values: &mut [u64]) {
        let is_unusable = |parts: &Vec<usize>| parts.iter().all(|&part| slots[part] == [0xff; 2]);
        for (source, value) in values.iter_mut().enumerate() {
            if self.values[source].iter().any(is_unusable) {
                *value = EMPTY;
                self.was_empty[source].store(true, Ordering::Relaxed);
            }
        }
    }
}

pub(super) fn slots_of(bytes: &[u8]) -> &[[u8; SLOT_BYTES]] {
    bytes.as_chunks().0
}

/// The number whose parts are in these slots. A part that is a sum carries into the next.
#[inline]
fn join(parts: &[usize], slot: impl Fn(usize) -> u64) -> u64 {
    parts.iter().rfold(0, |high, &part| (high << SLOT_BITS).wrapping_add(slot(part)))
}
