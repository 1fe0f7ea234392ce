//! Functions whose result has another type in HIP, or another value at the edges.
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// The type of each one's result in CUDA. HIP's has the other sign, so there `-__popc(x)` is some four billion.
export const RESULT_TYPES = #{ __popc: "int", __popcll: "int", __umul24: "unsigned", __fns: "unsigned" };

// These need CUDA's overloads. The rule `calls` turns all but the first two into those two.
export const EXTREMES = "min max umin umax llmin llmax ullmin ullmax";

fn rules(set) {
    set.rewrite(global::RESULT_TYPES.keys(), |m| keep_type(m.span()));
    // HIP has this for two types, between which a `uint64_t` cannot choose.
    set.rewrite("__ffsll($bits)", |m| if syntax::is_call(m.head()) && m.bits.first.next.text !in ["long", "unsigned"] { cast(m.bits, "long long") });
    // CUDA's turns a NaN into 0.
    set.rewrite("__saturatef($x)", |m| if syntax::is_call(m.head()) { `fminf(fmaxf(${m.x}, 0.0f), 1.0f)` });
    set.mark(global::EXTREMES.words, "extreme");
    set.finish("extreme", |source| supply_overloads(source));
}

private fn cast(value, type) {
    value.insert_before(`(${type})` + if value.len > 1 { "(" } else { "" });
    if value.len > 1 { value.insert_after(")"); }
}

private fn keep_type(name) {
    if !syntax::is_call(name) { return; }
    let start = if name.previous == "::" { name.previous } else { name };
    let type = global::RESULT_TYPES[name.text];
    let is_cast = start.previous == ")" && start.previous.previous == type;
    if !is_cast && sign_may_matter(start.previous, name.next.inside.next.next) { start.insert_before(`(${type})`); }
}

/// A count that is only stored, used as an index, compared for equality or masked is the same with either sign.
private fn sign_may_matter(before, after) {
    if before.text !in ["=", "+=", "-=", "|=", "return", "[", "("] || before.previous.previous == "auto" { return true; }
    let is_whole = after.text in [";", "]"];
    let is_tested = after.text in ["&", "==", "!="] && after.next.kind == "number" && after.next.next.text in [";", ")"];
    !is_whole && !(is_tested && (after != "&" || after.next.next == ";"))
}

/// Tokens do not show the types of the arguments, so any call in code for a GPU compiler may need them.
private fn supply_overloads(source) {
    if !syntax::is_cuda(source) && !source.has_mark("uses-device") { return; }
    for name in source.marked("extreme") {
        if syntax::is_call(name) && !is_macro(name) { return support::need(name, "min_max.h"); }
    }
}

private fn is_macro(name) {
    name.definitions.some(|definition| definition.kind == "macro" && !definition.is_conditional)
}
