//! Counters placed in a sample, as aqlprofile's SPM builder places them.
//!
//! A sample is a map of its `chip`, its `fields` (the timestamp, then the counters in the chip's `order`),
//! the `layout` whose requests they are, and the `crowded` blocks that are asked for too much. One
//! that is part of a longer list has its number, `pass`, and the number of `passes`.
//! > import "spm/request" as request;
//! > let chip = request::chip("gfx942", ());
//! > import "spm/counters" as counters;
//! > let wanted = counters::read(chip, [#{ path: (), text: "SQ_WAVES TCC_HIT[0-1]" }], ());
//! Public.
import "spm/mistakes" as mistakes;
import "spm/orders" as orders;

export const LINE_SLOTS = 16;
export const LINE_BYTES = 32;
export const SLOT_BITS = 16;
// The request that is the timestamp.
export const TIMESTAMP = 0;

/// The lanes that the counters of one block instance take in turn.
/// > [layout::lanes(16), layout::lanes(32)] // => [["even", "odd"], ["both", "both"]]
fn lanes(bits) {
    if bits > global::SLOT_BITS { ["both", "both"] } else { ["even", "odd"] }
}

/// The field that every sample starts with.
/// > layout::timestamp().bits // => 64
fn timestamp() {
    #{ label: "T64", block: (), segment: "global", lane: "even", bits: 64 }
}

/// The sample that holds `counters`, whether or not the chip can collect them at once.
/// > layout::place(chip, wanted).fields.len // => 4
fn place(chip, counters) {
    let members = #{};
    for block in chip.blocks { members[block.name] = []; }
    for (counter, order) in counters { members[counter.block].push(counter + #{ order: order }); }

    let fields = [];
    let crowded = [];
    for (block, rank) in chip.blocks {
        let lanes = lanes(block.bits);
        let used = [];
        used.pad(block.instances, 0);
        for counter in members[block.name] {
            fields.push(counter + #{ segment: block.segment, lane: lanes[used[counter.instance] % 2], bits: block.bits, rank: rank });
            used[counter.instance] += 1;
        }
        let needed = used.reduce(|most, count| max(most, count), 0);
        if needed > block.limit { crowded.push(block + #{ needed: needed }); }
    }
    fields = [timestamp()] + orders::arranged(fields, chip.order);
    #{ layout: spm::place(fields, chip.engines), chip: chip, fields: fields, crowded: crowded, pass: (), passes: () }
}

/// As `place`, with a finding for each reason that one pass cannot collect the list.
/// > layout::checked(chip, wanted, "ask for fewer").layout.sample_size // => (2 + 4 * 2) * 32
fn checked(chip, counters, remedy) {
    let sample = place(chip, counters);
    let excess = excess_lines(chip, sample.layout.lines("global").len, sample.layout.lines("engine").len);
    mistakes::report_repeats(repeats(counters), "each use takes a counter and a slot of its own");
    mistakes::report_capacity(sample.crowded, excess, remedy);
    sample
}

/// Why segments of these many lines are too long for the chip, or `()`.
/// > layout::excess_lines(chip, 2, 2) // => ()
fn excess_lines(chip, global_lines, engine_lines) {
    let longest = max(global_lines, engine_lines);
    let total = global_lines + chip.engines * engine_lines;
    if longest > chip.segment_lines {
        `a segment can have ${chip.segment_lines} lines, not ${longest}`
    } else if total > chip.sample_lines {
        `a sample can have ${chip.sample_lines} lines, not ${total}`
    }
}

/// The counters that measure the same as an earlier one, as a map from their index to their label.
/// > layout::repeats(wanted + [wanted[0]]) // => #{ "3": "SQ_WAVES" }
fn repeats(counters) {
    let seen = #{};
    let repeats = #{};
    for (counter, index) in counters {
        let identity = `${counter.name}[${counter.instance}]`;
        if identity in seen { repeats[`${index}`] = counter.label; }
        seen[identity] = true;
    }
    repeats
}
