//! Operators on vector types. CUDA leaves them to each project, and HIP's types have their own.
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

// With two vectors, HIP's operator and a project's would be equally good, so each use is ambiguous.
const CLASHING = ["*", "/", "+=", "-=", "*=", "/="];

// The names of the vector types, without their widths.
export const SCALARS = "char uchar short ushort int uint long ulong longlong ulonglong float double";

fn rules(set) {
    set.rewrite("operator $sign($left, $right) { $body... }", |m| check_operator(m));
}

private fn check_operator(m) {
    let sign = m.sign.text;
    if sign !in global::CLASHING { return; }
    let type = vector_type(m.left);
    if type == () || type != vector_type(m.right) || is_own_type(m.head(), type) { return; }
    let start = m.head().statement.first;
    if m.head().keyword == "" && start != "template" && is_element_wise(m, type, sign) {
        // HIP's operator computes the very same, and takes over.
        start.replace(`${line_break(start)}#ifndef __HIP_PLATFORM_AMD__ // HIP defines the same operator${'\n'}${start}`);
        let next = m.span().after;
        m.span().insert_after(if !next.is_empty && next.line == m.span().last_line { "\n#endif\n" } else { "\n#endif" });
    } else {
        m.head().warn(
            "vector-operator",
            "HIP's vector types have this operator already, so each use of it is ambiguous",
            "HIP's works element by element: remove yours if it does too, and otherwise make it a named function",
        );
    }
}

/// The type of a parameter such as `const float4 &a` or `real4 b`, if it is a vector of two to four elements.
private fn vector_type(parameter) {
    for token in parameter.tokens {
        let name = token.aliased;
        if name.sub_string(-1) in "234" && name.sub_string(0, name.len - 1) in global::SCALARS.words { return name; }
    }
}

/// Code that never sees the runtime's header may declare a `float4` for itself.
private fn is_own_type(place, type) {
    syntax::once(place, "own " + type, || device_code::search(place.source, |source| if declares(source, type) { true }) != ())
}

private fn declares(source, type) {
    source.uses_of(type).some(|name| name.scope == 0 && (name.previous == "}" && name.next == ";" || name.previous == "struct" && name.next == "{"))
}

private fn is_element_wise(m, type, sign) {
    let steps = [];
    for element in ["x", "y", "z", "w"].extract(0, parse_int(type.sub_string(-1))) {
        steps.push(`${m.left.last.text}.${element}${sign}${m.right.last.text}.${element}`);
    }
    let body = m.body.tokens.map(|token| token.text).join("");
    if sign.ends_with("=") {
        body in [steps.join(";") + ";", `${steps.join(";")};return${m.left.last.text};`]
    } else {
        let maker = m.body.first.next;
        maker.aliased == "make_" + type && body == `return${maker.text}(${steps.join(",")});`
    }
}

private fn line_break(token) {
    if token.whole_lines.first.offset == token.offset { "" } else { "\n" }
}
