//! CUB's macros. Its classes keep their names in hipCUB's namespace.

export const LIBRARY = #{
    headers: ["cub/(util_[a-z]+|version).cuh"],
    names: [
        "CUB_(NAMESPACE_(BEGIN|END)|RUNTIME_FUNCTION|STDERR|VERSION|(PTX_)?(LOG_)?WARP_THREADS|PTX_ARCH)",
        "CubDebug(Exit)?", "_CubLog", "__CUB_ALIGN_BYTES",
    ],
    hip: #{
        headers: ["hipcub/(config.hpp|backend/rocprim/util_[a-z]+.hpp)"],
        rules: [
            ["(_*)CUB(.*)", "${1}HIPCUB$2"],
            ["(_?)Cub(.*)", "${1}Hipcub$2"],
            ["CUB_NAMESPACE_(.*)", "${1}_HIPCUB_NAMESPACE"],
            ["CUB_PTX_WARP_THREADS", "HIPCUB_WARP_THREADS"],
        ],
        // Programs define this one, and hipCUB only tests it.
        unchecked: [["CUB_STDERR", "HIPCUB_STDERR"]],
        // hipCUB numbers its releases differently, and its WARP_THREADS takes no argument.
        lacks: ["CUB_VERSION", "CUB_WARP_THREADS"],
    },
};
