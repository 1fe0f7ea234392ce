//! The instructions that move a spilled register. The code does not mark them, so they are told by
//! their form, in a routine whose metadata does not rule spills out.

// A spill has a fixed place in scratch memory, so it has `off` for a vector address.
const FIXED_PLACE = text::regex("^([^,]*, )?off,");
const VGPR = text::regex("v[0-9]+");
const RESOURCE = text::regex(`, s\[([0-9]+):[0-9]+\],`);

/// `rows` with the column `spill`, which says where the register goes: to "scratch" memory, to an
/// "agpr", or from an SGPR to one "lane" of a VGPR. `special` are the rows that have a role.
fn add_to(rows, special, routines) {
    let columns = ["routine", "is_kernel", "own_scratch", "own_stack", "enable_sgpr_private_segment_buffer", "vgpr_spills", "sgpr_spills"];
    let special = special.filter("role", ["buffer", "scratch", "move", "lane", "agpr", "matrix"]).join(routines.select(columns), "routine");
    let buffers = scratch_buffers(special).with_column("class", "scratch");
    let fixed = global::FIXED_PLACE;
    let to_scratch = table::concat([buffers, special.filter("role", "scratch")]).filter("vgpr_spills + sgpr_spills != 0")
        .with_column("spill", "operands", |operands| if fixed.matches(operands) { "scratch" });
    let spills = table::concat([to_scratch, to_agprs(special), to_lanes(special)]);
    rows.patched(buffers.select(["index", "class"]), "index").patched(spills.select(["index", "spill"]), "index")
}

/// Older GPUs reach scratch memory as a buffer. Its resource arrives in s[0:3], and a kernel may
/// move it from there.
private fn scratch_buffers(special) {
    let special = special.filter("!is_kernel || enable_sgpr_private_segment_buffer == 1 && own_scratch + own_stack > 0");
    let resource = global::RESOURCE;
    let buffers = special.filter("role", "buffer").with_column("first", "operands", |operands| resource.captures(operands)?[1]);
    let moves = special.filter("is_kernel && role == 'move' && operands.ends_with('], s[0:1]')")
        .with_column("first", "operands", |operands| operands.sub_string(2).split(":")[0])
        .join(buffers.select(["routine", "first", "role as user"]), ["routine", "first"]).filter("user != null");
    buffers.join(moves.select(["routine", "first as moved"]), "routine").filter("first == moved ?? '0'")
}

/// A kernel with no matrix instruction has no other use for AGPRs.
private fn to_agprs(special) {
    let special = special.filter("vgpr_spills > 0");
    special.filter("role", "agpr").join(special.filter("role", "matrix").select(["routine", "role as user"]), "routine")
        .filter("user == null").with_column("spill", "agpr")
}

/// The writes to a lane, and the reads from a VGPR that has such a write.
private fn to_lanes(special) {
    let vgpr = global::VGPR;
    let lanes = special.filter("role == 'lane' && sgpr_spills != 0")
        .with_column("vgpr", "operands", |operands| vgpr.captures(operands)?[0]);
    let written = lanes.filter("mnemonic", "v_writelane_b32").with_column("spill", "lane");
    lanes.join(written.select(["routine", "vgpr", "spill"]), ["routine", "vgpr"])
}
