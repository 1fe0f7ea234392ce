//! A layout drawn in the terminal: a numbered cell for each slot, and a key by block.
//! > import "spm/layout" as layout;
//! > import "spm/request" as request;
//! > let placed = layout::place(request::chip("gfx942", ()), [#{ label: "SQ_WAVES", block: "SQ", instance: 0, event: () }]);
//! Public.
import "spm/drawing" as drawing;
import "spm/layout" as layout;
import "spm/sample" as sample;

const SCREEN = 80;

/// > map::show([placed], "map")
fn show(samples, format) {
    for (sample, index) in samples {
        if index > 0 { print(""); }
        print(drawing::title(sample));
        for segment in ["global", "engine"] {
            let lines = sample::lines(sample, segment);
            if lines.is_empty() { continue; }
            let map = #{ fills: drawing::fills(sample.chip), cell: max(4, `${sample.fields.len()}`.len + 2) };
            print("\n" + drawing::caption(sample, segment));
            map.grid(lines);
            print("");
            map.key(sample.fields, segment);
        }
    }
}

private fn grid(lines) {
    let ruler = "  byte slot:";
    for slot in 0..layout::LINE_SLOTS { ruler += this.in_cell(slot); }
    print(ruler.sub_string(0, ruler.len - 1));
    for (line, index) in lines {
        let row = (index * layout::LINE_BYTES).format(">6") + [" even ", " odd  "][index % 2];
        for run in line.runs {
            let mark = if run.request == layout::TIMESTAMP { "timestamp" } else { run.request };
            let cell = mark.format(`>${run.slots * this.cell - 1}`);
            row += this.painted(cell + if run.half == "high" { "^" } else { " " }, run.field.block);
        }
        for slot in 0..line.free { row += this.in_cell("."); }
        print(if row.ends_with(" ") { row.sub_string(0, row.len - 1) } else { row });
    }
}

/// Each number's counter, on as many rows as its block needs.
private fn key(fields, segment) {
    let row = "";
    let width = 0;
    let block = ();
    let has_halves = false;
    for (field, request) in fields {
        if field.segment != segment || request == layout::TIMESTAMP { continue; }
        let number = this.in_cell(request);
        let needed = number.len + field.label.len + 3;
        if row != "" && (field.block != block || width + needed > global::SCREEN) {
            print(row);
            row = "";
            width = 0;
        }
        row += `  ${this.painted(number, field.block)} ${field.label}`;
        width += needed;
        block = field.block;
        has_halves |= field.lane == "both";
    }
    print(if row == "" { "  no counters" } else { row });
    if has_halves { print("  ^ marks the high half of a 32-bit counter"); }
}

private fn in_cell(value) {
    value.format(`>${this.cell - 1}`) + " "
}

private fn painted(text, block) {
    if !console::has_colour() { return text; }
    "\x1b[38;5;16;48;5;" + this.fills[block ?? ""].terminal + "m" + text + "\x1b[0m"
}
