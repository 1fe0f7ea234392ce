//! A code object with no metadata, which the loader does not need.

/// What the descriptors among an object's `regions` say of its kernels, under the metadata's keys.
/// `layout` is that of a descriptor in the `bytes` of the object.
fn kernels(regions, bytes, layout, version) {
    let kernels = [];
    for region in regions.filter("kind", if version == 2 { "kernel" } else { "descriptor" }).filter("offset != null") {
        let fields = layout.read(bytes, region.offset);
        kernels.push(#{
            ".name": if version == 2 { region.name } else { region.name.sub_string(0, region.name.len - 3) },
            ".symbol": region.name,
            ".group_segment_fixed_size":
                fields.get("group_segment_fixed_size") ?? fields.workgroup_group_segment_byte_size,
            ".private_segment_fixed_size":
                fields.get("private_segment_fixed_size") ?? fields.workitem_private_segment_byte_size,
            ".kernarg_segment_size": fields.get("kernarg_size") ?? fields.kernarg_segment_byte_size,
            ".wavefront_size": if fields.enable_wavefront_size32 == 1 { 32 } else { 64 },
            ".vgpr_count": fields.get("workitem_vgpr_count"),
            ".sgpr_count": fields.get("wavefront_sgpr_count"),
        });
    }
    kernels
}
