//! The function that an `#if` lies in, and whether that still does its work without some branches.

const MAX_DEPTH = 64;

// A statement that starts with one of these computes nothing.
const IDLE = "if for while switch assert static_assert printf __trap __syncthreads __syncwarp";

/// The body of the outermost function around a span, with its braces, or `()`.
fn around(span) {
    let body = ();
    let group = span.enclosing;
    for depth in 0..global::MAX_DEPTH {
        if group.is_empty { break; }
        if group.first == "{" && group.previous.text in [")", "const", "noexcept"] { body = group; }
        group = group.first.enclosing;
    }
    body
}

/// Whether code that starts with `head` is only for the GPU.
fn is_device_only(head) {
    ("__global__" in head || "__device__" in head) && "__host__" !in head
}

/// Whether the host's pass can have these declarations too: they are for the GPU, or macros that only its code uses.
fn serves_only_device(span) {
    let source = span.source;
    for found in span.find("define") {
        let name = found.span().next;
        let reaches_other_files = !source.file.includers.is_empty() || (source.includes.get(-1)?.offset ?? 0) > name.offset;
        if reaches_other_files || !source.uses_of(name.text).all(|other| other.offset == name.offset || is_in_device_code(other)) { return false; }
    }
    is_device_only(span) || span.tokens.all(|token| token.keyword == "define")
}

/// Whether a span is in the body of a function that only the GPU runs.
fn is_in_device_code(span) {
    let body = around(span);
    body != () && is_device_only(body.previous.statement)
}

/// Whether a span defines one of CUDA's own functions, as code does for GPUs that lack it.
fn supplies_intrinsic(span) {
    for name in span.tokens {
        let text = name.text;
        if name.next != "(" || !(text.starts_with("__") || text.starts_with("atomic") || text.starts_with("make_")) { continue; }
        if name.previous == "define" || name.next.inside.next.next == "{" { return true; }
    }
    false
}

/// Whether a function's `body` has lost its work, if the branches `off` are left out and those
/// `on` stay. `off` are in order, and none lies in another.
fn is_emptied(body, off, on) {
    let lost = 0;
    for branch in off { if does_work(branch.body) { lost += branch.body.len; } }
    if lost == 0 { return false; }
    for branch in on { if does_work(branch.body.first, branch.body, off) { return false; } }
    lost * 2 > body.len || !does_work(body.first, body, off)
}

private fn does_work(span) {
    does_work(span.first, span, [])
}

/// Whether `span` stores, calls or returns anything, from `token` on and outside the branches `off`.
private fn does_work(token, span, off) {
    let idle = global::IDLE.words;
    let index = 0;
    while !token.is_empty && token in span {
        while index < off.len() && off[index].body.offset < token.offset && token !in off[index].body { index += 1; }
        if index < off.len() && token in off[index].body {
            token = off[index].body.after;
        } else if token.kind == "directive-start" {
            token = token.directive.after;
        } else if token.previous.text in [";", "{", "}", ")", "else"] && token.text !in idle && starts_work(token) {
            return true;
        } else {
            token = token.after;
        }
    }
    false
}

/// Whether a statement that starts with `token` is more than a declaration.
private fn starts_work(token) {
    let next = token.next;
    if token == "*" { return token.previous != ")"; }
    if token == "return" { return next != ";" && next.kind != "number"; }
    token.kind == "identifier" && (next.text in ["(", "[", ".", "->", "=", "+=", "-=", "*=", "|=", "volatile", "__volatile__"]
        || next.text in ["::", "<"] && token.statement.last == ")" && "=" !in token.statement)
}
