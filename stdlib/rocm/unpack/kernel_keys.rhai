//! A kernel as a description lists it: its figures, and then wherever its descriptor or its metadata
//! differs from what `rocm/build/defaults` derives from those.

import "rocm/build/defaults" as defaults;
import "rocm/build/hidden" as hidden;
import "rocm/build/kernargs" as kernargs;
import "rocm/build/kernel" as kernel;
import "rocm/build/keys" as keys;
import "rocm/faults" as faults;

const DOTTED = schema::of(#{ ".*": "any" });

/// A `stub` from `rocm/unpack/kernel_list` as an item of a description's `kernels`. `bytes` is its
/// object. Unless that `has_metadata`, only the descriptor counts.
fn of(stub, chip, bytes, has_metadata) {
    let metadata = stub.metadata.decode_except([".args"]);
    let fields = chip.layout.read_nonzero(bytes, stub.descriptor_offset);
    let args = segment(if has_metadata { stub.metadata[".args"]?.decode() }, chip.version, `kernel ${stub.name}`);
    let listed = stub.placed + figures(metadata, fields, chip);
    listed.kernarg = metadata.get(".kernarg_segment_size") ?? args.size;
    listed.kernarg_align = metadata.get(".kernarg_segment_align") ?? args.align;

    let kernel = kernel::completed(keys::checked(listed, kernel::KEYS, stub.path), chip, stub.path);
    let descriptor = descriptor_changes(kernel, chip, fields, stub.has_usual_entry);
    if !descriptor.is_empty() { listed.descriptor = descriptor; }
    if has_metadata {
        let derived = defaults::metadata(kernel, chip, fields.get("wgp_mode") ?? 0);
        let changed = changes(derived, metadata) + args.metadata;
        if !changed.is_empty() { listed.metadata = changed; }
    }
    if listed.kernarg == args.size { listed.remove("kernarg"); }
    if listed.kernarg_align == args.align { listed.remove("kernarg_align"); }
    listed + args.keys
}

/// The figures that give the counts in `metadata`, apart from the usual ones. `fields` are the
/// descriptor's. Registers are held to the chip's limits, which an assembler does not check.
private fn figures(metadata, fields, chip) {
    let usual = defaults::figures(chip.gpu);
    let figures = #{ vgprs: 0, sgprs: 0 };
    for pair in [
        ["vgprs", ".vgpr_count"], ["agprs", ".agpr_count"], ["sgprs", ".sgpr_count"],
        ["lds", ".group_segment_fixed_size"], ["scratch", ".private_segment_fixed_size"],
        ["wavefront", ".wavefront_size"], ["workgroup", ".max_flat_workgroup_size"],
    ] {
        let value = metadata.get(pair[1]);
        if type_of(value) == "i64" && value >= 0 && value != usual.get(pair[0]) { figures[pair[0]] = value; }
    }
    if metadata.get(".uses_dynamic_stack") == true { figures.dynamic_stack = true; }
    if chip.version > 2 && chip.gpu?.agprs == "unified" {
        // The count of VGPRs includes the AGPRs, and the descriptor tells where those start.
        let agprs = metadata.get(".agpr_count") ?? figures.vgprs - 4 * ((fields.get("accum_offset") ?? 0) + 1);
        if type_of(agprs) == "i64" && agprs > 0 {
            figures.agprs = min(agprs, chip.limits.agprs);
            figures.vgprs = max(0, figures.vgprs - figures.agprs);
        }
    }
    if figures.sgprs >= usual.reserved_sgprs { figures.sgprs -= usual.reserved_sgprs; } else { figures.reserved_sgprs = 0; }
    for key in ["vgprs", "sgprs"] { figures[key] = min(figures[key], chip.limits.get(key) ?? continue); }
    figures
}

/// The `keys` that list `all` the arguments, and the `size` and `align` that those imply. If they do
/// not lead to the very same `metadata`, that has the arguments as they are.
private fn segment(all, version, path) {
    let candidates = if all == () { [#{}] } else { listings(faults::checked(all, "array", `${path}: .args`), version, path) };
    for (keys, index) in candidates {
        let implied = kernargs::lay_out(keys.get("args") ?? [], keys.get("hidden") ?? false, version, path);
        let is_same = all == () || (!all.is_empty && msgpack::of(implied.entries).bytes == msgpack::of(all).bytes);
        if !is_same && index + 1 < candidates.len { continue; }
        if keys.get("args")?.is_empty == true { keys.remove("args"); }
        return #{ keys: keys, size: implied.size, align: implied.align, metadata: if is_same { #{} } else { #{ ".args": all } } };
    }
}

/// The ways to give the arguments as `args` and `hidden`, the shortest first.
private fn listings(all, version, path) {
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
            let is_known = kind in kernargs::KINDS || kind.starts_with("hidden_");
            if kind != "by_value" { arg[if is_known { "kind" } else { ".value_kind" }] = kind; }
        }
        listed.push(arg + position(offset, size, end));
        end = offset + size;
    }
    if hidden.is_empty { return [#{ args: listed }]; }

    let extras = hidden::slots(version).filter(|slot| !slot[3] && slot[0] in hidden).map(|slot| slot[0]);
    let short = #{ args: listed.extract(0, listed.len - hidden.len), hidden: if extras.is_empty { true } else { extras } };
    [short, #{ args: listed }]
}

/// What places an argument at `offset` after one that ends at `end`. An alignment survives edits
/// to the arguments before, which an offset does not.
private fn position(offset, size, end) {
    if size > 0 && 8 % size == 0 && offset == keys::rounded_up(end, size) { return #{}; }
    for align in [8, 4, 2, 1, 16, 32, 64] {
        if size % align == 0 && offset == keys::rounded_up(end, align) { return #{ align: align }; }
    }
    #{ offset: offset }
}

/// How the `actual` fields, those that are not zero, differ from the ones that `kernel` implies.
private fn descriptor_changes(kernel, chip, actual, has_usual_entry) {
    let derived = chip.layout.read_nonzero(kernel::default_descriptor(kernel, chip), 0);
    if chip.gpu != () { derived.user_sgpr_count = kernel::user_sgprs(actual); }
    let entry = actual.remove("kernel_code_entry_byte_offset") ?? 0;
    let changes = #{};
    let derived_entry = derived.remove("kernel_code_entry_byte_offset");
    if !has_usual_entry && entry != derived_entry { changes.kernel_code_entry_byte_offset = entry; }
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
        if type_of(usual) != actual[key].type_of() || usual != actual[key] { changes[key] = actual[key]; }
    }
    changes
}
