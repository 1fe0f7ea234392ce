//! Derives a kernel's descriptor and metadata from one set of figures. Defaults are llvm-mc's.

import "rocm/build/arguments" as arguments;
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

const REQUIRED = #{
    name: "give the name that programs launch the kernel by",
    vgprs: "give the highest v register that the code uses, plus one",
    sgprs: "give the highest s register that the code uses, plus one",
};

// GPUs with a hardware fault that makes every kernel claim the same number of SGPRs.
const FIXED_SGPRS = #{ gfx802: 96, gfx805: 96 };

/// The figures of a kernel that gives none. The reserved SGPRs hold VCC, and before gfx10 also the
/// flat scratch address and the XNACK mask.
fn usual(gpu) {
    let generation = gpu?.generation ?? 10;
    #{
        agprs: 0, lds: 0, scratch: 0, dynamic_stack: false, workgroup: 1024,
        wavefront: if generation >= 10 { 32 } else { 64 },
        reserved_sgprs: if generation >= 10 { 2 } else if generation >= 8 { 6 } else { 4 },
    }
}

/// Checks a description's kernels, the first of which is its kernel number `first`. Each comes
/// back with all its keys, the `fields` of its descriptor or V2 header, and its metadata `entry`.
/// The fields lack the entry offset, and those that are 0. `chip` comes from `prepared`.
fn derive(listed, chip, first) {
    let kernels = [];
    for (kernel, index) in take(listed) { kernels.push(chip.derive_one(take(kernel), `kernels[${first + index}]`)); }
    take(kernels)
}

/// `chip`, with what all its kernels have in common.
fn prepared(chip) {
    chip.prepare();
    chip
}

private fn prepare() {
    let gpu = this.gpu;
    // Threads would take turns at `global::KEYS`.
    this.schema = global::KEYS;
    this.usual = usual(gpu) + #{
        name: "", vgprs: -1, sgprs: -1, code: (), section: ".text", offset: (), size: (), code_symbol: (),
        args: [], hidden: false, kernarg: (), kernarg_align: (), metadata: (), document: 0,
        descriptor: (), descriptor_section: ".rodata", descriptor_offset: (), descriptor_symbol: (),
    };
    this.layout = descriptor::layout(gpu, this.version);
    this.fixed_sgprs = global::FIXED_SGPRS.get(this.name);
    this.agprs = gpu?.agprs ?? "none";
    this.fields = #{ float_denorm_mode_16_64: 3, enable_sgpr_workgroup_id_x: 1 };
    // Nothing is known of a GPU that is newer than our table.
    this.most = #{ vgprs: 1 << 32, agprs: 1 << 32, sgprs: 1 << 32, lds: 1 << 32, reserved_sgprs: 6 };
    this.widths = [32, 64];
    if gpu == () { return; }

    if gpu.generation < 12 { this.fields += #{ enable_dx10_clamp: 1, enable_ieee_mode: 1 }; }
    if gpu.generation >= 10 { this.fields += #{ wgp_mode: if gpu.wgp { 1 } else { 0 }, mem_ordered: 1, fwd_progress: 1 }; }
    this.widths = if gpu.generation > 12 { [32] } else if gpu.generation >= 10 { [32, 64] } else { [64] };
    this.most += #{
        vgprs: if gpu.generation > 12 { 1024 } else { 256 },
        agprs: if gpu.agprs == "none" { 0 } else { 256 },
        sgprs: if gpu.generation >= 10 { 106 } else if gpu.generation >= 8 { 102 } else { 104 },
        lds: gpu.lds * 1024,
    };
    if this.fixed_sgprs != () { this.most.sgprs = this.fixed_sgprs - this.usual.reserved_sgprs; }
}

