//! criterion benchmarks of the primitives, on generated input.

mod lexer;
mod spm;

use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    lexer::bench(&mut criterion);
    spm::bench(&mut criterion);
    criterion.final_summary();
}
