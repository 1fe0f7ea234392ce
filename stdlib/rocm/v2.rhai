//! What is particular to code object V2: its notes, its YAML metadata and its kernel header.
//!
//! > let old = elf::parse(fs::read("tests/fixtures/rocm/v2-gfx900.hsaco"));
//! Public.

import "rocm/faults" as faults;

export const NT_AMD_HSA_CODE_OBJECT_VERSION = 1;
export const NT_AMD_HSA_ISA_VERSION = 3;
export const NT_AMD_HSA_METADATA = 10;
export const NT_AMD_HSA_ISA_NAME = 11;

// ISA versions that are not simply their GPU's name: [GPU, whether xnack is on].
export const ISAS = #{
    gfx800: ["gfx802", false], gfx801: ["gfx801", true], gfx804: ["gfx803", false], gfx810: ["gfx810", true],
    gfx901: ["gfx900", true],  gfx903: ["gfx902", true], gfx905: ["gfx904", true],  gfx907: ["gfx906", true],
};

// V2's keys, and their names from V3 on.
export const KEYS = #{
    Version: "amdhsa.version", Printf: "amdhsa.printf", Kernels: "amdhsa.kernels",

    Name: ".name", SymbolName: ".symbol", Args: ".args",
    Language: ".language", LanguageVersion: ".language_version",
    ReqdWorkGroupSize: ".reqd_workgroup_size", WorkGroupSizeHint: ".workgroup_size_hint",
    VecTypeHint: ".vec_type_hint", RuntimeHandle: ".device_enqueue_symbol",
    KernargSegmentSize: ".kernarg_segment_size", KernargSegmentAlign: ".kernarg_segment_align",
    GroupSegmentFixedSize: ".group_segment_fixed_size", PrivateSegmentFixedSize: ".private_segment_fixed_size",
    WavefrontSize: ".wavefront_size", MaxFlatWorkGroupSize: ".max_flat_workgroup_size",
    NumSGPRs: ".sgpr_count", NumVGPRs: ".vgpr_count",
    NumSpilledSGPRs: ".sgpr_spill_count", NumSpilledVGPRs: ".vgpr_spill_count",
    IsDynamicCallStack: ".uses_dynamic_stack",

    TypeName: ".type_name", Size: ".size", Align: ".align", PointeeAlign: ".pointee_align",
    ValueKind: ".value_kind", ValueType: ".value_type", AddrSpaceQual: ".address_space",
    AccQual: ".access", ActualAccQual: ".actual_access",
    IsConst: ".is_const", IsRestrict: ".is_restrict", IsVolatile: ".is_volatile", IsPipe: ".is_pipe",
};

// The keys whose values are words: "GlobalBuffer" in V2, "global_buffer" from V3 on.
export const WORD_KEYS = [".value_kind", ".value_type", ".address_space", ".access", ".actual_access"];

/// The contents of AMD's notes of one type.
/// > v2::notes(old, 1).len // => 1
fn notes(file, type) {
    file.notes().filter(|note| note.owner == "AMD" && note.type == type).map(|note| note.data)
}

/// The #{ gpu, xnack } that the ISA version note stands for, or () if there is no such note.
/// > v2::isa(old).gpu // => "gfx900"
fn isa(file) {
    let note = notes(file, global::NT_AMD_HSA_ISA_VERSION).get(0);
    if note == () { return; }
    let name = `gfx${note.unsigned(4, 4)}${note.unsigned(8, 4)}${note.unsigned(12, 4).to_hex()}`;
    let meaning = global::ISAS.get(name) ?? [name, false];
    #{ gpu: meaning[0], xnack: meaning[1] }
}

/// The YAML documents under the keys of V3. Arguments gain their ".offset", and the ISA name note
/// becomes "amdhsa.target". A key that V3 lacks keeps its name.
/// > v2::documents(old)[0]["amdhsa.kernels"][0][".name"] // => "empty"
fn documents(file) {
    let documents = [];
    for note in notes(file, global::NT_AMD_HSA_METADATA) {
        let fields = faults::within(`the metadata at 0x${note.offset_in(file.bytes)?.to_hex()}`, || document(note));
        for name in notes(file, global::NT_AMD_HSA_ISA_NAME) { fields["amdhsa.target"] = name.until_nul().text; }
        documents.push(fields);
    }
    documents
}

private fn document(note) {
    let fields = renamed(yaml::parse(note.until_nul()), "the document");
    let kernels = faults::checked(fields.get("amdhsa.kernels") ?? [], "array", "Kernels");
    fields["amdhsa.kernels"] = kernels.map(|each| kernel(each));
    fields
}

