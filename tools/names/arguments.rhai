//! The functions whose counterparts take other arguments, in any pair of releases.
//! Rhai copies an argument, so the large maps travel as `this`: the counterparts' `names`, and one `hip` release.

/// A row for each such function: its name, the counts of arguments in the CUDAs that differ, and HIP's parameters.
/// `cuda` and `hip` are maps of releases, and `names` has each CUDA name's counterpart.
fn rows(cuda, hip, names) {
    let found = #{};
    for release in hip.values() {
        let pair = #{ names: names, hip: release };
        for ours in cuda.values() {
            for difference in pair.differences(ours.functions) {
                if difference.name !in found { found[difference.name] = #{ counts: #{}, hip: difference.hip }; }
                found[difference.name].counts[`${difference.count}`] = true;
            }
        }
    }
    let rows = [];
    for name in found.keys() { rows.push([name, found[name].counts.keys().join(" "), found[name].hip].join("\t")); }
    rows
}

private fn differences(functions) {
    let found = [];
    for name in this.names.keys() {
        // NVIDIA's headers declare the newest version of a function, and give it the plain name by a macro.
        let ours = functions.get(name) ?? functions.get(name + "_v2") ?? functions.get(name + "_v4");
        let theirs = if ours != () { this.parameters_of(this.names[name]) };
        if theirs == () || this.is_same(ours, theirs) { continue; }
        found.push(#{ name: name, count: ours.len(), hip: theirs.map(|parameter| parameter.type.declare(parameter.name ?? "")).join(", ") });
    }
    found
}

/// With `HIPBLAS_V2`, macros give the plain names to hipBLAS 2's functions with `_v2`.
private fn parameters_of(name) {
    let second = if name.ends_with("_64") { name.replaced("_64", "_v2_64") } else { name + "_v2" };
    (if name.starts_with("hipblas") { this.hip.functions.get(second) }) ?? this.hip.functions.get(name)
}

/// Whether a call with the parameters `ours` suits `theirs`: none has swapped places, and each converts.
private fn is_same(ours, theirs) {
    if ours.len() != theirs.len() { return false; }
    let their_names = theirs.map(|parameter| parameter.name);
    for (parameter, index) in ours {
        let other = their_names.index_of(parameter.name);
        if other !in [index, -1] && parameter.name != () && ours[other].name == their_names[index] { return false; }
        if !converts(this.counterpart(parameter.type), shape(theirs[index].type)) { return false; }
    }
    true
}

/// Whether C++ turns the shape `given` into `wanted`. What the headers do not tell counts as such.
private fn converts(given, wanted) {
    if given == () || given == wanted || "function" in wanted { return true; }
    if given.ends_with("*") || wanted.ends_with("*") { return wanted == "void*" && given.ends_with("*"); }
    !given.starts_with("struct") && !wanted.starts_with("struct") && !wanted.starts_with("enum")
}

/// The shape of the HIP type that a CUDA `type` becomes, or `()` if the headers declare none.
private fn counterpart(type) {
    if type.kind in ["pointer", "array"] {
        let target = this.counterpart(type.target);
        return if target != () { target + "*" };
    }
    let renamed = this.names.get(type.name ?? "");
    if renamed == () { return if type.resolved.kind !in ["struct", "union", "enum", "pointer"] { shape(type) }; }
    let theirs = this.hip.types.get(renamed);
    if theirs != () { shape(theirs) }
}

/// A type as text, without typedefs and qualifiers. A struct or an enum with no name is known by its members.
private fn shape(type) {
    // Not every header includes the one that declares this.
    if type.name == "size_t" { return "unsigned long"; }
    type = type.resolved.unqualified;
    switch type.kind {
        "pointer" | "array" => shape(type.target) + "*",
        "function" => "function",
        "struct" | "union" => "struct " + (type.name ?? type.fields.map(|field| field.name ?? "").join(" ")),
        "enum" => "enum " + (type.name ?? type.constants[0].name),
        _ => type.to_string(),
    }
}
