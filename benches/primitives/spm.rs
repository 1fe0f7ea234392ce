use bytes::Bytes;
use criterion::{Criterion, Throughput};
use rhoc::primitives::spm::*;

const ENGINES: usize = 8;

/// A timestamp and `count` counters, of which a third are global and a sixth 32 bits wide.
fn requests(count: usize) -> Vec<Request> {
    let counter = |index: usize| Request {
        segment: if index % 6 < 2 { Segment::Global } else { Segment::Engine },
        lane: if index % 6 == 5 { Lane::Both } else { [Lane::Even, Lane::Odd][index % 2] },
        bits: if index % 6 == 5 { 32 } else { 16 },
    };
    let timestamp = Request { segment: Segment::Global, lane: Lane::Even, bits: 64 };
    [timestamp].into_iter().chain((0..count).map(counter)).collect()
}

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("spm");
    let many = requests(300);
    group.bench_function("place 300", |b| b.iter(|| Layout::place(&many, ENGINES).unwrap()));

    let layout = Layout::place(&requests(32), ENGINES).unwrap();
    let counts = (1..=32).map(|request| vec![Column { request, engine: None }]).collect();
    let reading = Reading { counts, marks_gaps: true, ..Reading::default() };
    let mut decoder = Decoder::new(&layout, 0, reading).unwrap();
    let slots = 0..1000 * layout.sample_size() / SLOT_BYTES;
    let data: Bytes = slots.flat_map(|slot| ((slot * 7919 % 3001) as u16).to_le_bytes()).collect();
    let blank = Blank { before: ",".into(), width: 0 };
    let template = Template {
        columns: vec![blank.clone(); 32],
        time: blank,
        end: "\n".into(),
        ..Template::default()
    };
    let (mut totals, mut trend) = (Totals::new(&decoder), Trend::new(600));

    group.throughput(Throughput::Bytes(data.len() as u64));
    group.bench_function("totals", |b| b.iter(|| totals.add(&decoder.feed(data.clone()))));
    group.bench_function("trend", |b| b.iter(|| trend.add(&decoder.feed(data.clone()))));
    group.bench_function("text", |b| b.iter(|| template.render(&decoder.feed(data.clone()))));
}
