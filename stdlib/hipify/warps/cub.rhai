//! What depends on the size of a warp in CUB. hipCUB takes that size from the wavefront.
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// Templates that are given no width, with what then follows their last argument.
export const TEMPLATES = #{
    "WarpReduce<$last>": ", 32",
    "WarpScan<$last>": ", 32",
    "WarpExchange<$type, $last>": ", 32",
    "WarpMergeSort<$type, $last>": ", 32",
    "WarpLoad<$type, $items, $last>": ", 32",
    "WarpStore<$type, $items, $last>": ", 32",
    "WarpLoad<$type, $last>": ", hipcub::WARP_LOAD_DIRECT, 32",
    "WarpStore<$type, $last>": ", hipcub::WARP_STORE_DIRECT, 32",
};

// Names in the namespace `cub`, with their counterparts in `warp32` and the header of those.
export const FUNCTIONS = #{
    LaneId: ["lane_id", "warp_lanes.h"],
    WarpId: ["warp_id", "warp_lanes.h"],
    LaneMaskLt: ["lanemask_lt", "warp_lanes.h"],
    LaneMaskLe: ["lanemask_le", "warp_lanes.h"],
    LaneMaskGt: ["lanemask_gt", "warp_lanes.h"],
    LaneMaskGe: ["lanemask_ge", "warp_lanes.h"],
    WARP_BALLOT: ["WARP_BALLOT", "warp_cub.h"],
    WARP_ANY: ["WARP_ANY", "warp_cub.h"],
    WARP_ALL: ["WARP_ALL", "warp_cub.h"],
    LoadDirectWarpStriped: ["LoadDirectWarpStriped", "warp_cub.h"],
    StoreDirectWarpStriped: ["StoreDirectWarpStriped", "warp_cub.h"],
};

export const CONSTANTS = #{
    CUB_PTX_WARP_THREADS: "32",
    CUB_PTX_LOG_WARP_THREADS: "5",
    // These give each thread the same items, and hipCUB's first form needs whole wavefronts.
    BLOCK_LOAD_WARP_TRANSPOSE: "BLOCK_LOAD_TRANSPOSE",
    BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED: "BLOCK_LOAD_TRANSPOSE",
    BLOCK_STORE_WARP_TRANSPOSE: "BLOCK_STORE_TRANSPOSE",
    BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED: "BLOCK_STORE_TRANSPOSE",
};

// Macros that take an architecture.
export const MACROS = #{ CUB_WARP_THREADS: "32", CUB_LOG_WARP_THREADS: "5" };

// The members of `BlockExchange` that count lanes.
const EXCHANGES = ["WarpStripedToBlocked", "BlockedToWarpStriped"];

// What counts lanes too, and has no counterpart here.
const FLAGGED = ["WarpMask", "BlockRadixRankMatch", "BlockRadixRankMatchEarlyCounts"];

fn rules(set) {
    for pattern in global::TEMPLATES.keys() {
        let rest = global::TEMPLATES[pattern];
        set.rewrite(pattern, |m| if applies(m.head()) { m["last"].insert_after(rest) });
    }
    set.rewrite(global::FUNCTIONS.keys(), |m| convert_function(m.span()));
    set.rewrite(global::CONSTANTS.keys(), |m| convert_constant(m.span()));
    set.rewrite(global::MACROS.keys().map(|name| name + "($architecture)"), |m| convert_constant(m.head()));
    set.rewrite("BlockExchange", |m| convert_exchange(m.span()));
    set.rewrite(global::FLAGGED, |m| flag(m.span()));
    set.watch(names() + global::FLAGGED + ["cub", "BlockExchange"]);
}

fn names() {
    let templates = global::TEMPLATES.keys().map(|pattern| pattern.split("<")[0]);
    templates + global::FUNCTIONS.keys() + global::CONSTANTS.keys() + global::MACROS.keys() + global::EXCHANGES
}

/// Whether a source has one of CUB's templates with no width.
fn spans_wavefront(source) {
    global::TEMPLATES.keys().some(|pattern| !source.find("::" + pattern).is_empty())
}

/// Whether the name is CUB's, and is to be converted.
private fn applies(name) {
    if name.source.has_mark("native-warps") || name.previous.text in [".", "->"] { return false; }
    if name.previous == "::" { return is_cub(name.previous.previous); }
    // `using WarpReduce = cub::WarpReduce<int>` is common, so a name of the project's own comes first.
    name.definitions.is_empty() && name.previous.text !in ["struct", "class"] && name.next.text in ["<", "("] && is_in_scope(name)
}

private fn is_cub(scope) {
    scope.text in ["cub", "hipcub"] || scope.text.ends_with("cub") || scope.aliased.ends_with("cub")
}

/// Whether the file or one of its headers says `using namespace cub`, or `using cub::NAME`.
private fn is_in_scope(name) {
    let file = name.source.file;
    syntax::once(name, "uses CUB's " + name.text, || file.project.reached([file]).some(|other| {
        "cub" in other.words && other.open().uses_of("cub").some(|scope| {
            scope.previous.previous == "using" && scope.previous == "namespace" || scope.previous == "using" && scope.next.next == name.text
        })
    }))
}

private fn convert_function(name) {
    // A declaration that brings the name into scope is harmless, since each use gets ours.
    if name.previous.previous.previous == "using" || !applies(name) { return; }
    let counterpart = global::FUNCTIONS[name.text];
    support::need(name, counterpart[1]);
    move_to_warp32(name, counterpart[0]);
}

private fn move_to_warp32(name, counterpart) {
    let first = if name.previous == "::" { name.previous.previous } else { name };
    first.to(name).replace("warp32::" + counterpart);
}

private fn convert_constant(name) {
    if !name.source.has_mark("native-warps") && name.previous != "define" { (global::CONSTANTS + global::MACROS)[name.text] }
}

/// hipCUB's own class serves a project that never exchanges by warps.
private fn convert_exchange(name) {
    if name.next != "<" || name.source.file.project.using(global::EXCHANGES).is_empty() || !applies(name) { return; }
    support::need(name, "warp_cub.h");
    move_to_warp32(name, name.text);
}

private fn flag(name) {
    if !applies(name) { return; }
    name.caution(
        "warp-size",
        "hipCUB's `" + name.text + "` counts the lanes of a wavefront, and the rest of this program counts 32",
        "write this part with 32 lanes, or convert the program with `--warps native`",
    );
}
