//! Values of vector types. CUDA's are plain structs and HIP's are classes, so `float4 a{1}` sets
//! one element in CUDA and all four in HIP, and `float4 a = {0}` does not compile there.
import "hipify/api/usages" as usages;
import "hipify/device/vectors" as vectors;
import "hipify/language/device_code" as device_code;
import "hipify/support" as support;
import "hipify/syntax" as syntax;

const FIELDS = ["x", "y", "z", "w"];

// How many tokens of a declaration are searched for its type.
const LONGEST_LIST = 100;

// Braces alone cannot be assigned to these, since HIP has two ways to read them.
const PAIRS = ["half2", "__half2", "nv_bfloat162", "__nv_bfloat162"];

fn rules(set) {
    let types = vectors::COMPLEX.keys();
    for scalar in vectors::SCALARS.words {
        for width in 2..=4 { types.push(`${scalar}${width}`); }
    }
    set.watch(types + global::PAIRS);
    set.survey(|project| {
        for file in project.reached(project.reaching(project.using(types + global::PAIRS))) { file.mark("sees-vectors"); }
    });
    set.mark(["= { $values... }", "{ $value }"], "braces");
    set.finish("braces", |source| if source.has_mark("sees-vectors") {
        for found in source.marked("braces") {
            if found.first == "=" { mend_after_sign(found.first); } else { mend_after_name(found.first); }
        }
    });
    set.rewrite(types.map(|type| type + " { $values... }"), |m| mend(m.head(), m.head().next, 0));
    set.rewrite(types.map(|type| type + " $name { $values... }"), |m| if m.name.len == 1 { mend(m.head(), m.name.next, 0) });
    set.rewrite(types.map(|type| "struct " + type), |m| drop_struct(m.span()));
    set.rewrite(["threadIdx", "blockIdx", "blockDim", "gridDim"].map(|index| `uint3 $name = ${index};`), |m| spell_out(m.span().last.previous));
}

/// Mends the braces after the `sign` of a declaration or an assignment.
private fn mend_after_sign(sign) {
    let name = sign.previous;
    let dimensions = 0;
    while name == "]" {
        name = syntax::brackets_ending(name).previous;
        dimensions += 1;
    }
    let type = type_before(name);
    if type != () { return mend(type, sign.next, dimensions); }
    if !starts_statement(name) || name.source.has_mark("assigned " + name.text) { return; }
    name.mark("assigned " + name.text);
    for variable in name.source.uses_of(name.text) { mend_assignments(variable); }
}

/// Mends braces with one value, after a type, a variable that is being declared, or a member that a constructor sets.
private fn mend_after_name(open) {
    let name = open.previous;
    if name.kind != "identifier" { return; }
    let type = if name.previous.text in [":", ","] && open.inside.next.next.text in [",", "{"] { member_type(name) };
    mend(type ?? if has_elements(name) { name } else { type_before(name) ?? name }, open, 0);
}

private fn member_type(name) {
    let class = name.enclosing;
    for found in if class.first == "{" { class.find(name.text) } else { [] } {
        let member = found.span();
        if member.next.text in [";", ","] && member.enclosing.offset == class.offset { return type_before(member); }
    }
}

/// If a local vector, or a pointer to vectors or an array of them, is declared here, mends what is assigned to it.
private fn mend_assignments(variable) {
    let star = if variable.previous == "__restrict__" { variable.previous.previous } else { variable.previous };
    let type = if star == "*" { star.previous } else { type_before(variable) };
    if type == () || !has_elements(type) || variable.enclosing.is_empty { return; }
    let subscripts = (if star == "*" { 1 } else { 0 }) + (if variable.next == "[" { 1 } else { 0 });
    for name in usages::uses(variable).extract(1) {
        // This may declare another variable of the name.
        if name.previous.text in [">", "*", "&"] && name.next.text in ["=", ";", "{", "("] { return; }
        let is_subscripted = name.next == "[";
        let sign = if is_subscripted { syntax::closing(name.next).next } else { name.next };
        if !starts_statement(name) || sign != "=" || sign.next != "{" || subscripts != (if is_subscripted { 1 } else { 0 }) { continue; }
        if type.aliased in global::PAIRS { sign.next.insert_before(type.source.rules.renamed(type.text) ?? type.text); }
        mend(type, sign.next, 0);
    }
}

private fn starts_statement(name) {
    name.previous.text in [";", "{", "}", ")", "else"]
}

private fn has_elements(type) {
    vectors::named_by(type) != () || type.aliased in global::PAIRS
}

