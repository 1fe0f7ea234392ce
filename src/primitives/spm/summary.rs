//! What can be kept of any number of samples in a fixed amount of memory.

use std::sync::Arc;

use super::decode::{Plan, add, slots_of};
use super::{Decoder, SLOT_BYTES, Samples};

/// Each column's sum.
#[derive(Clone, Debug)]
pub struct Totals {
    plan: Arc<Plan>,
    slots: Vec<u64>,
}

impl Totals {
    /// This many 16-bit values cannot overflow a 32-bit sum.
    const BATCH: usize = 1 << 16;

    /// Zero for each of the decoder's columns.
    pub fn new(decoder: &Decoder) -> Self {
        Self { plan: decoder.plan.clone(), slots: vec![0; decoder.plan.sample_size / SLOT_BYTES] }
    }

    /// Adds samples from that decoder. Every slot is summed, wanted or not, which vectorises.
    pub fn add(&mut self, samples: &Samples) {
        let width = self.slots.len();
        for batch in slots_of(&samples.data).chunks(Self::BATCH * width) {
            let mut sums = vec![0; width];
            batch.chunks_exact(width).for_each(|sample| add(&mut sums, sample));
            self.slots.iter_mut().zip(sums).for_each(|(total, sum)| *total += u64::from(sum));
        }
    }

    /// The sums so far.
    pub fn values(&self) -> Vec<u64> {
        self.plan.values(&self.slots).collect()
    }
}

/// Neighbouring samples, summarised.
#[derive(Clone, Debug)]
pub struct Span {
    samples: u64,
    /// The ticks from the stream's first sample to this span's first.
    pub start: f64,
    /// Each column's least value.
    pub least: Vec<u64>,
    /// Each column's greatest value.
    pub greatest: Vec<u64>,
    sums: Vec<u64>,
}

impl Span {
    /// A column's mean.
    pub fn mean(&self, column: usize) -> f64 {
        self.sums[column] as f64 / self.samples as f64
    }

    #[inline]
    fn extend(&mut self, samples: u64, least: &[u64], greatest: &[u64], sums: &[u64]) {
        self.samples += samples;
        self.least.iter_mut().zip(least).for_each(|(own, &new)| *own = new.min(*own));
        self.greatest.iter_mut().zip(greatest).for_each(|(own, &new)| *own = new.max(*own));
        self.sums.iter_mut().zip(sums).for_each(|(own, &new)| *own = own.wrapping_add(new));
    }
}

/// The columns over time, in a bounded number of spans. When they run out, neighbours merge.
#[derive(Clone, Debug)]
pub struct Trend {
    capacity: usize,
    samples_per_span: u64,
    spans: Vec<Span>,
}

impl Trend {
    /// A trend of at most `capacity` spans, rounded up to an even number.
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity: capacity.max(1).next_multiple_of(2),
            samples_per_span: 1,
            spans: Vec::new(),
        }
    }

    /// Adds the next samples.
    pub fn add(&mut self, samples: &Samples) {
        samples.for_each(|timestamp, values| match self.spans.last_mut() {
            Some(last) if last.samples < self.samples_per_span => {
                last.extend(1, values, values, values);
            }
            _ => self.begin_span(samples.elapsed(timestamp), values),
        });
    }

    fn begin_span(&mut self, start: f64, values: &[u64]) {
        if self.spans.len() == self.capacity {
            let merged = self.spans.as_chunks().0.iter().map(|[first, second]| {
                let mut both = first.clone();
                both.extend(second.samples, &second.least, &second.greatest, &second.sums);
                both
            });
            self.spans = merged.collect();
            self.samples_per_span *= 2;
        }
        let [least, greatest, sums] = [values; 3].map(Vec::from);
        self.spans.push(Span { samples: 1, start, least, greatest, sums });
    }

    /// The spans, in the order of their samples.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The number of samples in each span but the last.
    pub fn samples_per_span(&self) -> u64 {
        self.samples_per_span
    }
}
