//! Samples as an SVG plot over time: a panel for each counter, with a line for each instance and engine.
import "spm/decode/capture" as capture;
import "spm/drawing" as drawing;

const LEFT = 70;
const WIDTH = 900;
const HEIGHT = 90;
// A longer capture is summarised, which keeps the picture small.
const MAX_POINTS = 600;
// More than the slots of the largest sample that a chip can write.
const MAX_LINES = 4096;
// An axis ends at one of these times a power of ten.
const LIMITS = [1, 2, 3, 4, 6, 8];
const STROKES = ["#1f6fb2", "#d9622b", "#2e8b57", "#b03a7a", "#7a5cc4", "#a68a00", "#1a9aa8", "#6b6b6b"];

fn show(capture, decoder, columns, chip, clock_mhz) {
    if columns.len > global::MAX_LINES {
        throw error("too-many-counters", `a plot may have ${global::MAX_LINES} lines, not ${columns.len}`);
    }
    let trend = spm::trend(global::MAX_POINTS);
    let count = capture::read(capture, decoder, |samples| trend.add(samples));
    let span = trend.samples_per_span;
    let summary = if span > 1 {
        `Each point is the mean of ${span} samples, in a band from their least to their greatest`
    };
    let title = `${chip}: ${count} samples, timed at ${clock_mhz} MHz`;
    let page = #{ trend: trend, axis: time_axis(trend.starts, clock_mhz), y: if span > 1 { 50 } else { 34 } };
    page.elements = [
        drawing::label(16, 28, title, `font-size="18" font-weight="bold"`),
        drawing::label(16, 46, summary, `fill="#555"`),
    ];

    let names = [];
    let panels = #{};
    for (column, index) in columns {
        if !panels.contains(column.name) {
            names.push(column.name);
            panels[column.name] = [];
        }
        panels[column.name].push(#{ column: index, title: column.title });
    }
    for name in names { page.draw_panel(name, panels[name]); }
    drawing::print_svg(global::LEFT + global::WIDTH + 40, page.y + 10, page.elements);
}

/// The `x` of each point, and the `marks` along the axis.
private fn time_axis(ticks, clock_mhz) {
    let times = ticks.map(|tick| tick / clock_mhz);
    let first = times.reduce(|least, time| min(least, time), 0.0);
    let length = times.reduce(|greatest, time| max(greatest, time), first + 0.01) - first;
    let x = |time| rounded(global::LEFT + (time - first) / length * global::WIDTH);
    let unit = [[1e6, "s"], [1e3, "ms"]].find(|unit| length >= unit[0]) ?? [1.0, "µs"];
    let step = round_up(length / 10, [1, 2, 5]);
    let marks = [];
    for index in (first / step).ceiling().to_int()..=((first + length) / step).floor().to_int() {
        marks.push(#{ x: x.call(index * step), text: `${short(index * step / unit[0])} ${unit[1]}` });
    }
    #{ x: times.map(x), marks: marks }
}

private fn draw_panel(name, lines) {
    let series = [];
    let peak = 1.0;
    let trough = 0.0;
    for line in lines {
        series.push(this.trend.series(line.column));
        for value in series[-1].greatest { peak = max(peak, value ?? peak); }
        for value in series[-1].least { trough = min(trough, value ?? trough); }
    }
    this.y += 34;
    this.draw_key(name, lines);
    // Only a metric can fall below zero.
    let scale = #{ floor: if trough < 0 { -round_up(-trough, global::LIMITS) } else { 0.0 } };
    scale.height = round_up(peak, global::LIMITS) - scale.floor;
    this.draw_grid(scale);
    for (values, index) in series {
        let stroke = global::STROKES[index % global::STROKES.len()];
        let opacity = 0.25 / lines.len().to_float().sqrt();
        for run in runs(values.mean) { this.draw_run(lines[index].title, values, run, scale, stroke, opacity); }
    }
    this.y += global::HEIGHT + 14;
}

/// The panel's name and, while the colours tell them apart, its lines'.
private fn draw_key(name, lines) {
    let heading = if lines.len() == 1 { lines[0].title } else { name };
    let text = `<tspan font-size="13" font-weight="bold">${heading}</tspan>`;
    if lines.len() > global::STROKES.len() {
        text += `<tspan dx="12" fill="#555">${lines.len()} lines</tspan>`;
    } else if lines.len() > 1 {
        for (line, index) in lines {
            let which = line.title.sub_string(name.len).replaced(".", " ");
            text += `<tspan dx="12" fill="${global::STROKES[index]}">■ ${which}</tspan>`;
        }
    }
    this.elements.push(drawing::label(global::LEFT, this.y - 9, text, ""));
}

private fn draw_grid(scale) {
    let bottom = this.y + global::HEIGHT;
    for share in [0.0, 0.5, 1.0] {
        let y = bottom - share * global::HEIGHT;
        this.elements.push(`<path d="M${global::LEFT} ${y}h${global::WIDTH}" stroke="#ddd"/>`);
        let value = short(scale.floor + share * scale.height);
        this.elements.push(drawing::label(global::LEFT - 6, y + 4, value, `text-anchor="end" fill="#555"`));
    }
    for mark in this.axis.marks {
        this.elements.push(`<path d="M${mark.x} ${this.y}V${bottom + 3}" stroke="#eee"/>`);
        this.elements.push(drawing::label(mark.x, bottom + 14, mark.text, `text-anchor="middle" fill="#555"`));
    }
}

/// The ranges of points between those that are empty.
private fn runs(values) {
    let runs = [];
    let start = 0;
    for (value, index) in values + [()] {
        if value != () { continue; }
        if index > start { runs.push(start..index); }
        start = index + 1;
    }
    runs
}

private fn draw_run(title, values, run, scale, stroke, opacity) {
    if this.trend.samples_per_span > 1 {
        let back = this.points(values.least, run, scale);
        back.reverse();
        let outline = (this.points(values.greatest, run, scale) + back).join(" ");
        this.elements.push(`<polygon points="${outline}" fill="${stroke}" fill-opacity="${opacity}"/>`);
    }
    // With its first point twice and round ends, a line of one sample still shows.
    let points = this.points(values.mean, run, scale);
    let style = `fill="none" stroke="${stroke}" stroke-width="1.3" stroke-linecap="round" stroke-linejoin="round"`;
    let path = `${points[0]} ${points.join(" ")}`;
    this.elements.push(`<polyline points="${path}" ${style}><title>${title}</title></polyline>`);
}

private fn points(values, run, scale) {
    let bottom = this.y + global::HEIGHT;
    let factor = global::HEIGHT / scale.height;
    let points = [];
    for index in run { points.push(`${this.axis.x[index]},${rounded(bottom - (values[index] - scale.floor) * factor)}`); }
    points
}

/// The least number that is not below `value`, and is one of `factors` times a power of ten.
private fn round_up(value, factors) {
    let power = 10.0 ** value.log().floor();
    power * (factors.find(|factor| power * factor >= value) ?? 10)
}

private fn rounded(value) {
    (value * 10).round() / 10
}

/// A number as an axis shows it, such as 2.5M.
private fn short(value) {
    let unit = [[1e12, "T"], [1e9, "G"], [1e6, "M"], [1e3, "k"]].find(|unit| value.abs() >= unit[0]) ?? [1.0, ""];
    let number = (value / unit[0] * 1000).round() / 1000;
    `${if number == number.floor() { number.to_int() } else { number }}${unit[1]}`
}
