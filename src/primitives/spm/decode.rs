//! Cutting a stream of bytes into samples, and samples into values.

use std::sync::Arc;

use bytes::Bytes;

use super::plan::{Plan, Reading};
use super::{Error, Layout};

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
    /// A decoder for samples that have their time in the request `timestamp`.
    pub fn new(layout: &Layout, timestamp: usize, reading: Reading) -> Result<Self, Error> {
        Ok(Self {
            plan: Arc::new(Plan::new(layout, timestamp, reading)?),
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

    /// The counts and then the formulas, by one index, that needed an unusable value in any of
    /// the samples that have been read.
    pub fn gaps(&self) -> Vec<usize> {
        self.plan.gaps().collect()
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

    /// Calls `visit` with each sample's timestamp, counts and results of formulas.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(u64, &[u64], &[f64])) {
        let plan = &self.plan;
        plan.read(&self.data, |sample, values, results| {
            visit(plan.timestamp(sample), &values[..plan.counts], results);
        });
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
