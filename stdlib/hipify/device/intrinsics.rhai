//! CUDA's intrinsics that HIP lacks, or that mean something else there: the table in `intrinsics.tsv`.
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// Atomics that older HIP has only for wider types, and the signs that a program may use them on 16 bits.
export const ATOMICS = "atomicAdd atomicCAS";
export const BLOCK_ATOMICS = "atomicAdd_block atomicCAS_block";
export const HALF_TYPES = "half2 __half __half2 nv_half nv_half2 __nv_half __nv_half2";
export const BFLOAT_TYPES = "nv_bfloat16 nv_bfloat162 __nv_bfloat16 __nv_bfloat162";

// HIP has these, but rounds a bfloat16 twice.
export const FUSED = "__hfma __hfma2";

fn rules(set) {
    let file = "hipify/device/intrinsics.tsv";
    set.written_at(file, 0).rename_all(library::read(file), [], |name, row| supply(name, row));
    set.watch(global::ATOMICS.words + global::BLOCK_ATOMICS.words + global::FUSED.words + ["__ldg"]);
    set.watch(global::HALF_TYPES.words + global::BFLOAT_TYPES.words + ["half"]);
    set.survey(|project| find_halves(project));
    set.survey(|project| find_bfloats(project));
    set.rewrite(global::FUSED.words, |m| supply_fused(m.span()));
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
    if row.hip.starts_with("atomic") && own in global::BLOCK_ATOMICS.words { supply_atomic(name); }
    if row.hip == "" { own } else { row.hip }
}

private fn find_halves(project) {
    if project.using(global::ATOMICS.words + global::BLOCK_ATOMICS.words).is_empty() { return; }
    mark_viewers(project, project.using(global::HALF_TYPES.words + global::BFLOAT_TYPES.words), "sees-halves");
    // People also call variables `half`.
    mark_viewers(project, project.using("half").filter(|file| !file.has_mark("sees-halves") && has_type_half(file.open())), "sees-halves");
}

private fn find_bfloats(project) {
    if !project.using(global::FUSED.words + ["__ldg"]).is_empty() { mark_viewers(project, project.using(global::BFLOAT_TYPES.words), "sees-bfloats"); }
}

private fn has_type_half(source) {
    source.uses_of("half").some(|name| name.next.kind == "identifier" || name.next == "*" && name.next.next.kind != "number")
}

/// Marks the files that can see what is in these. A template in a header sees the types of the files that include it.
private fn mark_viewers(project, files, label) {
    // The support headers of an earlier run name types that the program itself may never use.
    files.retain(|file| file.path.parent.name != support::FOLDER);
    for file in project.reached(project.reaching(files)) { file.mark(label); }
}

private fn supply_fused(name) {
    if !name.source.has_mark("sees-bfloats") { return; }
    supply(name, #{ hip: "hip_support::" + name.text.sub_string(2), header: "half_math.h", overloads: "" })
}

private fn supply_atomic(name) {
    if name.source.has_mark("sees-halves") && !syntax::is_declaration(name) { support::need(name, "half_atomics.h"); }
}
