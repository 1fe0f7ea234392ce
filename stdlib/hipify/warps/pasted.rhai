//! Warp functions whose names a macro pastes together, as in `__shfl_##kind##_sync` and `__##name`.
import "hipify/support" as support;
import "hipify/warps/functions" as functions;

// The starts of such names, with the support header that has the functions.
export const STARTS = #{ __shfl_: "warp_shuffle.h", __match_: "warp_match.h", __reduce_: "warp_reduce.h" };

fn rules(set) {
    set.watch(global::STARTS.keys() + ["__"]);
    set.rewrite(global::STARTS.keys(), |m| convert(m.span()));
    set.rewrite("__ ##", |m| convert_underscores(m.head()));
}

/// The start can also be the argument of a macro that pastes.
private fn convert(start) {
    if start.next.text !in ["##", ","] || start.previous == "##" || start.source.has_mark("native-warps") { return; }
    support::need(start, global::STARTS[start.text]);
    "warp32::" + start.text.sub_string(2)
}

/// Two underscores start any intrinsic, so the end of the name tells, or else the macro's uses in this file.
private fn convert_underscores(start) {
    if start.previous == "##" || start.source.has_mark("native-warps") { return; }
    let last = start.next.next;
    while last.next == "##" { last = last.next.next; }
    let names = pasted_names(start, last);
    let of_warps = names.filter(|name| name.text in functions::names());
    if last == "_sync" || !names.is_empty() && of_warps.len() == names.len() {
        for header in functions::HEADERS.keys() { support::need(start, header); }
        return start.to(start.next).replace("warp32::");
    }
    for name in of_warps {
        name.site.caution(
            "pasted-name",
            "this pastes `" + name.text + "`, which spans a wavefront, and the rest of this program counts 32 lanes",
            "write this call out, and convert again",
        );
    }
}

/// What the tokens from `start` to `last` come to at each `site` that uses their macro.
private fn pasted_names(start, last) {
    let owner = start.directive.first.next.next;
    if start.keyword != "define" || !owner.text.is_identifier { return []; }
    let parameters = owner.next.inside.arguments.map(|parameter| parameter.text);
    let names = [];
    for site in start.source.uses_of(owner.text) {
        if site.previous == "define" || site.next != "(" { continue; }
        let arguments = site.next.inside.arguments;
        let text = "";
        for part in start.to(last).tokens {
            if part != "##" { text += if part.text in parameters { arguments.get(parameters.index_of(part.text))?.text ?? "" } else { part.text }; }
        }
        names.push(#{ site: site, text: text });
    }
    names
}
