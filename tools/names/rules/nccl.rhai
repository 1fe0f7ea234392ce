//! NCCL. RCCL keeps its names, so the table holds only those that RCCL lacks.

export const LIBRARY = #{
    headers: ["nccl.h"],
    // Macros are left out: RCCL's bindings omit most of them.
    names: ["nccl[A-Z].*"],
    internal: [".*_v[0-9]{5}"],
    hip: #{
        headers: ["rccl.h", "cyrccl.pxd"],
        rules: [[".*", "$0"]],
    },
};
