//! The lines that `rhoc inspect` prints for people.

import "rocm/faults" as faults;

/// The lines about the object itself, from the result of `inspect::describe`.
fn of_object(it) {
    let kind = ["no type", "relocatable", "executable", "shared object"].get(it.header.type) ?? `type ${it.header.type}`;
    let generic = if it.target.generic_version > 0 { `, generic version ${it.target.generic_version}` };
    it.metadata.remove("amdhsa.printf");
    let text = heading(if it.place == "" { `${it.file}` } else { `${it.file}: ${it.place}` })
        + field("target", [`${it.target.gpu}, xnack ${it.target.xnack}, sramecc ${it.target.sramecc}${generic}`])
        + field("format", [it.flavour, kind, `${it.size} bytes`])
        + field("made by", it.comments)
        + field("metadata", as_items(it.metadata));
    if "sections" !in it { return text; }
    text + field("GOT", it.got)
        + titled("Sections", in_hex(it.sections, ["address", "offset"]).select(["address", "offset", "size", "name"]))
        + titled("Regions", in_hex(it.regions, ["address", "offset"]).demangle("name", "name"))
        + titled("Relocations", in_hex(it.relocations, ["offset"]))
        + titled("Printf calls", table::of(["id", "sizes", "format"], it.printf))
}

/// The lines about `kernels`, which are from `object::kernel_stubs` with `vgprs`, `agprs`, `occupancy`
/// and `limit`. `layout` is that of a descriptor in the `bytes` of their object.
fn of_kernels(kernels, bytes, layout) {
    let texts = [];
    // The instances of a template have much in common, so each part is worded once and kept by its
    // value. On a real library, that saves a third of the time.
    let known = #{};
    for kernel in kernels {
        let text = "\n" + heading(`Kernel ${kernel.demangled}`);
        if kernel.name != kernel.demangled { text += field("name", [kernel.name]); }

        let stored = kernel.metadata.decode_except([".name", ".args", ".vgpr_count", ".agpr_count"]);
        if stored.get(".symbol") == `${kernel.name}.kd` { stored.remove(".symbol"); }
        let key = json::compact([stored, kernel.vgprs, kernel.agprs, kernel.occupancy, kernel.limit]);
        if !known.contains(key) { known[key] = resources(kernel, stored); }
        text += known[key];

        let fields = if kernel.descriptor_offset != () { layout.read_nonzero(bytes, kernel.descriptor_offset) };
        let entry = `kernel_code_entry_byte_offset=${fields?.remove("kernel_code_entry_byte_offset") ?? 0}`;
        let extent = if kernel.code_size != () { `${kernel.code_size} bytes at offset 0x${kernel.code_offset?.to_hex()}, ` };
        if fields != () { text += `  code        ${extent}${entry}${"\n"}`; }
        key = json::compact(fields);
        if !known.contains(key) { known[key] = field("descriptor", descriptor_items(fields)); }
        text += known[key];

        let args = kernel.metadata[".args"];
        key = args?.bytes?.hex ?? "";
        if !known.contains(key) { known[key] = indented(arguments(args?.decode() ?? [])); }
        texts.push(text + known[key]);
    }
    texts.join("")
}

/// The lines from a kernel's occupancy and its `stored` metadata.
private fn resources(kernel, stored) {
    let text = field("registers", amounts([
        kernel.vgprs, "VGPRs", if kernel.agprs != 0 { kernel.agprs }, "AGPRs",
        stored.remove(".sgpr_count"), "SGPRs", stored.remove(".wavefront_size"), "lanes",
    ]));
    let vgprs = stored.remove(".vgpr_spill_count");
    let sgprs = stored.remove(".sgpr_spill_count");
    if vgprs != 0 || sgprs != 0 { text += field("spills", amounts([vgprs, "VGPRs", sgprs, "SGPRs"])); }
    text += field("memory", amounts([
        stored.remove(".group_segment_fixed_size"), "bytes of LDS", stored.remove(".private_segment_fixed_size"), "of scratch",
        stored.remove(".kernarg_segment_size"), "of arguments",
    ]));
    let limit = if kernel.limit == "none" { "the most that the GPU holds" } else { `limited by ${kernel.limit}` };
    if kernel.occupancy != () { text += field("occupancy", [`${kernel.occupancy} waves per SIMD, ${limit}`]); }
    text + field("metadata", as_items(stored))
}

/// A row per argument, and a column for each key that any of them has.
private fn arguments(args) {
    let others = #{};
    for arg in faults::checked(args, "array", ".args") {
        others += if type_of(arg) == "map" { arg } else { faults::checked(arg, "map", "an argument") };
    }
    let keys = [];
    for key in [".offset", ".size", ".value_kind", ".type_name", ".name"] {
        if others.remove(key) != () { keys.push(key); }
    }
    keys += others.keys();
    if keys.len > 64 { throw error("malformed", `a kernel's arguments have ${keys.len} different keys`); }
    let rows = table::of(keys, args);
    let shown = table::of([], []);
    for key in keys { shown = shown.with_column(undotted(key), rows.column(key)); }
    shown
}

/// Most fields that are not zero are flags.
private fn descriptor_items(fields) {
    if fields == () { return ["not found"]; }
    let items = [];
    for name in fields.keys() {
        let value = fields[name];
        let is_flag = value == 1 && name.starts_with("enable_") && name != "enable_vgpr_workitem_id";
        items.push(if is_flag { name } else { `${name}=${value}` });
    }
    items
}

/// "key=value" for each key, known to rhoc or not.
private fn as_items(metadata) {
    let items = [];
    for key in metadata.keys() {
        let value = metadata[key];
        items.push(`${undotted(key)}=${if type_of(value) == "string" { value } else { json::compact(value) }}`);
    }
    items
}

private fn undotted(key) {
    if key.starts_with(".") { key.sub_string(1) } else { key }
}

/// "count unit" for each count that is known, of counts and units by turns.
private fn amounts(listed) {
    let items = [];
    for index in range(0, listed.len, 2) { items.push(`${listed[index] ?? continue} ${listed[index + 1]}`); }
    items
}

private fn in_hex(rows, names) {
    for name in names { rows = rows.with_column(name, name, |value| value?.format("#x")); }
    rows
}

private fn heading(title) {
    if console::has_colour() { "\x1b[1m" + title.printable() + "\x1b[0m\n" } else { title.printable() + "\n" }
}

/// A label, and its items on as many lines as they need to stay within 100 columns.
private fn field(label, items) {
    if items.is_empty { return ""; }
    "  " + label.format("<12") + items.join(", ").printable().wrapped(86).join("\n              ") + "\n"
}

private fn titled(title, rows) {
    if rows.len == 0 { "" } else { "\n" + heading(title) + indented(rows).sub_string(1) }
}

private fn indented(rows) {
    if rows.len == 0 { "" } else { "\n  " + rows.render("table").lines.join("\n  ") + "\n" }
}
