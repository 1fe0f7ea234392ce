use std::collections::HashSet;

use bytes::Bytes;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const TIMESTAMP: Request = Request { segment: Segment::Global, lane: Lane::Even, bits: 64 };

fn requests() -> impl Strategy<Value = Vec<Request>> {
    let segment = select(&[Segment::Global, Segment::Engine]);
    let lane = select(&[Lane::Even, Lane::Odd, Lane::Both]);
    let request = (segment, lane, select(&[16, 32, 48]));
    let request = request.prop_map(|(segment, lane, bits)| Request { segment, lane, bits });
    vec(request, 0..60).prop_map(|counters| [vec![TIMESTAMP], counters].concat())
}

fn copies(request: &Request, engines: usize) -> usize {
    if request.segment == Segment::Global { 1 } else { engines }
}

/// Writes a sample as the hardware does, with no use of a layout: it queues the 16-bit words of
/// each lane, then sends 16 from each queue in turn. Free slots hold junk.
fn encode(requests: &[Request], engines: usize, value: impl Fn(usize, usize) -> u64) -> Vec<u8> {
    let mut sample = Vec::new();
    let copies = (0..engines).map(|engine| (Segment::Engine, engine));
    for (segment, engine) in [(Segment::Global, 0)].into_iter().chain(copies) {
        let (mut even, mut odd) = (Vec::new(), Vec::new());
        for (index, request) in requests.iter().enumerate().filter(|(_, r)| r.segment == segment) {
            let bytes = value(index, engine).to_le_bytes();
            for (turn, word) in bytes[..request.bits as usize / 8].chunks(2).enumerate() {
                let is_odd = request.lane == Lane::Odd || request.lane == Lane::Both && turn == 1;
                if is_odd { &mut odd } else { &mut even }.extend_from_slice(word);
            }
        }
        while !even.is_empty() || !odd.is_empty() {
            for queue in [&mut even, &mut odd] {
                queue.resize(queue.len().max(32), 0xa5);
                sample.extend(queue.drain(..32));
            }
        }
    }
    sample
}

fn reading(columns: &[Column]) -> Reading {
    Reading { counts: columns.iter().map(|&column| vec![column]).collect(), ..Reading::default() }
}

fn sums(totals: &Totals) -> Vec<u64> {
    totals.counts().iter().map(|total| total.whole).collect()
}

/// A decoder of one global 16-bit counter, and samples with these timestamps and values.
fn one_counter(rows: impl IntoIterator<Item = (u64, u64)>) -> (Decoder, Bytes) {
    let requests = [TIMESTAMP, Request { bits: 16, ..TIMESTAMP }];
    let layout = Layout::place(&requests, 1).unwrap();
    let decoder =
        Decoder::new(&layout, 0, reading(&[Column { request: 1, engine: None }])).unwrap();
    let sample = |(time, value)| encode(&requests, 1, |request, _| [time, value][request]);
    (decoder, rows.into_iter().flat_map(sample).collect())
}

#[test]
fn a_full_lane_goes_on_in_the_next_pair_of_lines() {
    let even = Request { segment: Segment::Engine, lane: Lane::Even, bits: 16 };
    let split = Request { lane: Lane::Both, bits: 32, ..even };
    let layout =
        Layout::place(&[vec![TIMESTAMP], vec![even; 16], vec![split]].concat(), 2).unwrap();
    assert_eq!(layout.sample_size(), (2 + 2 * 4) * 32);
    assert_eq!(layout.lines(Segment::Engine)[1..], [vec![17], vec![17], vec![]]);
    let places = layout.positions(17, 1).unwrap();
    let places: Vec<_> = places.iter().map(|p| (p.line(), p.slot(), p.offset())).collect();
    assert_eq!(places, [(8, 0, 256), (7, 0, 224)]);
}

