//! What the GPU reads to start a kernel: the 64-byte descriptor, or in V2 the 256-byte header.
//! Fields have the names of LLVM's AMDGPU guide, in lower case.
//!
//! A field is [name, first bit, bits], then the first and last generation that has it if not all do.
//!
//! > import "rocm/gpu" as gpu;
//! Public.

import "rocm/v2" as v2;

const RSRC1 = [
    ["granulated_workitem_vgpr_count",  0,  6],
    ["granulated_wavefront_sgpr_count", 6,  4],
    ["priority",                        10, 2],
    ["float_round_mode_32",             12, 2],
    ["float_round_mode_16_64",          14, 2],
    ["float_denorm_mode_32",            16, 2],
    ["float_denorm_mode_16_64",         18, 2],
    ["priv",                            20, 1],
    ["enable_dx10_clamp",               21, 1, 6, 11],
    ["wg_rr_en",                        21, 1, 12, 99],
    ["debug_mode",                      22, 1],
    ["enable_ieee_mode",                23, 1, 6, 11],
    ["disable_perf",                    23, 1, 12, 99],
    ["bulky",                           24, 1],
    ["cdbg_user",                       25, 1],
    ["fp16_ovfl",                       26, 1],
    ["flat_scratch_is_nv",              27, 1, 12.5, 99],
    ["wgp_mode",                        29, 1],
    ["mem_ordered",                     30, 1],
    ["fwd_progress",                    31, 1],
];

const RSRC2 = [
    ["enable_private_segment",                          0,  1],
    ["user_sgpr_count",                                 1,  5, 6, 12],
    ["user_sgpr_count",                                 1,  6, 12.5, 99],
    ["enable_trap_handler",                             6,  1, 6, 11],
    ["enable_dynamic_vgpr",                             6,  1, 12, 12],
    ["enable_sgpr_workgroup_id_x",                      7,  1],
    ["enable_sgpr_workgroup_id_y",                      8,  1],
    ["enable_sgpr_workgroup_id_z",                      9,  1],
    ["enable_sgpr_workgroup_info",                      10, 1],
    ["enable_vgpr_workitem_id",                         11, 2],
    ["enable_exception_address_watch",                  13, 1],
    ["enable_exception_memory",                         14, 1],
    ["granulated_lds_size",                             15, 9],
    ["enable_exception_ieee_754_fp_invalid_operation",  24, 1],
    ["enable_exception_fp_denormal_source",             25, 1],
    ["enable_exception_ieee_754_fp_division_by_zero",   26, 1],
    ["enable_exception_ieee_754_fp_overflow",           27, 1],
    ["enable_exception_ieee_754_fp_underflow",          28, 1],
    ["enable_exception_ieee_754_fp_inexact",            29, 1],
    ["enable_exception_int_divide_by_zero",             30, 1],
];

const RSRC3 = [
    ["accum_offset",         0,  6, 9, 9],
    ["tg_split",             16, 1, 9, 9],
    ["shared_vgpr_count",    0,  4, 10, 11],
    ["inst_pref_size",       4,  6, 11, 11],
    ["inst_pref_size",       4,  8, 12, 99],
    ["trap_on_start",        10, 1, 11, 11],
    ["trap_on_end",          11, 1, 11, 11],
    ["glg_en",               13, 1, 12, 99],
    ["named_bar_cnt",        14, 3, 12.5, 99],
    ["enable_dynamic_vgpr",  17, 1, 12.5, 99],
    ["tcp_split",            18, 3, 12.5, 99],
    ["enable_didt_throttle", 21, 1, 12.5, 99],
    ["image_op",             31, 1, 11, 99],
];

const PROPERTIES = [
    ["enable_sgpr_private_segment_buffer", 0,  1],
    ["enable_sgpr_dispatch_ptr",           1,  1],
    ["enable_sgpr_queue_ptr",              2,  1],
    ["enable_sgpr_kernarg_segment_ptr",    3,  1],
    ["enable_sgpr_dispatch_id",            4,  1],
    ["enable_sgpr_flat_scratch_init",      5,  1],
    ["enable_sgpr_private_segment_size",   6,  1],
    ["enable_wavefront_size32",            10, 1],
];

// The fields that have the runtime fill user SGPRs, and how many for each unit of their value.
export const USER_SGPRS = [
    ["enable_sgpr_private_segment_buffer", 4], ["enable_sgpr_dispatch_ptr", 2], ["enable_sgpr_queue_ptr", 2],
    ["enable_sgpr_kernarg_segment_ptr", 2], ["enable_sgpr_dispatch_id", 2], ["enable_sgpr_flat_scratch_init", 2],
    ["enable_sgpr_private_segment_size", 1], ["kernarg_preload_spec_length", 1],
];

// An install has thousands of objects, and a dozen layouts.
const LAYOUTS = table::memo();

/// The layout of a kernel's descriptor on `gpu`, or of its header if `version` is 2.
/// It reads and writes: `layout.read(bytes, offset)`, `layout.write(fields)`.
/// With an unknown GPU, (), it has the fields that all generations share.
/// > descriptor::layout(gpu::named("gfx90a"), 5).write(#{ kernarg_size: 24 }).unsigned(8, 4) // => 24
fn layout(gpu, version) {
    global::LAYOUTS.recall(`${gpu?.generation} ${gpu?.agprs} ${version}`, || new_layout(gpu, version))
}

private fn new_layout(gpu, version) {
    let fields = placed(global::RSRC1, 48, gpu) + placed(global::RSRC2, 52, gpu) + placed(global::PROPERTIES, 56, gpu);
    if version == 2 { return bytes::layout(256, fields + v2::header_fields()); }
    if gpu != () && (gpu.generation > 9 || gpu.agprs == "unified") {
        fields += placed(global::RSRC3, 44, gpu);
    }
    bytes::layout(64, fields + [
        ["group_segment_fixed_size",      0,   32],
        ["private_segment_fixed_size",    32,  32],
        ["kernarg_size",                  64,  32],
        ["kernel_code_entry_byte_offset", 128, 64, "signed"],
        ["uses_dynamic_stack",            459, 1],
        ["kernarg_preload_spec_length",   464, 7],
        ["kernarg_preload_spec_offset",   471, 9],
    ])
}

/// The fields that state a kernel's resources, for `layout.read_each`, under names that are the same
/// in every `version`.
/// > "kernarg_size as own_kernarg" in descriptor::resource_fields(5) // => true
fn resource_fields(version) {
    let registers = [
        "granulated_workitem_vgpr_count as vgpr_blocks", "granulated_wavefront_sgpr_count as sgpr_blocks",
        "enable_wavefront_size32 as is_narrow",
    ];
    registers + if version == 2 {
        ["workgroup_group_segment_byte_size as own_lds", "workitem_private_segment_byte_size as own_scratch",
            "kernarg_segment_byte_size as own_kernarg", "is_dynamic_callstack as own_stack"]
    } else {
        ["group_segment_fixed_size as own_lds", "private_segment_fixed_size as own_scratch",
            "kernarg_size as own_kernarg", "uses_dynamic_stack as own_stack"]
    }
}

/// The fields that `gpu` has of a register that starts at `byte`.
private fn placed(register, byte, gpu) {
    let fields = [];
    for field in register {
        if field.len == 3 || (gpu != () && gpu.generation >= field[3] && gpu.generation <= field[4]) {
            fields.push([field[0], 8 * byte + field[1], field[2]]);
        }
    }
    fields
}
