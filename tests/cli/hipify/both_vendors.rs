//! `--both-vendors` on sources: what goes into the header, and what a source must say itself.

use std::process::Command;

use crate::support::{Run, Sandbox, project};

const HEADER: &str = "p/hip_support/cuda_to_hip.h";
const AMD: &str = "#ifdef __HIP_PLATFORM_AMD__";
const SHUFFLE: &str = "__device__ int f(int x) { return __shfl_xor_sync(~0u, x, 1) + warpSize; }\n";

fn hipify(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    sandbox.rhoc(&[&["hipify", "--both-vendors"], arguments].concat())
}

/// The project `p` with these files, converted in place. A second run must find nothing to do.
#[track_caller]
fn converted_with(files: &[(&str, &str)], options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    hipify(&sandbox, &[&["p", "--inplace", "--no-backup"], options].concat()).exits(0);
    assert_eq!(hipify(&sandbox, &[&["p", "--diff"], options].concat()).exits(0).stdout, "");
    sandbox
}

#[track_caller]
fn converted(files: &[(&str, &str)]) -> Sandbox {
    converted_with(files, &[])
}

/// What becomes of a lone CUDA source.
#[track_caller]
fn source(text: &str) -> String {
    converted(&[("p/a.cu", text)]).read("p/a.cu")
}

/// The header's definitions, besides its guard.
fn macros(sandbox: &Sandbox) -> Vec<String> {
    let header = sandbox.read(HEADER);
    header
        .lines()
        .filter_map(|line| line.strip_prefix("#define "))
        .skip(1)
        .map(Into::into)
        .collect()
}

#[test]
fn names_and_includes_go_to_headers_and_the_source_stays() {
    let text = "#include <cublas_v2.h>\n#include <device_launch_parameters.h>\n\
        void f() { cudaFree(0); cublasDestroy(h); puts(\"cudaFree failed\"); }\n";
    let sandbox = converted(&[("p/a.cu", text)]);
    assert_eq!(sandbox.read("p/a.cu"), text);
    assert_eq!(macros(&sandbox), ["cudaFree hipFree", "cublasDestroy hipblasDestroy"]);
    let header = sandbox.read(HEADER);
    assert!(header.contains("// cuBLAS\n#define cublasDestroy"));
    assert!(header.contains("rhoc hipify . --both-vendors --inplace"));
    let blas = sandbox.read("p/hip_support/include/cublas_v2.h");
    assert!(blas.contains("\"../cuda_to_hip.h\"") && blas.contains("<hipblas/hipblas.h>"));
    assert!(sandbox.path("p/hip_support/include/device_launch_parameters.h").exists());
}

#[test]
fn the_header_follows_upstream_and_a_check_fails_while_it_is_stale() {
    let sandbox = converted(&[("p/a.cu", "#include <cub/cub.cuh>\nvoid f() { cudaFree(0); }\n")]);
    sandbox.write("p/a.cu", "void f() { cudaFree(0); cudaDeviceReset(); }\n");
    assert!(hipify(&sandbox, &["p", "--check"]).exits(1).stdout.contains(HEADER));
    sandbox.write("patch", hipify(&sandbox, &["p", "--diff"]).exits(0).stdout);
    sandbox.tool("git", &["apply", "patch"]);
    assert_eq!(macros(&sandbox), ["cudaDeviceReset hipDeviceReset", "cudaFree hipFree"]);
    assert!(!sandbox.path("p/hip_support/include/cub").exists());
    hipify(&sandbox, &["p", "--check"]).exits(0);

    sandbox.write(HEADER, sandbox.read(HEADER).replace("#endif\n", "#endif // mine\n"));
    hipify(&sandbox, &["p", "--check"]).exits(0);
    sandbox.write("p/b.cu", "cudaStream_t s;\n");
    hipify(&sandbox, &["p", "--check"]).exits(2).says("out of date, but it has edits");
}

#[test]
fn a_port_keeps_the_option_its_warps_and_only_the_headers_in_use() {
    let sandbox = Sandbox::with(&[("in/a.cu", SHUFFLE), ("in/b.cu", "#include <cub/cub.cuh>\n")]);
    hipify(&sandbox, &["in", "--out-dir", "p"]).exits(0);
    let first = sandbox.read(HEADER);
    assert!(first.contains("warp32::shfl_xor_sync"));
    sandbox.rhoc(&["hipify", "in", "--out-dir", "p"]).exits(2).says("made with --both-vendors");
    sandbox.write("in/b.cu", "");
    hipify(&sandbox, &["in", "--out-dir", "p"]).exits(0);
    assert_eq!(sandbox.read(HEADER), first);
    assert!(!sandbox.path("p/hip_support/include/cub").exists());
}

