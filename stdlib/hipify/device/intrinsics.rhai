//! CUDA's intrinsics that HIP lacks, or that mean something else there: the table in `intrinsics.tsv`.
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// Atomics that older HIP has only for wider types, and the signs that a program may use them on 16 bits.
export const ATOMICS = "atomicAdd atomicCAS";
export const HALF_TYPES = "half2 __half __half2 nv_bfloat16 nv_bfloat162 __nv_bfloat16 __nv_bfloat162";

fn rules(set) {
    let file = "hipify/device/intrinsics.tsv";
    set.written_at(file, 0).rename_all(library::read(file), [], |name, row| supply(name, row));
    set.watch(global::ATOMICS.words + global::HALF_TYPES.words + ["half"]);
    set.survey(|project| find_halves(project));
    set.rewrite(global::ATOMICS.words, |m| supply_atomic(m.span()));
}

private fn supply(name, row) {
    // Giving a name its own text keeps the name table from reporting it.
    let own = name.text;
    if name.previous.text in [".", "->"] || syntax::is_qualified(name) { return own; }
    if syntax::is_declaration(name) {
        // The project has the body in another file.
        if name.scope == 0 && name.next.inside.next.next == ";" && row.overloads == "" { name.source.keep(own); }
        return own;
    }
    // A header's function gives way to the project's, so it may stand by for one that an `#if` turns off.
    for definition in name.definitions {
        if definition.kind == "function" && (row.hip != "" || !definition.is_conditional && row.overloads == "") { return own; }
    }
    if row.header != "" { support::need(name, row.header); }
    if row.hip == "" { own } else { row.hip }
}

private fn find_halves(project) {
    if project.using(global::ATOMICS.words).is_empty() { return; }
    mark_viewers(project, project.using(global::HALF_TYPES.words));
    // People also call variables `half`.
    mark_viewers(project, project.using("half").filter(|file| !file.has_mark("sees-halves") && has_type_half(file.open())));
}

private fn has_type_half(source) {
    source.uses_of("half").some(|name| name.next.kind == "identifier" || name.next == "*" && name.next.next.kind != "number")
}

/// Marks the files that can see what is in these. A template in a header sees the types of the files that include it.
private fn mark_viewers(project, files) {
    for file in project.reached(project.reaching(files)) { file.mark("sees-halves"); }
}

private fn supply_atomic(name) {
    if name.source.has_mark("sees-halves") && !syntax::is_declaration(name) { support::need(name, "half_atomics.h"); }
}