// A large object has thousands of kernels, and passing a map copies it. So this is one function.
private fn derive_one(listed, path) {
    if !listed.conform(this.schema) { throw keys::misfit(listed, this.schema, path); }
    let kernel = this.usual;
    kernel += take(listed);
    let vgprs = kernel.vgprs;
    let agprs = kernel.agprs;
    if kernel.name == "" || vgprs < 0 || kernel.sgprs < 0 || vgprs > this.most.vgprs || agprs > this.most.agprs
        || kernel.sgprs > this.most.sgprs || kernel.reserved_sgprs > this.most.reserved_sgprs || kernel.lds > this.most.lds
        || !this.widths.contains(kernel.wavefront) || kernel.workgroup == 0 || kernel.workgroup > 1024 {
        throw this.objection(kernel, path);
    }
    let segment = arguments::lay_out(kernel.args.take(), kernel.hidden, this.version, path);
    let kernarg = kernel.kernarg ?? segment.size;
    let all_sgprs = this.fixed_sgprs ?? (kernel.sgprs + kernel.reserved_sgprs);
    let all_vgprs = if agprs > 0 && this.agprs == "unified" { keys::rounded_up(vgprs, 4) + agprs } else { max(vgprs, agprs) };

    let entry = #{
        ".name": kernel.name, ".symbol": kernel.name + if this.version == 2 { "@kd" } else { ".kd" },
        ".vgpr_count": all_vgprs, ".sgpr_count": all_sgprs, ".vgpr_spill_count": 0, ".sgpr_spill_count": 0,
        ".group_segment_fixed_size": kernel.lds, ".private_segment_fixed_size": kernel.scratch,
        ".kernarg_segment_size": kernarg, ".kernarg_segment_align": kernel.kernarg_align ?? segment.align,
        ".wavefront_size": kernel.wavefront, ".max_flat_workgroup_size": kernel.workgroup,
    };
    if kernel.descriptor_symbol != () { entry[".symbol"] = kernel.descriptor_symbol.get("name") ?? entry[".symbol"]; }
    if this.agprs != "none" { entry[".agpr_count"] = agprs; }
    if this.version >= 5 || kernel.dynamic_stack { entry[".uses_dynamic_stack"] = kernel.dynamic_stack; }

    let fields = this.fields;
    if kernarg > 0 { fields.enable_sgpr_kernarg_segment_ptr = 1; }
    if kernel.scratch > 0 || kernel.dynamic_stack { fields.enable_private_segment = 1; }
    if kernel.wavefront == 32 { fields.enable_wavefront_size32 = 1; }
    if this.version == 2 {
        import "rocm/build/v2" as v2;
        fields += v2::header(entry, this);
    } else {
        fields.group_segment_fixed_size = kernel.lds;
        fields.private_segment_fixed_size = kernel.scratch;
        fields.kernarg_size = kernarg;
        if kernel.dynamic_stack { fields.uses_dynamic_stack = 1; }
        if this.agprs == "unified" { fields.accum_offset = (vgprs - 1) / 4; }
    }
    if this.gpu != () {
        // Registers are counted in blocks, less one. Division rounds towards 0, so no registers is one block.
        fields.granulated_workitem_vgpr_count = (all_vgprs - 1) / (this.gpu.block * 64 / kernel.wavefront);
        if this.gpu.generation < 10 { fields.granulated_wavefront_sgpr_count = (all_sgprs - 1) / 8; }
        fields.user_sgpr_count = if kernarg > 0 { 2 } else { 0 };
    }
    if kernel.descriptor != () { fields = this.overridden(take(fields), kernel.descriptor, `${path}.descriptor`); }

    if this.version >= 5 && this.gpu?.wgp == true { entry[".workgroup_processor_mode"] = fields.wgp_mode; }
    if !segment.entries.is_empty { entry[".args"] = segment.entries.take(); }
    kernel.entry = if kernel.metadata == () { take(entry) } else { keys::changed(take(entry), kernel.metadata.take()) };
    kernel.fields = take(fields);
    take(kernel)
}

/// The error for a kernel whose figures are missing or beyond the GPU.
private fn objection(kernel, path) {
    for key in global::REQUIRED.keys() {
        if kernel[key] in ["", -1] { return keys::missing(path, key, global::REQUIRED[key]); }
    }
    for key in this.most.keys() {
        let most = this.most[key];
        if kernel[key] > most {
            return keys::wrong(`${path}.${key}`, `${kernel[key]} is more than the ${most} that ${this.name} has`,
                `use at most ${most}, or build for a GPU that has more`);
        }
    }
    if !this.widths.contains(kernel.wavefront) {
        return keys::wrong(`${path}.wavefront`, `${this.name} has no wavefronts of ${kernel.wavefront} lanes`,
            `write ${this.widths.join(" or ")}`);
    }
    keys::wrong(`${path}.workgroup`, `no workgroup has ${kernel.workgroup} work-items`, "choose from 1 to 1024")
}

/// The descriptor's `fields` with the `changes` that a description makes, if they exist and fit.
private fn overridden(fields, changes, path) {
    try {
        this.layout.write(changes);
    } catch (fault) {
        for name in changes.keys() {
            if name !in this.layout.names { throw keys::unknown(path, name, this.layout.names); }
            if type_of(changes[name]) !in ["i64", "bool"] {
                throw keys::wrong_type(`${path}.${name}`, "i64", changes[name]);
            }
        }
        throw keys::wrong(path, fault.message, "give a value that the field can hold");
    }
    for name in changes.keys() {
        fields[name] = switch changes[name] { true => 1, false => 0, _ => changes[name] };
    }
    if this.gpu != () && "user_sgpr_count" !in changes {
        fields.user_sgpr_count = user_sgprs(fields);
        if fields.user_sgpr_count > 31 {
            throw keys::wrong(path, `these fields fill ${fields.user_sgpr_count} user SGPRs`,
                "enable fewer, or preload fewer arguments");
        }
    }
    fields
}

/// How many SGPRs the descriptor's `fields` have the runtime fill.
fn user_sgprs(fields) {
    let count = 0;
    for user in descriptor::USER_SGPRS { count += user[1] * (fields.get(user[0]) ?? 0); }
    count
}
