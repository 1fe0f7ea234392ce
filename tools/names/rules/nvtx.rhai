//! NVTX, whose counterpart is ROCTX.

export const LIBRARY = #{
    headers: ["nvToolsExt(|Cuda|CudaRt|Sync).h"],
    names: ["nvtx[A-Z].*", "NVTX_(VERSION|.*_STRUCT_SIZE|(COLOR|MESSAGE|PAYLOAD|RESOURCE)_.*)"],
    hip: #{
        headers: ["roctracer/roctx.h"],
        rules: [["nvtx(.*)", "roctx$1"]],
        exceptions: #{ nvtxRangeEnd: "roctxRangeStop" },
    },
};
