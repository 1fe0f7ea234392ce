//! cuSPARSE.

export const LIBRARY = #{
    headers: ["cusparse.h"],
    names: ["cusparse[A-Z].*", "CUSPARSE_.*", "([bc]sr[a-z0-9]+|prune)Info(_t)?"],
    internal: [".*_H_*", "CUSPARSE_(DEPRECATED.*|CPP_VERSION)"],
    // Removed in CUDA 11.
    elsewhere: [
        "CUSPARSE_HYB_PARTITION_{AUTO,MAX,USER}",
        "cusparse{Create,Destroy}{HybMat,SolveAnalysisInfo}",
        "cusparse{HybMat,HybMat_t,HybPartition_t,SolveAnalysisInfo_t}",
        "cusparse{S,D,C,Z}{csr2csc,csrgeam,csrgemm,csric0,csrilu0,csrmm,csrmm2,csrmv,csrmv_mp,doti}",
        "cusparse{S,D,C,Z}{csc2hyb,csr2hyb,dense2hyb,hyb2csc,hyb2csr,hyb2dense,hybmv}",
        "cusparse{S,D,C,Z}{csrsm,csrsv,hybsv}_{analysis,solve}",
        "cusparse{S,D,C,Z}gtsv{,_nopivot,StridedBatch}",
        "cusparse{C,Z}dotci",
        "cusparseXcsrge{am,mm}Nnz",
    ],
    hip: #{
        headers: ["hipsparse/.*", "cyhipsparse.pxd"],
        rules: [
            [".*Info(_t)?", "$0"],
            ["cusparse(.*)", "hipsparse$1"],
            ["CUSPARSE(.*)", "HIPSPARSE$1"],
            ["CUSPARSE(.*)DETERMINITIC", "HIPSPARSE${1}DETERMINISTIC"],
        ],
        // hipSPARSE's takes the buffer again, so a call has one argument to add.
        exceptions: #{ cusparseSpSM_solve: "hipsparseSpSM_solve" },
    },
    roc: #{
        headers: ["rocsparse/.*"],
        any_arguments: true,
        rules: [
            // An opaque struct's tag starts with an underscore.
            ["cusparse(.*(?:Descr|Info|HybMat))", "_rocsparse_$1"],
            ["[a-z0-9]+Info", "_rocsparse_mat_info"],
            ["[a-z0-9]+Info_t", "rocsparse_mat_info"],
            ["cusparse(Create|Destroy)(?:[BC]sr[a-z]+[0-9]*|Prune)Info", "rocsparse_${1}_mat_info"],
            ["cusparse(Create|Destroy)", "rocsparse_${1}_handle"],
            ["cusparse(Create|Destroy)(Const)?((?:Sp|Dn)(?:Vec|Mat)|Coo(?:AoS)?|Cs[rc])", "rocsparse_$1$2${3}_descr"],
            ["cusparseCreate(Const)?BlockedEll", "rocsparse_create_${1}_bell_descr"],
            ["cusparse(Const)?BlockedEllGet", "rocsparse_${1}_bell_get"],
            // The tolerance is a double at every precision, which rocSPARSE marks with a d.
            ["cusparse([SC][bc]srilu0)2_numericBoost", "rocsparse_d${1}_numeric_boost"],
            ["cusparse(.)gtsv2StridedBatch(.*?)(?:Ext)?", "rocsparse_${1}gtsv_no_pivot_strided_batch$2"],
            ["cusparseX?(.*?)(?:Ext|_t)?", "rocsparse_$1"],
            // A 2 marks the routines that replaced cuSPARSE's first ones.
            ["cusparseX?(.*(?:ic0|ilu0|s[mv]|geam|mm))2(.*?)(?:Ext)?", "rocsparse_$1$2"],
            // One function serves every stage.
            [
                "cusparse(Sp(?:MM|MV|SM|SV|VV)|SparseToDense|DenseToSparse)_(?:bufferSize|preprocess|analysis|solve)",
                "rocsparse_$1",
            ],
            ["CUSPARSE(.*)", "rocsparse$1"],
            ["CUSPARSE_INDEX_([0-9]+)([IU])", "rocsparse_indextype_$2$1"],
            ["CUSPARSE_SOLVE_POLICY_.*", "rocsparse_solve_policy_auto"],
        ],
        exceptions: #{
            CUSPARSE_FORMAT_BLOCKED_ELL: "rocsparse_format_bell",
            CUSPARSE_OPERATION_NON_TRANSPOSE: "rocsparse_operation_none",
            CUSPARSE_ORDER_COL: "rocsparse_order_column",
            CUSPARSE_SPGEMM_DEFAULT: "rocsparse_spgemm_alg_default",
            CUSPARSE_SPMM_BLOCKED_ELL_ALG1: "rocsparse_spmm_alg_bell",
            CUSPARSE_SPMM_COO_ALG1: "rocsparse_spmm_alg_coo_segmented",
            CUSPARSE_SPMM_COO_ALG2: "rocsparse_spmm_alg_coo_atomic",
            CUSPARSE_SPMM_COO_ALG3: "rocsparse_spmm_alg_coo_segmented_atomic",
            CUSPARSE_SPMM_CSR_ALG1: "rocsparse_spmm_alg_csr",
            CUSPARSE_SPMM_CSR_ALG2: "rocsparse_spmm_alg_csr_row_split",
            CUSPARSE_SPMM_CSR_ALG3: "rocsparse_spmm_alg_csr_merge",
            CUSPARSE_SPMV_COO_ALG1: "rocsparse_spmv_alg_coo",
            CUSPARSE_SPMV_COO_ALG2: "rocsparse_spmv_alg_coo_atomic",
            CUSPARSE_SPMV_CSR_ALG1: "rocsparse_spmv_alg_csr_adaptive",
            CUSPARSE_SPMV_CSR_ALG2: "rocsparse_spmv_alg_csr_stream",
            CUSPARSE_STATUS_ALLOC_FAILED: "rocsparse_status_memory_error",
            CUSPARSE_STATUS_NOT_SUPPORTED: "rocsparse_status_not_implemented",
            cusparseContext: "_rocsparse_handle",
            cusparseCsr2cscEx2_bufferSize: "rocsparse_csr2csc_buffer_size",
            cusparseGetErrorName: "rocsparse_get_status_name",
            cusparseGetErrorString: "rocsparse_get_status_description",
        },
        lacks: [
            "CUSPARSE_VERSION", "csru2csrInfo(_t)?",
            // rocSPARSE's routines of these names follow the ones that replaced them.
            "cusparse.(csric0|csrilu0|csrs[mv]_.*|gtsv(_nopivot)?)",
        ],
    },
};
