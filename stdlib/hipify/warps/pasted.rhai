//! Warp functions whose names a macro pastes together, as in `__shfl_##kind##_sync`.
import "hipify/support" as support;

// The starts of such names, with the support header that has the functions.
export const STARTS = #{ __shfl_: "warp_shuffle.h", __match_: "warp_match.h", __reduce_: "warp_reduce.h" };

fn rules(set) {
    set.watch(global::STARTS.keys());
    set.rewrite(global::STARTS.keys(), |m| convert(m.span()));
}

private fn convert(start) {
    if start.next != "##" || start.previous == "##" || start.source.has_mark("native-warps") { return; }
    support::need(start, global::STARTS[start.text]);
    "warp32::" + start.text.sub_string(2)
}
