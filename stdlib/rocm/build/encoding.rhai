//! Turns some kernels of a description into bytes and symbols, with no regard to the others.

import "rocm/build/contents" as contents;
import "rocm/build/kernel" as kernel;
import "rocm/build/keys" as keys;
import "rocm/build/symbols" as symbols;
import "rocm/object" as object;

/// The `listed` kernels, the first of which is kernel number `first`, as arrays with an item each:
///   code, descriptors   its bytes; `code` has () if it is part of a section's contents
///   metadata            its entry
/// and as arrays of one table of symbols, whose `offset` is () where that is still open:
///   functions           their code, and the `document` that has their metadata
///   homes               their descriptors, unless those are V2's headers, which precede the code
fn batch(listed, first, chip, sections, origin) {
    let derived = kernel::completed(take(listed), chip, first);
    let rows = derived.figures;
    let is_v2 = chip.version == 2;
    let header = if is_v2 { chip.layout.size } else { 0 };
    let done = #{ code: [], metadata: [] };
    let sizes = [];
    let changes = #{ code_symbol: [], descriptor_symbol: [] };
    let entered = [];
    for (kernel, index) in derived.listed.take() {
        let number = first + index;
        let code = if "code" in kernel { contents::code(kernel.code, origin, `kernels[${number}].code`) };
        done.code.push(code);
        sizes.push(code?.len);
        if "descriptor" in kernel && kernel.descriptor.contains("kernel_code_entry_byte_offset") { entered.push([number, true]); }
        if "code_symbol" in kernel || "descriptor_symbol" in kernel {
            for key in changes.keys() {
                let changed = symbols::changes(kernel.get(key) ?? continue, `kernels[${number}].${key}`);
                changes[key].push(changed + #{ number: number });
            }
        }
    }
    rows = rows.with_column("code_size", sizes).join(table::of(["number", "has_entry"], entered), "number")
        .compute("has_entry", `has_entry || ${is_v2}`);
    check_extents(rows, header);

    let type = if is_v2 { object::STT_AMDGPU_HSA_KERNEL } else { elf::STT_FUNC };
    let functions = rows.compute("size", `size ?? ${header} + code_size`)
        .select(["number", "name", "section", "offset", "size", "name as kernel", "has_entry", "document"]);
    functions = as_symbols(functions, type, changes.code_symbol);
    done.functions = [functions];
    let homes = functions;
    if !is_v2 {
        homes = rows.select(["number", "symbol as name", "descriptor_section as section", "descriptor_offset as offset"])
            .with_column("size", chip.layout.size);
        done.homes = [as_symbols(homes, elf::STT_OBJECT, changes.descriptor_symbol)];
    }
    done.descriptors = derived.descriptors.take();
    done.descriptors.keep_unnamed_bits(homes, first, chip.layout, sections);
    for entry in derived.entries.take() { done.metadata.push(if is_v2 { take(entry) } else { msgpack::of(take(entry)) }); }
    take(done)
}

/// `rows` as global, protected symbols of `type`, but for the `changes` to those of some `number`s.
private fn as_symbols(rows, type, changes) {
    let changes = table::of(["number", "name", "bind", "other", "dynamic"], take(changes));
    rows.compute("usual_name", "name").join(changes, "number").with_column("type", type)
        .compute("name", "name ?? usual_name").compute("bind", "bind ?? 1").compute("other", "other ?? 3")
}

/// Where one of these descriptors has its home over bytes that the description gave, the bits that
/// our table has no name for stay as they were.
private fn keep_unnamed_bits(homes, first, layout, sections) {
    for home in homes.filter("offset != null").select(["number", "section", "offset"]).rows() {
        let stored = sections.get(home.section)?.get("bytes") ?? continue;
        if home.offset + layout.size > stored.len { continue; }
        let index = home.number - first;
        this[index] = layout.write(layout.read(this[index], 0), stored.slice(home.offset, layout.size));
    }
}

/// Throws unless each kernel has either code of its own, or an `offset` and a `size` in the object's.
private fn check_extents(rows, header) {
    let is_right = `code_size > 0 && offset == null && size == null || code_size == null && offset != null && size >= ${header}`;
    let row = rows.filter(`!(${is_right})`).rows().get(0) ?? return;
    let path = `kernels[${row.number}]`;
    throw if row.code_size == 0 {
        keys::wrong(`${path}.code`, "this is empty", "a kernel needs at least an s_endpgm")
    } else if row.code_size != () {
        keys::wrong(path, "this has code of its own, and also an offset or a size", "keep either code, or offset and size")
    } else if row.offset == () {
        keys::missing(path, "code", "give the kernel's code, or its offset and size in the object's code")
    } else if row.size == () {
        keys::missing(path, "size", "give the size of the kernel's code, in bytes")
    } else {
        keys::wrong(`${path}.size`, "this leaves no room for the kernel's header",
            `in V2, count the ${header} bytes before the code too`)
    };
}
