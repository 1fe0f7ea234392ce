//! The instructions of a code object. All but `routines` and `named` need LLVM's decoder: see docs/instructions.md.
//! > import "rocm/object" as object;
//! > let found = object::parse(fs::read("tests/fixtures/rocm/calls.hsaco"));
//! Public.

import "rocm/code/classes" as classes;
import "rocm/code/decoders" as decoders;
import "rocm/code/jumps" as jumps;
import "rocm/code/routines" as routines;
import "rocm/code/spills" as spills;
import "rocm/code/tally" as tally;
import "rocm/object" as object;

// The columns of `instructions`. docs/instructions-reference.md explains them.
export const COLUMNS = ["address", "mnemonic", "operands", "class", "depth", "loop", "spill", "jump", "refers"];

// [role, how its mnemonics start]: the few instructions that get a closer look. The first row that fits counts.
const ROLES = [
    // These take their target from a register, or have none.
    [(),           "s_cbranch_g_fork s_cbranch_join buffer_wb buffer_inv buffer_gl"],
    ["call",       "s_call s_cbranch_i_fork s_subvector_loop"],
    ["branch",     "s_branch s_cbranch"],
    ["getpc",      "s_getpc s_get_pc"],
    ["cmpx",       "v_cmpx"],
    ["buffer",     "buffer_"],
    ["scratch",    "scratch_"],
    ["move",       "s_mov_b64"],
    ["lane",       "v_writelane v_readlane"],
    ["agpr",       "v_accvgpr"],
    ["matrix",     "v_mfma v_smfmac"],
];
const ROLE = text::regex(`^(?:${ROLES.map(|role| `(${role[1].words.join("|")})`).join("|")})`);

// The next instruction never runs after one of these.
const STOPS = text::regex("^s_(branch|endpgm|setpc|set_pc|rfe|code_end)");

// This much code repays the set-up of a batch, and its table still takes little memory.
const BATCH_BYTES = 512 << 10;

/// A row per kernel and function, in the order of the file. Among the columns are its number
/// `routine`, `name`, `is_kernel`, `address`, `offset` in the file, and `size`.
/// > code::routines(found).filter("is_kernel").column("name") // => ["calls", "counts"]
fn routines(found) {
    routines::of(found)
}

/// Those with this stored or demangled name or, failing that, with `part` in it; () if there is none.
/// > code::named(found, "ste").column("name") // => ["step"]
fn named(found, part) {
    routines::named(found, part)
}

/// Whether a library here decodes this object's instructions.
/// > if code::has_decoder(found) { print(code::instructions(found, code::named(found, "step"))); }
fn has_decoder(found) {
    try { decoders::open(object::target(found).gpu, ()); } catch { return false; }
    true
}

/// A row per instruction of the `chosen` routines, with the `COLUMNS` and its `routine`.
/// > if code::has_decoder(found) { code::instructions(found, code::routines(found)).group("class", "count") }
fn instructions(found, chosen) {
    let columns = global::COLUMNS + ["routine"];
    table::concat([table::of(columns, [])] + map_batches(found, chosen, |rows, batch| rows.select(columns)))
}

/// The `chosen` routines with these `columns` of `classes::counts`.
/// > if code::has_decoder(found) { code::counted(found, code::routines(found), ["loops", "global_ops"]) }
fn counted(found, chosen, columns) {
    let counts = map_batches(found, chosen, |rows, batch| tally::counted(batch.select("routine"), "routine", rows, columns));
    chosen.join(table::concat([table::of(["routine"] + columns, [])] + counts), "routine")
}

/// A row for each `address` from which on the code belongs to another `source` file or `line`, for
/// `join_floor`. There are none without debug information, or before linking.
/// > code::source_lines(found).len // => 0
fn source_lines(found) {
    if found.elf.header.type == elf::ET_REL { return table::of(["address", "source", "line"], []); }
    // Where one sequence of lines ends, the next may start.
    decoder::lines(found.elf).sorted("line")
}

/// Calls `work(rows, batch)` for a few of the `chosen` routines at a time, in parallel, and returns the
/// results in order. The rows also have the columns of `decode`, `decoder::flow` and `rocm/code/jumps`.
/// > if code::has_decoder(found) { code::map_batches(found, code::routines(found), |rows, batch| rows.len) }
fn map_batches(found, chosen, work) {
    let name = object::target(found).gpu;
    let results = par_map(batches(chosen), |batch| work.call(decoded(found, name, batch), batch));
    found.elf.bytes.release();
    results
}

private fn batches(chosen) {
    let lanes = chosen.column("lanes");
    let numbers = [];
    let number = -1;
    let room = 0;
    for (size, index) in chosen.column("size") {
        if room <= 0 || lanes[index] != lanes[index - 1] {
            number += 1;
            room = global::BATCH_BYTES;
        }
        room -= size;
        numbers.push(number);
    }
    let chosen = chosen.with_column("batch", numbers);
    let distinct = chosen.group("batch", []).column("batch");
    distinct.map(|number| chosen.filter("batch", number))
}

private fn decoded(found, name, batch) {
    let rows = decoders::open(name, batch[0].lanes).decoder.decode(found.elf.bytes, batch, |mnemonics| meanings(mnemonics));
    let special = rows.filter("role != null");
    spills::add_to(decoder::flow(jumps::add_to(rows, special, found, batch)), special, batch)
}

/// A table of `mnemonics`, with the `class` and `role` of each, and whether it `is_branch` and `stops`.
private fn meanings(mnemonics) {
    mnemonics.with_column("class", classes::of(mnemonics.column("mnemonic")))
        .with_column("role", "mnemonic", |mnemonic| role(mnemonic)).computed("is_branch", "role == 'branch'")
        .with_column("stops", "mnemonic", |mnemonic| global::STOPS.matches(mnemonic))
}

private fn role(mnemonic) {
    let groups = global::ROLE.captures(mnemonic) ?? return;
    global::ROLES[groups.extract(1).index_of(|group| group != ())][0]
}
