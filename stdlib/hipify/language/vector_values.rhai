//! Values of vector types. CUDA's are plain structs and HIP's are classes, so `float4 a{1}` sets
//! one element in CUDA and all four in HIP, and `float4 a = {0}` does not compile there.
import "hipify/device/vectors" as vectors;
import "hipify/language/device_code" as device_code;
import "hipify/syntax" as syntax;

const FIELDS = ["x", "y", "z", "w"];
const NUMBER_TYPES = "float double int unsigned short long char bool size_t int32_t uint32_t int64_t uint64_t";

// How many tokens of a declaration are searched for its type.
const LONGEST_LIST = 100;

// Braces alone cannot be assigned to these, since HIP has two ways to read them.
const PAIRS = "half2 __half2 nv_bfloat162 __nv_bfloat162";

fn rules(set) {
    let types = [];
    for scalar in vectors::SCALARS.words {
        for width in 2..=4 { types.push(`${scalar}${width}`); }
    }
    types += vectors::COMPLEX.keys();
    set.watch(types + global::PAIRS.words);
    set.survey(|project| {
        for file in project.reached(project.reaching(project.using(types + global::PAIRS.words))) { file.mark("sees-vectors"); }
    });
    set.mark("= { $values... }", "braces");
    set.finish("braces", |source| if source.has_mark("sees-vectors") {
        for assigned in source.marked("braces") { mend_assigned(assigned.first); }
    });
    set.rewrite(types.map(|type| type + " { $values... }"), |m| mend(m.head(), m.head().next, 0));
    set.rewrite(types.map(|type| type + " $name { $values... }"), |m| if m.name.len == 1 { mend(m.head(), m.name.next, 0) });
    set.rewrite(types.map(|type| "struct " + type), |m| drop_struct(m.span()));
    set.rewrite(["threadIdx", "blockIdx", "blockDim", "gridDim"].map(|index| `uint3 $name = ${index};`), |m| spell_out(m.span().last.previous));
}

/// Mends the braces after the `sign` of a declaration or an assignment.
private fn mend_assigned(sign) {
    let name = sign.previous;
    let subscripts = 0;
    while name == "]" {
        name = syntax::brackets_ending(name).previous;
        subscripts += 1;
    }
    let type = type_before(name);
    if type != () { return mend(type, sign.next, subscripts); }
    if name.previous.text in [".", "->"] || !may_be_vector(name) { return; }
    type = declared_type(name);
    if type == () { return; }
    if type.aliased in global::PAIRS.words {
        sign.next.insert_before(type.source.rules.renamed(type.text) ?? type.text);
    } else {
        mend(type, sign.next, 0);
    }
}

/// The type, if `name` is being declared here.
private fn type_before(name) {
    let token = if name.previous == "const" { name.previous.previous } else { name.previous };
    if token != "," { return if token.kind == "identifier" && token.text !in ["return", "else", "do"] { token }; }
    // This is a later name of a list, as in `float4 a, b`.
    for step in 0..global::LONGEST_LIST {
        token = (if token.text in [")", "]", "}"] { syntax::brackets_ending(token) } else { token }).previous;
        if token.text in ["", ";", "{", "("] { return; }
        if token.kind == "identifier" && token.next.kind == "identifier" && token != "const" { return token; }
    }
}

/// The type in the nearest declaration before `name`, of a variable, an array or a pointer.
private fn declared_type(name) {
    let uses = name.source.uses_of(name.text);
    uses.reverse();
    for other in uses {
        let type = if other.offset < name.offset { type_before(other) ?? pointee_before(other) };
        if type != () { return type; }
    }
}

private fn pointee_before(name) {
    let type = name.previous.previous;
    if name.previous.text in ["*", "&"] && has_elements(type) { type }
}

/// Whether the file has a vector of this name anywhere. That spares most assignments a search of their own.
private fn may_be_vector(name) {
    syntax::once(name, "vector " + name.text, || name.source.uses_of(name.text).some(|other| has_elements(type_before(other) ?? pointee_before(other))))
}

private fn has_elements(type) {
    type != () && (vectors::named_by(type) != () || type.aliased in global::PAIRS.words)
}

/// Mends the braces that start at `open`, which hold a `type` or an array of it with that many `dimensions`.
private fn mend(type, open, dimensions) {
    let name = vectors::named_by(type);
    if name == () || ";" in open.inside || "#" in open.inside || !is_cudas(type) { return; }
    complete(open, parse_int(name.sub_string(-1)), dimensions);
}

private fn is_cudas(type) {
    let source = type.source;
    let is_for_gpu = syntax::once(type, "is for the GPU", || device_code::is_for_gpu_compiler(source) || includes_cuda(source.file));
    is_for_gpu && source.path.extension != "c" && !syntax::is_qualified(type) && !vectors::is_own_type(type, type.aliased)
}

private fn includes_cuda(file) {
    file.project.reached([file]).some(|seen| seen.includes.some(|path| path.name.starts_with("cuda") || path.name == "vector_types.h"))
}

private fn complete(open, width, dimensions) {
    let values = open.inside.arguments.filter(|value| !value.is_empty);
    if values.is_empty() || dimensions == 0 && values.len() == width && values[0].first != "." { return; }
    if dimensions > 0 {
        if values.all(|value| is_literal(value)) { return group(values, width); }
        for value in values { if value.first == "{" { complete(value.first, width, dimensions - 1); } }
    } else if values[0].first == "." {
        drop_names(values, width);
    } else if values.len() < width && !values.some(|value| may_be_several(value)) && (values.len() > 1 || is_number(values[0])) {
        values[-1].insert_after(zeros(width - values.len()));
    }
}

/// Gives each element of an array the braces that a struct may leave out.
private fn group(numbers, width) {
    if numbers.len() == 1 && numbers[0].text in ["0", "0.", "0.0", "0.f", "0.0f"] { return numbers[0].replace(""); }
    for start in range(0, numbers.len(), width) {
        let element = numbers.extract(start, width);
        element[0].insert_before("{");
        element[-1].insert_after(zeros(width - element.len()) + "}");
    }
}

/// Turns `.y = 2` into `0, 2`. C++ has the names in order.
private fn drop_names(values, width) {
    let done = 0;
    for value in values {
        let position = global::FIELDS.index_of(value.first.next.text);
        if position < done || value.first.next.next != "=" { return; }
        let start = value.first.next.next.next;
        value.first.to(start.gap_before).replace(zeros(position - done).replaced(", 0", "0, "));
        done = position + 1;
    }
    if done < width { values[-1].insert_after(zeros(width - done)); }
}

private fn zeros(count) {
    let text = "";
    for index in 0..count { text += ", 0"; }
    text
}

private fn is_literal(value) {
    value.last.kind == "number" && (value.len == 1 || value.len == 2 && value.first.text in ["-", "+"])
}

/// Whether a lone value is a number. Otherwise it may be a whole vector, which is copied.
private fn is_number(value) {
    if is_literal(value) || value.value != () || value.len == 3 && value.first.next == "." && value.last.text in global::FIELDS { return true; }
    value.len == 1 && (declared_type(value)?.aliased ?? "") in global::NUMBER_TYPES.words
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