#[test]
fn a_run_on_part_of_a_tree_drops_nothing_that_the_rest_needs() {
    let files =
        [("p/a/a.cu", "cudaEvent_t e;\n"), ("p/b/b.cu", "cudaStream_t s;\n"), ("p/c/c.cu", "")];
    let sandbox = converted(&files);
    hipify(&sandbox, &["p", "--check", "--exclude", "b"]).exits(0);
    hipify(&sandbox, &["p/a", "--inplace"]).exits(2).says("a run must cover all of that");
    hipify(&sandbox, &["p/a/a.cu", "--inplace"]).exits(2).says("takes folders");

    hipify(&sandbox, &["p/a", "p/b", "--out-dir", "port"]).exits(0);
    hipify(&sandbox, &["p/a", "p/c", "--out-dir", "port"]).exits(0);
    assert!(sandbox.read("port/hip_support/cuda_to_hip.h").contains("#define cudaStream_t"));
    hipify(&sandbox, &["p/a", "--out-dir", "port"]).exits(2).says("is for other inputs");
}

#[test]
fn warps_keep_32_lanes_with_no_edit_even_beside_a_variable_of_that_name() {
    let own = "__device__ int g() { int warpSize = 4; return warpSize; }\n";
    let sandbox = converted(&[("p/a.cu", SHUFFLE), ("p/b.cu", own)]);
    assert_eq!([sandbox.read("p/a.cu"), sandbox.read("p/b.cu")], [SHUFFLE, own]);
    assert_eq!(macros(&sandbox), ["__shfl_xor_sync warp32::shfl_xor_sync", "warpSize warp32_size"]);
    assert_eq!(
        source("cudaDeviceProp p;\nint n = p.warpSize;\n"),
        format!("cudaDeviceProp p;\n{AMD}\nint n = 32;\n#else\nint n = p.warpSize;\n#endif\n")
    );
}

#[test]
fn a_program_for_64_lanes_opts_out_of_another_programs_macros() {
    let narrow = format!("{SHUFFLE}int main() {{}}\n");
    let wide = "#if __AMDGCN_WAVEFRONT_SIZE\n#endif\n__device__ int g() { return warpSize; }\nint main() {}\n";
    let sandbox = converted(&[("p/narrow/a.cu", &narrow), ("p/wide/b.cu", wide)]);
    assert_eq!(sandbox.read("p/narrow/a.cu"), narrow);
    let undefined = format!("{AMD}\n#undef warpSize\n#endif\n__device__");
    assert_eq!(sandbox.read("p/wide/b.cu"), wide.replace("__device__", &undefined));
}

#[test]
fn a_widened_test_is_no_sign_of_64_lanes() {
    let text = format!("#ifdef __CUDACC__\nint lane_bytes = 64;\n{SHUFFLE}#endif\n");
    assert!(macros(&converted(&[("p/a.cu", &text)])).contains(&"warpSize warp32_size".into()));
}

#[test]
fn a_type_that_also_names_a_variable_becomes_an_alias() {
    let sandbox =
        converted(&[("p/a.cu", "cudaError a;\n"), ("p/b.cu", "cudaError_t cudaError;\n")]);
    assert!(sandbox.read(HEADER).contains("typedef hipError_t cudaError;"));
    assert_eq!(sandbox.read("p/b.cu"), "cudaError_t cudaError;\n");
}

#[test]
fn a_call_becomes_a_macro_unless_another_use_disagrees() {
    let call = "void f() { cudaFuncSetCacheConfig(k, c); }\n";
    let sandbox = converted(&[("p/a.cu", call)]);
    assert_eq!(sandbox.read("p/a.cu"), call);
    let cast = "hipFuncSetCacheConfig(reinterpret_cast<const void*>(a1), a2)";
    assert_eq!(macros(&sandbox), [format!("cudaFuncSetCacheConfig(a1, a2) {cast}")]);

    let hint = "void f() { check(cudaProfilerStart()); cudaProfilerStart(); }\n";
    assert_eq!(source(hint), hint);

    // A macro would take these for three arguments. nvcc does not mind the cast.
    let sandbox = converted(&[("p/a.cu", call), ("p/b.cu", &call.replace("(k", "(k<1, 2>"))]);
    assert_eq!(macros(&sandbox), ["cudaFuncSetCacheConfig hipFuncSetCacheConfig"]);
    assert_eq!(sandbox.read("p/a.cu"), call.replace("(k", "(reinterpret_cast<const void*>(k)"));
}

