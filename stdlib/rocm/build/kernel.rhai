//! Derives a kernel's descriptor and metadata from one set of figures. Defaults are llvm-mc's.

import "rocm/build/arguments" as arguments;
import "rocm/build/figures" as figures;
import "rocm/build/keys" as keys;
import "rocm/descriptor" as descriptor;

const KEYS = schema::of(#{
    name: "string", code: "any", section: "string", offset: "count", size: "count",
    vgprs: "count", agprs: "count", sgprs: "count", reserved_sgprs: "count",
    lds: "count", scratch: "count", dynamic_stack: "bool", wavefront: "count", workgroup: "count",
    args: "array", hidden: "any", kernarg: "count", kernarg_align: "count",
    descriptor: "map", descriptor_section: "string", descriptor_offset: "count",
    metadata: "map", document: "count", code_symbol: "map", descriptor_symbol: "map",
});

/// Checks a description's kernels, the first of which is its kernel number `first`. Returns
///   figures       their table from `rocm/build/figures`
///   descriptors   for each, the bytes of its descriptor, but for the entry offset, or of its V2 header
///   entries       for each, its metadata
///   listed        for each, the keys that have not been used up
/// What every kernel has is worked out on columns, which is several times quicker.
fn completed(listed, chip, first) {
    let schema = global::KEYS;
    let version = chip.version;
    let lists = [];
    for index in 0..listed.len {
        if !listed[index].conform(schema) { throw keys::misfit(listed[index], schema, `kernels[${first + index}]`); }
        lists.push([listed[index].remove("args") ?? [], listed[index].get("hidden") ?? false]);
    }
    let laid_out = arguments::lay_out_each(take(lists), version, first);
    let rows = figures::of(listed, laid_out.segments, chip);
    let derived = #{ figures: rows, descriptors: usual_descriptors(rows, chip), entries: usual_entries(rows, chip) };

    for (args, index) in laid_out.entries.take() {
        if args != () { derived.entries[index][".args"] = take(args); }
    }
    if version < 5 {
        for number in rows.filter("dynamic_stack").column("number") {
            derived.entries[number - first][".uses_dynamic_stack"] = true;
        }
    }
    for (kernel, index) in listed {
        if version == 2 || "descriptor" in kernel || "descriptor_symbol" in kernel || "metadata" in kernel {
            derived.adjust(index, take(kernel), chip, `kernels[${first + index}]`);
        }
    }
    derived.listed = take(listed);
    take(derived)
}

private fn usual_entries(rows, chip) {
    let columns = [
        "name as .name", "symbol as .symbol", "all_vgprs as .vgpr_count", "all_sgprs as .sgpr_count",
        "spills as .vgpr_spill_count", "spills as .sgpr_spill_count",
        "lds as .group_segment_fixed_size", "scratch as .private_segment_fixed_size",
        "kernarg as .kernarg_segment_size", "kernarg_align as .kernarg_segment_align",
        "wavefront as .wavefront_size", "workgroup as .max_flat_workgroup_size",
    ];
    if (chip.gpu?.agprs ?? "none") != "none" { columns.push("agprs as .agpr_count"); }
    if chip.version >= 5 { columns.push("dynamic_stack as .uses_dynamic_stack"); }
    if chip.version >= 5 && chip.gpu?.wgp == true { columns.push("wgp_mode as .workgroup_processor_mode"); }
    rows.with_column("spills", 0).with_column("wgp_mode", 1).select(columns).rows()
}