/// The type, if `name` is being declared here.
private fn type_before(name) {
    let token = if name.previous == "const" { name.previous.previous } else { name.previous };
    if token != "," { return if token.kind == "identifier" && token.text !in ["return", "else", "do"] { token }; }
    // This is a later name of a list, as in `float4 a, b`.
    for step in 0..global::LONGEST_LIST {
        token = (if token.text in [")", "]", "}"] { syntax::brackets_ending(token) } else { token }).previous;
        if token.text in ["", ";", "{", "(", ":"] { return; }
        if token.kind == "identifier" && token.next.kind == "identifier" && token != "const" { return token; }
    }
}

/// Mends the braces that start at `open`, which hold a `type` or an array of it with that many `dimensions`.
private fn mend(type, open, dimensions) {
    let name = vectors::named_by(type);
    if name == () || ";" in open.inside || "#" in open.inside || type.previous.text in ["struct", "class", "->", ":", "public"] && open.previous == type.text { return; }
    if is_cudas(type) && syntax::is_first_visit(open, "vector") { complete(open, name, dimensions); }
}

private fn is_cudas(type) {
    let source = type.source;
    let is_for_gpu = syntax::once(type, "is for the GPU", || device_code::is_for_gpu_compiler(source) || includes_cuda(source.file));
    is_for_gpu && source.path.extension != "c" && !syntax::is_qualified(type) && !vectors::is_own_type(type, type.aliased)
}

private fn includes_cuda(file) {
    file.project.reached([file]).some(|seen| seen.includes.some(|path| path.name.starts_with("cuda") || path.name == "vector_types.h"))
}

private fn complete(open, vector, dimensions) {
    let width = parse_int(vector.sub_string(-1));
    let values = open.inside.arguments.filter(|value| !value.is_empty);
    if values.is_empty() { return; }
    if dimensions > 0 {
        if values.all(|value| is_literal(value)) { return group(values, width, dimensions); }
        for value in values { if value.first == "{" { complete(value.first, vector, dimensions - 1); } }
    } else if values[0].first == "." {
        drop_names(values, width);
    } else if values.len() < width && !values.some(|value| may_be_several(value)) {
        if values.len() == 1 && !is_literal(values[0]) { return defer_to_compiler(values[0], vector); }
        values[-1].insert_after(zeros(width - values.len()));
    }
}

/// Only the compiler knows whether a lone value is a number, or a whole vector that is copied.
private fn defer_to_compiler(value, vector) {
    let is_called = value.last == ")" && syntax::brackets_ending(value.last).previous.offset == value.offset;
    if value.first.text in ["hip_support", "{"] || is_called && value.first.text.starts_with("make_") { return; }
    support::need(value, "lone_value.h");
    value.replace(`hip_support::lone_value<${vector}>(${value})`);
}

/// Gives each element of an array the braces that a struct may leave out. The length of a row is not known.
private fn group(numbers, width, dimensions) {
    if dimensions > 1 && numbers.len() > width { return; }
    for start in range(0, numbers.len(), width) {
        let element = numbers.extract(start, width);
        element[0].insert_before(repeated("{", dimensions));
        element[-1].insert_after(zeros(width - element.len()) + repeated("}", dimensions));
    }
}

/// Turns `.y = 2` into `0, 2`. C++ has the names in order.
private fn drop_names(values, width) {
    let done = 0;
    for value in values {
        let position = global::FIELDS.index_of(value.first.next.text);
        if position < done || value.first.next.next != "=" { return; }
        let start = value.first.next.next.next;
        value.first.to(start.gap_before).replace(repeated("0, ", position - done));
        done = position + 1;
    }
    if done < width { values[-1].insert_after(zeros(width - done)); }
}

private fn zeros(count) {
    repeated(", 0", count)
}

private fn repeated(part, count) {
    let text = "";
    for index in 0..count { text += part; }
    text
}

private fn is_literal(value) {
    value.last.kind == "number" && (value.len == 1 || value.len == 2 && value.first.text in ["-", "+"])
}

private fn may_be_several(value) {
    "..." in value || "__VA_ARGS__" in value || value.first.definitions.some(|definition| definition.kind == "macro" && "," in definition.value)
}

/// HIP's vector types are aliases, which cannot follow `struct`.
private fn drop_struct(words) {
    if words.next.text !in ["{", ";", ":"] && is_cudas(words.last) { words.first.remove_word(); }
}

/// HIP's `threadIdx` converts only to a `dim3`.
private fn spell_out(index) {
    index.replace(`{${index.text}.x, ${index.text}.y, ${index.text}.z}`);
}