#[test]
fn a_call_that_no_rule_adapts_gets_no_macro_made_for_another() {
    let call = "void f() { cudnnSetTensorNdDescriptor(d, t, 3, sizes, strides); }\n";
    let other = call.replace("sizes, strides", "SHAPE");
    let sandbox = converted(&[("p/a.cu", call), ("p/b.cu", &other)]);
    assert_eq!(sandbox.read("p/a.cu"), call);
    let undefined = format!("{AMD}\n#undef cudnnSetTensorNdDescriptor\n#endif\n{other}");
    assert_eq!(sandbox.read("p/b.cu"), undefined);
}

#[test]
fn the_macro_of_a_call_that_loses_a_constant_takes_no_other() {
    let limit = "void f() { cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 9); }\n";
    let own = "void g() { acme(x, 0); }\n";
    let rules = r#"fn rules(set) { set.rewrite("acme($x, 0)", "acme_hip($x)"); }"#;
    let files = [("p/a.cu", limit), ("p/b.cu", own), ("r.rhai", rules)];
    let sandbox = converted_with(&files, &["--rules", "r.rhai"]);
    assert_eq!([sandbox.read("p/a.cu"), sandbox.read("p/b.cu")], [limit, own]);

    sandbox
        .write("hip/hip_runtime.h", "enum { hipSuccess, cudaLimitStackSize }; int acme_hip(int);");
    for (call, compiles) in [
        ("cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1)", true),
        ("CHECK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1))", true),
        ("cudaDeviceSetLimit(cudaLimitStackSize, 1)", false),
        ("cudaDeviceSetLimit(cudaLimitPrintfFifoSize + 1, 1)", false),
        ("cudaDeviceSetLimit(x, 1)", false),
        ("acme(x, 0)", true),
        ("acme(x, 1)", false),
    ] {
        sandbox
            .write("later.c", format!("#define CHECK(x) !(x)\nint f(int x) {{ return {call}; }}"));
        let arguments = ["-fsyntax-only", "-I.", "-include", HEADER, "later.c"];
        let cc =
            Command::new("cc").args(arguments).current_dir(sandbox.path(".")).output().unwrap();
        assert_eq!(cc.status.success(), compiles, "{call}");
    }
}

#[test]
fn ptx_is_never_a_macro_and_takes_in_its_whole_definition() {
    let nvidia = "#define LANE(r) \\\n  asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(r))\n";
    let sandbox = converted(&[("p/a.cu", nvidia), ("p/b.cu", "void f() { asm(\"trap;\"); }\n")]);
    let text = sandbox.read("p/a.cu");
    assert!(
        text.starts_with(&format!("{AMD} // uses hip_support/warp_lanes.h\n#define LANE(r) \\\n"))
    );
    assert!(text.ends_with(&format!("#else\n{nvidia}#endif\n")));
    assert!(sandbox.read(HEADER).contains("#include \"warp_lanes.h\""));
    assert!(macros(&sandbox).is_empty());
}

#[test]
fn a_condition_keeps_its_test_and_gains_one_for_amd() {
    let cases = [
        ("#ifdef __CUDACC__", "#if defined(__CUDACC__) || defined(__HIPCC__)"),
        (
            "#ifndef __CUDA_ARCH__",
            "#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)",
        ),
        ("#if A && defined(__NVCC__)", "#if A && (defined(__NVCC__) || defined(__HIPCC__))"),
        ("#if CUDA_VERSION >= 12000", "#if CUDA_VERSION >= 12000 || defined(__HIP_PLATFORM_AMD__)"),
        ("#if CUDART_VERSION < 9000", "#if CUDART_VERSION < 9000 && HIP_VERSION < 9000"),
        ("#ifdef __CUDA_BF16_TYPES_EXIST__", "#ifdef __CUDA_BF16_TYPES_EXIST__"),
    ];
    for (before, after) in cases {
        assert_eq!(
            source(&format!("{before}\nint x;\n#endif\n")),
            format!("{after}\nint x;\n#endif\n")
        );
    }
}

