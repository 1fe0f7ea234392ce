//! A layout as a picture: a box for each slot, coloured by block.
//! > import "spm/layout" as layout;
//! > import "spm/request" as request;
//! > let placed = layout::place(request::chip("gfx942", ()), [#{ label: "SQ_WAVES", block: "SQ", instance: 0, event: () }]);
//! Public.
import "spm/drawing" as drawing;
import "spm/layout" as layout;
import "spm/sample" as sample;

const LEFT = 90;
const CELL_WIDTH = 90;
const CELL_HEIGHT = 62;
// The capitals that fit across a cell, and the rows that fit down it.
const CELL_LETTERS = 11;
const CELL_ROWS = 5;

/// > svg::show([placed], "svg")
fn show(samples, format) {
    let page = #{ elements: [], y: 8, fills: drawing::fills(samples[0].chip) };
    for sample in samples {
        page.heading(drawing::title(sample), 18);
        for segment in ["global", "engine"] {
            let lines = sample::lines(sample, segment);
            if lines.is_empty() { continue; }
            page.heading(drawing::caption(sample, segment), 13);
            page.ruler();
            for (line, index) in lines { page.draw_line(line, index); }
        }
    }
    drawing::print_svg(x(layout::LINE_SLOTS) + 16, page.y + 12, page.elements);
}

private fn x(slot) {
    global::LEFT + slot * global::CELL_WIDTH
}

private fn heading(text, size) {
    this.y += size + 12;
    this.elements.push(drawing::label(16, this.y, text, `font-size="${size}" font-weight="bold"`));
}

private fn ruler() {
    this.y += 26;
    for slot in 0..layout::LINE_SLOTS {
        let middle = x(slot) + global::CELL_WIDTH / 2;
        this.elements.push(drawing::label(middle, this.y - 6, `slot ${slot}`, `text-anchor="middle" fill="#555"`));
    }
}

private fn draw_line(line, index) {
    let start = index * layout::LINE_BYTES;
    for (text, row) in [["even", "odd"][index % 2], `byte ${start}`] {
        this.elements.push(drawing::label(x(0) - 10, this.y + 28 + 14 * row, text, `text-anchor="end" fill="#555"`));
    }
    for run in line.runs {
        let name = if run.request == layout::TIMESTAMP { "timestamp" } else { run.field.label };
        let half = if run.half != () { [`${run.half} half`] } else { [] };
        let fill = this.fills[run.field.block ?? ""].svg;
        let tip = `${([name] + half).join(", ")}: byte ${start + 2 * run.slot} of the segment`;
        this.elements.push(`<g><title>${tip}</title>`);
        this.draw_box(run.slot, run.slots, fill, wrapped(name, global::CELL_ROWS - half.len()) + half);
        this.elements.push("</g>");
    }
    for slot in layout::LINE_SLOTS - line.free..layout::LINE_SLOTS { this.draw_box(slot, 1, "#f5f5f5", []); }
    this.y += global::CELL_HEIGHT + index % 2 * 8;
}

private fn draw_box(slot, slots, fill, rows) {
    let width = slots * global::CELL_WIDTH;
    let place = `x="${x(slot)}" y="${this.y}" width="${width}" height="${global::CELL_HEIGHT}"`;
    this.elements.push(`<rect ${place} fill="${fill}" stroke="white" stroke-width="2"/>`);
    let top = this.y + (global::CELL_HEIGHT - 11 * rows.len()) / 2 + 9;
    let middle = x(slot) + width / 2;
    for (text, row) in rows {
        this.elements.push(drawing::label(middle, top + 11 * row, text, `font-size="10" text-anchor="middle"`));
    }
}

/// A name on at most `limit` rows, broken after underscores and before its instance.
private fn wrapped(name, limit) {
    let letters = global::CELL_LETTERS;
    let rows = [""];
    for part in name.replaced("_", "_ ").replaced("[", " [").words {
        if rows[-1] != "" && rows[-1].len + part.len > letters { rows.push(""); }
        rows[-1] += part;
    }
    if rows.len() > limit { rows = rows.extract(0, limit - 2) + ["…", rows[-1]]; }
    rows.map(|row| if row.len > letters + 1 { row.sub_string(0, letters) + "…" } else { row })
}
