//! Following a type to the places that have it: through aliases, variables, arrays, pointers and members.
//!
//! What is found is a map of three lists of spans:
//!   `objects`: the expressions that have the type, such as `op`, `ops[i]` and `plan->op`;
//!   `values`:  what those are initialised with or set to, and what a function takes or returns as one;
//!   `doubts`:  braces that may hold such a value, in a place that only a compiler can tell.
import "hipify/syntax" as syntax;

// How many structs around each other are followed.
const MAX_DEPTH = 3;

/// Calls `check` with the name of one of the `types` and what is found of it, in each file that
/// includes a header which has a member of that type. `topic` tells one caller from another.
fn in_includers(set, topic, types, check) {
    set.watch(types);
    set.survey(|project| {
        for header in project.using(types) { if !header.includers.is_empty() { share_members(header, topic, types); } }
    });
    set.finish(topic, |source| {
        for label in source.labels(topic + " ") {
            let member = json::parse(label);
            check.call(member.type, of_member(source, member, 1));
        }
    });
}

private fn share_members(header, topic, types) {
    let source = header.open();
    let labels = [];
    for word in header.words.filter(|word| word in types) {
        for type in source.uses_of(word) {
            for variable in declared(type) {
                let member = as_member(variable);
                if member != () { labels.push(topic + " " + json::compact(member + #{ type: word })); }
            }
        }
    }
    for file in if labels.is_empty() { [] } else { header.project.reaching(header.includers) } {
        for label in labels + [topic] { file.mark(label); }
    }
}

/// What follows from one mention of a type.
fn of(type) {
    of(type, 0)
}

private fn of(type, depth) {
    let found = #{ objects: [], values: [], doubts: [] };
    for alias in alias_uses(type) ?? [] { found.add(of(alias, depth)); }
    let open = start_of(type).previous;
    if type.next == "{" && type.previous.text !in ["struct", "class", "enum", "->", ":", "public"] { found.values.push(syntax::value_at(type.next)); }
    if open == "(" && type.next == ")" && type.next.next == "{" && open.previous.text in ["=", "(", ",", "&", "return"] {
        found.values.push(syntax::value_at(type.next.next));
    }
    for variable in if open == "typedef" { [] } else { declared(type) } {
        let name = variable.name;
        let member = as_member(variable);
        if name.next == "(" && !variable.is_indirect { found.values += returned(name); }
        if name.next == "(" { continue; }
        found.add_initialiser(variable);
        if member == () {
            for place in uses(name).extract(1) { found.add_use(place, variable.is_indirect); }
            if !variable.is_indirect { found.values += passed(name); }
        } else if depth < global::MAX_DEPTH {
            // Structs can point to each other, so a pointer counts twice.
            found.add(of_member(name.source, member, depth + if member.is_indirect { 2 } else { 1 }));
        }
    }
    found
}

/// What follows from a `member`, at each mention of the struct that has it.
private fn of_member(source, member, depth) {
    let found = #{ objects: [], values: [], doubts: [] };
    let mentions = [];
    for owner in member.owners { mentions += source.uses_of(owner); }
    for mention in mentions {
        let body = body_within(mention);
        for place in if body == () { [] } else { uses_in(body, member.name) } { found.add_use(place, member.is_indirect); }
        // Variables can be declared after the struct's own braces.
        let outer = of(if mention.next == "{" && mention.previous == "struct" { syntax::closing(mention.next) } else { mention }, depth);
        for object in outer.objects {
            if object.next.text in [".", "->"] && object.next.next == member.name { found.add_use(object.to(object.next.next), member.is_indirect); }
        }
        for value in outer.values { if value.first == "{" { found.add_field(value, member); } }
        found.doubts += outer.doubts;
    }
    found
}

private fn add(other) {
    for list in other.keys() { this[list] += other[list]; }
}

private fn add_initialiser(variable) {
    let after = variable.name.next;
    while after == "[" { after = syntax::closing(after).next; }
    if after.text in ["=", "{"] { this.add_value(syntax::value_at(if after == "=" { after.next } else { after }), variable.is_indirect); }
}

/// The value of an array is its elements, each of which needs braces of its own if it is a struct.
private fn add_value(value, is_indirect) {
    if !is_indirect { return this.values.push(value); }
    if value.first != "{" { return; }
    let elements = value.inside.arguments;
    this.values += elements;
    if elements.some(|element| element.kind == "number") { this.doubts.push(value); }
}

private fn add_use(place, is_indirect) {
    let object = place;
    if is_indirect && place.next == "[" {
        while object.next == "[" { object = object.to(syntax::closing(object.next)); }
    } else if is_indirect && place.previous == "*" && place.next.text !in ["++", "--"] {
        object = place.previous.to(place);
    } else if is_indirect && place.next != "->" {
        if place.next == "." && place.next.next == "push_back" { this.values.push(place.next.next.next.inside); }
        return;
    }
    this.objects.push(object);
    if object.next == "=" { this.values.push(syntax::value_at(object.next.next)); }
}

/// Takes a member's value from the `braces` that initialise its struct.
private fn add_field(braces, member) {
    let values = braces.inside.arguments.filter(|value| !value.is_empty);
    let named = values.find(|value| value.first == "." && value.first.next == member.name && value.first.next.next == "=");
    if named != () { return this.add_value(named.first.next.next.next.to(named.last), member.is_indirect); }
    if values.all(|value| value.first == ".") { return; }
    // With more values than fields, some fields have no braces of their own.
    if member.position < 0 || values.len() > member.fields || values.some(|value| value.first == ".") || "#" in braces {
        this.doubts.push(braces);
    } else if member.position < values.len() {
        this.add_value(values[member.position], member.is_indirect);
    }
}

/// What the function that `name` declares returns.
private fn returned(name) {
    let body = body_after(syntax::closing(name.next));
    if body == () { [] } else { body.find("return").map(|m| syntax::value_at(m.span().next)) }
}

/// What the calls in the file pass for a parameter.
private fn passed(name) {
    let parameters = name.enclosing;
    let function = parameters.previous;
    if parameters.first != "(" || function.kind != "identifier" || !syntax::is_declaration(function) { return []; }
    let all = parameters.inside.arguments;
    let position = all.index_of(|parameter| name in parameter);
    // A bracket that never closes has no parameters.
    if position < 0 { return []; }
    let values = [];
    for caller in name.source.uses_of(function.text) {
        let arguments = if caller.next == "(" { caller.next.inside.arguments } else { [] };
        if arguments.len() == all.len() && !syntax::is_declaration(caller) { values.push(arguments[position]); }
    }
    values
}

/// The variables that are declared with `type`, as in `T const &a = x, *b;`. Each has its `name`, and
/// `is_indirect` if it is an array, a pointer or a vector.
private fn declared(type) {
    let is_vector = type.next == ">" && start_of(type).previous.previous == "vector";
    let token = if is_vector { type.next } else { type };
    let variables = [];
    loop {
        let name = token.next;
        let stars = 0;
        while name.text in ["const", "&", "*", "__restrict__", "__restrict"] {
            if name == "*" { stars += 1; }
            name = name.next;
        }
        if name.kind != "identifier" || !variables.is_empty() && name.next.text !in ["=", ",", ";", "{", "["] { break; }
        let layers = stars + [is_vector, name.next == "["].filter(|is_there| is_there).len();
        if layers < 2 { variables.push(#{ name: name, is_indirect: layers == 1 }); }
        token = syntax::value_at(name).next;
        if token != "," || name.next == "(" || type.enclosing.first == "(" { break; }
    }
    variables
}

/// A variable as a member of its struct, or `()`: its `name`, whether it `is_indirect`, the names of its
/// `owners`, how many `fields` those have, and its `position` among them, which is -1 if that is unknown.
private fn as_member(variable) {
    let braces = variable.name.enclosing;
    if braces.first != "{" || variable.name.next == "(" { return; }
    let head = braces.previous.statement.first.to(braces.previous);
    let keyword = head.tokens.find(|token| token.text in ["struct", "class"] && token.previous.text !in ["<", ","]);
    if keyword == () || "(" in head || "=" in head { return; }
    let owners = [keyword.next];
    if keyword.previous == "typedef" { owners.push(braces.next); }
    let fields = if keyword.to(braces.previous).len <= 2 { fields_in(braces) } else { [] };
    #{
        name: variable.name.text, is_indirect: variable.is_indirect, fields: fields.len(), position: fields.index_of(variable.name.text),
        owners: owners.filter(|owner| owner.kind == "identifier").map(|owner| owner.text),
    }
}

/// The names of a plain struct's fields. There are none if it has anything else.
private fn fields_in(braces) {
    for sign in ["(", "#", "static", "typedef", "using", "union", "{"] { if sign in braces.inside { return []; } }
    let fields = [];
    for part in braces.inside.arguments {
        for token in part.tokens {
            let is_last = token.next.text in [";", "[", "="] || token.offset == part.last.offset;
            if token.kind == "identifier" && is_last && token.previous != "=" && token.enclosing.offset == braces.offset { fields.push(token.text); }
        }
    }
    fields
}

/// The code in which a struct's members need no object: its own braces, or the body of `Name::method()`.
private fn body_within(mention) {
    let is_method = mention.next == "::" && mention.next.next.next == "(";
    if is_method { return body_after(syntax::closing(mention.next.next.next)); }
    if mention.previous.text !in ["struct", "class"] || mention.next.text !in ["{", ":"] { return; }
    let open = mention.next;
    while open.text !in ["{", ";", ""] { open = open.next; }
    if open == "{" { syntax::value_at(open) }
}

/// The braces that follow a function's parameters, which end with `close`, or `()`.
private fn body_after(close) {
    let open = close.next;
    while open.kind == "identifier" { open = open.next; }
    if open == "{" { syntax::value_at(open) }
}

/// Each later use of the name that a `typedef` or a `using` gives to `type` here, or `()` if this is neither.
fn alias_uses(type) {
    let start = start_of(type).previous;
    let alias = if start == "typedef" { type.next } else if start.previous.previous == "using" { start.previous };
    if alias != () && alias.kind == "identifier" && alias != type.text { uses(alias).extract(1) }
}

/// Where a type's name starts, with any `enum` or `struct` before it.
fn start_of(type) {
    if type.previous.text in ["enum", "struct"] { type.previous } else { type }
}

/// Each place where the variable that `name` declares is meant, that one included.
fn uses(name) {
    let end = scope(name).last;
    [name] + if name.offset < end.offset { uses_in(name.after.to(end), name.text) } else { [] }
}

/// Each use of a name in `span`, but for those that a declaration further in takes over.
private fn uses_in(span, name) {
    let found = [];
    let hidden_in = ();
    for m in span.find(name) {
        let other = m.span();
        let is_of_this = other.previous == "->" && other.previous.previous == "this";
        if is_of_this { found.push(other.previous.previous.to(other)); }
        if other.previous.text in [".", "->", "::"] || hidden_in != () && hidden_in.contains(other) { continue; }
        if !is_declared(other) { found.push(other); } else if as_member(#{ name: other, is_indirect: false }) == () { hidden_in = scope(other); }
    }
    found
}

/// As in `int op` and `int *op`, but not in `n * op`.
private fn is_declared(name) {
    let type = name.previous.previous;
    let follows_type = name.previous.text in ["*", "&"] && type.kind == "identifier" && type.text !in ["return", "else", "do"]
        && (type.previous.text in [";", "{", "}", "const", "struct", "unsigned"] || type.text in ["char", "int", "float", "double", "void", "auto"]);
    follows_type || syntax::is_declaration(name)
}

/// The code in which a declared name is known. A parameter's is the body after its brackets.
private fn scope(name) {
    let brackets = name.enclosing;
    if brackets.is_empty { return name.source.span; }
    if brackets.first == "(" { body_after(brackets.last) ?? brackets } else { brackets }
}
