//! Which library decodes a GPU's instructions: the newest of those installed that knows the GPU.

import "rocm/gpu" as gpu;

// How the names of the libraries start. At equal age, the first is preferred.
export const LIBRARIES = ["libLLVM.so.", "libLLVM-", "libamd_comgr.so."];

// The oldest LLVM that is in each major version of ROCm's libamd_comgr. A later one counts as the last.
const LLVM_IN_COMGR = [0, 8, 12, 19];

// LLVM reads the 16-bit halves of registers, which gfx11 brought, in full from this version on.
const LLVM_WITH_HALVES = 21;

// From gfx10 on, a long v_cmpx ignores its destination. Older compilers left 0 there, not EXEC.
const CMPX = #{ mask: 0xff000000, value: 0xd4000000, field: 0xff, wanted: 0x7e };

const INSTALLED = newest_first(decoder::libraries(LIBRARIES));

/// A map per library: its `path`, and the version of its `llvm` as far as the name tells.
private fn newest_first(paths) {
    let number = text::regex("[0-9]{1,4}");
    let rows = [];
    for (path, index) in paths {
        let version = parse_int(number.find_all(path.name).get(0) ?? "0");
        let is_comgr = "comgr" in path.name;
        rows.push([index, is_comgr, if is_comgr { global::LLVM_IN_COMGR.get(version) ?? global::LLVM_IN_COMGR[-1] } else { version }]);
    }
    let sorted = table::of(["index", "is_comgr", "llvm"], rows).sorted(["-llvm", "is_comgr"]).rows();
    sorted.map(|row| #{ path: paths[row.index], llvm: row.llvm })
}

/// The `decoder` for the GPU called `name` and wavefronts of as many `lanes`, with its library's
/// `path` and `llvm`, and whether it `is_partial`: too old to read all that the GPU has.
fn open(name, lanes) {
    let generation = gpu::named(gpu::primary_name(name))?.generation ?? 99;
    // Asked for one of these, LLVM would end the process.
    if generation < 8 || !name.starts_with("gfx") {
        throw error("no-decoder", `LLVM has no decoder for ${name}`).help("choose other GPUs with --target");
    }
    let target = #{ backend: "AMDGPU", triple: "amdgcn-amd-amdhsa", processor: name, repairs: if generation >= 10 { [global::CMPX] } };
    let refusals = [];
    for library in global::INSTALLED {
        let features = [];
        // The size of a wavefront decides how many registers a mask of lanes is shown in.
        if generation >= 10 && generation < 12.5 && lanes == 64 { features.push("+wavefrontsize64"); }
        let is_partial = generation >= 11 && library.llvm < global::LLVM_WITH_HALVES;
        if generation >= 11 && !is_partial { features.push("+real-true16"); }
        try {
            return library + #{ is_partial: is_partial, decoder: decoder::open(library.path, target + #{ features: features.join(",") }) };
        } catch (fault) {
            refusals.push(`${library.path}: ${fault.message}`);
        }
    }
    throw error("no-decoder", `no library here decodes instructions for ${name}${if !refusals.is_empty { `; ${refusals[0]}` }}`)
        .help("install ROCm's libamd_comgr or a recent libLLVM, as with `apt install llvm`; or name one in RHOC_DECODER");
}
