//! Lays out a kernel's arguments, as LLVM does.

import "rocm/build/keys" as keys;

const KEYS = schema::of(#{
    name: "string", type: "string", kind: "string", size: "count", align: "count", offset: "count", ".*": "any",
});

// The size of each type, which is also its alignment.
const TYPES = #{ pointer: 8, i8: 1, u8: 1, i16: 2, u16: 2, i32: 4, u32: 4, i64: 8, u64: 8, f16: 2, bf16: 2, f32: 4, f64: 8 };

export const KINDS = ["by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue"];

/// `lay_out` for each of `lists`, which is the [args, hidden] of a kernel, counting from number `first`.
/// Returns a table of `segments`, with `number`, `size` and `align`, and each kernel's `entries`:
/// () if it has none and, from V3 on, encoded.
fn lay_out_each(lists, version, first) {
    let entries = [];
    let segments = [];
    // The instances of a template mostly have the same arguments.
    let known = #{};
    for (list, index) in take(lists) {
        let key = msgpack::of(list).bytes.hex;
        let segment = known.get(key);
        if segment == () {
            segment = lay_out(list[0].take(), list[1], version, `kernels[${first + index}]`);
            let listed = segment.entries.take();
            if !listed.is_empty { segment.entries = if version == 2 { take(listed) } else { msgpack::of(take(listed)) }; }
            known[key] = segment;
        }
        entries.push(segment.entries);
        segments.push([first + index, segment.size, segment.align]);
    }
    #{ entries: take(entries), segments: table::of(["number", "size", "align"], take(segments)) }
}

/// #{ entries, size, align }: the metadata of each argument, and the figures of their segment.
/// `hidden` is true for the usual hidden arguments, or lists some to add to those.
fn lay_out(listed, hidden, version, path) {
    let schema = global::KEYS;
    let sizes = global::TYPES;
    let entries = [];
    let end = 0;
    let widest = 4;
    for (arg, index) in take(listed) {
        if !arg.conform(schema) {
            if type_of(arg) != "string" { throw keys::misfit(arg, schema, `${path}.args[${index}]`); }
            arg = #{ type: arg };
        }
        let type = arg.remove("type");
        let name = arg.remove("name");
        let size = sizes.get(type ?? "");
        let align = size;
        // Most arguments have no more than a type and a name.
        let is_plain = size != () && arg.is_empty();
        let offset = if is_plain {
            (end + size - 1) / size * size
        } else {
            let stated = arg.placement(type, size, end, `${path}.args[${index}]`);
            size = stated.size;
            align = stated.align;
            stated.offset ?? keys::rounded_up(end, align)
        };
        end = offset + size;
        if align > widest { widest = align; }

        let entry = if type == "pointer" {
            #{ ".offset": offset, ".size": size, ".value_kind": "global_buffer", ".address_space": "global" }
        } else {
            #{ ".offset": offset, ".size": size, ".value_kind": "by_value" }
        };
        if name != () { entry[".name"] = name; }
        if version == 2 { entry[".align"] = align; }
        if !is_plain { entry += arg; }
        entries.push(take(entry));
    }
    if hidden == false { return #{ entries: take(entries), size: (end + 3) / 4 * 4, align: widest }; }

    import "rocm/build/hidden" as hidden;
    let start = keys::rounded_up(end, 8);
    entries += hidden::entries(if hidden == true { [] } else { hidden }, start, version, `${path}.hidden`);
    #{ entries: take(entries), size: start + if version >= 5 { 256 } else { 56 }, align: max(widest, 8) }
}

/// Takes an argument's #{ size, align, offset } out of it, and leaves only keys of the metadata.
/// The argument before it ends at `end`.
private fn placement(type, size_of_type, end, path) {
    if type != () && size_of_type == () {
        throw keys::wrong(`${path}.type`, `there is no type ${type}`,
            `${keys::suggestion(type, global::TYPES.keys())} (for any other, give size and align)`);
    }
    let size = this.remove("size") ?? size_of_type;
    if size == () { throw keys::missing(path, "type", "give a type such as pointer or u32, or a size in bytes"); }
    let offset = this.remove("offset");
    if offset != () && offset < end {
        throw keys::wrong(`${path}.offset`, `${offset} is inside the argument before, which ends at ${end}`,
            "list the arguments in order, or leave the offset out");
    }
    if "kind" in this { this[".value_kind"] = checked_kind(this.remove("kind"), path); }
    let align = this.remove("align");
    align = if align == () { usual_alignment(size, offset, path) } else { keys::alignment(align, path) };
    #{ size: size, offset: offset, align: align }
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
