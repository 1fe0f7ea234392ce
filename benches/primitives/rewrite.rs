use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use criterion::{Criterion, Throughput};
use rhoc::primitives::rewrite::{
    Action, Draft, NameTable, Pattern, Rule, Rules, Template, Trigger,
};
use rhoc::primitives::source::Source;

/// The runtime's names, and one call pattern.
fn rules() -> Rules<Infallible> {
    let table = Bytes::from_static(include_bytes!("../../stdlib/hipify/names/runtime.tsv"));
    let pattern = Pattern::new("check($call, $rest...)").unwrap();
    let template = Template::new("check($rest..., $call)", &pattern).unwrap();
    let mut rules = Rules::default();
    rules.add(Rule::new(Trigger::Names(NameTable::new(table).unwrap(), vec![1]), Action::Pass));
    rules.add(Rule::new(Trigger::Pattern(Arc::new(pattern)), Action::Replace(template)));
    rules
}

pub fn bench(criterion: &mut Criterion) {
    let text = Bytes::from(crate::lexer::cuda_source());
    let mut group = criterion.benchmark_group("rewrite");
    group.bench_function("load rules", |b| b.iter(rules));
    let rules = rules();
    let rewrite = || {
        let (source, mut draft) = (Source::new(text.clone()).unwrap(), Draft::default());
        rules.apply(&source, "a.cu".as_ref(), &mut draft).unwrap();
        draft.render(&source).unwrap().text
    };
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("lex, match and render", |b| b.iter(rewrite));
}