#[test]
fn a_branch_that_amd_does_not_take_stays_and_adds_nothing() {
    let text = "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 300\n\
        __device__ void f() { asm(\"trap;\"); cudaFree(0); }\n#endif\ncudaStream_t s;\n";
    let sandbox = converted(&[("p/a.cu", text)]);
    assert_eq!(sandbox.read("p/a.cu"), text);
    assert_eq!(macros(&sandbox), ["cudaStream_t hipStream_t"]);
}

#[test]
fn an_edit_that_a_declaration_elsewhere_causes_is_made_once() {
    let text = source("void f(CUdeviceptr p) {\n  cuMemFree(p + 4);\n}\n");
    assert_eq!(text.matches(AMD).count(), 1);
}

#[test]
fn both_sides_keep_the_bytes_and_line_ends_of_the_source() {
    let sandbox = Sandbox::new();
    sandbox.write("p/a.cu", b"\xef\xbb\xbfint v = CUDA_VERSION; /* \xe9\r\n */");
    hipify(&sandbox, &["p", "--inplace"]).exits(0);
    let expected =
        b"\xef\xbb\xbf#ifdef __HIP_PLATFORM_AMD__\r\nint v = HIP_VERSION; /* \xe9\r\n */\r\n\
        #else\r\nint v = CUDA_VERSION; /* \xe9\r\n */\r\n#endif\r\n";
    assert_eq!(std::fs::read(sandbox.path("p/a.cu")).unwrap(), expected);
}

#[test]
fn a_program_that_is_hip_already_stays() {
    let hip = format!("#include <hip/hip_runtime.h>\n{SHUFFLE}");
    let sandbox = converted(&[("p/cuda/a.cu", SHUFFLE), ("p/hip/a.cu", &hip)]);
    assert_eq!(sandbox.read("p/hip/a.cu"), hip);
}

#[test]
fn a_teams_name_is_a_macro_only_where_the_header_comes_first() {
    let files =
        [("r.tsv", "log_it\tlog_hip\n"), ("p/a.cu", "log_it();\n"), ("p/b.c", "log_it();\n")];
    let sandbox = converted_with(&files, &["--rules", "r.tsv"]);
    assert_eq!(macros(&sandbox), ["log_it log_hip"]);
    assert_eq!(sandbox.read("p/a.cu"), "log_it();\n");
    assert_eq!(sandbox.read("p/b.c"), format!("{AMD}\nlog_hip();\n#else\nlog_it();\n#endif\n"));
}

#[test]
fn a_teams_rule_that_cannot_serve_both_is_an_error() {
    let rules = r##"fn rules(set) { set.rewrite("OPEN", "\n#if X\n"); }"##;
    let sandbox = Sandbox::with(&[("r.rhai", rules), ("p/a.cu", "int a; OPEN int b;\n")]);
    let run = hipify(&sandbox, &["p", "--inplace", "--rules", "r.rhai"]);
    run.exits(2).says("error[one-vendor]").says("r.rhai:1").says("p/a.cu:1:8");
    assert_eq!(sandbox.read("p/a.cu"), "int a; OPEN int b;\n");
}

#[test]
fn a_pytorch_extension_gets_only_what_pytorchs_hipify_does_not_do() {
    let binding = "#include <ATen/cuda/CUDAContext.h>\n#ifdef USE_CUDA\ncudaStream_t s;\n#endif\n";
    let kernel = "__device__ int f(int x) { return __shfl_sync(~0u, x, 0); }\n";
    let setup = "from torch.utils.cpp_extension import CUDAExtension\n";
    let sandbox = converted(&[("p/setup.py", setup), ("p/a.cpp", binding), ("p/k.cu", kernel)]);
    assert_eq!(sandbox.read("p/a.cpp"), binding);
    let amd = kernel.replace("__shfl", "warp32::shfl");
    assert_eq!(
        sandbox.read("p/k.cu"),
        format!(
            "{AMD}\n{AMD}\n#include \"hip_support/warp_shuffle.h\"\n#endif\n{amd}#else\n{kernel}#endif\n"
        )
    );
    assert!(sandbox.path("p/hip_support/warp_shuffle.h").exists());
    assert!(!sandbox.path(HEADER).exists());
}

