//! criterion benchmarks of the primitives, on generated input.

mod binaries;
mod declarations;
mod lexer;
mod rewrite;
mod spm;
mod writers;

use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    declarations::bench(&mut criterion);
    lexer::bench(&mut criterion);
    binaries::bench(&mut criterion);
    spm::bench(&mut criterion);
    rewrite::bench(&mut criterion);
    writers::bench(&mut criterion);
    criterion.final_summary();
}
