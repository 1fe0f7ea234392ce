use std::io::{self, Read};
use std::sync::Arc;

use bytes::{Buf, Bytes};
use encoding_rs_io::DecodeReaderBytesBuilder;
use rhai::plugin::*;
use rhai::{Array, FnPtr, Map};

use super::convert::{Fields, cast, or_unit, to_array, to_items, to_map, to_strings};
use super::json::from_json;
use super::{ScriptResult, session};
use crate::io::diagnostic::Diagnostic;
use crate::primitives::spm::{self, Blank, Column, Lane, Operator, Request, Segment, Step};
use crate::quirks::callback;

/// The widest that a template pads a number.
const MAX_WIDTH: i64 = 1 << 10;

impl From<spm::Error> for Box<EvalAltResult> {
    fn from(error: spm::Error) -> Self {
        match error {
            spm::Error::TooManySamples => Diagnostic::error("too-large", error).into(),
            spm::Error::TwoValues(_) => Diagnostic::error("bad-capture", error).into(),
            _ => error.to_string().into(),
        }
    }
}

/// The pieces that a script's function gives, up to an empty one or its first error.
struct Pieces<F> {
    next: F,
    rest: Bytes,
    failure: Option<Box<EvalAltResult>>,
}

impl<F: FnMut() -> ScriptResult<Bytes>> Read for Pieces<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rest.is_empty() && self.failure.is_none() {
            match (self.next)() {
                Ok(piece) => self.rest = piece,
                Err(failure) => self.failure = Some(failure),
            }
        }
        (&mut self.rest).reader().read(buffer)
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

fn to_indices(items: Array) -> ScriptResult<Vec<usize>> {
    items.into_iter().map(|item| Ok(cast::<i64>(item, "an integer")? as usize)).collect()
}

fn to_field(mut field: Fields) -> ScriptResult<spm::Field> {
    let segment = to_segment(&field.required::<ImmutableString>("segment")?)?;
    Ok(spm::Field { segment, slots: to_indices(field.required("slots")?)? })
}

fn to_step(step: Dynamic) -> ScriptResult<Step> {
    if let Ok(number) = step.as_float() {
        return Ok(Step::Number(number));
    }
    if step.is_map() {
        return Ok(Step::Read(to_column(Fields(step.cast()))?));
    }
    let name = cast::<ImmutableString>(step, "a column, a float or an operator")?;
    Ok(Step::Apply(match name.as_str() {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        "min" => Operator::Least,
        "max" => Operator::Greatest,
        _ => return Err(format!("there is no operator {name:?}").into()),
    }))
}

fn to_formula(steps: Dynamic) -> ScriptResult<spm::Formula> {
    let steps = to_items(steps).into_iter().map(to_step).collect::<ScriptResult<_>>()?;
    Ok(spm::Formula::new(steps)?)
}

fn from_real(value: f64) -> Dynamic {
    or_unit((!value.is_nan()).then_some(value))
}

