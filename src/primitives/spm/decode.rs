//! Cutting a stream of bytes into samples, and samples into values.

use std::sync::Arc;

use bytes::Bytes;

use super::{Error, Layout, SLOT_BITS, SLOT_BYTES, Segment};

/// A value to read from each sample.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// The index of its request in the layout.
    pub request: usize,
    /// One engine, or the sum of all.
    pub engine: Option<usize>,
}

/// Where a column's 16-bit parts are, lowest first.
#[derive(Debug)]
enum Source {
    /// Slots of the sample.
    Slots(Vec<usize>),
    /// Slots of the engine segment, summed over its copies.
    Sum(Vec<usize>),
}

/// How to read the columns of a layout.
#[derive(Debug)]
pub(super) struct Plan {
    pub sample_size: usize,
    global_slots: usize,
    engine_slots: usize,
    timestamp: Vec<usize>,
    columns: Vec<Source>,
}

impl Plan {
    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    fn timestamp(&self, sample: &[u8]) -> u64 {
        let slots = slots_of(sample);
        join(&self.timestamp, |slot| u16::from_le_bytes(slots[slot]).into())
    }

    /// Each column's value, given each slot's. The slots may be totals of many samples.
    pub fn values(&self, slots: &[u64]) -> impl Iterator<Item = u64> {
        let copies =
            move |slot| slots[self.global_slots + slot..].iter().step_by(self.engine_slots);
        self.columns.iter().map(move |source| match source {
            Source::Slots(parts) => join(parts, |slot| slots[slot]),
            Source::Sum(parts) => join(parts, |slot| copies(slot).sum()),
        })
    }

    /// As [`Self::values`], for one sample. Adding whole segments into `sums` takes a few vector
    /// instructions, where adding each column's copies would take hundreds of loads.
    fn read(&self, sample: &[u8], sums: &mut [u32], values: &mut [u64]) {
        let slots = slots_of(sample);
        if !sums.is_empty() {
            sums.fill(0);
            slots[self.global_slots..].chunks_exact(sums.len()).for_each(|copy| add(sums, copy));
        }
        for (value, source) in values.iter_mut().zip(&self.columns) {
            *value = match source {
                Source::Slots(parts) => join(parts, |slot| u16::from_le_bytes(slots[slot]).into()),
                Source::Sum(parts) => join(parts, |slot| sums[slot].into()),
            };
        }
    }
}

pub(super) fn slots_of(bytes: &[u8]) -> &[[u8; SLOT_BYTES]] {
    bytes.as_chunks().0
}

/// Adds each slot to its sum.
#[inline]
pub(super) fn add(sums: &mut [u32], slots: &[[u8; SLOT_BYTES]]) {
    sums.iter_mut().zip(slots).for_each(|(sum, &slot)| *sum += u32::from(u16::from_le_bytes(slot)));
}

/// The number whose parts are in these slots. A part that is a sum carries into the next.
#[inline]
fn join(parts: &[usize], slot: impl Fn(usize) -> u64) -> u64 {
    parts.iter().rfold(0, |high, &part| (high << SLOT_BITS).wrapping_add(slot(part)))
}

/// Turns bytes, in pieces of any size, into whole samples.
#[derive(Clone, Debug)]
pub struct Decoder {
    pub(super) plan: Arc<Plan>,
    pending: Bytes,
    count: u64,
    first_timestamp: Option<u64>,
    last_timestamp: u64,
    first_reversal: Option<u64>,
}

impl Decoder {
    /// A decoder of `columns`, for samples that have their time in the request `timestamp`.
    pub fn new(layout: &Layout, timestamp: usize, columns: &[Column]) -> Result<Self, Error> {
        let slots = |request, engine| {
            Ok(layout.positions(request, engine)?.iter().map(|position| position.0).collect())
        };
        let source = |&Column { request, engine }| {
            let field = layout.field(request)?;
            match (field.segment, engine) {
                (Segment::Engine, None) => Ok(Source::Sum(field.slots.clone())),
                _ => slots(request, engine.unwrap_or(0)).map(Source::Slots),
            }
        };
        let plan = Plan {
            sample_size: layout.sample_size(),
            global_slots: layout.global_slots,
            engine_slots: layout.engine_slots,
            timestamp: slots(timestamp, 0)?,
            columns: columns.iter().map(source).collect::<Result<_, _>>()?,
        };
        Ok(Self {
            plan: Arc::new(plan),
            pending: Bytes::new(),
            count: 0,
            first_timestamp: None,
            last_timestamp: 0,
            first_reversal: None,
        })
    }

    /// The samples that `bytes` completes. What is left over waits for the next call, at the cost
    /// of a copy.
    pub fn feed(&mut self, bytes: Bytes) -> Samples {
        let size = self.plan.sample_size;
        let mut data: Bytes = match self.pending.is_empty() {
            true => bytes,
            false => [&self.pending[..], &bytes].concat().into(),
        };
        self.pending = data.split_off(data.len() - data.len() % size);
        let first_index = self.count;
        for sample in data.chunks_exact(size) {
            let timestamp = self.plan.timestamp(sample);
            self.first_timestamp.get_or_insert(timestamp);
            if timestamp < self.last_timestamp {
                self.first_reversal.get_or_insert(self.count);
            }
            self.last_timestamp = timestamp;
            self.count += 1;
        }
        let origin = self.first_timestamp.unwrap_or_default();
        Samples { plan: self.plan.clone(), data, first_index, origin }
    }

    /// The number of whole samples so far.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The number of bytes after the last whole sample.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// The index of the first sample that is older than the one before it.
    pub fn first_reversal(&self) -> Option<u64> {
        self.first_reversal
    }
}

/// A run of whole samples.
#[derive(Clone, Debug)]
pub struct Samples {
    pub(super) plan: Arc<Plan>,
    pub(super) data: Bytes,
    /// How many samples the decoder gave before these.
    pub(super) first_index: u64,
    /// The timestamp of the decoder's first sample.
    origin: u64,
}

impl Samples {
    /// The number of samples.
    pub fn len(&self) -> usize {
        self.data.len() / self.plan.sample_size
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    /// Calls `visit` with each sample's timestamp and columns.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(u64, &[u64])) {
        let plan = &self.plan;
        let has_sums = plan.columns.iter().any(|source| matches!(source, Source::Sum(_)));
        let mut sums = vec![0; if has_sums { plan.engine_slots } else { 0 }];
        let mut values = vec![0; plan.columns()];
        for sample in self.data.chunks_exact(plan.sample_size) {
            plan.read(sample, &mut sums, &mut values);
            visit(plan.timestamp(sample), &values);
        }
    }

    /// The ticks from the decoder's first sample to `timestamp`.
    pub(super) fn elapsed(&self, timestamp: u64) -> f64 {
        timestamp.wrapping_sub(self.origin) as i64 as f64
    }

    /// The samples in runs of at most `count`.
    pub(super) fn split(&self, count: usize) -> Vec<Self> {
        let runs = self.data.chunks(count * self.plan.sample_size).enumerate();
        runs.map(|(index, run)| Self {
            data: self.data.slice_ref(run),
            first_index: self.first_index + (index * count) as u64,
            ..self.clone()
        })
        .collect()
    }
}
