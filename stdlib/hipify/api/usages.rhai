//! Following a variable from its declaration, for the rules that know its type.
import "hipify/syntax" as syntax;

/// The names that are declared with the type name `type`: `a` and `b` in `T const &a = x, b;`.
fn declared(type) {
    let name = type.next;
    while name.text in ["const", "&"] { name = name.next; }
    if name.kind != "identifier" { return []; }
    let names = [name];
    if name.next == "(" || type.enclosing.first == "(" { return names; }
    let token = name.next;
    while token.text !in [";", ")", "}", ">", ""] {
        if token == "," && token.next.next.text in ["=", ",", ";", "{", "["] { names.push(token.next); }
        token = if token.text in ["(", "[", "{"] { closing(token).next } else { token.next };
    }
    names
}

/// Each later use of the name that a `typedef` or a `using` gives to `type` here, or `()` if this is neither.
fn alias_uses(type) {
    let start = start_of(type).previous;
    let alias = if start == "typedef" { type.next } else if start.previous.previous == "using" { start.previous };
    if alias != () && alias.kind == "identifier" { uses(alias).extract(1) }
}

/// Where a type's name starts, with any `enum` or `struct` before it.
fn start_of(type) {
    if type.previous.text in ["enum", "struct"] { type.previous } else { type }
}

/// The partner of an opening bracket.
fn closing(open) {
    if open.inside.is_empty { open.next } else { open.inside.next }
}

/// Each place where the variable that `name` declares is meant, that one included.
fn uses(name) {
    let found = [name];
    let hidden_in = ();
    for m in name.to(scope(name).last).find(name.text).extract(1) {
        let other = m.span();
        if other.previous.text in [".", "->", "::"] || hidden_in != () && hidden_in.contains(other) { continue; }
        if syntax::is_declaration(other) { hidden_in = scope(other); } else { found.push(other); }
    }
    found
}

/// The code in which a declared name is known. A parameter's is the body after its brackets.
private fn scope(name) {
    let brackets = name.enclosing;
    if brackets.is_empty { return name.source.span; }
    if brackets.first != "(" { return brackets; }
    let open = brackets.next;
    while open.kind == "identifier" { open = open.next; }
    if open == "{" { open.to(closing(open)) } else { brackets }
}
