//! A layout as a row for each counter and engine.
//! > import "spm/layout" as layout;
//! > import "spm/request" as request;
//! > let placed = layout::place(request::chip("gfx942", ()), [#{ label: "SQ_WAVES", block: "SQ", instance: 0, event: () }]);
//! Public.
import "spm/sample" as sample;

const COLUMNS = [
    "counter", "block", "instance", "event", "segment", "engine", "bits",
    "line", "slot", "offset", "high_offset", "sample_size",
];

/// > table::show([placed], "csv")
fn show(samples, format) {
    let pass = if samples[0].pass != () { ["pass"] } else { [] };
    table::concat(samples.map(|sample| rows(sample))).select(pass + global::COLUMNS).show(format);
}

private fn rows(sample) {
    let rows = [];
    for field in sample::listed(sample) {
        let is_global = field.segment == "global";
        for engine in 0..if is_global { 1 } else { sample.chip.engines } {
            let at = sample.layout.positions(field.request, engine);
            rows.push([
                field.label, field.block, field.instance, field.event, field.segment, if !is_global { engine },
                field.bits, at[0].line, at[0].slot, at[0].offset, at.get(1)?.offset, sample.layout.sample_size,
            ]);
        }
    }
    table::of(global::COLUMNS, rows).with_column("pass", sample.pass)
}
