//! cuTENSOR.

export const LIBRARY = #{
    headers: ["cutensor(Mg)?.h", "cutensor/types.h"],
    names: ["cutensor[A-Z].*", "CUTENSOR(MG)?_.*"],
    internal: [".*_H_*", "CUTENSOR_(EXTERN|EXPORT.*|DEPRECATED.*)"],
    hip: #{
        // ROCm 7 replaced hipTensor's API, so earlier headers would give names that are gone.
        headers: ["cyhiptensor.pxd"],
        rules: [
            ["cutensor(.*)", "hiptensor$1"],
            ["CUTENSOR(.*)", "HIPTENSOR$1"],
            ["CUTENSOR_AUTOTUNE_(.*)", "HIPTENSOR_AUTOTUNE_MODE_$1"],
            ["CUTENSOR_COMPUTE_(.*)", "HIPTENSOR_COMPUTE_DESC_$1"],
        ],
        exceptions: #{
            cutensorComputeType_t: "hiptensorComputeDescriptor_t",
            cutensorGetCudartVersion: "hiptensorGetHiprtVersion",
        },
        // The two libraries number their releases differently.
        lacks: ["cutensorGetVersion"],
    },
};
