//! A call of a function that a class template inherits from a base that depends on the template's parameters.
//! C++ does not look in such a base unless the call starts with `this->`, and nvcc does.
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

const DERIVED = text::regex(`(?-u)\b(?:struct|class)\s+(\w+)\s*(?:final\s*)?:[\w\s][\w\s:,]*<`);

// The system's headers are not read, so a name that they may declare as a free function is left alone.
const MAY_BE_SYSTEMS = text::regex(`^([a-z\d]+$|_|make_|to_|is_|atomic|cu|hip|tex\d)`);

// How many levels of bases are searched.
const DEPTH = 4;

fn rules(set) {
    set.mark("template <", "has-template");
    set.finish("has-template", |source| qualify_calls(source));
}

private fn qualify_calls(source) {
    let heads = global::DERIVED.find_all(source.span.text);
    if heads.is_empty() || !device_code::is_for_gpu_compiler(source) { return; }
    let done = #{};
    for head in heads {
        let derived = class_named(source, global::DERIVED.captures(head)[1]);
        if derived == () || "template" !in device_code::words_before(derived.name) { continue; }
        let own = member_names(derived.body);
        for name in inherited_names(source, derived, global::DEPTH) {
            if name in own || global::MAY_BE_SYSTEMS.matches(name) { continue; }
            let calls = source.uses_of(name).filter(|site| is_plain_call(site) && is_in_member(site, derived) && !done.contains(`${site.offset}`));
            if calls.is_empty() || device_code::search(source, |file| if has_namesake(file, name) { true }) != () { continue; }
            for site in calls {
                site.insert_before("this->");
                done[`${site.offset}`] = true;
            }
        }
    }
}

/// The `name`, the names of the `bases` and the `body` of the first class in `source` that is called `text`, or `()`.
private fn class_named(source, text) {
    for name in source.uses_of(text) {
        if name.previous.text !in ["struct", "class"] || name.next.text !in ["{", ":", "final"] { continue; }
        let bases = [];
        let depth = 0;
        let token = name.next;
        while token.text !in ["{", ";", ""] {
            depth += switch token.text { "<" => 1, ">" => -1, ">>" => -2, _ => 0 };
            if depth == 0 && token.kind == "identifier" && token.next.text in ["<", ",", "{"] && token != "final" { bases.push(token.text); }
            token = token.next;
        }
        if token == "{" { return #{ name: name, bases: bases, body: token.inside }; }
    }
}

/// The functions that a class declares, or brings in with `using`.
private fn member_names(body) {
    let names = [];
    let token = body.first;
    while !token.is_empty && token in body {
        if token.kind == "identifier" && (token.next == "(" || token.previous == "::" && token.next == ";") { names.push(token.text); }
        let inside = if token.text in ["{", "("] { token.inside };
        token = if inside == () || inside.is_empty { token.next } else { inside.next };
    }
    names
}

private fn inherited_names(source, derived, depth) {
    let names = [];
    for text in if depth > 0 { derived.bases } else { [] } {
        let base = device_code::search(source, |file| class_named(file, text));
        if base != () { names += member_names(base.body).filter(|name| name != text) + inherited_names(source, base, depth - 1); }
    }
    names
}

private fn is_plain_call(name) {
    name.next == "(" && name.keyword == "" && name.previous.text !in [".", "->", "::", "template"] && !syntax::is_declaration(name)
}

/// Whether `token` is in a function of the class, which may be defined outside its body.
private fn is_in_member(token, derived) {
    let brackets = token.enclosing;
    while !brackets.is_empty {
        let words = if brackets.first == "{" { device_code::words_before(brackets.first) } else { [] };
        if "static" in words || "friend" in words { return false; }
        if derived.name.text in words && ("::" in words || token in derived.body) { return true; }
        brackets = brackets.first.previous.enclosing;
    }
    false
}

/// Whether `source` has a macro, a variable, a type or a free function called `text`, which a call could mean.
private fn has_namesake(source, text) {
    source.uses_of(text).some(|name| {
        if name.previous.text in [".", "->", "::"] { return false; }
        if name.next != "(" || name.previous == "define" { return true; }
        let around = device_code::words_before(name.enclosing.first);
        syntax::is_declaration(name) && "struct" !in around && "class" !in around
    })
}