#[test]
fn an_extension_writes_twice_the_includes_that_pytorch_does_not_know() {
    let known = "#include <ATen/cuda/CUDAContext.h>\n#include <cuda_fp16.h>\n";
    let (other, dropped) = ("#include <cuda_bf16.h>\n", "#include <device_launch_parameters.h>\n");
    assert_eq!(
        source(&format!("{other}{known}{dropped}")),
        format!(
            "{AMD}\n#include <hip/hip_bf16.h>\n#else\n{other}#endif\n{known}\
            #ifndef __HIP_PLATFORM_AMD__\n{dropped}#endif\n"
        )
    );
}

/// What the switch gives the compiler of device code.
const SWITCH: [&str; 5] =
    ["-D__HIP_PLATFORM_AMD__", "-I", "p/hip_support/include", "-include", HEADER];

/// A folder of `tests/cases` as the project `p`, and the CUDA sources at its top.
fn converted_cases(folder: &str, options: &[&str]) -> (Sandbox, Vec<String>) {
    let (sandbox, cases) = (Sandbox::new(), project("tests/cases").join(folder));
    hipify(&sandbox, &[&[cases.to_str().unwrap(), "--out-dir", "p"], options].concat()).exits(0);
    let names = std::fs::read_dir(cases).unwrap().map(|entry| entry.unwrap().file_name());
    let paths = names.map(|name| format!("p/{}", name.display()));
    (sandbox, paths.filter(|path| path.ends_with(".cu")).collect())
}

#[test]
#[ignore = "needs ROCm"]
fn the_amd_side_of_the_answers_compiles() {
    let (sandbox, sources) = converted_cases("answers", &[]);
    assert!(!sources.is_empty());
    for source in sources {
        let flags = ["-fsyntax-only", "--offload-arch=gfx942", "--cuda-device-only", &source];
        sandbox.rocm("hipcc", &[&SWITCH[..], &flags].concat());
    }
}

#[test]
#[ignore = "needs g++ 12"]
fn the_amd_side_gives_cudas_answers_on_a_model_of_64_lanes() {
    let text = |name| std::fs::read_to_string(project("tests/cases/answers").join(name)).unwrap();
    let model = project("tests/cases/wavefront");
    for name in ["01_warp_sum.cu", "03_votes.cu", "04_warp_size.cu"] {
        let options = ["--hip-kernel-execution-syntax"];
        let sandbox = converted_with(&[("p/a.cu", &text(name))], &options);
        let flags =
            "-w -O0 -fsanitize-coverage=trace-pc -DWAVEFRONT=64 -o modelled -x c++ p/a.cu -I";
        let flags: Vec<_> = flags.split(' ').chain([model.to_str().unwrap()]).collect();
        sandbox.tool("g++", &[&SWITCH[..], &flags].concat());
        Run::of(&mut sandbox.program(sandbox.path("modelled"), &[]), b"").exits(0);
    }
}

#[test]
#[ignore = "needs ROCm"]
fn the_macros_spare_rocms_headers_and_host_compilers() {
    let warps =
        "__device__ int g(int x) { return __shfl(x, 0) + __ballot(x) + __any(x) - __popc(x); }\n";
    let plain = format!("{SHUFFLE}{warps}");
    let libraries = "#include <cub/cub.cuh>\n#include <thrust/sort.h>\n#include <cuda_bf16.h>\n\
        #include <cooperative_groups.h>\ncub::WarpReduce<int>::TempStorage *space;\n";
    let host = "#include <cublas_v2.h>\n#include <curand.h>\n\
        int f(int warpSize) { cublasHandle_t h; return cublasCreate(&h) + cudaFree(0) + warpSize; }\n";
    let sandbox = converted(&[
        ("p/plain.cu", &plain),
        ("p/libraries.cu", &format!("{libraries}{plain}")),
        ("p/host.c", host),
    ]);
    let flags = ["-fsyntax-only", "--offload-arch=gfx942", "p/libraries.cu"];
    sandbox.rocm("hipcc", &[&SWITCH[..], &flags].concat());
    sandbox.check_with_hip7(&[&SWITCH[..], &["p/plain.cu"]].concat());
    for language in ["c", "c++"] {
        sandbox
            .rocm("gcc", &[&SWITCH[..3], &["-fsyntax-only", "-x", language, "p/host.c"]].concat());
    }
}
