//! Threads that wait for each other. The lanes of a wavefront take turns only when a loop ends,
//! so one that waits for its neighbour waits for ever.
import "hipify/syntax" as syntax;

// All that a loop may call while it does nothing but wait.
const IDLE = ["__nanosleep", "__threadfence", "__threadfence_block"];

fn rules(set) {
    for suffix in ["", "_block", "_system"] {
        set.rewrite(`atomicCAS${suffix}($lock, $free, $taken)`, |m| if is_literal(m.free) { check_lock(m.lock, m.taken) });
        set.rewrite(`atomicExch${suffix}($lock, $taken)`, |m| check_lock(m.lock, m.taken));
    }
    set.mark(["volatile __shared__", "__shared__ volatile"], "shared-flag");
    set.finish("shared-flag", |source| check_polls(source));
}

private fn is_literal(value) {
    value.value != () || value.text in ["true", "false"]
}

/// Flags an attempt to take a lock, in a loop that does not also release it or move on to another.
private fn check_lock(lock, taken) {
    let operands = lock.enclosing;
    let is_discarded = operands.next == ";" && operands.previous.previous.text in [";", "{", "}", ")", "else"];
    if is_discarded || !is_literal(taken) { return; }
    let spin = loop_around(operands);
    if spin == () || is_for_one_thread(spin) { return; }
    for word in lock.tokens {
        if word.kind == "identifier" && spin.find(word.text).len > lock.find(word.text).len { return; }
    }
    // A loop that calls an `unlock` of its own is the form that works.
    if spin.mentions("unlock") + spin.mentions("release") > 0 { return; }
    flag(operands.previous, "do the work and the release inside the loop, under `if (atomicCAS(…) == 0)`, or let one thread of each block take the lock");
}

/// The innermost loop with no counter around a span, or `()`.
private fn loop_around(span) {
    let brackets = span.enclosing;
    while !brackets.is_empty {
        let before = brackets.previous;
        let head = if before == ")" { before.previous.enclosing } else { brackets };
        if before == "while" {
            return if ends_do(before) {
                syntax::brackets_ending(before.previous).to(brackets)
            } else {
                before.to(if brackets.next == "{" { syntax::closing(brackets.next) } else { brackets.next.statement })
            };
        }
        if before == "do" { return before.to(syntax::closing(brackets.next.next)); }
        if head.previous == "while" || head.previous == "for" && head.len == 4 { return head.previous.to(brackets); }
        if head.previous == "for" { return; }
        brackets = brackets.enclosing;
    }
}

/// Whether only a block's first thread gets here. One lane of each warp would not do: a wavefront has two warps.
private fn is_for_one_thread(span) {
    let first = text::regex(#"\b(threadIdx\.x|tid|tx)\s*==\s*0\b|\b0\s*==\s*threadIdx\.x\b|!\s*threadIdx\.x\b"#);
    while !span.is_empty {
        if span.previous == ")" && first.matches(span.previous.previous.enclosing.text) { return true; }
        span = span.enclosing;
    }
    false
}

/// Flags each idle loop on a volatile variable in shared memory, which only a thread of the same block can end.
private fn check_polls(source) {
    let flags = [];
    for qualifiers in source.marked("shared-flag") {
        for word in qualifiers.statement.tokens {
            if word.kind == "identifier" && word.next.text in [";", ",", "["] { flags.push(word.text); }
        }
    }
    for m in source.find("while ($test...)") {
        let body = m.span().next;
        let first = if body == "{" { body.next } else { body };
        let is_idle = (first.text in [";", "}"] || first.text in global::IDLE) && !ends_do(m.head());
        if is_idle && flags.some(|name| name in m.test) { flag(m.head(), "hand the data over at a `__syncthreads()`"); }
    }
}

private fn ends_do(keyword) {
    keyword.previous == "}" && syntax::brackets_ending(keyword.previous).previous == "do"
}

private fn flag(place, help) {
    place.caution("spin-wait", "this loop never ends if it waits for a thread of the same wavefront", help);
}
