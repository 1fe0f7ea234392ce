//! Everything in a code object, as a map and as text.

import "rocm/faults" as faults;
import "rocm/kernels" as kernels;
import "rocm/object" as object;

const ELF_TYPES = ["no type", "relocatable", "executable", "shared object"];

// The keys of a kernel's metadata that have a line of their own.
const SHOWN = [
    ".name", ".args", ".vgpr_count", ".agpr_count", ".sgpr_count", ".vgpr_spill_count", ".sgpr_spill_count",
    ".group_segment_fixed_size", ".private_segment_fixed_size", ".kernarg_segment_size", ".wavefront_size",
];
// The keys of an argument that come first. Any others follow.
const ARGUMENT_KEYS = [".offset", ".size", ".value_kind", ".type_name", ".name"];

const WIDTH = 100;

/// All that rhoc knows about a code object. With a `pattern`, only about the kernels of that name
/// or, failing that, whose names contain it; and () if there are none.
fn describe(found, image, pattern) {
    let chosen = choose(object::kernel_table(found, [".name as name"]).demangle("demangled", "name").rows(), pattern);
    if pattern != () && chosen.is_empty { return; }

    let usage = kernels::of(found, image, ["agprs", "occupancy", "limit"]);
    let all = object::kernels(found);
    let metadata = object::metadata(found);
    metadata.remove("amdhsa.kernels");
    let description = #{
        file: image.file,
        place: image.place,
        size: image.bytes.len,
        version: found.version,
        flavour: object::flavour(found),
        target: object::target(found),
        header: found.elf.header,
        comments: object::comments(found),
        metadata: metadata,
        kernels: [],
    };
    for index in chosen { description.kernels.push(take(all[index]) + usage[index]); }
    if pattern != () { return description; }
    description + #{
        sections: found.elf.sections().filter("index > 0"),
        segments: found.elf.segments(),
        notes: table::of(["owner", "type", "size"],
            found.elf.notes().map(|note| [note.owner, note.type, note.data.len])),
        regions: object::regions(found),
        relocations: object::relocations(found),
        got: object::got_symbols(found),
        printf: object::printf_calls(found),
    }
}

/// The indexes of the kernels that `pattern` names.
private fn choose(rows, pattern) {
    let exact = [];
    let partial = [];
    for (row, index) in rows {
        if pattern == () || row.name == pattern || row.demangled == pattern {
            exact.push(index);
        } else if pattern in `${row.name}` || pattern in `${row.demangled}` {
            partial.push(index);
        }
    }
    if exact.is_empty { partial } else { exact }
}

/// A result of `describe`, for people.
fn to_text(it) {
    let kind = global::ELF_TYPES.get(it.header.type) ?? `type ${it.header.type}`;
    let generic = if it.target.generic_version > 0 { `, generic version ${it.target.generic_version}` };
    let lines = heading(if it.place == "" { `${it.file}` } else { `${it.file}: ${it.place}` })
        + field("target", [`${it.target.gpu}, xnack ${it.target.xnack}, sramecc ${it.target.sramecc}${generic}`])
        + field("format", [it.flavour, kind, `${it.size} bytes`])
        + field("made by", it.comments)
        + field("metadata", other_keys(it.metadata, ["amdhsa.printf"]));
    if "sections" in it {
        let sections = in_hex(it.sections, ["address", "offset"]).select(["address", "offset", "size", "name"]);
        let calls = table::of(["id", "sizes", "format"], it.printf);
        lines += field("GOT", it.got)
            + titled("Sections", sections)
            + titled("Regions", in_hex(it.regions, ["address", "offset"]).demangle("name", "name"))
            + titled("Relocations", in_hex(it.relocations, ["offset"]))
            + titled("Printf calls", calls);
    }
    for kernel in it.kernels { lines += [""] + kernel_lines(kernel); }
    lines.join("\n") + "\n"
}

