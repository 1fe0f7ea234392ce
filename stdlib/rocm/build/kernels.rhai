//! Gives each kernel its code, its descriptor and its symbols a place in the object.
//!
//! Rhai walks a whole value each time that it is passed on. So the kernels are encoded first, in
//! parallel, and what needs all of them works on tables and bytes.

import "rocm/build/encoding" as encoding;
import "rocm/build/keys" as keys;
import "rocm/build/sections" as sections;

const CODE_ALIGN = 256;
const DESCRIPTOR_ALIGN = 64;

/// Places the `batches` of kernels in `sections`. Returns what `encoding::batch` does, but with the
/// tables joined and filled in, and also the kernels' `symbols` and the grown `sections`.
fn place(batches, chip, sections, origin) {
    let encode = |batch| encoding::batch(batch.items.take(), batch.first, chip, sections, origin);
    let placed = #{ code: [], descriptors: [], metadata: [], functions: [], homes: [] };
    for batch in par_map(take(batches), encode) {
        for key in batch.keys() { placed[key] += batch[key].take(); }
    }

    let functions = table::concat(placed.functions);
    check_names(functions);
    placed.sections = sections;
    placed.functions = placed.sections.fit(functions, global::CODE_ALIGN, "offset");
    if chip.version == 2 {
        placed += #{ homes: placed.functions, symbols: placed.functions };
        return take(placed);
    }
    placed.homes = placed.sections.fit(table::concat(placed.homes), global::DESCRIPTOR_ALIGN, "descriptor_offset");
    placed.symbols = table::concat([placed.functions, placed.homes]).sorted("number");
    take(placed)
}

private fn check_names(functions) {
    let repeated = functions.join(functions.select(["kernel", "number as first"]), "kernel").filter("number != first");
    for row in repeated.take(1).rows() {
        throw keys::wrong(`kernels[${row.number}].name`, `kernels[${row.first}] is called ${row.kernel} too`,
            "give each kernel its own name");
    }
}

/// `symbols`, with an offset for each. One that has none gets room at the end of its section, at a
/// multiple of `align`. For any other, `key` is where the description gave it.
private fn fit(symbols, align, key) {
    let offsets = symbols.column("offset");
    let open = symbols.filter("offset == null").sorted("section").compute("room", `size + (${align} - size % ${align}) % ${align}`);
    let numbers = open.column("number");
    let rooms = open.column("room");
    let start = 0;
    for group in open.group("section", ["count", "first(number) as number"]).rows() {
        let name = group.section;
        if !this.contains(name) { this[name] = sections::implied(name, this, `kernels[${group.number}]`); }
        let next = keys::rounded_up(this[name].size, align);
        for index in start..start + group.count {
            offsets[numbers[index]] = next;
            next += rooms[index];
        }
        start += group.count;
        let last = open[start - 1];
        this[name] += #{ size: next - last.room + last.size, align: max(align, this[name].align) };
    }
    let totals = table::of(["name", "size"], this.values()).select(["name as section", "size as total"]);
    for row in symbols.join(totals, "section").filter("offset != null && !(offset + size <= total)").rows() {
        sections::check_inside(row.section, row.total, row.offset, row.size, `kernels[${row.number}].${key}`);
    }
    symbols.with_column("offset", take(offsets))
}

/// The `places` and `contents` to write for the `placed` kernels, now that the sections have their `addresses`.
fn parts(placed, chip, addresses) {
    let located = |symbols| symbols.derive("address", "section", |name| addresses[name]).compute("address", "address + offset");
    let entries = located.call(placed.functions).filter("!has_entry").select(["number", "address as entry"]);
    let distances = located.call(placed.homes).join(entries, "number").compute("distance", "entry - address")
        .select("distance as kernel_code_entry_byte_offset");
    let code = placed.functions.compute("offset", `offset + ${if chip.version == 2 { chip.layout.size } else { 0 }}`);
    #{ places: [code, placed.homes], contents: placed.code.take() + chip.layout.write_each(distances, placed.descriptors.take()) }
}
