//! Findings for a program whose warp code stays as it is, where it takes a warp to have 32 lanes.
//!
//! `hipify/warps/` decides that, and converts the other programs.
import "hipify/syntax" as syntax;

// Warp functions, with a lane mask and without.
export const MASKED = `
    __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __all_sync __any_sync
    __match_any_sync __match_all_sync __syncwarp __reduce_add_sync __reduce_min_sync
    __reduce_max_sync __reduce_and_sync __reduce_or_sync __reduce_xor_sync
`;
export const UNMASKED = "__shfl __shfl_up __shfl_down __shfl_xor __all __any";

// Functions whose result has a bit for each lane.
export const BALLOTS = "__ballot __ballot_sync __activemask __match_any_sync __match_all_sync";

// Signs that code counts on 32 lanes.
export const LANE_ARITHMETIC = [
    "& 31", "& 31u", "& 0x1f", "& 0x1F", "& 0x1fu", "& (32 - 1)", "% 32", "% 32u", "/ 32", "/ 32u", ">> 5", ">> 5u",
];
export const WARP_SIZES = "WARP_SIZE WARPSIZE WarpSize warp_size kWarpSize THREADS_PER_WARP";

// Types that hold all 64 bits, and types and functions that read only 32.
const WIDE = ["long", "uint64_t", "int64_t", "size_t", "auto"];
const NARROW = ["int", "unsigned", "uint32_t"];
const NARROW_READERS = ["__popc", "__ffs", "__clz", "__brev"];

fn rules(set) {
    // Only a file with a watched word learns that its program's warp code stays.
    set.watch(global::WARP_SIZES.words + ["threadIdx", "blockDim", "tid"]);
    let warps = set.marking("uses-warps");
    warps.rewrite(global::UNMASKED.words, |m| if stays(m) { check_shuffle(m) });
    for name in global::MASKED.words { warps.rewrite(name + "($mask, $rest...)", |m| if stays(m) { check_mask(m) }); }
    warps.rewrite(global::BALLOTS.words, |m| if stays(m) { check_ballot(m.span()) });
    for name in global::WARP_SIZES.words { set.rewrite(["define " + name, name + " =", name + "{$value}"], |m| if stays(m) { check_size(m) }); }
    set.mark(global::LANE_ARITHMETIC, "lane-arithmetic");
    set.finish("lane-arithmetic", |source| if source.has_mark("native-warps") { flag_arithmetic(source) });
    set.finish(["native-warps", "two-sided-warps"], |source| {
        for size in source.uses_of("warpSize") { if size.previous.previous == "define" { check_constant(size.previous); } }
    });
}

private fn stays(m) {
    m.head().source.has_mark("native-warps")
}

/// Reports a macro for `warpSize` that gives an array its length.
private fn check_constant(name) {
    if !name.source.uses_of(name.text).some(|other| other.enclosing.first == "[" && "__shared__" in other.statement) { return; }
    name.warn(
        "warp-size",
        "this gives an array its length, and since ROCm 7 `warpSize` is no constant",
        "size the array for 32 lanes, or define this as 64 or 32 by the GPU",
    );
}

/// Reports a warp size that is fixed at 32.
private fn check_size(m) {
    let name = if m.head() == "define" { m.head().next } else { m.head() };
    let value = name.next;
    if value == "=" { value = value.next; }
    if value == "(" || value == "{" { value = value.next; }
    if value.integer != 32 || value.next.text !in ["", ";", ",", ")", "}", ">"] { return; }
    name.to(value).caution(
        "warp-size",
        "this fixes the warp size at 32, but an AMD wavefront can have 64 lanes",
        "use `warpSize` in device code, or keep 32 and pass it as the width of every shuffle",
    );
}

