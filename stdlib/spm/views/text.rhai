//! The text of rocprofiler's spmltgen.py: a row for each pair of lines, with `Xn` for n free bits.
//! > import "spm/layout" as layout;
//! > import "spm/request" as request;
//! > let placed = layout::place(request::chip("gfx942", ()), [#{ label: "SQ_WAVES", block: "SQ", instance: 0, event: () }]);
//! Public.
import "spm/layout" as layout;
import "spm/sample" as sample;

/// > text::show([placed], "text")
fn show(samples, format) {
    for sample in samples {
        if sample.pass != () {
            if sample.pass > 1 { print(""); }
            print(`# pass ${sample.pass} of ${sample.passes}`);
            print("pmc: " + sample::listed(sample).map(|field| field.label + field.get("suffix")).join(" "));
        }
        for row in rows(sample, "global") { print(`1: ${row}`); }
        // The engine segment repeats as a whole, so only its first row has the count.
        for (row, index) in rows(sample, "engine") {
            print(if index == 0 { `${sample.chip.engines}: ${row}` } else { row });
        }
    }
}

private fn rows(sample, segment) {
    let rows = [];
    for (requests, index) in sample.layout.lines(segment) {
        if index % 2 == 0 { rows.push(""); }
        let free = (layout::LINE_SLOTS - requests.len) * layout::SLOT_BITS;
        requests.dedup();
        for request in requests { rows[-1] += sample.fields[request].label + " "; }
        if free > 0 { rows[-1] += `X${free} `; }
    }
    rows
}