fn from_total<T>(total: spm::Total<T>, whole: impl Fn(T) -> Dynamic) -> Map {
    let (samples, mean) = ((total.samples as i64).into(), from_real(total.mean));
    to_map([("total", whole(total.whole)), ("samples", samples), ("mean", mean)])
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
/// > let totals = decoder.totals(); totals.add(samples);
/// > let pieces = [`{"all": [{"id": 5, "t": 100, "v": 7}]}`];
/// > let read = spm::records(|| bytes::of(pieces.pop() ?? ""), #{ lists: "all", series: ["id"], time: "t", value: "v" });
/// > let trend = spm::trend(600); trend.add(samples);
#[export_module(manifest)]
pub mod module {
    pub type SampleLayout = Arc<spm::Layout>;
    pub type Records = Arc<spm::Records>;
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

    /// The layout of requests that have their places. Each is a map of its `segment` and its
    /// `slots` in that segment, lowest bits first.
    /// > spm::of([#{ segment: "engine", slots: [2, 18] }], 2, 2, 4).positions(0, 1)[1].offset // => 164
    #[rhai_fn(return_raw)]
    pub fn of(
        requests: Array,
        global_lines: i64,
        engine_lines: i64,
        engines: i64,
    ) -> ScriptResult<SampleLayout> {
        let fields = Fields::convert(requests, to_field)?;
        let (global, engine) = (global_lines as usize, engine_lines as usize);
        Ok(Arc::new(spm::Layout::of(fields, global, engine, engines as usize)?))
    }

    /// Reads JSON that has an object for each value, as a map of its `records` and the rest of its
    /// `document`, which has a number in place of each list of records. Each call of `next` gives
    /// some more bytes, and none at the end. `shape` has paths, with dots between their keys: to
    /// the `lists`, through any arrays, and in a record to its `time`, its `value`, and the
    /// integers that name its `series`.
    #[rhai_fn(return_raw, volatile)]
    pub fn records(context: NativeCallContext, next: FnPtr, shape: Map) -> ScriptResult<Map> {
        let mut shape = Fields(shape);
        let keys = |path: &str| path.split('.').map(String::from).collect();
        let series = to_strings(shape.required::<Array>("series")?.into())?;
        let shape = spm::Shape {
            lists: keys(&shape.required::<String>("lists")?),
            series: series.iter().map(|path| keys(path)).collect(),
            time: keys(&shape.required::<String>("time")?),
            value: keys(&shape.required::<String>("value")?),
        };
        let next = || cast::<Bytes>(callback::call(&next, &context, [])?, "bytes");
        let mut pieces = Pieces { next, rest: Bytes::new(), failure: None };
        let mut decoder = DecodeReaderBytesBuilder::new();
        let text = decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(&mut pieces);
        let parsed = spm::Records::parse(text, &shape);
        pieces.failure.map_or(Ok(()), Err)?;
        let (records, document) = parsed.map_err(|cause| Diagnostic::error("bad-json", cause))?;
        let records = Dynamic::from(Arc::new(records));
        Ok(to_map([("records", records), ("document", from_json(document))]))
    }

    /// The `index` of each series in the lists with these numbers, and the integers of its `key`.
    /// > read.records.series([read.document.all]) // => [#{ index: 0, key: [5] }]
    #[rhai_fn(name = "series", global, pure, return_raw)]
    pub fn series_of_records(records: &mut Records, lists: Array) -> ScriptResult<Array> {
        let map = |(index, key): (usize, &[u64])| {
            to_map([("index", (index as i64).into()), ("key", integers(key.to_vec()).into())])
        };
        Ok(to_array(spm::Records::series(records, &to_indices(lists)?).into_iter().map(map)))
    }

    /// The records of some lists as samples, in order of the time in the request `timestamp`. Each
    /// of `targets` gives the `index` of a series, its global `request`, and its `writer`: those
    /// of different writers never share a sample. A value that is absent or does not fit is all ones.
    /// Two different values for one request of one sample are an error.
    /// > read.records.pack([0], [#{ index: 0, request: 1, writer: 0 }], placed, 0).unsigned(8, 2) // => 7
    #[rhai_fn(global, pure, return_raw)]
    pub fn pack(
        records: &mut Records,
        lists: Array,
        targets: Array,
        layout: SampleLayout,
        timestamp: i64,
    ) -> ScriptResult<Bytes> {
        let targets = Fields::convert(targets, |mut target| {
            let (request, writer) = (target.narrow("request")?, target.narrow("writer")?);
            Ok((target.narrow::<usize>("index")?, spm::Target { request, writer }))
        })?;
        let (lists, targets) = (to_indices(lists)?, targets.into_iter().collect());
        Ok(spm::Records::pack(records, &lists, &targets, &layout, timestamp as usize)?)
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
    /// and `engine`; without an engine, it is the sum of all. An array of such maps is their sum.
    #[rhai_fn(global, pure, return_raw)]
    pub fn decoder(
        layout: &mut SampleLayout,
        timestamp: i64,
        columns: Array,
    ) -> ScriptResult<Decoder> {
        decoder_with(layout, timestamp, columns, Map::new())
    }

    /// As `decoder`, with `settings`. Each of the `formulas` is one more column. It is an array in
    /// postfix order of columns, floats, and `+ - * / min max` as strings. `low_only` reads only
    /// the lowest 16 bits of each value. With `marks_gaps`, what needs a value of all ones is empty.
    /// > placed.decoder(0, [], #{ formulas: [[#{ request: 1 }, 2.0, "/"]] }).feed(bytes::integers(8, [100, 7, 0, 0, 0, 0, 0, 0])).rows() // => [[100, 3.5]]
    #[rhai_fn(name = "decoder", global, pure, return_raw)]
    pub fn decoder_with(
        layout: &mut SampleLayout,
        timestamp: i64,
        columns: Array,
        settings: Map,
    ) -> ScriptResult<Decoder> {
        let mut settings = Fields(settings);
        let counts = columns.into_iter().map(|sum| Fields::convert(to_items(sum), to_column));
        let formulas = settings.or_default::<Array>("formulas")?.into_iter().map(to_formula);
        let reading = spm::Reading {
            counts: counts.collect::<ScriptResult<_>>()?,
            formulas: formulas.collect::<ScriptResult<_>>()?,
            low_only: settings.or_default("low_only")?,
            marks_gaps: settings.or_default("marks_gaps")?,
        };
        Ok(Decoder::new(layout, timestamp as usize, reading)?)
    }

    /// The indices of the columns that have needed a value of all ones, and so were empty.
    /// > decoder.gaps // => []
    #[rhai_fn(get = "gaps", pure)]
    pub fn gaps(decoder: &mut Decoder) -> Array {
        to_array(decoder.gaps().into_iter().map(|column| column as i64))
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

    /// An array for each sample: its timestamp, then its columns. An empty one is `()`.
    /// > [samples.rows(), decoder.count, decoder.pending, decoder.first_reversal] // => [[[100, 7]], 1, 0, ()]
    #[rhai_fn(global, pure)]
    pub fn rows(samples: &mut Samples) -> Array {
        let mut rows = Array::new();
        samples.for_each(|time, counts, results| {
            let counts = counts.iter().map(|&it| or_unit((it != spm::EMPTY).then_some(it as i64)));
            let row = [(time as i64).into()].into_iter().chain(counts);
            rows.push(row.chain(results.iter().copied().map(from_real)).collect::<Array>().into());
        });
        rows
    }

    /// The text around the numbers of a sample. `time` and each of `columns` is a map of the text
    /// `before` the number, and perhaps a `width` to pad it to. `end` ends each row, and
    /// `separator` comes between rows. With `ticks_per_unit`, time counts from the first sample.
    /// `opening` follows the time, and `between` separates columns. `empty` stands for an empty
    /// value, which is otherwise left out with its `before`. `decimals` rounds a formula's result.
    /// > spm::template(#{ time: #{ before: "" }, columns: [#{ before: "," }], end: "\n" }).show(samples)
    #[rhai_fn(return_raw)]
    pub fn template(parts: Map) -> ScriptResult<Template> {
        let mut parts = Fields(parts);
        Ok(Arc::new(spm::Template {
            time: to_blank(Fields(parts.required("time")?))?,
            ticks_per_unit: parts.take("ticks_per_unit")?,
            columns: Fields::convert(parts.required("columns")?, to_blank)?,
            opening: parts.or_default("opening")?,
            between: parts.or_default("between")?,
            empty: parts.take("empty")?,
            decimals: parts.take::<i64>("decimals")?.map(|count| count.clamp(0, 20) as u8),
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

    /// The sum of each column that is not a formula.
    /// > totals.sums // => [7]
    #[rhai_fn(get = "sums", pure)]
    pub fn sums(totals: &mut Totals) -> Array {
        integers(totals.counts().iter().map(|total| total.whole))
    }

    /// For each column, its `total`, the number of `samples` in which it is not empty, and its
    /// `mean` in those. A formula's total is its result for the sums of what it reads.
    /// > totals.summaries // => [#{ total: 7, samples: 1, mean: 7.0 }]
    #[rhai_fn(get = "summaries", pure)]
    pub fn summaries(totals: &mut Totals) -> Array {
        let counts = totals.counts().into_iter();
        let counts = counts.map(|total| from_total(total, |sum| (sum as i64).into()));
        let formulas = totals.formulas().into_iter().map(|total| from_total(total, from_real));
        to_array(counts.chain(formulas))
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
    /// Where the column is empty for a whole span, they have `()`.
    #[rhai_fn(global, pure, return_raw)]
    pub fn series(trend: &mut Trend, column: i64) -> ScriptResult<Map> {
        let index = column as usize;
        if trend.spans().iter().any(|span| index >= span.columns()) {
            return Err(format!("the trend has no column {column}").into());
        }
        let each = |which: usize| {
            let value = |span: &spm::Span| or_unit(span.range(index).map(|range| range[which]));
            trend.spans().iter().map(value).collect::<Array>().into()
        };
        Ok(to_map([("least", each(0)), ("mean", each(1)), ("greatest", each(2))]))
    }
}
