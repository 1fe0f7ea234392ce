//! What is particular to building code object V2: its notes, its YAML and its kernel header.

import "rocm/build/chip" as chip;
import "rocm/build/keys" as keys;
import "rocm/faults" as faults;
import "rocm/v2" as v2;

// V2 files a kernel's keys under these headings.
const GROUPS = #{
    Attrs: ["ReqdWorkGroupSize", "WorkGroupSizeHint", "VecTypeHint", "RuntimeHandle"],
    CodeProps: [
        "KernargSegmentSize", "KernargSegmentAlign", "GroupSegmentFixedSize", "PrivateSegmentFixedSize", "WavefrontSize",
        "MaxFlatWorkGroupSize", "NumSGPRs", "NumVGPRs", "NumSpilledSGPRs", "NumSpilledVGPRs",
        "IsDynamicCallStack", "IsXNACKEnabled",
    ],
};

/// The [major, minor, stepping] in a name such as "gfx90c".
private fn numbers(name) {
    let digits = text::regex("^gfx([0-9]{1,2})([0-9])([0-9a-f])$").captures(name);
    if digits == () { throw keys::wrong("version", `V2 has no ISA version for ${name}`, "build V4 or later"); }
    [parse_int(digits[1]), parse_int(digits[2]), parse_int(digits[3], 16)]
}

/// V2 tells a GPU with XNACK on from one with it off by another name.
private fn isa_name(chip) {
    let renamed = v2::ISAS.keys().find(|name| v2::ISAS[name] == [chip.name, true]);
    if chip.xnack { renamed ?? chip.name } else { chip.name }
}

/// The notes before the metadata, each #{ owner, type, data }. `isa` and `name` may be ().
fn notes(chip, isa, name) {
    let isa = isa ?? numbers(isa_name(chip));
    if isa.len != 3 || isa.some(|number| type_of(number) != "i64" || number >> 32 != 0) {
        throw keys::wrong("isa", "this is not three whole numbers", "write the major, minor and stepping, as in [9, 0, 1]");
    }
    let version = bytes::concat([bytes::integers(2, [4, 7]), bytes::integers(4, isa), "AMD\x00AMDGPU\x00"]);
    [
        #{ owner: "AMD", type: v2::NT_AMD_HSA_CODE_OBJECT_VERSION, data: bytes::integers(4, [2, 1]) },
        #{ owner: "AMD", type: v2::NT_AMD_HSA_ISA_VERSION, data: version },
        #{ owner: "AMD", type: v2::NT_AMD_HSA_ISA_NAME, data: bytes::of(name ?? chip::full_name(isa_name(chip))) },
    ]
}

/// The fields that a kernel's header has and a descriptor does not.
fn header(kernel, chip) {
    let isa = numbers(chip.name);
    #{
        amd_kernel_code_version_major: 1, amd_kernel_code_version_minor: 2, amd_machine_kind: 1,
        amd_machine_version_major: isa[0], amd_machine_version_minor: isa[1], amd_machine_version_stepping: isa[2],
        kernel_code_entry_byte_offset: 256,
        workgroup_group_segment_byte_size: kernel.lds, workitem_private_segment_byte_size: kernel.scratch,
        kernarg_segment_byte_size: kernel.kernarg,
        wavefront_sgpr_count: kernel.all_sgprs, workitem_vgpr_count: kernel.all_vgprs,
        is_dynamic_callstack: kernel.dynamic_stack, is_xnack_enabled: chip.xnack,
        is_ptr64: 1, private_element_size: 1, call_convention: -1,
        // These are powers of two.
        kernarg_segment_alignment: (max(kernel.kernarg_align, 16) - 1).to_binary().len,
        group_segment_alignment: 4, private_segment_alignment: 4,
        wavefront_size: if kernel.wavefront == 32 { 5 } else { 6 },
    }
}

/// Metadata under the keys of V3, as V2's YAML.
fn yaml(document) {
    let names = #{};
    for name in v2::KEYS.keys() { names[v2::KEYS[name]] = name; }
    let document = renamed(document, names);
    for (fields, index) in faults::checked(document.get("Kernels") ?? [], "array", "amdhsa.kernels") {
        document.Kernels[index] = kernel(fields, names, `kernels[${index}]`);
    }
    "---\n" + yaml::pretty(document, ["Version", "Printf", "Name", "SymbolName"], []) + "...\n"
}

private fn kernel(fields, names, path) {
    let kernel = renamed(faults::checked(fields, "map", path), names);
    for group in global::GROUPS.keys() {
        for key in global::GROUPS[group] {
            if key !in kernel { continue; }
            if type_of(kernel.get(group)) != "map" { kernel[group] = #{}; }
            kernel[group][key] = kernel.remove(key);
        }
    }
    let counts = schema::of(#{ offset: "count", size: "count", align: "count" });
    let end = 0;
    for (arg, index) in faults::checked(kernel.get("Args") ?? [], "array", `${path}.args`) {
        let arg = faults::checked(arg, "map", `${path}.args[${index}]`);
        let offset = arg.remove(".offset");
        let stated = #{ offset: offset, size: arg.get(".size"), align: arg.get(".align") };
        stated = keys::checked(stated, counts, `${path}.args[${index}]`);
        if offset != () && offset != keys::rounded_up(end, max(stated.get("align") ?? 1, 1)) {
            throw keys::wrong(`${path}.args[${index}].offset`, "V2 cannot record an offset",
                "give the align that leads to it");
        }
        end = (offset ?? 0) + (arg.get(".size") ?? 0);
        for key in v2::WORD_KEYS {
            if key in arg { arg[key] = camel_case(`${arg[key]}`); }
        }
        kernel.Args[index] = renamed(arg, names);
    }
    kernel
}

private fn renamed(fields, names) {
    let result = #{};
    for key in fields.keys() { result[names.get(key) ?? key] = fields.remove(key); }
    result
}

private fn camel_case(word) {
    let parts = word.split("_").map(|part| part.sub_string(0, 1).to_upper() + part.sub_string(1));
    parts.join("").replaced("Multigrid", "MultiGrid")
}
