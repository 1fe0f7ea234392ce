//! Samples of a streaming performance monitor: where each value sits, and reading them back.
//!
//! A line is 16 slots of 16 bits. A segment is pairs of lines, even then odd, and its even lines
//! form one lane and its odd lines another. A sample is the global segment, then one copy of the
//! engine segment for each engine.

mod decode;
mod formula;
mod plan;
mod records;
mod summary;
mod template;
#[cfg(test)]
mod tests;

pub use decode::{Decoder, Samples};
pub use formula::{Formula, Operator, Step};
pub use plan::{EMPTY, Reading};
pub use records::{Records, Shape, Target};
pub use summary::{Span, Total, Totals, Trend};
pub use template::{Blank, Template};

/// The slots in a line.
pub const LINE_SLOTS: usize = 16;
/// The bytes in a slot.
pub const SLOT_BYTES: usize = 2;
/// The most engines in a sample.
pub const MAX_ENGINES: usize = 256;
/// The most lines in a segment whose slots are given.
pub const MAX_LINES: usize = 256;
/// The most bytes of samples that records may come to.
pub const MAX_PACKED: usize = 1 << 30;

const SLOT_BITS: u32 = u16::BITS;

/// Why a layout or a decoder cannot be made.
#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum Error {
    /// A width that is not a whole number of slots, or too wide.
    #[error("a value has 16, 32, 48 or 64 bits, not {0}")]
    Width(u32),
    /// No engine, or too many.
    #[error("a sample has 1 to {MAX_ENGINES} engines")]
    Engines,
    /// An index past the last request.
    #[error("the layout has no request {0}")]
    NoSuchRequest(usize),
    /// An index past the last copy of a segment.
    #[error("request {request} has no engine {engine}")]
    NoSuchEngine {
        /// The request's index.
        request: usize,
        /// The engine's.
        engine: usize,
    },
    /// A segment that is too long.
    #[error("a segment has at most {MAX_LINES} lines")]
    Lines,
    /// A value that lies past the end of its segment.
    #[error("the segment has no slot {0}")]
    NoSuchSlot(usize),
    /// Steps that are not in postfix order.
    #[error("the steps of a formula must leave one result, and give each operator two")]
    Formula,
    /// Records that would fill too much memory.
    #[error("the records come to more than {MAX_PACKED} bytes of samples")]
    TooManySamples,
    /// Records that differ, and belong in the same place of the sample with this time.
    #[error("two records give one counter different values at the time {0}")]
    TwoValues(u64),
}

/// A part of a sample.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Segment {
    /// What the whole chip has once.
    Global,
    /// What each engine has.
    Engine,
}

/// Which lines of a segment a value goes into.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Lane {
    /// The first line of each pair.
    Even,
    /// The second line of each pair.
    Odd,
    /// Each in turn, starting with the lowest 16 bits in the even lane.
    Both,
}

/// A value that needs a place.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// Its segment.
    pub segment: Segment,
    /// Its lane.
    pub lane: Lane,
    /// Its width.
    pub bits: u32,
}

/// A value to read from each sample.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// The index of its request in the layout.
    pub request: usize,
    /// One engine, or the sum of all.
    pub engine: Option<usize>,
}

/// A slot of a sample.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Position(usize);

impl Position {
    /// The line, counted from the sample's start.
    pub fn line(self) -> usize {
        self.0 / LINE_SLOTS
    }

    /// The slot within that line.
    pub fn slot(self) -> usize {
        self.0 % LINE_SLOTS
    }

    /// The offset in bytes from the sample's start.
    pub fn offset(self) -> usize {
        self.0 * SLOT_BYTES
    }
}

/// A request that has its place.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its segment.
    pub segment: Segment,
    /// Its slots, counted from the segment's start, lowest bits first.
    pub slots: Vec<usize>,
}

/// The places of some requests, which are known by their indices.
#[derive(Clone, Debug)]
pub struct Layout {
    fields: Vec<Field>,
    global_slots: usize,
    engine_slots: usize,
    engines: usize,
}

