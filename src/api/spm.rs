use std::sync::Arc;

use bytes::Bytes;
use rhai::plugin::*;
use rhai::{Array, Map};

use super::convert::{Fields, or_unit, to_array, to_map};
use super::{ScriptResult, session};
use crate::primitives::spm::{self, Blank, Column, Lane, Request, Segment};

/// The widest that a template pads a number.
const MAX_WIDTH: i64 = 1 << 10;

impl From<spm::Error> for Box<EvalAltResult> {
    fn from(error: spm::Error) -> Self {
        error.to_string().into()
    }
}

fn to_segment(name: &str) -> ScriptResult<Segment> {
    match name {
        "global" => Ok(Segment::Global),
        "engine" => Ok(Segment::Engine),
        _ => Err(format!("a segment is \"global\" or \"engine\", not {name:?}").into()),
    }
}

fn to_request(mut request: Fields) -> ScriptResult<Request> {
    let lane = match request.required::<ImmutableString>("lane")?.as_str() {
        "even" => Lane::Even,
        "odd" => Lane::Odd,
        "both" => Lane::Both,
        name => return Err(format!("a lane is \"even\", \"odd\" or \"both\", not {name:?}").into()),
    };
    let segment = to_segment(&request.required::<ImmutableString>("segment")?)?;
    Ok(Request { segment, lane, bits: request.narrow("bits")? })
}

fn to_column(mut column: Fields) -> ScriptResult<Column> {
    let engine = column.take::<i64>("engine")?.map(|engine| engine as usize);
    Ok(Column { request: column.required::<i64>("request")? as usize, engine })
}

fn to_blank(mut blank: Fields) -> ScriptResult<Blank> {
    let width = blank.or_default::<i64>("width")?.clamp(0, MAX_WIDTH) as usize;
    Ok(Blank { before: blank.required("before")?, width })
}

fn integers(values: impl IntoIterator<Item = u64>) -> Array {
    to_array(values.into_iter().map(|value| value as i64))
}

/// Samples of a streaming performance monitor. A line is 16 slots of 16 bits, and a segment is
/// pairs of an even and an odd line. A sample is the global segment, then one for each engine.
/// > let placed = spm::place([#{ segment: "global", lane: "even", bits: 64 }, #{ segment: "global", lane: "even", bits: 16 }], 1);
/// > let decoder = placed.decoder(0, [#{ request: 1 }]);
/// > let samples = decoder.feed(bytes::integers(8, [100, 7, 0, 0, 0, 0, 0, 0]));
/// > let totals = decoder.totals(); totals.add(samples); totals.sums // => [7]
/// > let trend = spm::trend(600); trend.add(samples);
#[export_module(manifest)]
pub mod module {
    pub type SampleLayout = Arc<spm::Layout>;
    pub type Decoder = spm::Decoder;
    pub type Samples = spm::Samples;
    pub type Template = Arc<spm::Template>;
    pub type Totals = spm::Totals;
    pub type Trend = spm::Trend;

    /// The most engines in a sample.
    pub const MAX_ENGINES: i64 = spm::MAX_ENGINES as i64;

    /// Gives each request in turn the next free slots of its lane. A request is a map of `segment`
    /// ("global" or "engine"), `lane` ("even", "odd", or "both" for each in turn) and `bits`.
    #[rhai_fn(return_raw)]
    pub fn place(requests: Array, engines: i64) -> ScriptResult<SampleLayout> {
        let requests = Fields::convert(requests, to_request)?;
        Ok(Arc::new(spm::Layout::place(&requests, engines as usize)?))
    }

    /// The size of a sample, in bytes.
    /// > [placed.sample_size, placed.lines("global")[0]] // => [64, [0, 0, 0, 0, 1]]
    #[rhai_fn(get = "sample_size", pure)]
    pub fn sample_size(layout: &mut SampleLayout) -> i64 {
        layout.sample_size() as i64
    }

    /// For each line of a segment, the index of the request in each slot that is in use.
    #[rhai_fn(global, pure, return_raw)]
    pub fn lines(layout: &mut SampleLayout, segment: &str) -> ScriptResult<Array> {
        let line = |line: Vec<usize>| to_array(line.into_iter().map(|request| request as i64));
        Ok(to_array(spm::Layout::lines(layout, to_segment(segment)?).into_iter().map(line)))
    }

    /// The `line`, `slot` and byte `offset` in the sample of each 16 bits of a request, lowest
    /// first. A global request has only engine 0.
    /// > placed.positions(1, 0) // => [#{ line: 0, slot: 4, offset: 8 }]
    #[rhai_fn(global, pure, return_raw)]
    pub fn positions(layout: &mut SampleLayout, request: i64, engine: i64) -> ScriptResult<Array> {
        let map = |at: spm::Position| {
            let fields = [("line", at.line()), ("slot", at.slot()), ("offset", at.offset())];
            to_map(fields.map(|(key, value)| (key, (value as i64).into())))
        };
        Ok(to_array(layout.positions(request as usize, engine as usize)?.into_iter().map(map)))
    }

