//! A layout as a row for each counter and engine.
import "spm/layout" as layout;

const COLUMNS = [
    "counter", "block", "instance", "event", "segment", "engine", "bits",
    "line", "slot", "offset", "high_offset", "sample_size",
];

fn show(samples, format) {
    let rows = [];
    for sample in samples { rows += rows(sample); }
    let pass = if samples[0].pass != () { ["pass"] } else { [] };
    table::of(pass + global::COLUMNS, rows).show(format);
}

private fn rows(sample) {
    let rows = [];
    let common = #{ pass: sample.pass, sample_size: sample.layout.sample_size };
    for field in layout::listed(sample) {
        let is_global = field.segment == "global";
        for engine in 0..if is_global { 1 } else { sample.chip.engines } {
            let positions = sample.layout.positions(field.request, engine);
            rows.push(common + field + positions[0] + #{
                counter: field.label,
                engine: if !is_global { engine },
                high_offset: positions.get(1)?.offset,
            });
        }
    }
    rows
}
