use criterion::{Criterion, Throughput};
use rhoc::primitives::elf_writer::{Image, Part, Place, Plan, Section, Symbol, Table};
use rhoc::primitives::msgpack::{Value, Writer};
use rhoc::primitives::yaml::Style;

const COUNT: usize = 10_000;

/// A shared object with a function of 256 bytes for each of `COUNT` symbols.
fn image() -> Image {
    let size = 256 * COUNT as u64;
    let code = Section { name: ".text".into(), kind: 1, flags: 6, size, ..Section::default() };
    let tables = [
        Table::DynamicSymbols,
        Table::GnuHash,
        Table::Hash,
        Table::DynamicNames,
        Table::Dynamic,
        Table::Symbols,
        Table::SectionNames,
        Table::Names,
    ];
    let table =
        |table| Section { name: format!("{table:?}"), table: Some(table), ..Section::default() };
    let symbol = |n: usize| Symbol {
        name: format!("_ZN7library6kernelILi{n}EEEvPfPKfm"),
        place: Some(Place { section: Some(0), offset: 256 * n as u64 }),
        info: 0x12,
        dynamic: true,
        ..Symbol::default()
    };
    Image {
        page_size: 4096,
        sections: [code].into_iter().chain(tables.map(table)).collect(),
        symbols: (0..COUNT).map(symbol).collect(),
        ..Image::default()
    }
}

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("writers");
    group.throughput(Throughput::Elements(COUNT as u64));

    let (image, code) = (image(), vec![0xbf; 256 * COUNT]);
    let part = Part { section: 0, offset: 0, data: &code };
    group.bench_function("elf", |b| b.iter(|| Plan::new(image.clone()).unwrap().write([part])));

    let keys = [".offset", ".size", ".group_segment_fixed_size", ".vgpr_count"];
    group.bench_function("msgpack", |b| {
        b.iter(|| {
            let mut writer = Writer::default();
            writer.push(Value::Array(COUNT));
            for n in 0..COUNT {
                writer.push(Value::Map(keys.len()));
                for key in keys {
                    writer.push(Value::String(key.as_bytes()));
                    writer.push(Value::Int(n as i128));
                }
            }
            writer.finish()
        })
    });

    let row = |n| serde_json::json!({ "offset": 256 * n, "size": n, "name": format!("k{n}") });
    let rows = (0..COUNT).map(row).collect();
    let style = Style { first: vec!["name".into()], hex: vec!["offset".into()] };
    group.bench_function("yaml", |b| b.iter(|| style.write(&rows)));
}
