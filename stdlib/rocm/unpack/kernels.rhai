//! The kernels of a code object, as a description lists them: their figures, and then wherever the
//! descriptor or the metadata differs from what `rocm/build/kernel` derives from those.

import "rocm/build/argument_tables" as argument_tables;
import "rocm/build/arguments" as arguments;
import "rocm/build/kernel" as kernel;
import "rocm/faults" as faults;
import "rocm/object" as object;

// A description's figures, and where the metadata has them.
const FIGURES = #{
    vgprs: ".vgpr_count", agprs: ".agpr_count", sgprs: ".sgpr_count", lds: ".group_segment_fixed_size",
    scratch: ".private_segment_fixed_size", dynamic_stack: ".uses_dynamic_stack",
    wavefront: ".wavefront_size", workgroup: ".max_flat_workgroup_size",
};

const DOTTED = schema::of(#{ ".*": "any" });

/// #{ kernels, order, symbols }: the kernels, the names of their symbols, and the other `symbols`.
/// () if the metadata is too odd for that; the kernels then stay raw bytes and plain symbols.
fn of(found, chip, symbols) {
    try {
        if found.documents.all(|document| document.kind == "map" && document.is_plain) {
            return described(found, chip, symbols);
        }
        throw error("odd", "it has values that YAML cannot hold");
    } catch (fault) {
        if type_of(fault) != "Diagnostic" { throw; }
        report(note("raw-metadata", `the metadata and the descriptors are kept as raw bytes: ${fault.message}`));
    }
}

private fn described(found, chip, symbols) {
    chip.usual = kernel::usual(chip.gpu);
    let documents = [];
    for (document, index) in found.documents { documents.pad(documents.len + (document["amdhsa.kernels"]?.len ?? 0), index); }
    let indexes = #{};
    for (symbol, index) in symbols { indexes[symbol.name] = index; }

    let actuals = object::kernels(found);
    let result = #{ kernels: [], order: [] };
    for index in 0..actuals.len {
        let name = actuals[index].name;
        let path = `kernel ${name}`;
        let metadata = actuals[index].metadata;
        let names = if chip.version == 2 { [name] } else { [name, metadata.get(".symbol")] };
        let own = [];
        for name in names {
            let at = indexes.remove(`${name}`);
            if at == () || "section" !in symbols[at] { throw error("odd", `${path} has no symbol ${name}`); }
            own.push(symbols[at].take());
        }
        if actuals[index].descriptor == () { throw error("odd", `${path} has no descriptor`); }
        // The entry offset is derived only if it leads to the kernel's function.
        if chip.version > 2 && actuals[index].code_offset == file_offset(found.elf, own[0]) {
            actuals[index].descriptor.remove("kernel_code_entry_byte_offset");
        }
        let listed = #{ name: name } + places(own, chip.version, path) + figures(metadata, chip);
        if !documents.is_empty { listed += arguments(metadata, chip.version, path); }
        if (documents.get(index) ?? 0) > 0 { listed.document = documents[index]; }
        result.kernels.push(listed + segment(listed, metadata, chip.version, path));
        result.order += names;
    }
    let prepared = kernel::prepared(chip);
    // The metadata follows the descriptor in places, so it is compared once that is right.
    for (derived, index) in kernel::derive(result.kernels, prepared, 0) {
        result.kernels[index].descriptor = descriptor_changes(derived.fields, actuals[index].descriptor, chip.gpu != ());
    }
    for (derived, index) in kernel::derive(result.kernels, prepared, 0) {
        let listed = result.kernels[index].take();
        if !documents.is_empty { listed.metadata = changes(derived.entry.take(), actuals[index].metadata.take()); }
        for key in listed.keys() {
            if listed[key] == #{} || listed[key] == [] { listed.remove(key); }
        }
        result.kernels[index] = take(listed);
    }
    result.symbols = [];
    for symbol in take(symbols) {
        if symbol != () { result.symbols.push(take(symbol)); }
    }
    take(result)
}

/// `kernarg` and `kernarg_align`, where the arguments do not imply what the metadata has.
private fn segment(listed, metadata, version, path) {
    let implied = arguments::lay_out(listed.get("args") ?? [], listed.get("hidden") ?? false, version, path);
    let keys = #{ kernarg: metadata.get(".kernarg_segment_size"), kernarg_align: metadata.get(".kernarg_segment_align") };
    if keys.kernarg == implied.size { keys.remove("kernarg"); }
    if keys.kernarg_align in [implied.align, ()] { keys.remove("kernarg_align"); }
    keys
}

private fn file_offset(file, symbol) {
    file.sections().find("name", symbol.section).offset + symbol.offset
}

/// The keys that say where a kernel's `own` symbols are, and how they differ from the usual.
private fn places(own, version, path) {
    let code = own[0];
    let type = if version == 2 { "kernel" } else { "function" };
    if code.get("type") != type { throw error("odd", `${path} has no function of its name`); }
    let keys = #{ offset: code.offset, size: code.get("size") ?? 0, code_symbol: symbol_changes(code) };
    if code.section != ".text" { keys.section = code.section; }
    if version == 2 { return keys; }

    let home = own[1];
    if home.get("type") != "object" || home.get("size") != 64 {
        throw error("odd", `${path} has a descriptor that is not a 64-byte object`);
    }
    keys += #{ descriptor_offset: home.offset, descriptor_symbol: symbol_changes(home) };
    if home.section != ".rodata" { keys.descriptor_section = home.section; }
    if home.name != `${code.name}.kd` { keys.descriptor_symbol.name = home.name; }
    keys
}

private fn symbol_changes(symbol) {
    let changes = #{ visibility: symbol.get("visibility") ?? "default" };
    if changes.visibility == "protected" { changes.clear(); }
    for key in ["bind", "dynamic"] {
        if key in symbol { changes[key] = symbol[key]; }
    }
    changes
}

/// The figures that give the counts in `metadata`, apart from the usual ones.
private fn figures(metadata, chip) {
    let figures = #{ vgprs: 0, sgprs: 0 };
    for key in global::FIGURES.keys() {
        let value = metadata.get(global::FIGURES[key]);
        let is_fit = if key == "dynamic_stack" { type_of(value) == "bool" } else { type_of(value) == "i64" && value >= 0 };
        if is_fit && value != chip.usual.get(key) { figures[key] = value; }
    }
    if chip.gpu?.agprs == "unified" { figures.vgprs = max(0, figures.vgprs - (figures.get("agprs") ?? 0)); }
    let reserved = chip.usual.reserved_sgprs;
    if figures.sgprs >= reserved { figures.sgprs -= reserved; } else { figures.reserved_sgprs = 0; }
    figures
}

/// A description's `args` and `hidden`. Hidden arguments are listed one by one only if they are not the usual ones.
private fn arguments(metadata, version, path) {
    let all = faults::checked(metadata.get(".args") ?? [], "array", `${path}: .args`);
    let listed = [];
    let hidden = [];
    let end = 0;
    for arg in all {
        let arg = faults::checked(arg, "map", `${path}: an argument`);
        let offset = faults::checked(arg.remove(".offset"), "i64", `${path}: .offset`);
        let size = faults::checked(arg.remove(".size"), "i64", `${path}: .size`);
        let kind = faults::checked(arg.remove(".value_kind"), "string", `${path}: .value_kind`);
        if (offset | size) >> 32 != 0 || !arg.conform(global::DOTTED) {
            throw error("odd", `${path} has an argument that a description cannot hold`);
        }
        if kind.starts_with("hidden_") { hidden.push(kind - "hidden_"); }
        if type_of(arg.get(".name")) == "string" { arg.name = arg.remove(".name"); }
        if kind == "global_buffer" && size == 8 && arg.get(".address_space") == "global" {
            arg.remove(".address_space");
            arg.type = "pointer";
        } else {
            arg.size = size;
            let is_known = kind in argument_tables::KINDS || kind.starts_with("hidden_");
            if kind != "by_value" { arg[if is_known { "kind" } else { ".value_kind" }] = kind; }
        }
        listed.push(arg + position(offset, size, end));
        end = offset + size;
    }
    if hidden.is_empty { return #{ args: listed }; }

    let extras = [];
    for slot in arguments::hidden_slots(version) {
        if !slot[3] && slot[0] in hidden { extras.push(slot[0]); }
    }
    let short = #{ args: listed.extract(0, listed.len - hidden.len), hidden: if extras.is_empty { true } else { extras } };
    if arguments::lay_out(short.args, short.hidden, version, path).entries == all { short } else { #{ args: listed } }
}

/// What places an argument at `offset` after one that ends at `end`. An alignment survives edits
/// to the arguments before, which an offset does not.
private fn position(offset, size, end) {
    if size in [1, 2, 4, 8] && offset == (end + size - 1) / size * size { return #{}; }
    for align in [8, 4, 2, 1, 16, 32, 64] {
        if size % align == 0 && offset == (end + align - 1) / align * align { return #{ align: align }; }
    }
    #{ offset: offset }
}

private fn descriptor_changes(derived, actual, counts_user_sgprs) {
    if counts_user_sgprs { derived.user_sgpr_count = kernel::user_sgprs(actual); }
    // Unlike the other fields, this is not 0 if it is left out.
    derived.fill_with(#{ kernel_code_entry_byte_offset: "unset" });
    let changes = #{};
    for name in actual.keys() {
        if actual[name] != (derived.get(name) ?? 0) { changes[name] = actual[name]; }
    }
    changes
}

/// What turns the map `derived` into `actual`: the keys that differ, and () for those to remove.
fn changes(derived, actual) {
    let changes = #{};
    for key in derived.keys() {
        if key !in actual { changes[key] = (); }
    }
    for key in actual.keys() {
        let usual = derived.remove(key);
        if type_of(usual) != actual[key].type_of() || usual != actual[key] { changes[key] = actual[key].take(); }
    }
    changes
}