#[test]
fn mistakes_are_refused() {
    assert_eq!(Layout::place(&[], 0).unwrap_err(), Error::Engines);
    assert_eq!(Layout::place(&[Request { bits: 8, ..TIMESTAMP }], 1).unwrap_err(), Error::Width(8));
    let layout = Layout::place(&[TIMESTAMP], 2).unwrap();
    assert_eq!(layout.positions(0, 1), Err(Error::NoSuchEngine { request: 0, engine: 1 }));
    assert_eq!(Decoder::new(&layout, 1, reading(&[])).unwrap_err(), Error::NoSuchRequest(1));
    let field = Field { segment: Segment::Engine, slots: vec![16, 32] };
    assert_eq!(Layout::of(vec![field], 4, 2, 1).unwrap_err(), Error::NoSuchSlot(32));
    assert_eq!(Layout::of(vec![], 2, 258, 1).unwrap_err(), Error::Lines);
    let (one, add) = (Step::Number(1.0), Step::Apply(Operator::Add));
    for steps in [vec![], vec![one, one], vec![one, add, one]] {
        assert_eq!(Formula::new(steps).unwrap_err(), Error::Formula);
    }
}

#[test]
fn totals_pass_32_bits() {
    let (mut decoder, data) = one_counter([(0, 0xffff)]);
    let mut totals = Totals::new(&decoder);
    totals.add(&decoder.feed(data.repeat(70_000).into()));
    assert_eq!(sums(&totals), [70_000 * 0xffff]);
}

#[test]
fn time_that_runs_backwards_is_noticed_between_feeds() {
    let (mut decoder, data) = one_counter([(5, 0), (5, 0), (4, 0), (3, 0)]);
    decoder.feed(data.slice(..128));
    assert_eq!(decoder.first_reversal(), None);
    decoder.feed(data.slice(128..));
    assert_eq!(decoder.first_reversal(), Some(2));
}

#[test]
fn a_trend_keeps_its_peaks_when_spans_merge() {
    let values = [1, 9, 2, 4, 0, 0, 0, 8, 7];
    let (mut decoder, data) = one_counter((100..).step_by(10).zip(values));
    let mut trend = Trend::new(4);
    trend.add(&decoder.feed(data));
    let spans = trend.spans().iter().map(|s| (s.start, s.range(0).unwrap()));
    assert_eq!(
        spans.collect::<Vec<_>>(),
        [(0.0, [1., 4., 9.]), (40.0, [0., 2., 8.]), (80.0, [7.; 3])]
    );
}

