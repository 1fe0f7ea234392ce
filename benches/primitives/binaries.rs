use std::hint::black_box;

use criterion::{Criterion, Throughput};
use rhoc::primitives::bundle::Container;
use rhoc::primitives::bytes::Bytes;
use rhoc::primitives::elf::{Elf, Symbols};
use rhoc::primitives::msgpack::{Cursor, Error, Value};
use rhoc::primitives::table::{Cell, Expression, Format, Table};

const OBJECT: &[u8] = include_bytes!("../../tests/fixtures/rocm/v5-gfx90a.hsaco");
const LIBRARY: &[u8] = include_bytes!("../../tests/fixtures/rocm/libmixed.so");

fn section_index(elf: &Elf, name: &[u8]) -> usize {
    elf.section_names().unwrap().iter().position(|known| *known == name).unwrap()
}

fn elf(criterion: &mut Criterion) {
    let parse = || Elf::parse(Bytes::from_static(OBJECT)).unwrap();
    let (object, mut group) = (parse(), criterion.benchmark_group("elf"));
    let symbols = section_index(&object, b".symtab");
    group.bench_function("notes", |b| b.iter(|| parse().notes().unwrap().len()));
    group.bench_function("symbols", |b| b.iter(|| object.symbols(symbols, Symbols::All).unwrap()));
}

fn bundle(criterion: &mut Criterion) {
    let library = Elf::parse(Bytes::from_static(LIBRARY)).unwrap();
    let section = library.section_data(section_index(&library, b".hip_fatbin")).unwrap();
    let long_section = Bytes::from(section.repeat(100));
    let compressed = Container::split(&section).unwrap().remove(0);
    let mut group = criterion.benchmark_group("bundle");
    group.bench_function("split 200", |b| b.iter(|| Container::split(&long_section).unwrap()));
    group.bench_function("list compressed", |b| b.iter(|| compressed.entries().unwrap()));
    group.bench_function("decompress", |b| b.iter(|| compressed.payload(u64::MAX).unwrap()));
}

fn msgpack(criterion: &mut Criterion) {
    let note = Elf::parse(Bytes::from_static(OBJECT)).unwrap().notes().unwrap().remove(0).data;
    let kernels = Cursor::new(&note, 0).get(Value::String(b"amdhsa.kernels")).unwrap().unwrap();
    let mut data = Vec::new();
    rmp::encode::write_array_len(&mut data, 10_000).unwrap();
    for mut kernel in kernels.children().unwrap().into_iter().cycle().take(10_000) {
        let start = kernel.offset();
        kernel.skip().unwrap();
        data.extend(&note[start..kernel.offset()]);
    }
    let keys = [".name", ".vgpr_count", ".sgpr_count", ".group_segment_fixed_size"];
    let keep = |row: &[Option<Cursor>]| {
        black_box(row);
        Ok::<_, Error>(())
    };
    let mut group = criterion.benchmark_group("msgpack");
    group.throughput(Throughput::Bytes(data.len() as u64));
    group.bench_function("skip", |b| b.iter(|| Cursor::new(&data, 0).skip().unwrap()));
    group.bench_function("columns", |b| {
        b.iter(|| Cursor::new(&data, 0).for_each_row(&keys, keep).unwrap())
    });
    group.bench_function("rmpv", |b| b.iter(|| rmpv::decode::read_value(&mut &data[..]).unwrap()));
}

fn table(criterion: &mut Criterion) {
    let names: Vec<_> = (0..100_000).map(|n| format!("kernel_{}", n * 7919 % 12_000)).collect();
    let rows = names.iter().zip(0..).map(|(name, n)| [Cell::Text(name), Cell::Int(n * 31 % 256)]);
    let table = Table::from_rows(["name", "size"], rows);
    let condition = Expression::parse("size > 128 && name.contains('77')").unwrap();
    let mut group = criterion.benchmark_group("table");
    group.bench_function("sort", |b| b.iter(|| table.sort(&["-size", "name"]).unwrap()));
    group.bench_function("filter", |b| b.iter(|| table.filter(&condition).unwrap()));
    group.bench_function("group", |b| b.iter(|| table.group(&["name"], &["max(size)"]).unwrap()));
    group.bench_function("tsv", |b| {
        b.iter(|| table.write(Format::Tsv, &mut std::io::sink()).unwrap())
    });
}

pub fn bench(criterion: &mut Criterion) {
    elf(criterion);
    bundle(criterion);
    msgpack(criterion);
    table(criterion);
}
