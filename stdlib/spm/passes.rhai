//! Splitting a list into passes that the chip can collect.
//! > import "spm/request" as request;
//! > let chip = request::chip("gfx942", ());
//! > import "spm/counters" as counters;
//! > let wanted = counters::read(chip, [#{ path: (), text: "SQ_WAVES TCC_HIT[0-1]" }], ());
//! Public.
import "spm/layout" as layout;
import "spm/mistakes" as mistakes;

/// A sample for each pass. Each counter goes into the first pass that has room for it, so there
/// are only as many as the busiest block instance needs, unless the lines of a sample run out.
fn split(chip, counters) {
    let repeats = layout::repeats(counters);
    mistakes::report_repeats(repeats, "it is collected once");
    let blocks = #{};
    for block in chip.blocks { blocks[block.name] = block; }
    let sizes = #{ engines: chip.engines, segment_lines: chip.segment_lines, sample_lines: chip.sample_lines };

    let passes = [];
    // For each block instance, the pass that it is filling and how many counters it has there.
    let cursors = #{};
    for (counter, index) in counters {
        if `${index}` in repeats { continue; }
        let block = blocks[counter.block];
        let instance = `${block.name}[${counter.instance}]`;
        let at = cursors.get(instance) ?? #{ pass: 0, used: 0 };
        loop {
            if at.pass == passes.len() { passes.push(#{ counters: [], even: #{ "global": 4, engine: 0 } }); }
            // The even lane is never the shorter one, so it alone decides a segment's length.
            let even = passes[at.pass].even;
            if layout::lanes(block.bits)[at.used % 2] != "odd" { even[block.segment] += 1; }
            let excess = layout::excess_lines(sizes, lines(even["global"]), lines(even.engine));
            if at.used < block.limit && excess == () {
                passes[at.pass].even = even;
                break;
            }
            if passes[at.pass].counters.is_empty() {
                throw error("over-capacity", `no pass can hold ${counter.label}: ${excess ?? "its limit is 0"}`);
            }
            at = #{ pass: at.pass + 1, used: 0 };
        }
        passes[at.pass].counters.push(counter);
        at.used += 1;
        cursors[instance] = at;
    }

    let count = passes.len;
    passes.map(|pass, index| layout::place(chip, pass.counters) + #{ pass: index + 1, passes: count })
}

/// The sample of the pass with this number, counted from 1.
/// > passes::pick(passes::split(chip, wanted), 1).fields.len // => 4
fn pick(samples, number) {
    if number !in 1..=samples.len() {
        throw error("bad-option", `there is no pass ${number}: the list has passes 1 to ${samples.len()}`);
    }
    samples[number - 1]
}

private fn lines(even_slots) {
    2 * ((even_slots + layout::LINE_SLOTS - 1) / layout::LINE_SLOTS)
}
