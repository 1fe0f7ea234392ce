//! What a kernel's descriptor says where its metadata is silent, as an assembled kernel's often is.

import "rocm/descriptor" as descriptor;
import "rocm/gpu" as gpu;
import "rocm/object" as object;

// The columns of `rocm/kernels` that `figures` has.
export const COLUMNS = ["vgprs", "agprs", "sgprs", "lds", "scratch", "kernarg", "wavefront", "dynamic_stack"];

const KEYS = [
    ".name: string as name", ".symbol: string as symbol", ".vgpr_count: count as vgprs", ".agpr_count: count as agprs",
    ".sgpr_count: count as sgprs", ".group_segment_fixed_size: count as lds", ".private_segment_fixed_size: count as scratch",
    ".kernarg_segment_size: count as kernarg", ".wavefront_size: count as wavefront", ".uses_dynamic_stack as dynamic_stack",
];

/// A row per kernel with each of `COLUMNS`: from the metadata, or else from the descriptor.
fn figures(found) {
    let chip = gpu::named(object::target(found).gpu);
    let layout = object::descriptor_layout(found);
    let fields = descriptor::resource_fields(found.version);
    if "accum_offset" in layout.names { fields.push("accum_offset"); }
    let rows = object::descriptors(found, object::kernel_table(found, global::KEYS).with_column("accum_offset", ()), layout, fields);
    for name in ["lds", "scratch", "kernarg"] {
        rows = rows.with_column(name, [name, `own_${name}`], |stated, own| stated ?? own ?? if name != "kernarg" { 0 });
    }
    rows.with_column("wavefront", ["wavefront", "is_narrow"], |stated, narrow| stated ?? if narrow != () { 64 >> narrow })
        .with_column("dynamic_stack", ["dynamic_stack", "own_stack"], |stated, own| stated == true || own == 1)
        .with_column("sgprs", ["sgprs", "sgpr_blocks"],
            |stated, blocks| stated ?? if chip?.generation < 10 && blocks != () { 8 * (blocks + 1) })
        .with_column("reserved", ["vgpr_blocks", "is_narrow"],
            |blocks, narrow| if chip != () && blocks != () { (blocks + 1) * (narrow + 1) * chip.block })
        .with_column("first_agpr", "accum_offset", |offset| if offset != () { 4 * (offset + 1) })
        .with_column("inferred", ["agprs", "vgprs", "first_agpr", "reserved"],
            |stated, vgprs, first, reserved| if stated == () && first != () { agprs(vgprs ?? 0, first, reserved) })
        .with_column("agprs", ["agprs", "inferred"], |stated, inferred| stated ?? inferred)
        // Tensile leaves the AGPRs out of its count of VGPRs, where a compiler includes them.
        .with_column("vgprs", ["vgprs", "first_agpr", "inferred", "reserved"],
            |stated, first, agprs, reserved| if agprs > 0 { max(stated ?? 0, first + agprs) } else { stated ?? reserved })
        .select(global::COLUMNS)
}

/// The AGPRs of a kernel that counts `vgprs`, where they follow the VGPRs in one file: from register
/// `first`, among the `reserved` ones.
private fn agprs(vgprs, first, reserved) {
    if vgprs > first { return min(vgprs - first, 256); }
    // They start at a multiple of 4, and registers are reserved in eights. So 4 can be left over.
    if reserved - first > 4 { min(reserved - first, 256) } else { 0 }
}
