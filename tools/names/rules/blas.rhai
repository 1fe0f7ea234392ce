//! cuBLAS and cuBLASLt.

export const LIBRARY = #{
    headers: ["cublas(|_api|_v2|Lt|Xt).h"],
    names: ["cublas[A-Z].*", "CUBLAS(LT|XT)?_.*"],
    internal: [".*_H_?", ".*_(DEPRECATED.*|API|EXPORT.*)", "cublasLt.*_internal", "cublasMigrateComputeType"],
    hip: #{
        headers: ["cyhip(blas(lt)?)?.pxd", "hipblas-common/.*", "hipblaslt/hipblaslt.h"],
        // hipBLAS has only the API that takes a handle, which cublas_v2.h gives both spellings.
        rules: [
            ["cublas(.*?)(?:_v2)?(_64)?", "hipblas$1$2"],
            ["CUBLAS(.*)", "HIPBLAS$1"],
            // Since CUDA 11 the default algorithm uses tensor cores, as hipBLAS's uses matrix cores.
            ["CUBLAS_GEMM_(DEFAULT|DFALT)(_TENSOR_OP)?", "HIPBLAS_GEMM_DEFAULT"],
        ],
        exceptions: #{
            CUBLAS_OP_HERMITAN: "HIPBLAS_OP_C",
            CUBLAS_STATUS_LICENSE_ERROR: "HIPBLAS_STATUS_UNKNOWN",
            cublasDataType_t: "hipDataType",
            cublasStatus: "hipblasStatus_t",
        },
    },
    roc: #{
        headers: ["rocblas/.*"],
        any_arguments: true,
        rules: [
            ["cublas(.*?)(?:_v2)?(_64)?(?:_t)?", "rocblas_$1$2"],
            ["cublas(Create|Destroy)(?:_v2)?", "rocblas_${1}_handle"],
            ["cublas(Fill|Side)Mode_t", "rocblas_$1"],
            ["CUBLAS(.*)", "rocblas$1"],
            ["CUBLAS_DIAG_(.*)", "rocblas_diagonal_$1"],
            ["CUBLAS_FILL_MODE_(.*)", "rocblas_fill_$1"],
            ["CUBLAS_GEMM_(DEFAULT|DFALT)(_TENSOR_OP)?", "rocblas_gemm_algo_standard"],
            ["CUBLAS_OP_(C|HERMITAN)", "rocblas_operation_conjugate_transpose"],
        ],
        exceptions: #{
            CUBLAS_COMPUTE_32F: "rocblas_compute_type_f32",
            CUBLAS_OP_N: "rocblas_operation_none",
            CUBLAS_OP_T: "rocblas_operation_transpose",
            CUBLAS_STATUS_ALLOC_FAILED: "rocblas_status_memory_error",
            CUBLAS_STATUS_NOT_INITIALIZED: "rocblas_status_invalid_handle",
            CUBLAS_STATUS_NOT_SUPPORTED: "rocblas_status_not_implemented",
            cublasContext: "_rocblas_handle",
            cublasDiagType_t: "rocblas_diagonal",
            cublasGetStatusString: "rocblas_status_to_string",
            cublasInit: "rocblas_initialize",
            cublasMath_t: "rocblas_math_mode",
            cublasStatus: "rocblas_status",
        },
    },
};
