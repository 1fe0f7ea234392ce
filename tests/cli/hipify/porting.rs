//! What it takes for converted code to compile, and the findings where it would be wrong.

use super::cases::{TO_RUNTIME, check};
use super::{RUNTIME, convert, findings};

/// Checks the conversion of each line of code, in a file that has the runtime include.
#[track_caller]
fn check_lines(options: &[&str], pairs: &[(&str, &str)]) {
    for (cuda, hip) in pairs {
        assert_eq!(
            convert("a.cu", format!("{RUNTIME}{cuda}\n"), options).stdout,
            format!("{RUNTIME}{hip}\n")
        );
    }
}

/// The codes of the findings on `text`.
fn codes(text: &str) -> String {
    findings(&convert("a.cu", text, &[]))
        .iter()
        .map(|(_, code)| *code)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn library_headers_get_todays_paths() {
    let changes = [
        ("cuda_bf16.h", "hip/hip_bf16.h"),
        ("cublas_v2.h", "hipblas/hipblas.h"),
        ("cublasLt.h", "hipblaslt/hipblaslt.h"),
        ("cusparse.h", "hipsparse/hipsparse.h"),
        ("cusolverDn.h", "hipsolver/hipsolver.h"),
        ("cub/block/block_reduce.cuh", "hipcub/block/block_reduce.hpp"),
        ("nccl.h", "rccl/rccl.h"),
        ("nvtx3/nvToolsExt.h", "roctracer/roctx.h"),
        ("nv_bfloat16 a; __nv_bfloat16", "__hip_bfloat16 a; __hip_bfloat16"),
        ("nvtxRange", "roctxRange"),
    ];
    check("04_header_paths", &[], &changes, &[(7, "unsupported-header")]);
    check("25_rule_order", &[], &[("curand.h", "hiprand/hiprand.h"), ("CUDART_CB ", "")], &[]);
}

#[test]
fn roc_chooses_the_roc_libraries_and_cudnn_always_goes_to_miopen() {
    let cuda = "#include <cublas_v2.h>\ncublasSgemm cudnnCreate cudaFree";
    check_lines(
        &["--roc"],
        &[(cuda, "#include <rocblas/rocblas.h>\nrocblas_sgemm miopenCreate hipFree")],
    );
    check_lines(&[], &[(cuda, "#include <hipblas/hipblas.h>\nhipblasSgemm miopenCreate hipFree")]);
}

#[test]
fn a_string_that_names_a_library_of_nvidias_gets_a_finding() {
    let names = r"libcuda.so.1 /usr/lib/libcudart.so.%d libcublasLt.so libnvrtc.so.12 libnvidia-ml.so.1
                  libnccl.so nvcuda.dll NVCUDA.DLL nvcuda cudart64_110.dll bin\\nvrtc64_120_0.dll";
    for name in names.split_whitespace() {
        assert_eq!(codes(&format!("const char *name = \"{name}\";")), "dynamic-library", "{name}");
    }
    for other in ["libcurl.so", "libcuda_utils.so", "mycuda.dll", "no libcuda.so here", "uint64_t"]
    {
        assert_eq!(codes(&format!("const char *name = \"{other}\";")), "", "{other}");
    }
}

#[test]
fn whole_arguments_are_wrapped() {
    let changes = [
        TO_RUNTIME,
        (
            "cudaFuncSetAttribute(tile<float, 8>",
            "hipFuncSetAttribute(reinterpret_cast<const void*>(tile<float, 8>)",
        ),
        ("cudaMemcpyToSymbol(lut<float, 4>", "hipMemcpyToSymbol(HIP_SYMBOL((lut<float, 4>))"),
        ("cudaFunc", "hipFunc"),
    ];
    check("10_arg_casts", &[], &changes, &[]);
    check_lines(
        &[],
        &[
            (
                "cudaMemcpyFromSymbol(&h, table[0], 4);",
                "hipMemcpyFromSymbol(&h, HIP_SYMBOL(table[0]), 4);",
            ),
            ("int cudaMemcpyToSymbol(void *symbol);", "int hipMemcpyToSymbol(void *symbol);"),
            (
                "cuOccupancyMaxPotentialBlockSize(a, b, f, NULL, 0, 0);",
                "hipModuleOccupancyMaxPotentialBlockSize(a, b, f, 0, 0);",
            ),
            (
                "x = umin(a, 1);",
                "x = ::min(static_cast<unsigned int>(a), static_cast<unsigned int>(1));",
            ),
            ("int umin(int, int); x = umin(a, 1);", "int umin(int, int); x = umin(a, 1);"),
        ],
    );
}

#[test]
fn cache_hints_become_plain_accesses_and_a_projects_own_intrinsic_stays() {
    check_lines(&[], &[("__stcs(a + 1, __ldcs(&b[i]));", "(*(a + 1) = ((*(&b[i]))));")]);
    assert_eq!(codes("__stcg(a, b);"), "unsupported-name");
    assert_eq!(codes("int __vsub4(int a, int b); int c = __vsub4(1, 2);"), "");
}

#[test]
fn overloads_are_chosen_by_argument_count() {
    let changes = [
        ("cudaEventCreate", "hipEventCreateWithFlags"),
        ("cudaGraphInstantiate", "hipGraphInstantiateWithFlags"),
        TO_RUNTIME,
        ("cuda", "hip"),
    ];
    check("11_overloads", &[], &changes, &[]);
    check_lines(&[], &[("cudaEventCreate(&e[f(1, 2)]);", "hipEventCreate(&e[f(1, 2)]);")]);
}

#[test]
fn code_for_32_lanes_gets_findings_and_no_rewrite() {
    let expected = [
        (5, "warp-mask"),
        (6, "warp-ballot"),
        (6, "warp-mask"),
        (7, "warp-lane"),
        (7, "warp-lane"),
    ];
    check("12_warp_mask", &[], &[TO_RUNTIME], &expected);
    assert_eq!(codes("#define WARP_SIZE 32\nint lane = tid % 32;"), "warp-size warp-lane");
    let sound = "int row = threadIdx.x / 32, word = bit >> 5;\n// __shfl_sync(0xffffffff, v, 0)";
    assert_eq!(codes(sound), "");
    assert_eq!(codes("unsigned long long all = __ballot_sync(~0ull, 1);"), "");
}

#[test]
fn ptx_gets_a_finding_and_other_assembly_does_not() {
    check("13_inline_ptx", &[], &[TO_RUNTIME], &[(2, "inline-ptx")]);
    assert_eq!(
        codes(r#"asm volatile("pause"); asm("v_add_f32 %0, %1, %1" : "=v"(a) : "v"(b));"#),
        ""
    );
}

#[test]
fn numeric_tests_of_the_architecture_and_version_get_findings() {
    let changes = [
        TO_RUNTIME,
        ("ifdef __CUDA_ARCH__", "ifdef __HIP_DEVICE_COMPILE__"),
        ("__NVCC__", "__HIPCC__"),
    ];
    check("14_arch_guards", &[], &changes, &[(10, "cuda-arch"), (14, "cuda-version")]);
    let polyfill = "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600\n#endif";
    check_lines(
        &[],
        &[
            (polyfill, polyfill),
            ("#if (__CUDA_ARCH__ > 0)\n#endif", "#if (__HIP_DEVICE_COMPILE__ > 0)\n#endif"),
            ("#if CUDART_VERSION >= 5000\n#endif", "#if HIP_VERSION >= 5000\n#endif"),
        ],
    );
}

#[test]
fn header_guards_that_code_tests_are_mapped() {
    let changes =
        [TO_RUNTIME, ("__DRIVER_TYPES_H__", "HIP_INCLUDE_HIP_DRIVER_TYPES_H"), ("cuda", "hip")];
    check("15_guard_macros", &[], &changes, &[]);
}

#[test]
fn overloads_that_become_one_get_a_finding() {
    let changes =
        [("#include <cuda.h>\n", ""), TO_RUNTIME, ("cuda", "hip"), ("CUresult", "hipError_t")];
    check("16_many_to_one", &[], &changes, &[(4, "merged-types")]);
    assert_eq!(codes("void a(cudaError_t); void b(CUresult);"), "");
}

#[test]
fn namespaces_convert_as_whole_tokens() {
    check("17_cub_namespace", &[], &[("= cub", "= hipcub"), ("thrust::cuda", "thrust::hip")], &[]);
    check_lines(&[], &[("float cub = x * x * x;", "float cub = x * x * x;")]);
}

#[test]
fn the_start_of_a_pasted_name_converts() {
    check("18_token_paste", &[], &[TO_RUNTIME, ("cuda##", "hip##")], &[]);
    let own = "#define A(x) cur##x CUDA_##x cuda_##x\n#define B(cuda) cuda##Free";
    check_lines(
        &[],
        &[("#define S(x) CUBLAS_STATUS_##x", "#define S(x) HIPBLAS_STATUS_##x"), (own, own)],
    );
}

#[test]
fn a_variable_named_after_its_type_keeps_its_name() {
    check_lines(
        &[],
        &[(
            "cudaError_t cudaError = f(); g(cudaError);",
            "hipError_t cudaError = f(); g(cudaError);",
        )],
    );
}

#[test]
fn a_conditional_that_knows_of_hip_keeps_its_nvidia_side() {
    let dual = "#if defined(__CUDACC__)\nasm(\"trap;\"); cudaFree(p);\n#elif defined(__HIPCC__)\nabort();\n#endif";
    check_lines(&[], &[(dual, dual)]);
    assert_eq!(codes(dual), "both-vendors");
    assert_eq!(codes("#ifndef USE_ROCM\nasm(\"trap;\");\n#endif"), "");
}

#[test]
fn the_side_of_any_compiler_for_nvidia_stays() {
    for name in ["__NVCOMPILER_CUDA__", "_NVHPC_CUDA", "__CUDACC_RTC__", "__CUDA__", "__NVPTX__"] {
        let dual = format!(
            "#if defined(__NVCC__) || defined({name})\ncudaFree(p);\n#elif defined(__HIP__)\n#endif\n"
        );
        assert_eq!(convert("a.cpp", &dual, &[]).stdout, dual);
    }
}

#[test]
fn the_c_headers_that_nvcc_supplied_are_included() {
    let run = convert("a.cu", "#include <cstring>\nvoid f() { assert(strlen(s)); }\n", &[]);
    assert_eq!(
        run.stdout,
        "#include <assert.h>\n#include <cstring>\nvoid f() { assert(strlen(s)); }\n"
    );
}

#[test]
fn a_vector_operator_gives_way_to_hips_only_if_it_computes_the_same() {
    let same = "inline void operator+=(int2 &a, int2 b) { a.x += b.x; a.y += b.y; }";
    let guarded =
        format!("#ifndef __HIP_PLATFORM_AMD__ // HIP defines the same operator\n{same}\n#endif");
    check_lines(&[], &[(same, &guarded)]);
    let complex =
        "float2 operator*(float2 a, float2 b) { return make_float2(a.x * b.x - a.y * b.y, 0); }";
    check_lines(&[], &[(complex, complex)]);
    assert_eq!(codes(complex), "vector-operator");
    assert_eq!(codes("float2 operator*(float2 a, float b) { return a; }"), "");
}

#[test]
fn the_runtime_is_included_before_cooperative_groups() {
    let run = convert("a.cu", "#include <cooperative_groups.h>\n#include <cuda.h>\n", &[]);
    assert_eq!(run.stdout, format!("{RUNTIME}#include <hip/hip_cooperative_groups.h>\n"));
}

#[test]
fn a_header_that_redefines_a_cuda_name_gets_a_finding() {
    let text = "#define cudaMalloc tracked_malloc\n";
    let run = convert("a.h", text, &[]);
    assert_eq!((&*run.stdout, findings(&run)), (text, vec![(1, "own-definition")]));
}

#[test]
fn a_fallback_or_a_wrapper_with_an_api_name_converts_with_its_uses() {
    for text in [
        "#ifndef cudaStreamPerThread\n#define cudaStreamPerThread 0\n#endif",
        "#define cudaFree(p) check(cudaFree(p))",
    ] {
        check_lines(&[], &[(text, &text.replace("cuda", "hip"))]);
    }
}

#[test]
fn a_name_that_is_both_a_variable_and_a_type_converts_only_as_the_type() {
    check_lines(
        &[],
        &[(
            "auto cudaError = f(); void g(cudaError e);",
            "auto cudaError = f(); void g(hipError_t e);",
        )],
    );
}

#[test]
fn c_gets_a_c_cast() {
    let run = convert("a.c", "cudaHostGetDevicePointer(d, p, 0);", &[]);
    assert!(run.stdout.ends_with("hipHostGetDevicePointer((void**)(d), p, 0);"));
}

#[test]
fn a_pasted_name_that_breaks_the_pattern_gets_a_finding() {
    assert_eq!(
        codes("#define CALL(f) cuda##f()\nCALL(Free); CALL(MallocHost); CALL(Mine);"),
        "pasted-name pasted-name"
    );
}

#[test]
fn other_ways_of_assuming_32_lanes_get_findings() {
    assert_eq!(codes("for (o = 16; o; o /= 2) v += __shfl_down(v, o);"), "warp-lane");
    assert_eq!(
        codes("m = __ballot(1);\nunsigned d = ~__ballot(1);\nf((int)__ballot(1));"),
        "warp-ballot warp-ballot warp-ballot"
    );
    assert_eq!(codes("unsigned long long m = ~0ull; __shfl_sync(m, v, 0);"), "");
}

#[test]
fn the_register_hint_goes_unless_it_names_a_register() {
    let named = "register int r asm(\"r12\");";
    check_lines(&[], &[("for (register int i = 0;;)", "for (int i = 0;;)"), (named, named)]);
}

#[test]
fn a_version_test_is_read_whole() {
    for test in
        ["(CUDART_VERSION) >= 12040", "CUDA_VERSION >= 12 * 1000 + 40", "1 + CUDA_VERSION > 9000"]
    {
        let text = format!("#if {test}\n#endif");
        check_lines(&[], &[(&text, &text)]);
        assert_eq!(codes(&text), "cuda-version");
    }
    let text = "#if ((__CUDA_ARCH__)) >= 700\n#endif";
    check_lines(&[], &[(text, text)]);
    assert_eq!(codes(text), "cuda-arch");
    check_lines(
        &[],
        &[("#if (CUDA_VERSION) >= 9000\n#endif", "#if (HIP_VERSION) >= 9000\n#endif")],
    );
}

#[test]
fn a_name_that_the_project_supplies_is_not_adapted() {
    for own in [
        "#define cudaEventCreate acme_event\ncudaEventCreate(&e, 1);",
        "const int& umax(const int& a, const int& b);\nint c = umax(1, 2);",
        "vector<T> umin(T, T) {}\nint c = umin(1, 2);",
        "int c = util::umin(-1, 1);",
    ] {
        check_lines(&[], &[(own, own)]);
    }
    check_lines(&[], &[("x = 2 * ::__ldcs(p);", "x = 2 * (*(p));")]);
    assert_eq!(codes("#define cudaMalloc(p, n) chip_alloc(p, n)"), "");
}

#[test]
fn thirty_two_lanes_are_found_however_they_are_spelt() {
    let cases = [
        ("#define WARP_SIZE 32U", "warp-size"),
        ("#define WARP_SIZE (32)", "warp-size"),
        ("const int warp_size{32};", "warp-size"),
        ("const int warp_size = 32 * waves;", ""),
        ("for (o = 1; o < 32; o <<= 1) v += __shfl_xor(v, o);", "warp-lane"),
        ("for (o = 32 / 2; o; o /= 2) v += __shfl_xor(v, o);", "warp-lane"),
        ("n = static_cast<unsigned>(__ballot(v));", "warp-ballot"),
        ("unsigned b; b |= __ballot(v);", "warp-ballot"),
        ("unsigned *p; p[0] = __ballot(v);", "warp-ballot"),
        ("uint64_t b; uint64_t *p; b |= __ballot(v); p[0] = __ballot(v);", ""),
    ];
    for (text, expected) in cases {
        assert_eq!(codes(text), expected, "{text}");
    }
}

#[test]
fn a_test_of_the_gpu_or_the_version_at_run_time_is_flagged() {
    let cases = [
        ("cudaDeviceProp p; if (p.major >= 8) {}", "cuda-arch"),
        ("cudaDeviceProp p; print(p.major);", ""),
        ("Version p; if (p.major >= 8) {}", ""),
        ("cudaDeviceGetAttribute(&n, cudaDevAttrComputeCapabilityMajor, 0);", "cuda-arch"),
        ("cudaRuntimeGetVersion(&v); if (v < 11020) {}", "cuda-version"),
        ("cudaRuntimeGetVersion(&v); print(v);", ""),
    ];
    for (text, expected) in cases {
        assert_eq!(codes(text), expected, "{text}");
    }
    check_lines(&[], &[("cudaRuntimeGetVersion(&v); v / 2;", "hipRuntimeGetVersion(&v); v / 2;")]);
}