    /// A decoder for samples whose time is the request `timestamp`. A column is a map of `request`
    /// and `engine`; without an engine, it is the sum of all.
    #[rhai_fn(global, pure, return_raw)]
    pub fn decoder(
        layout: &mut SampleLayout,
        timestamp: i64,
        columns: Array,
    ) -> ScriptResult<Decoder> {
        let columns = Fields::convert(columns, to_column)?;
        Ok(Decoder::new(layout, timestamp as usize, &columns)?)
    }

    /// The samples that these bytes complete. What is left over waits for the next call.
    #[rhai_fn(global)]
    pub fn feed(decoder: &mut Decoder, bytes: Bytes) -> Samples {
        decoder.feed(bytes)
    }

    /// The number of whole samples so far.
    #[rhai_fn(get = "count", pure)]
    pub fn count(decoder: &mut Decoder) -> i64 {
        decoder.count() as i64
    }

    /// The number of bytes after the last whole sample.
    #[rhai_fn(get = "pending", pure)]
    pub fn pending(decoder: &mut Decoder) -> i64 {
        decoder.pending() as i64
    }

    /// The index of the first sample that is older than the one before it, or `()`.
    #[rhai_fn(get = "first_reversal", pure)]
    pub fn first_reversal(decoder: &mut Decoder) -> Dynamic {
        or_unit(decoder.first_reversal().map(|index| index as i64))
    }

    /// An array for each sample: its timestamp, then its columns.
    /// > [samples.rows(), decoder.count, decoder.pending, decoder.first_reversal] // => [[[100, 7]], 1, 0, ()]
    #[rhai_fn(global, pure)]
    pub fn rows(samples: &mut Samples) -> Array {
        let mut rows = Array::new();
        samples.for_each(|time, values| rows.push(integers([&[time], values].concat()).into()));
        rows
    }

    /// The text around the numbers of a sample. `time` and each of `columns` is a map of the text
    /// `before` the number, and perhaps a `width` to pad it to. `end` ends each row, and
    /// `separator` comes between rows. With `ticks_per_unit`, time counts from the first sample.
    /// > spm::template(#{ time: #{ before: "" }, columns: [#{ before: "," }], end: "\n" }).show(samples)
    #[rhai_fn(return_raw)]
    pub fn template(parts: Map) -> ScriptResult<Template> {
        let mut parts = Fields(parts);
        Ok(Arc::new(spm::Template {
            time: to_blank(Fields(parts.required("time")?))?,
            ticks_per_unit: parts.take("ticks_per_unit")?,
            columns: Fields::convert(parts.required("columns")?, to_blank)?,
            end: parts.required("end")?,
            separator: parts.or_default("separator")?,
        }))
    }

    /// Writes a row for each sample to standard output.
    #[rhai_fn(global, pure, volatile)]
    pub fn show(context: NativeCallContext, template: &mut Template, samples: Samples) {
        template.render(&samples).iter().for_each(|text| session(&context).console.write(text));
    }

    /// A sum for each of the decoder's columns, at zero.
    #[rhai_fn(global, pure)]
    pub fn totals(decoder: &mut Decoder) -> Totals {
        Totals::new(decoder)
    }

    /// Adds samples from the same decoder to the totals.
    #[rhai_fn(name = "add", global)]
    pub fn add_to_totals(totals: &mut Totals, samples: Samples) {
        totals.add(&samples);
    }

    /// Each column's sum.
    #[rhai_fn(get = "sums", pure)]
    pub fn sums(totals: &mut Totals) -> Array {
        integers(totals.values())
    }

    /// A summary over time in at most `spans` spans. When they run out, neighbours merge.
    pub fn trend(spans: i64) -> Trend {
        Trend::new(spans.max(0) as usize)
    }

    /// Adds the next samples to the trend.
    #[rhai_fn(name = "add", global)]
    pub fn add_to_trend(trend: &mut Trend, samples: Samples) {
        trend.add(&samples);
    }

    /// The number of samples in each span but the last.
    #[rhai_fn(get = "samples_per_span", pure)]
    pub fn samples_per_span(trend: &mut Trend) -> i64 {
        trend.samples_per_span() as i64
    }

    /// The ticks from the first sample to the start of each span.
    /// > [trend.starts, trend.samples_per_span, trend.series(0).mean] // => [[0.0], 1, [7.0]]
    #[rhai_fn(get = "starts", pure)]
    pub fn starts(trend: &mut Trend) -> Array {
        to_array(trend.spans().iter().map(|span| span.start))
    }

    /// A column's `least`, `mean` and `greatest` values, each an array of a float for each span.
    #[rhai_fn(global, pure, return_raw)]
    pub fn series(trend: &mut Trend, column: i64) -> ScriptResult<Map> {
        let index = column as usize;
        if trend.spans().iter().any(|span| index >= span.least.len()) {
            return Err(format!("the trend has no column {column}").into());
        }
        let each = |value: &dyn Fn(&spm::Span) -> f64| to_array(trend.spans().iter().map(value));
        Ok(to_map([
            ("least", each(&|span| span.least[index] as f64).into()),
            ("mean", each(&|span| span.mean(index)).into()),
            ("greatest", each(&|span| span.greatest[index] as f64).into()),
        ]))
    }
}
