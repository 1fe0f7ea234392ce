//! The C++ side of an `asm` statement: its operands.

// nvcc insists that an operand has its constraint's size, and is a float only for `f` and `d`.
// An integer's sign is unknown, and one of 64 bits may be a pointer.
const TYPES = #{ f: "float", d: "double", h: "integer", r: "integer", n: "integer", l: "address" };

/// Each operand's `span` and `type`, and whether it `is_output` or `is_constant`.
/// Throws if a macro hides a part of the statement.
fn operands(inside) {
    let operands = [];
    let section = 0;
    let token = inside.first;
    while token in inside && section < 3 {
        if token == ":" || token == "::" {
            section += if token == ":" { 1 } else { 2 };
        } else if section > 0 && token.kind == "string" && token.next == "(" {
            let constraint = token.text.replaced(`"`, "");
            let type = global::TYPES.get(constraint.sub_string(-1));
            if type == () { throw "rhoc does not know the constraint `" + constraint + "`"; }
            let span = token.next.inside;
            operands.push(#{ span: span, type: type, is_output: section == 1, is_constant: constraint == "n" || span.integer != () });
            token = span.next;
        } else if token.kind != "string" && token != "," {
            throw "a macro builds part of it";
        }
        token = token.next;
    }
    operands
}

/// Whether an operand must be worked out exactly once. In a macro, any name may stand for such a one.
fn may_have_effects(span) {
    if span.keyword != "" { return true; }
    for token in span.tokens {
        if token == "(" && (token.previous.kind == "identifier" || token.previous == ">") && token.previous in span { return true; }
    }
    for sign in ["++", "--", "=", "+=", "-=", "<<=", ">>=", "^=", "|=", "&=", "*=", "/=", "%="] {
        if sign in span { return true; }
    }
    false
}
