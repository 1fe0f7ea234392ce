//! hipBLAS's types. Unless macros say otherwise, its halves are integers, and before ROCm 7 it has
//! complex numbers and data types of its own.
import "hipify/api/refusals" as refusals;
import "hipify/syntax" as syntax;

// Each macro, with the words that make a project need it.
export const MACROS = #{
    HIPBLAS_USE_HIP_HALF: "cublasHgemm cublasHgemm_64 cublasHgemmBatched cublasHgemmBatched_64 cublasHgemmStridedBatched cublasHgemmStridedBatched_64",
    HIPBLAS_V2: `cuComplex cuFloatComplex cuDoubleComplex cublasCgemm cublasZgemm
        cublasGemmEx cublasGemmEx_64 cublasGemmBatchedEx cublasGemmBatchedEx_64 cublasGemmStridedBatchedEx cublasGemmStridedBatchedEx_64
        cublasAxpyEx cublasAxpyEx_64 cublasDotEx cublasDotEx_64 cublasDotcEx cublasDotcEx_64 cublasNrm2Ex cublasNrm2Ex_64
        cublasRotEx cublasRotEx_64 cublasScalEx cublasScalEx_64`,
};

// cuBLAS still takes a data type where these take a compute type, which is their last argument but one.
export const GEMMS = ["cublasGemmEx($args...)", "cublasGemmBatchedEx($args...)", "cublasGemmStridedBatchedEx($args...)"];
export const COMPUTE_TYPES = #{ R_16F: "16F", R_32F: "32F", C_32F: "32F", R_64F: "64F", C_64F: "64F", R_32I: "32I" };

// Settings that only let cuBLASLt go faster, and that hipBLASLt lacks.
export const HINTS = "CUBLASLT_MATMUL_DESC_FAST_ACCUM";

fn rules(set) {
    if set.options.roc { return; }
    for words in global::MACROS.values() { set.watch(words.words); }
    set.finish("blas-include", |source| define_macros(source));
    set.rewrite(global::GEMMS, |m| adapt_gemm(m.args.arguments));
    set.rewrite("cublasLtMatmulDescSetAttribute($desc, CUBLASLT_MATMUL_DESC_SCALE_TYPE, $value, $size)", |m| drop_scale_type(m));
    set.rewrite(global::HINTS.words.map(|hint| `cublasLtMatmulDescSetAttribute($desc, ${hint}, $value, $size)`), |m| drop_hint(m));
}

/// Any include may be the first that the compiler reads, so each gets all that the project needs.
private fn define_macros(source) {
    let lines = "";
    for name in global::MACROS.keys() {
        // With the value that `-D` gives, a second definition is no fault.
        if !source.file.project.using(global::MACROS[name].words).is_empty() { lines += `#define ${name} 1` + "\n"; }
    }
    if lines == "" { return; }
    for include in source.marked("blas-include") { include.directive.insert_before(lines); }
}

private fn adapt_gemm(args) {
    if args.len() < 19 || args[-2].len != 1 { return; }
    let type = args[-2];
    let compute = global::COMPUTE_TYPES.get(type.text.replaced("CUDA_", ""));
    if compute != () {
        type.replace("HIPBLAS_COMPUTE_" + compute);
    } else if type.kind == "identifier" && declares(type, "cudaDataType(_t)?") && !declares(type, "cublasComputeType_t") {
        let tests = "";
        for key in global::COMPUTE_TYPES.keys() {
            if global::COMPUTE_TYPES[key] != "32F" { tests += `${type} == HIP_${key} ? HIPBLAS_COMPUTE_${global::COMPUTE_TYPES[key]} : `; }
        }
        type.replace(tests + "HIPBLAS_COMPUTE_32F");
    }
}

/// Whether the file declares `name` with a type that matches the pattern `type`.
private fn declares(name, type) {
    let pattern = `\b${type}\s+${name.text.replaced("$", "[$]")}\b`;
    syntax::once(name, pattern, || text::regex(pattern).matches(name.source.span.text))
}

private fn drop_scale_type(m) {
    m.head().caution(
        "scale-type",
        "hipBLASLt cannot change the type of alpha and beta, so this call is dropped",
        "check that `hipblasLtMatmulDescCreate` was given the same type",
    );
    without_call(m)
}

private fn drop_hint(m) {
    m.head().note("dropped-hint", "hipBLASLt has no such way to tune a product, so this call is dropped", "");
    without_call(m)
}

private fn without_call(m) {
    m.desc.next.next.silence();
    refusals::without_call(m.head(), "HIPBLAS_STATUS_SUCCESS")
}