private fn usual_descriptors(rows, chip) {
    let gpu = chip.gpu;
    for flag in [["has_args", "kernarg > 0"], ["has_scratch", "scratch > 0 || dynamic_stack"], ["has_stack", "dynamic_stack"]] {
        rows = rows.compute(flag[0], flag[1]).derive(flag[0], flag[0], |is_set| if is_set { 1 } else { 0 });
    }
    // Each is an expression on a kernel's figures.
    let fields = #{
        float_denorm_mode_16_64: 3, enable_sgpr_workgroup_id_x: 1, enable_sgpr_kernarg_segment_ptr: "has_args",
        enable_private_segment: "has_scratch", enable_wavefront_size32: "64 / wavefront - 1",
    };
    if chip.version > 2 {
        fields += #{ group_segment_fixed_size: "lds", private_segment_fixed_size: "scratch", kernarg_size: "kernarg" };
        if chip.version >= 5 { fields.uses_dynamic_stack = "has_stack"; }
        if gpu?.agprs == "unified" { fields.accum_offset = blocks("vgprs", "4"); }
    }
    if gpu != () {
        fields.user_sgpr_count = "2 * has_args";
        fields.granulated_workitem_vgpr_count = blocks("all_vgprs", `(${gpu.block * 64} / wavefront)`);
        if gpu.generation < 10 { fields.granulated_wavefront_sgpr_count = blocks("all_sgprs", "8"); }
        if gpu.generation < 12 { fields += #{ enable_dx10_clamp: 1, enable_ieee_mode: 1 }; }
        if gpu.generation >= 10 { fields += #{ wgp_mode: if gpu.wgp { 1 } else { 0 }, mem_ordered: 1, fwd_progress: 1 }; }
    }
    for name in fields.keys() { rows = rows.compute(name, `${fields[name]}`); }
    let blanks = [];
    blanks.pad(rows.len, chip.layout.write(#{}));
    chip.layout.write_each(rows.select(fields.keys()), blanks)
}

/// An expression for the blocks of `size` that hold `count` registers, less one. None takes one block too.
private fn blocks(count, size) {
    `(${count} - 1 - (${count} - 1) % ${size}) / ${size}`
}

/// Applies to the derived kernel `index` what only some kernels have.
private fn adjust(index, kernel, chip, path) {
    let symbol = kernel.get("descriptor_symbol")?.get("name");
    if symbol != () { this.entries[index][".symbol"] = symbol; }
    if chip.version == 2 {
        import "rocm/build/v2" as v2;
        this.descriptors[index] = chip.layout.write(v2::header(this.entries[index], chip), this.descriptors[index]);
    }
    if "descriptor" in kernel {
        this.descriptors[index] = chip.overridden(this.descriptors[index], kernel.descriptor, `${path}.descriptor`);
        if this.entries[index].contains(".workgroup_processor_mode") {
            this.entries[index][".workgroup_processor_mode"] = chip.layout.read(this.descriptors[index], 0).wgp_mode;
        }
    }
    if "metadata" in kernel { this.entries[index] = keys::changed(this.entries[index].take(), kernel.metadata.take()); }
}

/// A descriptor's `bytes` with the `changes` that a description makes, if they exist and fit.
private fn overridden(bytes, changes, path) {
    try {
        bytes = this.layout.write(changes, bytes);
    } catch (fault) {
        for name in changes.keys() {
            if name !in this.layout.names { throw keys::unknown(path, name, this.layout.names); }
            if type_of(changes[name]) !in ["i64", "bool"] {
                throw keys::wrong_type(`${path}.${name}`, "i64", changes[name]);
            }
        }
        throw keys::wrong(path, fault.message, "give a value that the field can hold");
    }
    if this.gpu == () || "user_sgpr_count" in changes { return bytes; }
    let count = user_sgprs(this.layout.read_nonzero(bytes, 0));
    if count > if this.gpu.generation > 12 { 32 } else { 31 } {
        throw keys::wrong(path, `these fields fill ${count} user SGPRs`, "enable fewer, or preload fewer arguments");
    }
    this.layout.write(#{ user_sgpr_count: count }, bytes)
}

/// How many SGPRs the descriptor's `fields` have the runtime fill.
fn user_sgprs(fields) {
    let count = 0;
    for user in descriptor::USER_SGPRS { count += user[1] * (fields.get(user[0]) ?? 0); }
    count
}