private fn kernel(fields) {
    let kernel = renamed(fields, "a kernel");
    for group in ["Attrs", "CodeProps"] { kernel += renamed(kernel.remove(group) ?? #{}, group); }
    // V2 leaves out a count of zero.
    kernel.fill_with(#{ ".sgpr_count": 0, ".vgpr_count": 0, ".sgpr_spill_count": 0, ".vgpr_spill_count": 0 });

    let args = [];
    let end = 0;
    for fields in faults::checked(kernel.get(".args") ?? [], "array", "Args") {
        let arg = renamed(fields, "an argument");
        let align = faults::checked(arg.get(".align") ?? 1, "i64", "Align").max(1).min(1 << 32);
        let size = faults::checked(arg.get(".size") ?? 0, "i64", "Size").max(0).min(1 << 32);
        arg[".offset"] = (end + align - 1) / align * align;
        end = arg[".offset"] + size;
        for key in global::WORD_KEYS {
            if key in arg { arg[key] = snake_case(`${arg[key]}`); }
        }
        args.push(arg);
    }
    kernel[".args"] = args;
    kernel
}

private fn renamed(fields, what) {
    let names = global::KEYS;
    let result = #{};
    for key in faults::checked(fields, "map", what).keys() { result[names.get(key) ?? key] = fields.remove(key); }
    result
}

private fn snake_case(word) {
    let result = "";
    for letter in word.replaced("MultiGrid", "Multigrid") {
        if letter >= 'A' && letter <= 'Z' && result != "" { result += "_"; }
        result += letter;
    }
    result.to_lower()
}

/// The fields of `amd_kernel_code_t` that a descriptor does not have in the same place.
/// > v2::header_fields().some(|field| field[0] == "workitem_vgpr_count") // => true
fn header_fields() {
    let fields = [
        ["enable_sgpr_grid_workgroup_count_x", 455, 1],
        ["enable_sgpr_grid_workgroup_count_y", 456, 1],
        ["enable_sgpr_grid_workgroup_count_z", 457, 1],
        ["enable_ordered_append_gds",          464, 1],
        ["private_element_size",               465, 2],
        ["is_ptr64",                           467, 1],
        ["is_dynamic_callstack",               468, 1],
        ["is_debug_enabled",                   469, 1],
        ["is_xnack_enabled",                   470, 1],
    ];
    // The rest are whole bytes: [name, first byte, bytes].
    for field in [
        ["amd_kernel_code_version_major",               0,   4],
        ["amd_kernel_code_version_minor",               4,   4],
        ["amd_machine_kind",                            8,   2],
        ["amd_machine_version_major",                   10,  2],
        ["amd_machine_version_minor",                   12,  2],
        ["amd_machine_version_stepping",                14,  2],
        ["kernel_code_entry_byte_offset",               16,  8, "signed"],
        ["kernel_code_prefetch_byte_offset",            24,  8, "signed"],
        ["kernel_code_prefetch_byte_size",              32,  8],
        ["max_scratch_backing_memory_byte_size",        40,  8],
        ["workitem_private_segment_byte_size",          60,  4],
        ["workgroup_group_segment_byte_size",           64,  4],
        ["gds_segment_byte_size",                       68,  4],
        ["kernarg_segment_byte_size",                   72,  8],
        ["workgroup_fbarrier_count",                    80,  4],
        ["wavefront_sgpr_count",                        84,  2],
        ["workitem_vgpr_count",                         86,  2],
        ["reserved_vgpr_first",                         88,  2],
        ["reserved_vgpr_count",                         90,  2],
        ["reserved_sgpr_first",                         92,  2],
        ["reserved_sgpr_count",                         94,  2],
        ["debug_wavefront_private_segment_offset_sgpr", 96,  2],
        ["debug_private_segment_buffer_sgpr",           98,  2],
        ["kernarg_segment_alignment",                   100, 1],
        ["group_segment_alignment",                     101, 1],
        ["private_segment_alignment",                   102, 1],
        ["wavefront_size",                              103, 1],
        ["call_convention",                             104, 4, "signed"],
        ["runtime_loader_kernel_symbol",                120, 8],
        ["enabled_control_directives",                  128, 8],
        ["enable_break_exceptions",                     136, 2],
        ["enable_detect_exceptions",                    138, 2],
        ["max_dynamic_group_size",                      140, 4],
        ["max_flat_grid_size",                          144, 8],
        ["max_flat_workgroup_size",                     152, 4],
        ["required_dim",                                156, 1],
        ["required_grid_size_x",                        160, 8],
        ["required_grid_size_y",                        168, 8],
        ["required_grid_size_z",                        176, 8],
        ["required_workgroup_size_x",                   184, 4],
        ["required_workgroup_size_y",                   188, 4],
        ["required_workgroup_size_z",                   192, 4],
    ] {
        fields.push([field[0], 8 * field[1], 8 * field[2]] + field.extract(3));
    }
    fields
}
