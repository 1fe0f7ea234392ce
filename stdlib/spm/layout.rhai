//! Counters placed in a sample, as aqlprofile's SPM builder places them.
//!
//! A sample is a map of its `chip`, its `fields` (the timestamp, then the counters block by block),
//! the `layout` whose requests they are, and the `crowded` blocks that are asked for too much. One
//! that is part of a longer list has its number, `pass`, and the number of `passes`.
import "spm/counters" as counters;

export const LINE_SLOTS = 16;
export const LINE_BYTES = 32;
export const SLOT_BITS = 16;
// The request that is the timestamp.
export const TIMESTAMP = 0;

/// The lane of a counter that has `index` others before it in its block instance.
fn lane(bits, index) {
    if bits > global::SLOT_BITS { "both" } else if index % 2 == 0 { "even" } else { "odd" }
}

/// The sample that holds `counters`, whether or not the chip can collect them at once.
fn place(chip, counters) {
    let members = #{};
    for block in chip.blocks { members[block.name] = []; }
    for (counter, order) in counters { members[counter.block].push(order); }

    let fields = [#{ label: "T64", block: (), segment: "global", lane: "even", bits: 64 }];
    let crowded = [];
    for block in chip.blocks {
        let used = [];
        used.pad(block.instances, 0);
        for order in members[block.name] {
            let counter = counters[order];
            let lane = lane(block.bits, used[counter.instance]);
            used[counter.instance] += 1;
            fields.push(counter + #{ order: order, segment: block.segment, lane: lane, bits: block.bits });
        }
        used.sort();
        if used[-1] > block.limit { crowded.push(block + #{ needed: used[-1] }); }
    }
    #{ layout: spm::place(fields, chip.engines), chip: chip, fields: fields, crowded: crowded, pass: (), passes: () }
}

/// As `place`, with a finding for each reason that one pass cannot collect the list.
fn checked(chip, counters, remedy) {
    report_repeats(counters, "each use takes a counter and a slot of its own");
    let sample = place(chip, counters);
    for block in sample.crowded {
        let which = if block.instances > 1 { `one ${block.name} instance` } else { block.name };
        report(warning("over-capacity", `${which} can stream ${block.limit} counters at once, not ${block.needed}`)
            .help(remedy));
    }
    let excess = excess_lines(chip, sample.layout.lines("global").len(), sample.layout.lines("engine").len());
    if excess != () { report(warning("over-capacity", excess).help(remedy)); }
    sample
}

/// Why segments of these many lines are too long for the chip, or `()`.
fn excess_lines(chip, global_lines, engine_lines) {
    let longest = max(global_lines, engine_lines);
    let total = global_lines + chip.engines * engine_lines;
    if longest > chip.segment_lines {
        `a segment can have ${chip.segment_lines} lines, not ${longest}`
    } else if total > chip.sample_lines {
        `a sample can have ${chip.sample_lines} lines, not ${total}`
    }
}

/// Reports the counters that are listed more than once.
fn report_repeats(counters, consequence) {
    let seen = #{};
    let repeated = #{};
    for counter in counters {
        let identity = counters::identity(counter);
        if identity in seen { repeated[identity] = counter.label; }
        seen[identity] = true;
    }
    if repeated.is_empty() { return; }
    let labels = repeated.values();
    let more = if labels.len() > 8 { ` and ${labels.len() - 8} more` } else { "" };
    report(warning("duplicate", `listed more than once: ${labels.extract(0, 8).join(", ")}${more}`).help(consequence));
}

/// A sample's counters in the order asked for, each with the number of its `request`.
fn listed(sample) {
    let listed = [];
    listed.pad(sample.fields.len() - 1, ());
    for (field, request) in sample.fields {
        if request != global::TIMESTAMP { listed[field.order] = field + #{ request: request }; }
    }
    listed
}

/// Each line of a segment as its `runs` and its number of `free` slots. A run is the neighbouring
/// `slots`, from `slot` on, that hold one `field`, or its "low" or "high" `half`.
fn lines(sample, segment) {
    let lines = [];
    for (requests, index) in sample.layout.lines(segment) {
        let runs = [];
        for (request, slot) in requests {
            if slot > 0 && request == requests[slot - 1] {
                runs[-1].slots += 1;
                continue;
            }
            let field = sample.fields[request];
            let half = if field.lane == "both" { ["low", "high"][index % 2] };
            runs.push(#{ request: request, field: field, half: half, slot: slot, slots: 1 });
        }
        lines.push(#{ runs: runs, free: global::LINE_SLOTS - requests.len() });
    }
    lines
}
