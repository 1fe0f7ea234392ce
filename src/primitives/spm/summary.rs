//! What can be kept of any number of samples in a fixed amount of memory.

use std::sync::Arc;

use super::plan::{EMPTY, Plan, slots_of};
use super::{Decoder, LINE_SLOTS, SLOT_BYTES, Samples};

/// What a count or a formula comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total<T> {
    /// A count's sum, or a formula's result for the sums of its inputs.
    pub whole: T,
    /// The number of samples in which it is not empty.
    pub samples: u64,
    /// Its mean in those, or NaN.
    pub mean: f64,
}

/// The totals of each count and formula.
#[derive(Clone, Debug)]
pub struct Totals {
    plan: Arc<Plan>,
    /// Each slot's sum over the samples that were added in bulk, and the number of those.
    slots: Vec<u64>,
    in_bulk: u64,
    /// Each source's sum over the other samples.
    sums: Vec<u64>,
    /// For each count and then each formula, the number of other samples that have it.
    samples: Vec<u64>,
    /// The sum of each formula's results.
    results: Vec<f64>,
}

impl Totals {
    /// So many samples of a usual size stay in the first-level cache while each line is summed.
    const BATCH: usize = 32;

    /// Zero for all that the decoder gives.
    pub fn new(decoder: &Decoder) -> Self {
        let plan = decoder.plan.clone();
        Self {
            slots: vec![0; plan.sample_size / SLOT_BYTES],
            in_bulk: 0,
            sums: vec![0; plan.sources()],
            samples: vec![0; plan.counts + plan.formulas.len()],
            results: vec![0.0; plan.formulas.len()],
            plan,
        }
    }

    /// Adds samples from that decoder.
    pub fn add(&mut self, samples: &Samples) {
        let size = self.plan.sample_size;
        if !self.plan.formulas.is_empty() {
            return self.add_each(&samples.data);
        }
        // The sums of this many 16-bit values fit in 32 bits.
        for run in samples.data.chunks(size << u16::BITS) {
            let mut sums = vec![0; size / SLOT_BYTES];
            if self.sum_slots(run, &mut sums) {
                self.slots.iter_mut().zip(sums).for_each(|(total, sum)| *total += u64::from(sum));
                self.in_bulk += (run.len() / size) as u64;
            } else {
                self.add_each(run);
            }
        }
    }

    /// Sums every slot, wanted or not, which vectorises. Gives up if a value may be unusable.
    fn sum_slots(&self, samples: &[u8], sums: &mut [u32]) -> bool {
        let mut marks = vec![0; sums.len()];
        let width = sums.len() / LINE_SLOTS;
        slots_of(samples).as_chunks().0.chunks(Self::BATCH * width).all(|lines| {
            let places = sums.as_chunks_mut().0.iter_mut().zip(marks.as_chunks_mut().0);
            for (line, (sums, marks)) in places.enumerate() {
                sum_line(lines, line, width, sums, marks);
            }
            marks.iter().zip(&self.plan.watched).fold(0, |any, (mark, mask)| any | mark & mask) == 0
        })
    }

    fn add_each(&mut self, samples: &[u8]) {
        let Self { plan, sums, samples: usable, results: result_sums, .. } = self;
        plan.read(samples, |_, values, results| {
            for (count, &value) in values[..plan.counts].iter().enumerate() {
                if value != EMPTY {
                    sums[count] = sums[count].wrapping_add(value);
                    usable[count] += 1;
                }
            }
            for (index, (_, inputs)) in plan.formulas.iter().enumerate() {
                // All of a formula's inputs must come from the same samples.
                if !values[inputs.clone()].contains(&EMPTY) {
                    inputs.clone().for_each(|at| sums[at] = sums[at].wrapping_add(values[at]));
                }
                if !results[index].is_nan() {
                    result_sums[index] += results[index];
                    usable[plan.counts + index] += 1;
                }
            }
        });
    }

    /// Each count's total so far.
    pub fn counts(&self) -> Vec<Total<u64>> {
        let total = |(count, in_bulk): (usize, u64)| {
            let whole = in_bulk.wrapping_add(self.sums[count]);
            let samples = self.in_bulk + self.samples[count];
            Total { whole, samples, mean: whole as f64 / samples as f64 }
        };
        self.plan.totals(&self.slots).enumerate().map(total).collect()
    }

