//! The keys of a kernel, and the keys, types and kinds of its arguments.
//!
//! Threads take turns at a `global::` constant, but not at another module's. So these are apart.

export const KERNEL_KEYS = schema::of(#{
    name: "string", code: "any", section: "string", offset: "count", size: "count",
    vgprs: "count", agprs: "count", sgprs: "count", reserved_sgprs: "count",
    lds: "count", scratch: "count", dynamic_stack: "bool", wavefront: "count", workgroup: "count",
    args: "array", hidden: "any", kernarg: "count", kernarg_align: "count",
    descriptor: "map", descriptor_section: "string", descriptor_offset: "count",
    metadata: "map", document: "count", code_symbol: "map", descriptor_symbol: "map",
});

export const ARGUMENT_KEYS = schema::of(#{
    name: "string", type: "string", kind: "string", size: "count", align: "count", offset: "count", ".*": "any",
});

// The size of each type, which is also its alignment.
export const TYPES = #{ pointer: 8, i8: 1, u8: 1, i16: 2, u16: 2, i32: 4, u32: 4, i64: 8, u64: 8, f16: 2, bf16: 2, f32: 4, f64: 8 };

export const KINDS = ["by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue"];

// What the runtime passes after the kernel's own arguments: [kind, offset, size, whether always].
export const HIDDEN_FROM_V5 = [
    ["block_count_x",   0,  4, true], ["block_count_y",   4,  4, true], ["block_count_z",   8,  4, true],
    ["group_size_x",    12, 2, true], ["group_size_y",    14, 2, true], ["group_size_z",    16, 2, true],
    ["remainder_x",     18, 2, true], ["remainder_y",     20, 2, true], ["remainder_z",     22, 2, true],
    ["global_offset_x", 40, 8, true], ["global_offset_y", 48, 8, true], ["global_offset_z", 56, 8, true],
    ["grid_dims",       64, 2, true],
    ["printf_buffer",    72,  8, false], ["hostcall_buffer", 80,  8, false], ["multigrid_sync_arg", 88,  8, false],
    ["heap_v1",          96,  8, false], ["default_queue",   104, 8, false], ["completion_action",  112, 8, false],
    ["dynamic_lds_size", 120, 4, false], ["private_base",    192, 4, false], ["shared_base",        196, 4, false],
    ["queue_ptr",        200, 8, false],
];
export const HIDDEN_BEFORE_V5 = [
    ["global_offset_x", 0,  8, true],  ["global_offset_y",   8,  8, true],  ["global_offset_z",    16, 8, true],
    ["printf_buffer",   24, 8, false], ["hostcall_buffer",   24, 8, false],
    ["default_queue",   32, 8, false], ["completion_action", 40, 8, false], ["multigrid_sync_arg", 48, 8, false],
];
