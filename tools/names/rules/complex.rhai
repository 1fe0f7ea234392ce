//! Complex numbers.

export const LIBRARY = #{
    headers: ["cuComplex.h"],
    names: ["(make_)?cu[A-Z].*"],
    hip: #{
        headers: ["amd_hip_complex.h"],
        rules: [["(make_)?cu(.*)", "${1}hip$2"]],
    },
};
