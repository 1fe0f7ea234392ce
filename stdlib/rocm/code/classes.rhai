//! The classes of instruction, and what `rhoc kernels` can count.
//! Public.

// [class, how its mnemonics start]. The first row that fits counts. A `buffer_` instruction on the
// kernel's scratch memory is then moved to "scratch".
export const CLASSES = [
    ["matrix",  "v_mfma v_smfmac v_wmma v_swmmac"],
    ["vector",  "v_"],
    ["global",  "global_ flat_ buffer_ tbuffer_ image_ tensor_ cluster_"],
    ["lds",     "ds_ lds_"],
    ["scratch", "scratch_ s_scratch_"],
    ["wait",    "s_wait s_barrier s_nop s_sleep s_delay_alu"],
    ["branch",  "s_branch s_cbranch s_subvector_loop s_call s_setpc s_set_pc s_swappc s_swap_pc s_endpgm"],
    ["scalar",  "s_"],
];

// [column, the instructions that it counts]. Each class also has one, such as `matrix_ops`.
export const COUNTS = [
    ["instructions", "class != 'data'"],
    ["loops",        "starts_loop"],
    ["loop_spills",  "depth > 0 && spill != null"],
    // LLVM divides 64-bit integers by way of a reciprocal, which it scales by this number.
    ["divisions64",  "operands.contains('0x5f7ffffc')"],
    ["cas_loops",    "depth > 0 && (mnemonic.contains('_cmpswap') || mnemonic.contains('_cmpst'))"],
];

/// A row per `column` that can be counted, with its `query`.
/// > classes::counts().find("column", "lds_ops").query // => "class == 'lds'"
fn counts() {
    let of_classes = names().map(|name| [`${name}_ops`, `class == '${name}'`]);
    table::of(["column", "query"], global::COUNTS + of_classes)
}

/// The name of each class, once.
/// > classes::names()[0] // => "matrix"
fn names() {
    table::of(["name", "starts"], global::CLASSES).group("name", []).column("name")
}

/// The class of each of the `mnemonics`. That is "data" for what is no instruction, and "other" if
/// no row fits.
/// > classes::of(["v_wmma_f32_16x16x16_f16", "s_waitcnt", ".long"]) // => ["matrix", "wait", "data"]
fn of(mnemonics) {
    let rows = table::of(["mnemonic"], mnemonics.map(|mnemonic| [mnemonic])).with_column("class", ());
    for class in [["data", "."]] + global::CLASSES {
        let fits = class[1].words.map(|start| `mnemonic.starts_with('${start}')`).join(" || ");
        rows = rows.computed("fits", fits).with_column("class", ["class", "fits"], |known, fits| known ?? if fits { class[0] });
    }
    rows.column("class ?? 'other'")
}
