//! Intrinsics, narrow floating-point types and mathematical constants.

export const LIBRARY = #{
    headers: [
        "cuda_(fp|bf|tf)[0-9]+.h",
        "cuda_(pipeline|awbarrier)_primitives.h",
        "(math_constants|math_functions|device_.*functions|device_types|sm_.*).h",
    ],
    // Plain words such as umin and saturate are left out: programs define their own.
    names: [
        "__[a-z].*", "__NV_(E[0-9]M[0-9]|NOSAT|SATFINITE)", "CUDART_.*", "cudaRound.*",
        "nv_(bfloat16|half)2?", "make_bfloat162", "h2?tanh(_approx)?", "atomic.*_(block|system)",
    ],
    internal: [
        // The host compiler's and the C library's.
        "__(declspec|func__|gnu_cxx|libcpp_.*|pow_helper|cmath_power|is(finite|inf|nan).*|signbit.*|finite.*)",
        // What nvcc lowers public functions to.
        "__(cuda.*|[a-z0-9]+Atomic.*|local_warpSize|device_builtin__|nv_(atomic_.*|aligned_device_malloc))",
    ],
    elsewhere: ["CUDART_{INF,NAN,MIN_DENORM,MAX_NORMAL,NEG_ZERO,ZERO,ONE}_{FP16,BF16}"],
    function_note: "device",
    hip: #{
        headers: ["hip/.*", "__clang_hip_.*"],
        rules: [
            [".*", "$0"],
            ["(?:__)?nv_(half.*)", "__$1"],
            // This finds the OCP 8-bit formats, which are NVIDIA's. The _fnuz ones have another bias.
            ["(?:__)?nv_(.*)", "__hip_$1"],
            ["__NV_(.*)", "__HIP_$1"],
            ["CUDART_(.*)", "HIP_$1"],
        ],
        unchecked: [
            ["__nv_(fp[46].*|cvt_.*_to_fp[46](?:x2)?|cvt_fp[46](?:x2)?_to_halfraw2?)", "__hip_$1"],
            ["__NV_(E2M1|E2M3|E3M2)", "__HIP_$1"],
            ["cudaRound(.*)", "hipRound$1"],
            ["CUDART_(.*_(?:FP|BF)16)", "HIPRT_$1"],
        ],
        // clang declares the directed roundings under a macro, and the device library has none.
        lacks: ["__(f|d)(add|sub|mul|div|rcp|sqrt|maf?)_r[duz]"],
    },
};
