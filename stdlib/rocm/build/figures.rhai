//! The figures of a description's kernels, as a table: their defaults, their limits, and their sums.

import "rocm/build/keys" as keys;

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

/// A row per kernel, with each key that holds one value, its descriptor's usual `symbol`, and the registers that
/// it takes in all: `all_vgprs` and `all_sgprs`. `segments` has each one's `number`, and what its arguments take.
fn of(listed, segments, chip) {
    let defaults = usual(chip.gpu) + #{ section: ".text", descriptor_section: ".rodata", document: 0 };
    let others = ["name", "vgprs", "sgprs", "offset", "size", "descriptor_offset", "kernarg", "kernarg_align"];
    let rows = table::of(defaults.keys() + others, take(listed)).with_column("number", segments.column("number"))
        .join(segments.select(["number", "size as used", "align as needed"]), "number")
        .compute("kernarg", "kernarg ?? used").compute("kernarg_align", "kernarg_align ?? needed");
    for key in defaults.keys() { rows = rows.compute(key, `${key} ?? ${json::compact(defaults[key])}`); }
    check(rows, chip);

    let is_unified = chip.gpu?.agprs == "unified";
    let suffix = if chip.version == 2 { "@kd" } else { ".kd" };
    let symbols = [];
    for name in rows.column("name") { symbols.push(name + suffix); }
    rows.with_column("symbol", take(symbols)).compute("all_sgprs", `${fixed_sgprs(chip) ?? "sgprs + reserved_sgprs"}`)
        .derive("all_vgprs", ["vgprs", "agprs"], |vgprs, agprs|
            if is_unified && agprs > 0 { (vgprs + 3) / 4 * 4 + agprs } else { max(vgprs, agprs) })
}

/// A hardware fault makes every kernel on these GPUs claim the same number of SGPRs.
private fn fixed_sgprs(chip) {
    if chip.name in ["gfx802", "gfx805"] { 96 }
}

/// The most that a kernel can have of each figure. Little is known of a GPU that is newer than our table.
fn limits(chip) {
    let gpu = chip.gpu;
    if gpu == () { return #{ reserved_sgprs: 6, kernarg: 0xffffffff }; }
    let sgprs = if gpu.generation >= 10 { 106 } else if gpu.generation >= 8 { 102 } else { 104 };
    #{
        vgprs: if gpu.generation > 12 { 1024 } else { 256 },
        agprs: if gpu.agprs == "none" { 0 } else { 256 },
        sgprs: if fixed_sgprs(chip) == () { sgprs } else { fixed_sgprs(chip) - usual(gpu).reserved_sgprs },
        reserved_sgprs: 6,
        lds: gpu.lds * 1024,
        kernarg: 0xffffffff,
    }
}

/// Throws if a kernel's figures are missing or beyond the GPU.
private fn check(rows, chip) {
    for required in [
        ["name", "name == null || name == ''", "give the name that programs launch the kernel by"],
        ["vgprs", "vgprs == null", "give the highest v register that the code uses, plus one"],
        ["sgprs", "sgprs == null", "give the highest s register that the code uses, plus one"],
    ] {
        for row in rows.filter(required[1]).rows() { throw keys::missing(`kernels[${row.number}]`, required[0], required[2]); }
    }
    let limits = limits(chip);
    for key in limits.keys() {
        let most = limits[key];
        for row in rows.filter(`${key} > ${most}`).rows() {
            throw keys::wrong(`kernels[${row.number}].${key}`, `${row[key]} is more than the ${most} that ${chip.name} has`,
                `use at most ${most}, or build for a GPU that has more`);
        }
    }
    let generation = chip.gpu?.generation ?? 10;
    let widths = if generation > 12 { [32] } else if generation >= 10 { [32, 64] } else { [64] };
    for row in rows.filter(`wavefront != ${widths[0]} && wavefront != ${widths[-1]}`).rows() {
        throw keys::wrong(`kernels[${row.number}].wavefront`, `${chip.name} has no wavefronts of ${row.wavefront} lanes`,
            `write ${widths.join(" or ")}`);
    }
    for row in rows.filter("workgroup == 0 || workgroup > 1024").rows() {
        throw keys::wrong(`kernels[${row.number}].workgroup`, `no workgroup has ${row.workgroup} work-items`,
            "choose from 1 to 1024");
    }
}
