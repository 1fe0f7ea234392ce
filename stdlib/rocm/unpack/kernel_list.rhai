//! The kernels of a code object, as a description lists them, and the symbols that are theirs.

import "rocm/faults" as faults;
import "rocm/object" as object;
import "rocm/unpack/kernel_keys" as kernel_keys;

/// #{ kernels, order, symbols }: the kernels, the names of their symbols, and the other `symbols`.
/// () if the metadata is too odd for that; the kernels then stay raw bytes and plain symbols.
fn of(found, chip, symbols) {
    try {
        if found.documents.all(|document| document.kind == "map" && document.is_plain) {
            return described(found, chip, symbols);
        }
        throw error("odd", "it has values that YAML cannot hold");
    } catch (fault) {
        if !faults::is_in_input(fault) { throw; }
        report(note("raw-metadata", `the metadata and the descriptors are kept as raw bytes: ${fault.message}`));
    }
}

private fn described(found, chip, symbols) {
    let all = object::kernel_stubs(found);
    let documents = [];
    for (document, index) in found.documents { documents.pad(documents.len + (document["amdhsa.kernels"]?.len ?? 0), index); }
    let indexes = #{};
    for index in 0..symbols.len { indexes[symbols[index].name] = index; }
    let starts = #{};
    for section in found.elf.sections() { starts[section.name] = section.offset; }

    let order = [];
    let stubs = [];
    for (stub, index) in all {
        let path = `kernel ${stub.name}`;
        let names = if chip.version == 2 { [stub.name] } else { [stub.name, stub.metadata[".symbol"]?.decode()] };
        let own = [];
        for name in names {
            let at = indexes.remove(`${name}`);
            if at == () || !symbols[at].contains("section") { throw error("odd", `${path} has no symbol ${name}`); }
            own.push(symbols[at]);
            symbols[at] = ();
        }
        if stub.descriptor_offset == () { throw error("odd", `${path} has no descriptor`); }
        stub.placed = places(own, chip.version, path);
        if (documents.get(index) ?? 0) > 0 { stub.placed.document = documents[index]; }
        stub.has_usual_entry = chip.version > 2 && stub.code_offset != ()
            && stub.code_offset - own[0].offset == starts[own[0].section];
        stub.path = `kernels[${index}]`;
        stubs.push(stub);
        order += names;
    }
    let bytes = found.elf.bytes;
    let has_metadata = !documents.is_empty;
    let kernels = stubs.par_map(|stub| kernel_keys::of(stub, chip, bytes, has_metadata));
    #{ kernels: kernels, order: order, symbols: symbols.filter(|symbol| symbol != ()) }
}

/// The keys that name a kernel, say where its `own` symbols are, and how they differ from the usual.
private fn places(own, version, path) {
    let code = own[0];
    let type = if version == 2 { "kernel" } else { "function" };
    if code.get("type") != type { throw error("odd", `${path} has no function of its name`); }
    let keys = #{ name: code.name, offset: code.offset, size: code.get("size") ?? 0 };
    let changes = symbol_changes(code);
    if !changes.is_empty() { keys.code_symbol = changes; }
    if code.section != ".text" { keys.section = code.section; }
    if version == 2 { return keys; }

    let home = own[1];
    if home.get("type") != "object" || home.get("size") != 64 {
        throw error("odd", `${path} has a descriptor that is not a 64-byte object`);
    }
    keys.descriptor_offset = home.offset;
    changes = symbol_changes(home);
    if home.name != `${code.name}.kd` { changes.name = home.name; }
    if !changes.is_empty() { keys.descriptor_symbol = changes; }
    if home.section != ".rodata" { keys.descriptor_section = home.section; }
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