impl Layout {
    /// Gives each request in turn the next free slots of its lane.
    pub fn place(requests: &[Request], engines: usize) -> Result<Self, Error> {
        if !(1..=MAX_ENGINES).contains(&engines) {
            return Err(Error::Engines);
        }
        let mut filled = [[0; 2]; 2];
        let mut place = |&Request { segment, lane, bits }| {
            if !matches!(bits, 16 | 32 | 48 | 64) {
                return Err(Error::Width(bits));
            }
            let slots = (0..(bits / SLOT_BITS) as usize).map(|part| {
                let parity = match lane {
                    Lane::Even => 0,
                    Lane::Odd => 1,
                    Lane::Both => part % 2,
                };
                let count = &mut filled[segment as usize][parity];
                let (pair, slot) = (*count / LINE_SLOTS, *count % LINE_SLOTS);
                *count += 1;
                (2 * pair + parity) * LINE_SLOTS + slot
            });
            Ok(Field { segment, slots: slots.collect() })
        };
        let fields = requests.iter().map(&mut place).collect::<Result<_, _>>()?;
        let [global_slots, engine_slots] =
            filled.map(|[even, odd]| 2 * even.max(odd).next_multiple_of(LINE_SLOTS));
        Ok(Self { fields, global_slots, engine_slots, engines })
    }

    /// The layout of requests that have their places, in segments of so many lines.
    pub fn of(
        fields: Vec<Field>,
        global_lines: usize,
        engine_lines: usize,
        engines: usize,
    ) -> Result<Self, Error> {
        if !(1..=MAX_ENGINES).contains(&engines) {
            return Err(Error::Engines);
        }
        if global_lines.max(engine_lines) > MAX_LINES {
            return Err(Error::Lines);
        }
        let [global_slots, engine_slots] = [global_lines, engine_lines].map(|n| n * LINE_SLOTS);
        for Field { segment, slots } in &fields {
            if !(1..=4).contains(&slots.len()) {
                return Err(Error::Width((slots.len() as u32).saturating_mul(SLOT_BITS)));
            }
            let end = [global_slots, engine_slots][*segment as usize];
            if let Some(&slot) = slots.iter().find(|&&slot| slot >= end) {
                return Err(Error::NoSuchSlot(slot));
            }
        }
        Ok(Self { fields, global_slots, engine_slots, engines })
    }

    /// The size of a sample, in bytes.
    pub fn sample_size(&self) -> usize {
        (self.global_slots + self.engines * self.engine_slots) * SLOT_BYTES
    }

    /// For each line of one copy of a segment, the request in each slot that is in use.
    pub fn lines(&self, segment: Segment) -> Vec<Vec<usize>> {
        let slots = match segment {
            Segment::Global => self.global_slots,
            Segment::Engine => self.engine_slots,
        };
        let mut requests = vec![None; slots];
        let fields = self.fields.iter().enumerate().filter(|(_, field)| field.segment == segment);
        for (request, field) in fields {
            field.slots.iter().for_each(|&slot| requests[slot] = Some(request));
        }
        requests.chunks(LINE_SLOTS).map(|line| line.iter().flatten().copied().collect()).collect()
    }

    /// Where a request sits for one engine, lowest bits first. A global one has only engine 0.
    pub fn positions(&self, request: usize, engine: usize) -> Result<Vec<Position>, Error> {
        let field = self.field(request)?;
        let start = match field.segment {
            Segment::Global if engine == 0 => 0,
            Segment::Engine if engine < self.engines => {
                self.global_slots + engine * self.engine_slots
            }
            _ => return Err(Error::NoSuchEngine { request, engine }),
        };
        Ok(field.slots.iter().map(|slot| Position(start + slot)).collect())
    }

    fn field(&self, request: usize) -> Result<&Field, Error> {
        self.fields.get(request).ok_or(Error::NoSuchRequest(request))
    }
}
