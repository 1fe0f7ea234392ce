//! The NVIDIA GPUs and CUDA versions that a port can stand for, and what the macros are for each.
//!
//! A build is a map from each feature to one of its `levels`, or to 0 where its macros are not defined.

// For each feature: its `levels`, best first; the `least` that is in use today; the macro that AMD's
// compiler defines wherever CUDA's would have defined the feature's `macros`; and the code of its findings.
export const FEATURES = #{
    gpu: #{
        macros: "__CUDA_ARCH__", sign: "__HIP_DEVICE_COMPILE__", code: "cuda-arch", least: 700,
        levels: [1210, 1200, 1100, 1030, 1000, 900, 890, 860, 800, 750, 700, 610, 600, 530, 500, 350, 320, 300, 200, 130],
    },
    cuda: #{
        macros: "CUDART_VERSION CUDA_VERSION __CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__", sign: "HIP_VERSION", code: "cuda-version", least: 11000,
        // CUDA 13 comes last: it changed the arguments of functions that HIP has in their earlier form.
        levels: [
            12090, 12080, 12060, 12050, 12040, 12030, 12020, 12010, 12000, 11080, 11070, 11060, 11050, 11040, 11030, 11020, 11010,
            11000, 10020, 10010, 10000, 9020, 9000, 8000, 7000, 6000, 5000, 13000,
        ],
    },
    bf16: #{ macros: "__CUDA_BF16_TYPES_EXIST__", sign: "_HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_", code: "cuda-version", least: 0, levels: [1, 0] },
    fp8: #{ macros: "__CUDA_FP8_TYPES_EXIST__", sign: "_HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP8_H_", code: "cuda-version", least: 0, levels: [1, 0] },
};

// These stand for instructions that only one of NVIDIA's GPUs has.
export const NEVER = "__CUDA_ARCH_FEAT_SM90_ALL __CUDA_ARCH_FEAT_SM100_ALL __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH_FAMILY_SPECIFIC__";

/// The macros of all the features.
fn words() {
    let words = [];
    for feature in global::FEATURES.values() { words += feature.macros.words; }
    words
}

/// The build with each feature's best level.
fn newest() {
    let features = global::FEATURES;
    let build = #{};
    for name in features.keys() { build[name] = features[name].levels[0]; }
    build
}

/// The build with the lower level of each feature.
fn lowest(build, other) {
    for name in other.keys() { build[name] = min(build[name], other[name]); }
    build
}

/// The build with no feature below the least that is in use today.
fn recent(build) {
    for name in build.keys() { build[name] = max(build[name], global::FEATURES[name].least); }
    build
}

/// The value of each macro in a build, or `()` for one that is not defined.
fn macros_in(build) {
    let features = global::FEATURES;
    let macros = #{};
    for word in global::NEVER.words { macros[word] = (); }
    for name in build.keys() {
        for word in features[name].macros.words { macros[word] = if build[name] > 0 { build[name] }; }
    }
    if build.cuda > 0 { macros += #{ __CUDACC_VER_MAJOR__: build.cuda / 1000, __CUDACC_VER_MINOR__: build.cuda % 1000 / 10 }; }
    macros
}
