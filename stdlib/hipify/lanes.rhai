//! Code that takes a warp to have 32 lanes. An AMD wavefront can have 64.
//!
//! None of this is rewritten: a wider mask alone would compile, and give wrong sums.

const MASKED = `
    __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __all_sync __any_sync
    __match_any_sync __match_all_sync __syncwarp __reduce_add_sync __reduce_min_sync
    __reduce_max_sync __reduce_and_sync __reduce_or_sync __reduce_xor_sync
`;
const UNMASKED = "__shfl __shfl_up __shfl_down __shfl_xor __all __any";

// Functions whose result has a bit for each lane.
const BALLOTS = "__ballot __ballot_sync __activemask __match_any_sync __match_all_sync";
// What holds or reads only 32 bits.
const NARROW = ["int", "unsigned", "uint", "int32_t", "uint32_t", "__popc", "__ffs", "__clz", "__brev"];

const LANE_ARITHMETIC = ["& 31", "& 0x1f", "& 0x1F", "% 32", "/ 32", ">> 5"];
const WARP_SIZE_NAMES = "WARP_SIZE WARPSIZE WarpSize warp_size kWarpSize THREADS_PER_WARP";

fn rules(set) {
    let warps = set.marking("uses-warps");
    set.mark(global::UNMASKED.words, "uses-warps");
    warps.rewrite(global::MASKED.words.map(|name| name + "($mask, $rest...)"), |m| check_mask(m.mask));
    warps.rewrite(global::BALLOTS.words, |m| check_ballot(m.span()));
    set.mark(global::LANE_ARITHMETIC, "lane-arithmetic");
    for name in global::WARP_SIZE_NAMES.words {
        set.rewrite([name + " 32", name + " = 32"], |m| m.span().warn(
            "warp-size",
            "this fixes the warp size at 32, but an AMD wavefront can have 64 lanes",
            "use `warpSize` in device code, or keep 32 and pass it as the width of every shuffle",
        ));
    }
}

private fn check_mask(mask) {
    let text = mask.text.to_lower();
    if text.ends_with("ll") && mask.last.kind == "number" || "64" in text || "__activemask" in mask { return; }
    // `unsigned mask` in a declaration of the function is no mask.
    if mask.first == "unsigned" { return; }
    let claim = if mask.integer == () { "CUDA's masks name" } else { "this mask names at most" };
    mask.warn(
        "warp-mask",
        claim + " 32 lanes, but an AMD wavefront can have 64",
        "keep groups of 32, as in `__shfl_down(v, d, 32)`, or use a 64-bit mask and `warpSize` throughout",
    );
}

private fn check_ballot(name) {
    let before = name.previous;
    let holder = if before == "=" { before.previous.previous } else if before == "(" { before.previous } else { return };
    if holder.text in global::NARROW && holder.previous != "long" {
        name.warn(
            "warp-ballot",
            "this has a bit for each of up to 64 lanes, and only 32 are kept",
            "hold it in `unsigned long long`, and read it with `__popcll` or `__ffsll`",
        );
    }
}

/// Flags thread indexes that are cut into 32s. Tiles are often 32 wide too, so this needs a sign
/// that warps are meant: a warp function in the file, or a telling name in the statement.
fn flag_arithmetic(source) {
    let places = source.marked("lane-arithmetic");
    if places.is_empty() { return; }
    let uses_warps = source.extent("uses-warps") != ();
    for place in places {
        let operand = if place.previous == ")" { place.previous.previous.enclosing } else { place.previous.previous.previous.to(place.previous) };
        if !is_thread_index(operand) { continue; }
        let statement = place.statement.text.to_lower();
        if uses_warps || "warp" in statement || "lane" in statement {
            place.warn(
                "warp-lane",
                "this divides threads into warps of 32, but an AMD wavefront can have 64 lanes",
                "use `warpSize`, or keep 32 and pass it as the width of every shuffle",
            );
        }
    }
}

private fn is_thread_index(operand) {
    "threadIdx" in operand || "blockDim" in operand || operand.last.text.to_lower() in ["tid", "thread", "threadid", "thread_id", "tx"]
}