#[test]
fn a_template_separates_rows_across_feeds_and_threads() {
    let (mut decoder, data) = one_counter((0..9000).map(|index| (1000 + index, index)));
    let template = Template {
        time: Blank { before: "(".into(), width: 0 },
        ticks_per_unit: Some(4.0),
        columns: vec![Blank { before: ":".into(), width: 3 }],
        end: ")".into(),
        separator: ",".into(),
        ..Template::default()
    };
    let pieces = [data.slice(..10), data.slice(10..100), data.slice(100..)];
    let text = pieces.map(|piece| template.render(&decoder.feed(piece)).concat()).concat();
    let rows: Vec<_> = (0..9000).map(|i| format!("({}:{i:3})", f64::from(i) / 4.0)).collect();
    assert_eq!(String::from_utf8(text).unwrap(), rows.join(","));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_two_values_share_a_slot(requests in requests(), engines in 1..9usize) {
        let layout = Layout::place(&requests, engines).unwrap();
        let mut taken = HashSet::new();
        for (index, request) in requests.iter().enumerate() {
            for engine in 0..copies(request, engines) {
                let positions = layout.positions(index, engine).unwrap();
                prop_assert_eq!(positions.len() * 16, request.bits as usize);
                for position in positions {
                    prop_assert!(position.offset() < layout.sample_size() && taken.insert(position));
                }
            }
        }
    }

    #[test]
    fn what_needs_an_unusable_value_is_empty_and_is_in_no_total(
        // Each sample has a narrow and a wide value on each of two engines.
        rows in vec(prop::array::uniform4(select(&[0, 1, 7, 0xfffe, 0xffff, 0xffff_ffff_u64])), 1..9),
        quiet in 0..80usize,
        piece in 1..9000usize,
    ) {
        let narrow = Request { segment: Segment::Engine, lane: Lane::Odd, bits: 16 };
        let requests = [TIMESTAMP, narrow, Request { lane: Lane::Both, bits: 32, ..narrow }];
        let rows = [vec![[3, 4, 5, 6]; quiet], rows].concat();
        let sample = |row: &[u64; 4]| encode(&requests, 2, |request, engine| match request {
            0 => u64::MAX,
            _ => row[2 * (request - 1) + engine],
        });
        let data: Vec<u8> = rows.iter().flat_map(sample).collect();
        let sum = |pair: &[u64], ones: u64| {
            pair.iter().map(|value| (value & ones != ones).then_some(value & ones)).sum::<Option<u64>>()
        };
        let expected: Vec<_> =
            rows.iter().map(|row| [sum(&row[..2], 0xffff), sum(&row[2..], 0xffff_ffff)]).collect();

        let columns = [1, 2].map(|request| Column { request, engine: None });
        let steps = vec![Step::Read(columns[0]), Step::Read(columns[1]), Step::Apply(Operator::Divide)];
        let layout = Layout::place(&requests, 2).unwrap();
        for formulas in [vec![], vec![Formula::new(steps).unwrap()]] {
            let reading = Reading { formulas, marks_gaps: true, ..reading(&columns) };
            let mut decoder = Decoder::new(&layout, 0, reading).unwrap();
            let (mut totals, mut wanted) = (Totals::new(&decoder), expected.iter());
            for piece in data.chunks(piece) {
                let samples = decoder.feed(Bytes::copy_from_slice(piece));
                totals.add(&samples);
                samples.for_each(|_, counts, results| {
                    let [over, under] = *wanted.next().unwrap();
                    assert_eq!(counts, [over, under].map(|count| count.unwrap_or(EMPTY)));
                    let ratio = over.zip(under.filter(|&n| n > 0)).map(|(a, b)| a as f64 / b as f64);
                    results.iter().for_each(|&r| assert_eq!((!r.is_nan()).then_some(r), ratio));
                });
            }
            for (column, total) in totals.counts().iter().enumerate() {
                let usable: Vec<_> = expected.iter().filter_map(|row| row[column]).collect();
                prop_assert_eq!((total.whole, total.samples), (usable.iter().sum(), usable.len() as u64));
                prop_assert_eq!(decoder.gaps().contains(&column), usable.len() < rows.len());
            }
            let both = expected.iter().filter_map(|row| row[0].zip(row[1]));
            let (over, under) = both.fold((0, 0), |sums, row| (sums.0 + row.0, sums.1 + row.1));
            for total in totals.formulas().iter().filter(|_| under > 0) {
                prop_assert_eq!(total.whole, over as f64 / under as f64);
            }
        }
    }

    #[test]
    fn decoding_inverts_encoding(
        requests in requests(),
        engines in 1..9usize,
        seeds in vec(any::<u64>(), 1..5),
        piece in 1..3000usize,
    ) {
        let value = |seed: u64, request: usize, engine: usize| {
            seed.wrapping_mul((2 * (request * 8 + engine) + 1) as u64) >> (64 - requests[request].bits)
        };
        let engines_of = |request: usize| 0..copies(&requests[request], engines);
        let columns = (1..requests.len()).flat_map(|request| {
            engines_of(request).map(Some).chain([None]).map(move |engine| Column { request, engine })
        });
        let columns: Vec<_> = columns.collect();
        let row = |seed| columns.iter().map(|&Column { request, engine }| {
            let wanted = engines_of(request).filter(|&e| engine.is_none_or(|only| only == e));
            wanted.map(|engine| value(seed, request, engine)).sum()
        }).collect::<Vec<u64>>();
        let expected: Vec<_> = seeds.iter().map(|&seed| (value(seed, 0, 0), row(seed))).collect();
        let sample = |&seed: &u64| encode(&requests, engines, |r, e| value(seed, r, e));
        let data: Vec<u8> = seeds.iter().flat_map(sample).chain([1, 2, 3]).collect();

        let layout = Layout::place(&requests, engines).unwrap();
        let mut decoder = Decoder::new(&layout, 0, reading(&columns)).unwrap();
        let (mut rows, mut totals) = (Vec::new(), Totals::new(&decoder));
        for piece in data.chunks(piece) {
            let samples = decoder.feed(Bytes::copy_from_slice(piece));
            samples.for_each(|timestamp, values, _| rows.push((timestamp, values.to_vec())));
            totals.add(&samples);
        }
        let sum = |column: usize| expected.iter().map(|(_, row)| row[column]).sum();
        prop_assert_eq!(sums(&totals), (0..columns.len()).map(sum).collect::<Vec<u64>>());
        prop_assert_eq!(rows, expected);
        prop_assert_eq!(decoder.pending(), 3);
    }
}
