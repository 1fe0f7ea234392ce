use std::path::Path;

use criterion::{Criterion, Throughput};
use rhoc::primitives::declarations::{self, Options};

/// A header of `units` functions, each with the comments, macros and types that real ones have.
fn header(units: usize) -> String {
    let unit = |n: usize| {
        format!(
            "/**\n * Starts transfer {n}.\n *\n * @param [in] stream The stream that orders it.\n */\n\
             #define FLAG_{n} (1u << {n} % 32)\n\
             typedef enum {{ MODE_{n}_READ = FLAG_{n}, MODE_{n}_WRITE }} mode_{n};\n\
             #if defined(FLAG_{n}) && VERSION >= 2\n\
             API int start_{n} OF((struct stream *stream, const char *name, mode_{n} mode,\n\
             \x20   void (*done)(int status, void *data)));\n\
             #endif\n"
        )
    };
    let macros = "#define VERSION 3\n#define OF(x) x\n#define API __attribute__((nothrow))\n";
    [macros.to_owned()].into_iter().chain((0..units).map(unit)).collect()
}

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("declarations");
    for units in [1_000, 10_000] {
        let text = header(units);
        let parse =
            || declarations::parse(Path::new("a.h"), text.clone().into(), &Options::default());
        assert_eq!(parse().unwrap().functions.len(), units);
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(format!("{units} functions"), |b| b.iter(parse));
    }
}
