//! NVRTC, which compiles kernels at run time.

export const LIBRARY = #{
    headers: ["nvrtc.h"],
    names: ["_?nvrtc.*", "NVRTC_.*"],
    hip: #{
        headers: ["hip/hiprtc.h", "cyhiprtc.pxd"],
        rules: [
            ["(_?)nvrtc(.*)", "${1}hiprtc$2"],
            ["NVRTC_(.*)", "HIPRTC_$1"],
            ["nvrtcGetPTX(.*)", "hiprtcGetCode$1"],
            ["nvrtcGetCUBIN(.*)", "hiprtcGetBitcode$1"],
        ],
    },
};
