//! Whether a shuffle's distance is plainly below 32. CUDA reads five bits of it, and HIP's own shuffles all of it.
import "hipify/syntax" as syntax;

const LANES = 32;
// How many tokens back the loop is looked for.
const REACH = 400;
const CHANGES = ["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "|=", "&=", "^=", "++", "--"];

/// Whether `distance` is such a constant, or the variable of a `for` loop that keeps it so.
fn is_short(distance) {
    let value = constant(distance);
    if value != () { return value in 0..global::LANES; }
    if distance.len != 1 { return false; }
    let head = loop_head(distance);
    head != () && stays_short(head, distance.text)
}

private fn constant(span) {
    span.value_with(#{ warpSize: global::LANES })
}

/// The brackets of the `for` that last set `name`, if nothing in its body changes the variable. Otherwise `()`.
private fn loop_head(name) {
    let setter = name;
    for step in 0..global::REACH {
        setter = setter.previous;
        if setter == name.text && setter.next == "=" { break; }
    }
    let head = setter.enclosing;
    if setter != name.text || head.previous != "for" { return; }
    let body = body_after(head);
    if name in body && body.find(name.text).all(|m| is_only_read(m.span())) { head }
}

/// One statement or block, with any further heads that lead to it.
private fn body_after(head) {
    let start = head.next;
    while start.text in ["for", "if", "while"] && start.next == "(" { start = syntax::closing(start.next).next; }
    head.next.to(syntax::value_at(start))
}

private fn is_only_read(name) {
    name.next.text !in global::CHANGES && name.previous.text !in ["++", "--", "&"]
}

/// Whether the loop halves a short distance, or raises one while it is short.
private fn stays_short(head, name) {
    let parts = head.previous.to(head).find("for ($start...; $test...; $step...)").get(0);
    let first = parts?.start?.find(name + " =")?.get(0)?.span()?.next;
    if first == () || "," in parts.start || (constant(first.to(parts.start.last)) ?? -1) !in 0..global::LANES { return false; }
    let step = parts.step.tokens.map(|token| token.text).join("").replaced(name, "d");
    if step in ["d>>=1", "d/=2", "d=d>>1", "d=d/2"] { return true; }
    let sign = parts.test.first.next;
    let rises = step in ["d<<=1", "d*=2", "d=d<<1", "d=d*2", "d+=d", "d++", "++d"];
    if !rises || parts.test.first != name || sign.text !in ["<", "<="] || "||" in parts.test { return false; }
    let limit = constant(sign.next.to(parts.test.last));
    limit != () && limit + if sign == "<=" { 1 } else { 0 } <= global::LANES
}
