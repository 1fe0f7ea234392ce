//! A `__shared__` object whose class initialises its members. nvcc leaves it uninitialised, and clang refuses it.
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

export const PLAIN = "float double int unsigned char short long bool half half2 float2 float4 int2 int4 uint32_t size_t typename T";

fn rules(set) {
    let plain = global::PLAIN.words;
    set.rewrite("__shared__", |m| if m.span().next.text !in plain { as_bytes(m.span()) });
}

private fn as_bytes(word) {
    let type = word.next;
    let name = type.next;
    if type.kind != "identifier" || name.kind != "identifier" || word.previous == "extern" { return; }
    if !syntax::once(type, "initialises " + type.text, || is_initialising(type)) { return; }
    let last = name;
    while last.next == "[" { last = syntax::closing(last.next); }
    if last.next != ";" || word.previous.text !in [";", "{", "}"] || !device_code::is_inside(word) {
        type.warn("shared-initialiser", "clang refuses a `__shared__` object whose class initialises it", "declare aligned bytes, and cast them");
        return;
    }
    let sizes = if last.offset == name.offset { "" } else { name.next.to(last).text };
    let whole = type.text + sizes;
    let cast = if sizes == "" { `${type.text} &` } else { `${type.text} (&)${sizes}` };
    word.insert_before(`alignas(${type.text}) `);
    type.to(last).replace(`char ${name.text}_bytes[sizeof(${whole})]; auto &${name.text} = reinterpret_cast<${cast}>(${name.text}_bytes)`);
}

private fn is_initialising(type) {
    let name = type.text;
    if name == "dim3" { return true; }
    let answer = initialises(type.source, name);
    // Opening headers is slow, so that is only done for what is spelt like a class.
    if answer == () && name != name.to_lower() && name != name.to_upper() { answer = device_code::search(type.source, |source| initialises(source, name)); }
    answer ?? false
}

/// Whether the class of this name has a member's initialiser or a default constructor that does something. `()` if it is not here.
private fn initialises(source, name) {
    for type in source.uses_of(name) {
        if type.previous.text in ["typename", "using"] || type.previous == "class" && type.next.text in [",", ">"] { return false; }
        if type.previous.text !in ["struct", "class"] || type.next != "{" { continue; }
        let token = type.next.next;
        while token.text !in ["}", ""] {
            if token == "=" && token.previous.kind == "identifier" && token.previous != "operator" {
                if !device_code::words_before(token).some(|word| word in ["static", "using", "template"]) { return true; }
            }
            if token == name && token.previous != "~" && token.next == "(" && token.next.next == ")" {
                let after = token.next.next.next;
                if after == ":" || after == "{" && after.next != "}" { return true; }
            }
            token = if token.text in ["(", "[", "{"] { syntax::closing(token).next } else { token.next };
        }
        return false;
    }
}
