//! What a code object is built for: a GPU, its settings and a version of the format.

import "rocm/build/defaults" as defaults;
import "rocm/build/keys" as keys;
import "rocm/descriptor" as descriptor;
import "rocm/gpu" as gpu;
import "rocm/object" as object;
import "rocm/target" as target;

/// The chip for the target ID `typed`. `version` and `flags` may be ().
/// Its `gpu` is () for a GPU that is newer than our table, which is built for only by its `flags`.
fn of(typed, version, flags) {
    let wanted = target::parse(target::from_user(typed));
    let known = gpu::named(wanted.gpu);
    if known == () && flags == () {
        let near = text::nearest(wanted.gpu, gpu::all().column("name"));
        throw keys::wrong("target", `${wanted.gpu} is not a GPU that rhoc knows`,
            `name one such as ${near ?? "gfx90a"}; for a newer GPU, also give its e_flags under the key flags`);
    }
    let is_generic = wanted.gpu.ends_with("-generic");
    let version = version ?? if is_generic { 6 } else { 5 };
    if version < 2 || version > 6 {
        throw keys::wrong("version", `there is no code object V${version}`, "choose from 2 to 6");
    }
    if is_generic && version < 6 {
        throw keys::wrong("version", `V${version} has no generic targets`, "write \"version: 6\"");
    }
    for feature in target::FEATURES {
        if known?[feature] == false && wanted[feature] != "any" {
            throw keys::wrong("target", `${wanted.gpu} has no ${feature} setting`, `leave ${feature} out`);
        }
    }
    let flags = flags ?? (header_flags(known, wanted, version) | if is_generic { 1 << 24 } else { 0 });
    let generation = known?.generation ?? 10;
    // A hardware fault makes every kernel on these GPUs claim the same number of SGPRs.
    let fixed_sgprs = if wanted.gpu in ["gfx802", "gfx805"] { 96 };
    #{
        id: target::to_id(wanted), name: wanted.gpu, version: version, flags: flags, gpu: known,
        xnack: known?.xnack == true && wanted.xnack != "off", layout: descriptor::layout(known, version),
        fixed_sgprs: fixed_sgprs, limits: limits(known, fixed_sgprs),
        wavefronts: if generation > 12 { [32] } else if generation >= 10 { [32, 64] } else { [64] },
    }
}

/// The most that a kernel can have of each figure.
private fn limits(gpu, fixed_sgprs) {
    let anywhere = #{ reserved_sgprs: 6, kernarg: 0xffffffff };
    if gpu == () { return anywhere; }
    let sgprs = if gpu.generation >= 10 { 106 } else if gpu.generation >= 8 { 102 } else { 104 };
    anywhere + #{
        vgprs: if gpu.generation > 12 { 1024 } else { 256 },
        agprs: if gpu.agprs == "none" { 0 } else { 256 },
        sgprs: if fixed_sgprs == () { sgprs } else { fixed_sgprs - defaults::figures(gpu).reserved_sgprs },
        lds: gpu.lds * 1024,
    }
}

private fn header_flags(known, wanted, version) {
    let flags = known.number;
    for (feature, index) in ["xnack", "sramecc"] {
        if !known[feature] { continue; }
        if version >= 4 {
            flags.set_bits(8 + 2 * index, 2, switch wanted[feature] { "any" => 1, "off" => 2, "on" => 3 });
        } else {
            // Before V4 there is no "any", and LLVM writes "on" for it.
            flags.set_bit(8 + index, wanted[feature] != "off");
        }
    }
    flags
}

/// A target ID with its triple.
fn full_name(id) {
    `amdgcn-amd-amdhsa--${id}`
}

/// The ELF header.
fn header(chip, entry) {
    #{
        os_abi: object::ELFOSABI_AMDGPU_HSA, abi_version: chip.version - 2, type: elf::ET_DYN,
        machine: object::EM_AMDGPU, flags: chip.flags, entry: entry,
    }
}
