//! A kernel as a description lists it: its figures, and then wherever its descriptor or its metadata
//! differs from what `rocm/build/kernel` derives from those.

import "rocm/build/arguments" as arguments;
import "rocm/build/figures" as figures;
import "rocm/build/kernel" as kernel;
import "rocm/faults" as faults;

/// Some kernels, the first of which is number `first`, as items of a description's `kernels`. Each
/// is a stub from `object::kernel_stubs`, with the keys that say where it is `placed`, and whether
/// its entry `is_usual`. `bytes` is their object. Unless it `has_metadata`, only descriptors count.
fn described(stubs, first, chip, bytes, has_metadata) {
    let usual = figures::usual(chip.gpu);
    let limits = figures::limits(chip);
    let is_unified = chip.layout.has("accum_offset");
    let kernels = [];
    let all_args = [];
    let all_metadata = [];
    // The instances of a template mostly have the same arguments.
    let segments = #{};
    for stub in stubs {
        let metadata = stub.metadata.decode_except([".args"]);
        let args = if has_metadata { stub.metadata[".args"] };
        let key = args?.bytes?.hex ?? "";
        if !segments.contains(key) { segments[key] = segment(args?.decode(), chip.version, `kernel ${stub.name}`); }
        let agprs = if is_unified { metadata.get(".agpr_count") ?? metadata.uncounted_agprs(chip.layout.read(bytes, stub.descriptor_offset)) };
        let listed = stub.placed.take() + metadata.own_figures(usual, limits, agprs);
        listed.kernarg = metadata.get(".kernarg_segment_size") ?? segments[key].size;
        listed.kernarg_align = metadata.get(".kernarg_segment_align") ?? segments[key].align;
        kernels.push(take(listed));
        all_args.push(key);
        all_metadata.push(take(metadata));
    }

    let derived = kernel::completed(kernels, chip, first);
    let described = [];
    for (listed, index) in take(kernels) {
        let fields = chip.layout.read_nonzero(bytes, stubs[index].descriptor_offset);
        let implied = chip.layout.read_nonzero(derived.descriptors[index], 0);
        let descriptor = descriptor_changes(take(implied), take(fields), stubs[index].is_usual, chip.gpu != ());
        let entry = derived.entries[index].take();
        if "wgp_mode" in descriptor && entry.contains(".workgroup_processor_mode") {
            entry[".workgroup_processor_mode"] = descriptor.wgp_mode;
        }
        let segment = segments[all_args[index]];
        if listed.kernarg == segment.size { listed.remove("kernarg"); }
        if listed.kernarg_align == segment.align { listed.remove("kernarg_align"); }
        if !descriptor.is_empty() { listed.descriptor = take(descriptor); }
        if has_metadata {
            let metadata = changes(take(entry), all_metadata[index].take()) + segment.metadata;
            if !metadata.is_empty() { listed.metadata = take(metadata); }
        }
        described.push(take(listed) + segment.keys.take());
    }
    take(described)
}

/// How many of the VGPRs that this metadata counts are AGPRs, by the `descriptor`.
private fn uncounted_agprs(descriptor) {
    let total = this.get(".vgpr_count");
    if type_of(total) == "i64" { max(0, max(total, 0) - 4 * (descriptor.accum_offset + 1)) }
}

/// The figures that give the counts in this metadata, apart from the `usual` ones. `agprs` is how
/// many of its VGPRs are AGPRs. Registers are held to the `limits`, which an assembler does not check.
private fn own_figures(usual, limits, agprs) {
    let figures = #{ vgprs: 0, sgprs: 0 };
    for pair in [
        ["vgprs", ".vgpr_count"], ["agprs", ".agpr_count"], ["sgprs", ".sgpr_count"],
        ["lds", ".group_segment_fixed_size"], ["scratch", ".private_segment_fixed_size"],
        ["wavefront", ".wavefront_size"], ["workgroup", ".max_flat_workgroup_size"],
    ] {
        let value = this.get(pair[1]);
        if type_of(value) == "i64" && value >= 0 && value != usual.get(pair[0]) { figures[pair[0]] = value; }
    }
    if this.get(".uses_dynamic_stack") == true { figures.dynamic_stack = true; }
    if type_of(agprs) == "i64" && agprs > 0 {
        figures.agprs = min(agprs, limits.agprs);
        figures.vgprs = max(0, figures.vgprs - figures.agprs);
    }
    if figures.sgprs >= usual.reserved_sgprs { figures.sgprs -= usual.reserved_sgprs; } else { figures.reserved_sgprs = 0; }
    for key in ["vgprs", "sgprs"] {
        if key in limits { figures[key] = min(figures[key], limits[key]); }
    }
    figures
}

