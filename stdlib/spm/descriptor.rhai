//! The descriptor that aqlprofile gives with a capture, which has the slot of each counter.
import "spm/layout" as layout;

const SIZE = 4096;
// Both forms say that they are version 1. Each starts with these 32-bit `sizes`. Its entries
// start at `entries`, straight after the 64-bit number of counters. The later form is first,
// since the earlier one can pass for it only with another number of counters.
const FORMS = [
    #{ order: "wide-first", sizes: ["version", "global", "engine", "engines", "arrays", "wgps", "xcds"], entries: 40, slot_mask: 0x0fff },
    #{ order: "instance",   sizes: ["version", "global", "engine", "engines", "arrays", "xcds"],         entries: 32, slot_mask: 0x7fff },
];
// The flags of an entry. The earlier form has only the first.
const GLOBAL = 0x8000;
const EACH_ARRAY = 0x4000;
const EACH_WGP = 0x2000;
const WIDE = 0x1000;
const MAX_LINES = 256;
const MAX_VALUES = 200000;

/// The sample in which the descriptor at `path` places `counters`, which are in the order of the request.
fn place(path, chip, counters) {
    let bytes = stream::open(path).take(global::SIZE + 1);
    try {
        let descriptor = header(bytes, counters.len);
        let fields = descriptor.fields(counters, chip);
        chip += #{ engines: descriptor.engines, xcds: descriptor.xcds > 1, order: descriptor.order };
        if chip.blocks.is_empty { chip.blocks = blocks(counters); }
        let placed = spm::of(fields, descriptor["global"], descriptor.engine, descriptor.engines);
        #{ layout: placed, chip: chip, fields: fields, crowded: [], pass: (), passes: () }
    } catch (problem) {
        throw if type_of(problem) == "Diagnostic" { problem.at(path) } else { problem };
    }
}

/// The form that has `count` counters, with its sizes and the descriptor's `bytes`.
private fn header(bytes, count) {
    if bytes.len > global::SIZE { throw damaged(`it has more than ${global::SIZE} bytes`); }
    let forms = global::FORMS.filter(|form| bytes.len >= form.entries);
    if forms.is_empty { throw damaged(`it has only ${bytes.len} bytes`); }
    if bytes.unsigned(0, 4) != 1 { throw damaged(`its version is ${bytes.unsigned(0, 4)}, and only 1 is known`); }

    let counts = forms.map(|form| bytes.unsigned(form.entries - 8, 8));
    if count !in counts {
        let own = counts.find(|own| own in 1..global::SIZE / 2) ?? throw damaged("it has no number of counters");
        throw mismatch(`the descriptor has ${own} counters, and the list has ${count}`);
    }
    let header = forms[counts.index_of(count)] + #{ bytes: bytes, wgps: 1 };
    for (name, index) in header.sizes { header[name] = bytes.unsigned(4 * index, 4); }
    for segment in ["global", "engine"] {
        if header[segment] > global::MAX_LINES || header[segment] % 2 != 0 {
            throw damaged(`a segment has an even number of lines up to ${global::MAX_LINES}, not ${header[segment]}`);
        }
    }
    if header.engines !in 1..=spm::MAX_ENGINES {
        throw damaged(`a sample has 1 to ${spm::MAX_ENGINES} shader engines, not ${header.engines}`);
    }
    header
}

/// The timestamp, the counters, and a field for each free slot that comes before one in use.
private fn fields(counters, chip) {
    this.taken = #{ "global": #{}, engine: #{} };
    let fields = [this.claimed(layout::timestamp() + #{ slots: [0, 1, 2, 3] })];
    // The entries for a counter's other arrays and WGPs follow those of all the counters.
    let extra = counters.len;
    for (counter, index) in counters {
        let flags = this.entry(index) & (0xffff - this.slot_mask);
        let segment = if (flags & global::GLOBAL) != 0 { "global" } else { "engine" };
        if (chip.blocks.find(|block| block.name == counter.block)?.segment ?? segment) != segment {
            throw mismatch(`counter ${index + 1} of the descriptor is in the ${segment} segment, and ${counter.label} is not`);
        }
        let field = counter + #{ segment: segment, bits: if (flags & global::WIDE) != 0 { 32 } else { 16 } };
        let arrays = if (flags & global::EACH_ARRAY) != 0 { this.arrays } else { 1 };
        let wgps = if (flags & global::EACH_WGP) != 0 { this.wgps } else { 1 };
        if min(arrays, wgps) < 1 || max(arrays, wgps) > global::SIZE || (segment == "global" && arrays * wgps > 1) {
            throw damaged(`${counter.label} cannot have ${arrays} shader arrays of ${wgps} WGPs`);
        }
        fields.push(this.placed(field + #{ order: fields.len - 1 }, index));
        for copy in 1..arrays * wgps {
            let label = `${counter.label}.sa${copy / wgps}.wgp${copy % wgps}`;
            fields.push(this.placed(field + #{ order: fields.len - 1, label: label, is_copy: true }, extra));
            extra += 1;
        }
    }
    if fields.len * this.engines > global::MAX_VALUES {
        throw error("too-many-counters", `counters times shader engines may come to ${global::MAX_VALUES}`);
    }
    fields + this.fillers("global") + this.fillers("engine")
}

private fn entry(index) {
    let offset = this.entries + 2 * index;
    if offset + 2 > this.bytes.len { throw damaged(`it ends before its entry ${index + 1}`); }
    this.bytes.unsigned(offset, 2)
}

/// The field at the slot of an entry. A high half is one line on from the low one.
private fn placed(field, index) {
    let slot = this.entry(index) & this.slot_mask;
    let lane = ["even", "odd"][slot / layout::LINE_SLOTS % 2];
    if field.bits == layout::SLOT_BITS { return this.claimed(field + #{ lane: lane, slots: [slot] }); }
    if lane == "odd" { throw damaged(`${field.label} has 32 bits, and starts in an odd line`); }
    this.claimed(field + #{ lane: "both", slots: [slot, slot + layout::LINE_SLOTS] })
}

private fn claimed(field) {
    for slot in field.slots {
        let place = `slot ${slot} of the ${field.segment} segment`;
        let lines = this[field.segment];
        if slot >= lines * layout::LINE_SLOTS { throw damaged(`${field.label} is in ${place}, which has ${lines} lines`); }
        let other = this.taken[field.segment].get(`${slot}`);
        if other != () { throw damaged(`${other} and ${field.label} are both in ${place}`); }
        this.taken[field.segment][`${slot}`] = field.label;
    }
    field
}

/// The views expect a line's free slots at its end.
private fn fillers(segment) {
    let fillers = [];
    let is_needed = false;
    for slot in range(this[segment] * layout::LINE_SLOTS - 1, -1, -1) {
        if this.taken[segment].contains(`${slot}`) {
            is_needed = true;
        } else if is_needed {
            fillers.push(#{ label: `X${layout::SLOT_BITS}`, block: (), segment: segment, lane: (), slots: [slot] });
        }
        if slot % layout::LINE_SLOTS == 0 { is_needed = false; }
    }
    fillers
}

/// For a chip with no table, the blocks that the counters name.
private fn blocks(counters) {
    let blocks = #{};
    for counter in counters { blocks[counter.block] = #{ name: counter.block }; }
    blocks.values()
}

private fn damaged(cause) {
    error("bad-descriptor", `cannot use this descriptor: ${cause}`)
        .help(`save the ${global::SIZE} bytes that aqlprofile_spm_create_packets describes the buffer with`)
}

private fn mismatch(message) {
    error("wrong-list", message).help("give the capture's counters in the order of its request, with each instance")
}
