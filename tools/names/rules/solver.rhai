//! cuSOLVER.

export const LIBRARY = #{
    headers: ["cusolver.*h"],
    names: [
        "cusolver[A-Z_].*", "CUSOLVER.*", "[a-z0-9]+Info(Host)?(_t)?",
        "(cudaLibMg|CUDALIBMG_).*", "cublas(Direct|Storev)Mode_t", "CUBLAS_(DIRECT|STOREV)_.*",
    ],
    internal: [".*_H_*", ".*(API|_DEPRECATED.*|_CPP_VERSION)"],
    hip: #{
        headers: ["hipsolver/.*", "cyhipsolver.pxd"],
        rules: [
            ["cusolver(.*)", "hipsolver$1"],
            ["CUSOLVER(.*)", "HIPSOLVER$1"],
            [".*Info_t", "hipsolver$0"],
        ],
    },
    // rocSOLVER manages its own workspace, so few of its routines take cuSOLVER's arguments.
    roc: #{
        headers: ["rocsolver/.*", "rocblas/.*"],
        any_arguments: true,
        rules: [
            ["cusolverDn(Create|Destroy)", "rocblas_${1}_handle"],
            ["cusolver(?:Dn)?(Handle|Status|_int|.etStream)(?:_t)?", "rocblas_$1"],
            ["cusolverDn(.potrf)", "rocsolver_$1"],
            ["CUSOLVER(_STATUS_.*)", "rocblas$1"],
        ],
        exceptions: #{
            CUSOLVER_EIG_MODE_NOVECTOR: "rocblas_evect_none",
            CUSOLVER_EIG_MODE_VECTOR: "rocblas_evect_original",
            CUSOLVER_EIG_RANGE_ALL: "rocblas_erange_all",
            CUSOLVER_EIG_RANGE_I: "rocblas_erange_index",
            CUSOLVER_EIG_RANGE_V: "rocblas_erange_value",
            CUSOLVER_EIG_TYPE_1: "rocblas_eform_ax",
            CUSOLVER_EIG_TYPE_2: "rocblas_eform_abx",
            CUSOLVER_EIG_TYPE_3: "rocblas_eform_bax",
            CUSOLVER_STATUS_ALLOC_FAILED: "rocblas_status_memory_error",
            CUSOLVER_STATUS_NOT_INITIALIZED: "rocblas_status_invalid_handle",
            CUSOLVER_STATUS_NOT_SUPPORTED: "rocblas_status_not_implemented",
            cusolverEigMode_t: "rocblas_evect",
            cusolverEigRange_t: "rocblas_erange",
            cusolverEigType_t: "rocblas_eform",
        },
    },
};
