//! What a kernel gets unless its description says otherwise. The values are llvm-mc's.
//!
//! A `kernel` has a description's figures, such as `lds`, and its totals `all_vgprs` and `all_sgprs`.
//! A `chip` has the object's `version` and the `gpu`: a row of `rocm/gpu`, or () for a newer GPU.

// Descriptor fields that every kernel gets, on every GPU. `rocm/descriptor` lists the names.
export const DESCRIPTOR = #{ float_denorm_mode_16_64: 3, enable_sgpr_workgroup_id_x: 1 };

/// The figures that a description may leave out.
fn figures(gpu) {
    let generation = gpu?.generation ?? 10;
    #{
        agprs: 0, lds: 0, scratch: 0, dynamic_stack: false, workgroup: 1024,
        wavefront: if generation >= 10 { 32 } else { 64 },
        // These hold VCC, and before gfx10 also the flat scratch address and the XNACK mask.
        reserved_sgprs: if generation >= 10 { 2 } else if generation >= 8 { 6 } else { 4 },
    }
}

/// The fields of a kernel's descriptor; any other is 0. The kernel's own `descriptor` key overrides
/// them, and `user_sgpr_count` is then counted from what is enabled.
fn descriptor(kernel, chip) {
    let fields = #{
        enable_sgpr_kernarg_segment_ptr: kernel.kernarg > 0,
        enable_private_segment: kernel.scratch > 0 || kernel.dynamic_stack,
        enable_wavefront_size32: kernel.wavefront == 32,
    };
    // V2 has these in the rest of its header, which `rocm/build/v2_writer` fills.
    if chip.version > 2 {
        fields.group_segment_fixed_size = kernel.lds;
        fields.private_segment_fixed_size = kernel.scratch;
        fields.kernarg_size = kernel.kernarg;
        fields.uses_dynamic_stack = chip.version >= 5 && kernel.dynamic_stack;
        if chip.gpu?.agprs == "unified" { fields.accum_offset = blocks(kernel.vgprs, 4); }
    }
    if chip.gpu != () {
        let generation = chip.gpu.generation;
        fields.granulated_workitem_vgpr_count = blocks(kernel.all_vgprs, chip.gpu.block * 64 / kernel.wavefront);
        if generation < 10 { fields.granulated_wavefront_sgpr_count = blocks(kernel.all_sgprs, 8); }
        if generation < 12 { fields += #{ enable_dx10_clamp: 1, enable_ieee_mode: 1 }; }
        if generation >= 10 { fields += #{ wgp_mode: chip.gpu.wgp, mem_ordered: 1, fwd_progress: 1 }; }
    }
    fields + global::DESCRIPTOR
}

/// The blocks of `size` that hold `count` registers, less one. None takes one block too.
private fn blocks(count, size) {
    (count - 1) / size
}

/// A kernel's metadata, but for its arguments. `wgp_mode` is that field of its finished descriptor.
fn metadata(kernel, chip, wgp_mode) {
    let entry = #{
        ".name": kernel.name, ".symbol": kernel.symbol,
        ".vgpr_count": kernel.all_vgprs, ".sgpr_count": kernel.all_sgprs, ".vgpr_spill_count": 0, ".sgpr_spill_count": 0,
        ".group_segment_fixed_size": kernel.lds, ".private_segment_fixed_size": kernel.scratch,
        ".kernarg_segment_size": kernel.kernarg, ".kernarg_segment_align": kernel.kernarg_align,
        ".wavefront_size": kernel.wavefront, ".max_flat_workgroup_size": kernel.workgroup,
    };
    if (chip.gpu?.agprs ?? "none") != "none" { entry[".agpr_count"] = kernel.agprs; }
    if chip.version >= 5 || kernel.dynamic_stack { entry[".uses_dynamic_stack"] = kernel.dynamic_stack; }
    if chip.version >= 5 && chip.gpu?.wgp == true { entry[".workgroup_processor_mode"] = wgp_mode; }
    entry
}
