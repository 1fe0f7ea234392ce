//! What the pictures share. Names are identifiers and numbers, so they need no escaping.
import "spm/layout" as layout;

// Pale colours that take black text, as `[terminal's index, hexadecimal]`, in the order of a
// chip's blocks.
const FILLS = [
    [217, "#ffafaf"], [223, "#ffd7af"], [229, "#ffffaf"], [193, "#d7ffaf"], [114, "#87d787"],
    [159, "#afffff"], [111, "#87afff"], [183, "#d7afff"], [218, "#ffafd7"], [215, "#ffaf5f"],
    [116, "#87d7d7"], [186, "#d7d787"], [146, "#afafd7"],
];
const TIMESTAMP_FILL = #{ terminal: 252, svg: "#d0d0d0" };

/// The `terminal` and `svg` colours of each of a chip's blocks, and under "" the timestamp's.
fn fills(chip) {
    let fills = #{ "": global::TIMESTAMP_FILL };
    for (block, index) in chip.blocks {
        let fill = global::FILLS[index % global::FILLS.len];
        fills[block.name] = #{ terminal: fill[0], svg: fill[1] };
    }
    fills
}

/// What a sample is, in a line.
fn title(sample) {
    let pass = if sample.pass != () { `, pass ${sample.pass} of ${sample.passes}` };
    `${sample.chip.name}${pass}: ${sample.layout.sample_size} bytes a sample`
}

/// Where a segment is, in a line.
fn caption(sample, segment) {
    let size = |segment| sample.layout.lines(segment).len() * layout::LINE_BYTES;
    if segment == "global" { return `Global segment: ${size.call("global")} bytes`; }
    `Engine segment: ${sample.chip.engines} copies of ${size.call("engine")} bytes, from byte ${size.call("global")}`
}

/// An SVG text element. `attributes` is markup.
fn label(x, y, text, attributes) {
    `<text x="${x}" y="${y}" ${attributes}>${text}</text>`
}

/// Prints an SVG document that holds `elements` on a white page.
fn print_svg(width, height, elements) {
    let size = `width="${width}" height="${height}"`;
    let font = `font-family="Helvetica, Arial, sans-serif" font-size="11"`;
    print(`<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${width} ${height}" ${font}>`);
    print(`<rect ${size} fill="white"/>`);
    print(elements.join("\n"));
    print("</svg>");
}
