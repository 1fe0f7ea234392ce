//! Operators on vector types. CUDA leaves them to each project, and HIP's types have their own.
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

// With two vectors, HIP's operator and a project's would be equally good, so each use is ambiguous.
const CLASHING = ["*", "/", "+=", "-=", "*=", "/="];

// The names of the vector types, without their widths.
export const SCALARS = "char uchar short ushort int uint long ulong longlong ulonglong float double";
const VECTOR = text::regex(`^(${SCALARS.words.join("|")})[234]$`);

// Other names for two of them.
export const COMPLEX = #{
    cuComplex: "float2", cuFloatComplex: "float2", cufftComplex: "float2", cuDoubleComplex: "double2", cufftDoubleComplex: "double2",
};

// Of two functions that are equally good, clang takes the one that has this.
const PREFERRED = `__attribute__((enable_if(true, "")))`;

const REMEDY = "HIP's works element by element: remove yours if it does too, and otherwise make it a named function";

fn rules(set) {
    set.rewrite("operator $sign($left, $right)", |m| check_operator(m));
}

private fn check_operator(m) {
    let sign = m.sign.text;
    if sign !in global::CLASHING || !is_being_declared(m) { return; }
    let start = m.head().statement.first;
    if start == "template" { return check_template(m, start); }
    let type = vector_type(m.left);
    if type == () || type != vector_type(m.right) || is_own_type(m.head(), type) || is_preferred(m.head()) { return; }
    let body = m.span().next;
    if m.head().keyword == "" && body == "{" && is_element_wise(m, body.inside, type, sign) && !has_prototype(m.head(), type) {
        // HIP's operator computes the very same, and takes over.
        start.replace(`${line_break(start)}#ifndef __HIP_PLATFORM_AMD__ // HIP defines the same operator${'\n'}${start}`);
        let end = body.inside.next;
        end.insert_after(if !end.after.is_empty && end.after.line == end.line { "\n#endif\n" } else { "\n#endif" });
    } else if device_code::is_for_gpu_compiler(start.source) {
        // Other compilers may read the file too, and do not know the attribute.
        let guarded = ["#ifdef __HIP__", global::PREFERRED, "#endif", ""].join("\n");
        start.replace((if start.keyword == "" { line_break(start) + guarded } else { global::PREFERRED + " " }) + `${start}`);
    } else {
        m.head().warn("vector-operator", "HIP's vector types have this operator already, so each use of it is ambiguous", global::REMEDY);
    }
}

/// A prototype shows no arithmetic, so it gets the attribute. Its definition must then have that too.
private fn has_prototype(keyword, type) {
    let declares = |source| source.find(`operator ${keyword.next.text}($left, $right);`).some(|m| vector_type(m.left) == type);
    device_code::search(keyword.source, |source| if declares.call(source) { true }) != ()
}

/// Whether an earlier run has been here.
private fn is_preferred(keyword) {
    let start = keyword.statement.first;
    "enable_if" in start.to(keyword) || start.previous == ")" && "enable_if" in syntax::brackets_ending(start.previous)
}

private fn is_being_declared(m) {
    m.span().next.text in ["{", ";", "noexcept"] && m.head().previous.text !in ["return", "=", "::", "(", ";", "{"]
}

/// HIP's operator is no template, so it is chosen before one that takes any type. For a product, that can change the result.
private fn check_template(m, start) {
    if m.sign.text in ["+=", "-="] || !start.source.has_mark("sees-vectors") { return; }
    let type = m.left.tokens.find(|token| token != "const");
    let is_any = type.next.text !in ["<", "::"] && type.text in m.right && "<" !in m.right && type.text in start.to(m.head());
    if is_any && start.to(m.head()).find(type.text).some(|other| other.span().previous.text in ["class", "typename"]) {
        m.head().caution("vector-operator", "for HIP's vector types, HIP's own operator is chosen before this one", global::REMEDY);
    }
}

/// The vector of a parameter such as `const float4 &a` or `real4 b`.
private fn vector_type(parameter) {
    for token in if "<" in parameter || "*" in parameter { [] } else { parameter.tokens } {
        let name = named_by(token);
        if name != () { return name; }
    }
}

/// The vector of two to four elements that a word stands for, such as "float4", or `()`.
fn named_by(word) {
    let name = word.aliased;
    if global::VECTOR.matches(name) { name } else if name.ends_with("Complex") { global::COMPLEX.get(name) }
}

/// Code that never sees the runtime's header may declare a `float4` for itself.
fn is_own_type(place, type) {
    syntax::once(place, "own " + type, || device_code::search(place.source, |source| if declares(source, type) { true }) != ())
}

private fn declares(source, type) {
    source.uses_of(type).some(|name| name.scope == 0 && (name.previous == "}" && name.next == ";" || name.previous.text in ["struct", "class", ")"] && name.next.text in ["{", ":"]))
}

private fn is_element_wise(m, code, type, sign) {
    let steps = [];
    for element in ["x", "y", "z", "w"].extract(0, parse_int(type.sub_string(-1))) {
        steps.push(`${m.left.last.text}.${element}${sign}${m.right.last.text}.${element}`);
    }
    let body = code.tokens.map(|token| token.text).join("");
    if sign.ends_with("=") {
        body in [steps.join(";") + ";", `${steps.join(";")};return${m.left.last.text};`]
    } else {
        let maker = code.first.next;
        maker.aliased == "make_" + type && body == `return${maker.text}(${steps.join(",")});`
    }
}

private fn line_break(token) {
    if token.whole_lines.first.offset == token.offset { "" } else { "\n" }
}
