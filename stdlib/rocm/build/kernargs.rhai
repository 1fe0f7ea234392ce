//! Lays out a kernel's arguments, as LLVM does.

import "rocm/build/hidden" as hidden;
import "rocm/build/keys" as keys;

const KEYS = schema::of(#{
    name: "string", type: "string", kind: "string", size: "count", align: "count", offset: "count", ".*": "any",
});

// The size of each type, which is also its alignment.
const TYPES = #{ pointer: 8, i8: 1, u8: 1, i16: 2, u16: 2, i32: 4, u32: 4, i64: 8, u64: 8, f16: 2, bf16: 2, f32: 4, f64: 8 };

export const KINDS = ["by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue"];

/// #{ entries, size, align }: the metadata of each argument, and the figures of their segment.
/// `extras` is false for no hidden arguments, true for the usual ones, or lists some to add to those.
fn lay_out(listed, extras, version, path) {
    let entries = [];
    let end = 0;
    let widest = 4;
    for (arg, index) in listed {
        let arg = laid_out(arg, end, `${path}.args[${index}]`);
        end = arg.end;
        widest = max(widest, arg.align);
        entries.push(if version == 2 { #{ ".align": arg.align } + arg.metadata } else { arg.metadata });
    }
    if extras == false { return #{ entries: entries, size: keys::rounded_up(end, 4), align: widest }; }

    let start = keys::rounded_up(end, 8);
    entries += hidden::entries(if extras == true { [] } else { extras }, start, version, `${path}.hidden`);
    #{ entries: entries, size: start + if version >= 5 { 256 } else { 56 }, align: max(widest, 8) }
}

/// #{ metadata, align, end } for an argument that follows one that ends at `end`.
private fn laid_out(arg, end, path) {
    if type_of(arg) == "string" { arg = #{ type: arg }; }
    if !arg.conform(global::KEYS) { throw keys::misfit(arg, global::KEYS, path); }
    let type = arg.remove("type");
    let size_of_type = global::TYPES.get(type ?? "");
    if type != () && size_of_type == () {
        throw keys::wrong(`${path}.type`, `there is no type ${type}`,
            `${keys::suggestion(type, global::TYPES.keys())} (for any other, give size and align)`);
    }
    let size = arg.remove("size") ?? size_of_type;
    if size == () { throw keys::missing(path, "type", "give a type such as pointer or u32, or a size in bytes"); }
    let offset = arg.remove("offset");
    if offset != () && offset < end {
        throw keys::wrong(`${path}.offset`, `${offset} is inside the argument before, which ends at ${end}`,
            "list the arguments in order, or leave the offset out");
    }
    if "kind" in arg { arg[".value_kind"] = checked_kind(arg.remove("kind"), path); }
    let align = if "align" in arg { keys::alignment(arg.remove("align"), path) } else { usual_alignment(size, offset, path) };
    let offset = offset ?? keys::rounded_up(end, align);

    let metadata = #{ ".offset": offset, ".size": size, ".value_kind": "by_value" };
    if type == "pointer" { metadata += #{ ".value_kind": "global_buffer", ".address_space": "global" }; }
    if "name" in arg { metadata[".name"] = arg.remove("name"); }
    // What is left are keys of the metadata itself.
    #{ metadata: metadata + arg, align: align, end: offset + size }
}

/// The runtime refuses a kernel with a kind that it does not know.
private fn checked_kind(kind, path) {
    if kind in global::KINDS || kind.starts_with("hidden_") { return kind; }
    throw keys::wrong(`${path}.kind`, `there is no kind ${kind}`,
        `${keys::suggestion(kind, global::KINDS)} (a newer kind goes under .value_kind)`);
}

/// Only a scalar's size tells its alignment: 16 bytes may be a vector or two pointers.
private fn usual_alignment(size, offset, path) {
    if size <= 8 && size > 0 && (size & (size - 1)) == 0 && (offset ?? 0) % size == 0 { return size; }
    if offset != () { return 1; }
    throw keys::missing(path, "align", `${size} bytes may be aligned in several ways: give what C++'s alignof gives`);
}