/// Reports a lane mask of 32 bits.
private fn check_mask(m) {
    let mask = m.mask;
    // `unsigned mask` in a declaration of the function is no mask.
    if mask.first == "unsigned" { return; }
    if is_wide(mask) { return check_shuffle(m); }
    let claim = if mask.integer == () { "CUDA's masks name" } else { "this mask names at most" };
    mask.warn(
        "warp-mask",
        claim + " 32 lanes, but an AMD wavefront can have 64",
        "keep groups of 32, as in `__shfl_down(v, d, 32)`, or use a 64-bit mask and `warpSize` throughout",
    );
}

private fn is_wide(mask) {
    let text = mask.text;
    if mask.last.kind == "number" { return text.to_lower().ends_with("ll"); }
    if "64" in text || "__activemask" in mask { return true; }
    mask.len == 1 && is_declared_wide(mask)
}

private fn is_declared_wide(name) {
    let declares = |other| {
        let type = if other.previous == "*" { other.previous.previous } else { other.previous };
        type == "long" || type.text.ends_with("64_t")
    };
    syntax::once(name, "is wide " + name.text, || name.source.uses_of(name.text).some(declares))
}

/// Flags a shuffle over the whole warp, in a loop that halves or doubles its way through 32 lanes.
private fn check_shuffle(m) {
    let name = m.head();
    let without_width = if name.text.ends_with("_sync") { 3 } else { 2 };
    if !name.text.starts_with("__shfl") || name.next.inside.arguments.len() != without_width { return; }
    let header = name.text_before(120).split_rev("for", 2)[0].replaced(" ", "");
    let doubles = ("<32;" in header || "<=16;" in header) && ("<<=1" in header || "*=2" in header);
    if "=16;" in header && "<=16;" !in header || "=32/2;" in header || doubles {
        name.caution(
            "warp-lane",
            "this loop combines 32 lanes, but an AMD wavefront can have 64",
            "count with `warpSize`, or pass 32 as the width of the shuffle",
        );
    }
}

/// Flags a result that is stored, cast or counted as 32 bits.
private fn check_ballot(name) {
    let before = if name.previous == "~" { name.previous.previous } else { name.previous };
    let holder = before.previous;
    let is_narrow = switch before.text {
        "(" if holder == ">" => holder.previous.text in global::NARROW,
        "(" => holder.text in global::NARROW_READERS || holder.text in global::NARROW,
        "=" | "|=" | "&=" | "{" => is_narrow_variable(if holder == "]" { holder.previous.enclosing.previous } else { holder }),
        ")" => holder.text in global::NARROW,
        _ => false,
    };
    if is_narrow {
        name.caution(
            "warp-ballot",
            "this has a bit for each of up to 64 lanes, and only 32 are kept",
            "hold it in `unsigned long long`, and read it with `__popcll` or `__ffsll`",
        );
    }
}

private fn is_narrow_variable(name) {
    if name.kind != "identifier" || name == "else" || name.previous.text in global::WIDE { return false; }
    name.previous.text in global::NARROW || !is_declared_wide(name)
}

/// Flags thread indexes that are cut into 32s. Tiles are often 32 wide too, so this needs a sign
/// that warps are meant: a warp function in the file, or a telling name in the statement.
private fn flag_arithmetic(source) {
    let uses_warps = source.has_mark("uses-warps");
    for place in source.marked("lane-arithmetic") {
        let last = place.previous;
        let operand = if last == ")" { last.previous.enclosing } else { last.previous.previous.to(last) };
        if !is_thread_index(operand) { continue; }
        let statement = place.statement.text.to_lower();
        if uses_warps || "warp" in statement || "lane" in statement {
            place.caution(
                "warp-lane",
                "this divides threads into warps of 32, but an AMD wavefront can have 64 lanes",
                "use `warpSize`, or keep 32 and pass it as the width of every shuffle",
            );
        }
    }
}

private fn is_thread_index(operand) {
    "threadIdx" in operand || "blockDim" in operand
        || operand.last.text.to_lower() in ["tid", "thread", "threadid", "thread_id", "tx"]
}