/// The `keys` that list `all` the arguments, and the `size` and `align` that those imply. If they do
/// not lead to the very same `metadata`, that has the arguments as they are.
private fn segment(all, version, path) {
    let candidates = if all == () { [#{}] } else { listings(faults::checked(all, "array", `${path}: .args`), version, path) };
    for (keys, index) in candidates {
        let implied = arguments::lay_out(keys.get("args") ?? [], keys.get("hidden") ?? false, version, path);
        let is_same = all == () || (!all.is_empty && msgpack::of(implied.entries.take()).bytes == msgpack::of(all).bytes);
        if !is_same && index + 1 < candidates.len { continue; }
        if keys.get("args")?.is_empty == true { keys.remove("args"); }
        return #{ keys: keys, size: implied.size, align: implied.align, metadata: if is_same { #{} } else { #{ ".args": all } } };
    }
}

/// The ways to give the arguments as `args` and `hidden`, the shortest first.
private fn listings(all, version, path) {
    let dotted = schema::of(#{ ".*": "any" });
    let listed = [];
    let hidden = [];
    let end = 0;
    for arg in all {
        let arg = faults::checked(arg, "map", `${path}: an argument`);
        let offset = faults::checked(arg.remove(".offset"), "i64", `${path}: .offset`);
        let size = faults::checked(arg.remove(".size"), "i64", `${path}: .size`);
        let kind = faults::checked(arg.remove(".value_kind"), "string", `${path}: .value_kind`);
        if (offset | size) >> 32 != 0 || !arg.conform(dotted) {
            throw error("odd", `${path} has an argument that a description cannot hold`);
        }
        if kind.starts_with("hidden_") { hidden.push(kind - "hidden_"); }
        if type_of(arg.get(".name")) == "string" { arg.name = arg.remove(".name"); }
        if kind == "global_buffer" && size == 8 && arg.get(".address_space") == "global" {
            arg.remove(".address_space");
            arg.type = "pointer";
        } else {
            arg.size = size;
            let is_known = kind in arguments::KINDS || kind.starts_with("hidden_");
            if kind != "by_value" { arg[if is_known { "kind" } else { ".value_kind" }] = kind; }
        }
        listed.push(arg + position(offset, size, end));
        end = offset + size;
    }
    if hidden.is_empty { return [#{ args: listed }]; }

    import "rocm/build/hidden" as hidden;
    let extras = [];
    for slot in hidden::slots(version) {
        if !slot[3] && slot[0] in hidden { extras.push(slot[0]); }
    }
    let short = #{ args: listed.extract(0, listed.len - hidden.len), hidden: if extras.is_empty { true } else { extras } };
    [short, #{ args: listed }]
}

/// What places an argument at `offset` after one that ends at `end`. An alignment survives edits
/// to the arguments before, which an offset does not.
private fn position(offset, size, end) {
    if size > 0 && 8 % size == 0 && offset == (end + size - 1) / size * size { return #{}; }
    for align in [8, 4, 2, 1, 16, 32, 64] {
        if size % align == 0 && offset == (end + align - 1) / align * align { return #{ align: align }; }
    }
    #{ offset: offset }
}

/// Both maps have the fields that are not zero. The entry offset is derived only if it `is_usual`.
private fn descriptor_changes(derived, actual, is_usual, counts_user_sgprs) {
    if counts_user_sgprs { derived.user_sgpr_count = kernel::user_sgprs(actual); }
    let entry = actual.remove("kernel_code_entry_byte_offset") ?? 0;
    let changes = #{};
    if !is_usual && entry != derived.get("kernel_code_entry_byte_offset") { changes.kernel_code_entry_byte_offset = entry; }
    derived.remove("kernel_code_entry_byte_offset");
    for name in derived.keys() {
        let value = actual.remove(name) ?? 0;
        if value != derived[name] { changes[name] = value; }
    }
    changes + actual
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