private fn kernel_lines(kernel) {
    let stored = kernel.metadata;
    let registers = amounts([
        [stored.get(".vgpr_count"), "VGPRs"], [if kernel.agprs != 0 { kernel.agprs }, "AGPRs"],
        [stored.get(".sgpr_count"), "SGPRs"], [stored.get(".wavefront_size"), "lanes"],
    ]);
    let spills = amounts([[stored.get(".vgpr_spill_count"), "VGPRs"], [stored.get(".sgpr_spill_count"), "SGPRs"]]);
    let memory = amounts([
        [stored.get(".group_segment_fixed_size"), "bytes of LDS"],
        [stored.get(".private_segment_fixed_size"), "of scratch"],
        [stored.get(".kernarg_segment_size"), "of arguments"],
    ]);
    let limit = if kernel.limit == "none" { "the most that the GPU holds" } else { `limited by ${kernel.limit}` };
    heading(`Kernel ${kernel.demangled}`)
        + field("name", if kernel.name != kernel.demangled { [kernel.name] } else { [] })
        + field("registers", registers)
        + field("spills", if spills == ["0 VGPRs", "0 SGPRs"] { [] } else { spills })
        + field("memory", memory)
        + field("occupancy", amounts([[kernel.occupancy, `waves per SIMD, ${limit}`]]))
        + field("code", amounts([[kernel.code_size, `bytes at offset 0x${kernel.code_offset?.to_hex()}`]]))
        + field("metadata", other_keys(stored, global::SHOWN))
        + field("descriptor", descriptor_fields(kernel.descriptor))
        + indented(arguments(stored.get(".args") ?? []))
}

/// A row per argument, and a column for each key that any of them has.
private fn arguments(args) {
    let others = #{};
    for arg in faults::checked(args, "array", ".args") {
        others += if type_of(arg) == "map" { arg } else { faults::checked(arg, "map", "an argument") };
    }
    let keys = [];
    for key in global::ARGUMENT_KEYS {
        if others.remove(key) != () { keys.push(key); }
    }
    keys += others.keys();
    let columns = [];
    for key in keys { columns.push(`${key} as ${key - "."}`); }
    table::of(keys, args).select(columns)
}

/// Most fields are zero, and most others are flags.
private fn descriptor_fields(fields) {
    if fields == () { return ["not found"]; }
    let items = [];
    for name in fields.keys() {
        let value = fields[name];
        if value == 0 { continue; }
        let is_flag = value == 1 && name.starts_with("enable_") && name != "enable_vgpr_workitem_id";
        items.push(if is_flag { name } else { `${name}=${value}` });
    }
    items
}

/// "key=value" for each key but those `shown` elsewhere, known to rhoc or not.
private fn other_keys(stored, shown) {
    for key in shown { stored.remove(key); }
    let items = [];
    for key in stored.keys() {
        let value = stored[key];
        let name = if key.starts_with(".") { key.sub_string(1) } else { key };
        items.push(`${name}=${if type_of(value) == "string" { value } else { json::compact(value) }}`);
    }
    items
}

/// "count unit" for each [count, unit] whose count is known.
private fn amounts(pairs) {
    let items = [];
    for pair in pairs { items.push(`${pair[0] ?? continue} ${pair[1]}`); }
    items
}

private fn in_hex(rows, names) {
    for name in names {
        rows = rows.derive(name, name, |value| if value != () { `0x${value.to_hex()}` });
    }
    rows
}

private fn heading(title) {
    [if console::has_colour() { `${"\x1b[1m"}${title.printable()}${"\x1b[0m"}` } else { title.printable() }]
}

/// A label, and its items on as many lines as they need.
private fn field(label, items) {
    if items.is_empty { return []; }
    label.pad(12, ' ');
    [`  ${label}` + items.join(", ").printable().wrapped(global::WIDTH - 14).join("\n              ")]
}

private fn titled(title, rows) {
    if rows.len == 0 { [] } else { [""] + heading(title) + indented(rows).extract(1) }
}

private fn indented(rows) {
    if rows.len == 0 { [] } else { ["", "  " + rows.render("table").lines.join("\n  ")] }
}