    /// Each formula's total so far.
    pub fn formulas(&self) -> Vec<Total<f64>> {
        let formulas = self.plan.formulas.iter().zip(&self.results);
        let all = formulas.zip(&self.samples[self.plan.counts..]);
        all.map(|(((formula, inputs), sum), &samples)| Total {
            whole: formula.apply(&self.sums[inputs.clone()], &mut Vec::new()),
            samples,
            mean: sum / samples as f64,
        })
        .collect()
    }
}

/// Adds one line of each sample to `sums`, and sets the `marks` of its slots that are all ones.
#[inline(never)]
fn sum_line(
    lines: &[[[u8; SLOT_BYTES]; LINE_SLOTS]],
    line: usize,
    width: usize,
    sums: &mut [u32; LINE_SLOTS],
    marks: &mut [u16; LINE_SLOTS],
) {
    let (mut new_sums, mut new_marks) = (*sums, *marks);
    for slots in lines[line..].iter().step_by(width) {
        for (index, &slot) in slots.iter().enumerate() {
            let value = u16::from_le_bytes(slot);
            new_sums[index] += u32::from(value);
            new_marks[index] |= if value == u16::MAX { u16::MAX } else { 0 };
        }
    }
    (*sums, *marks) = (new_sums, new_marks);
}

/// Neighbouring samples, summarised. It has the counts and then the formulas, by one index.
#[derive(Clone, Debug)]
pub struct Span {
    samples: u64,
    /// The ticks from the stream's first sample to this span's first.
    pub start: f64,
    least: Vec<f64>,
    greatest: Vec<f64>,
    sums: Vec<f64>,
    usable: Vec<f64>,
}

impl Span {
    fn new(start: f64, columns: usize) -> Self {
        let [least, greatest, sums, usable] =
            [f64::INFINITY, f64::NEG_INFINITY, 0.0, 0.0].map(|value| vec![value; columns]);
        Self { samples: 0, start, least, greatest, sums, usable }
    }

    /// The number of counts and formulas.
    pub fn columns(&self) -> usize {
        self.sums.len()
    }

    /// A column's least, mean and greatest value, unless it is empty throughout.
    pub fn range(&self, column: usize) -> Option<[f64; 3]> {
        let mean = self.sums[column] / self.usable[column];
        (self.usable[column] > 0.0).then(|| [self.least[column], mean, self.greatest[column]])
    }

    /// An empty value is NaN, for which no comparison holds.
    #[inline]
    fn add(&mut self, values: &[f64]) {
        self.samples += 1;
        combine(&mut self.least, values, |own, new| if new < own { new } else { own });
        combine(&mut self.greatest, values, |own, new| if new > own { new } else { own });
        combine(&mut self.sums, values, |own, new| own + if new.is_nan() { 0.0 } else { new });
        combine(&mut self.usable, values, |own, new| own + if new.is_nan() { 0.0 } else { 1.0 });
    }

    fn merged(mut self, next: &Self) -> Self {
        self.samples += next.samples;
        combine(&mut self.least, &next.least, f64::min);
        combine(&mut self.greatest, &next.greatest, f64::max);
        combine(&mut self.sums, &next.sums, |own, new| own + new);
        combine(&mut self.usable, &next.usable, |own, new| own + new);
        self
    }
}

#[inline]
fn combine(own: &mut [f64], new: &[f64], both: impl Fn(f64, f64) -> f64) {
    own.iter_mut().zip(new).for_each(|(own, &new)| *own = both(*own, new));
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
        let mut values = Vec::new();
        samples.for_each(|timestamp, counts, results| {
            let real = |&count: &u64| if count == EMPTY { f64::NAN } else { count as i64 as f64 };
            values.clear();
            values.extend(counts.iter().map(real));
            values.extend_from_slice(results);
            match self.spans.last_mut() {
                Some(last) if last.samples < self.samples_per_span => last.add(&values),
                _ => self.begin_span(samples.elapsed(timestamp), &values),
            }
        });
    }

    fn begin_span(&mut self, start: f64, values: &[f64]) {
        if self.spans.len() == self.capacity {
            let pairs = self.spans.as_chunks().0.iter();
            self.spans = pairs.map(|[first, second]| first.clone().merged(second)).collect();
            self.samples_per_span *= 2;
        }
        let mut span = Span::new(start, values.len());
        span.add(values);
        self.spans.push(span);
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
