//! Programs that nvcc accepts, and that clang or ROCm 6.4 would not as they are.

use crate::support::Sandbox;

/// A sandbox in which the `files`, named `in/…`, have been converted to `out`, for good.
fn port(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    let run = sandbox.rhoc(&["hipify", "in", "--out-dir", "out", "--gpu", "gfx90a"]).exits(0);
    assert!(!run.stderr.contains("warning[cuda-arch]"), "{}", run.stderr);
    sandbox.rhoc(&["hipify", "out", "--check", "--gpu", "gfx90a"]).exits(0);
    sandbox
}

const MAKEFILE: (&str, &str) = ("in/Makefile", "all:\n\tnvcc a.cu -o by_make\n");

const DEPENDENT_LAUNCH: &str = "__global__ void fill(long *out, long n) {
  cudaGridDependencySynchronize();
  *out = n;
  cudaTriggerProgrammaticLaunchCompletion();
}
cudaError_t start(long *out, void **packed) {
  cudaLaunchAttribute early[1];
  early[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early[0].val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {dim3(2), dim3(64), 0, 0, early, 1};
  if (packed) return cudaLaunchKernelExC(&config, (void *)fill, packed);
  return cudaLaunchKernelEx(&config, fill, out, 7);
}
";

#[test]
#[ignore = "needs ROCm"]
fn a_dependent_launch_compiles_with_both_releases() {
    let sandbox = port(&[("in/a.cu", DEPENDENT_LAUNCH)]);
    sandbox.rocm("hipcc", &["--offload-arch=gfx90a", "-fsyntax-only", "out/a.cu"]);
    sandbox.check_with_hip7(&["out/a.cu"]);
}

#[test]
fn files_that_share_a_launch_configuration_agree_on_its_type() {
    let sandbox = port(&[
        ("in/shared.h", "void start(cudaLaunchConfig_t *);\n"),
        ("in/plain.cu", "#include \"shared.h\"\ncudaLaunchConfig_t a;\n"),
        ("in/wide.cu", "#include \"shared.h\"\nint id = cudaLaunchAttributeClusterDimension;\n"),
        ("in/apart.cu", "cudaLaunchConfig_t a;\n"),
    ]);
    assert!(sandbox.read("out/shared.h").contains("start(hipLaunchConfig_t *)"));
    assert!(sandbox.read("out/plain.cu").contains("hipLaunchConfig_t a;"));
    assert!(sandbox.read("out/apart.cu").contains("hip_support::LaunchConfig a;"));
}

#[test]
#[ignore = "needs ROCm"]
fn a_device_function_may_call_the_host_where_only_the_host_reads_it() {
    let source = "#include <cstdlib>\n#ifdef __CUDA_ARCH__\n#define FAIL __builtin_trap()\n\
        #else\n#define FAIL exit(1)\n#endif\n\
        #ifdef __CUDA_ARCH__\n#define SIDE __device__\n#else\n#define SIDE\n#endif\n\
        __device__ void stop() { FAIL; }\nSIDE void check(int x) { if (x) FAIL; }\n\
        __global__ void k(int x) { check(x); }\nint main() { k<<<1, 1>>>(0); }\n";
    let lists = "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nadd_executable(app a.cu)\n";
    let sandbox = port(&[("in/a.cu", source), ("in/CMakeLists.txt", lists), MAKEFILE]);
    sandbox.rocm("make", &["-C", "out"]);
    sandbox.rocm("cmake", &["-S", "out", "-B", "build"]);
    sandbox.rocm("cmake", &["--build", "build"]);
    for program in ["out/by_make", "build/app"] {
        assert!(sandbox.rhoc(&["kernels", program]).exits(0).stdout.contains("k(int)"));
    }
}

#[test]
fn a_header_of_definitions_gets_the_keyword_template() {
    let definitions = "template <class T, template <class> class Kind, int N>\n\
        __global__ void k(Kind<T> *box) { box->get<N>(); }\n\
        template <class T> template <int N> int Box<T>::twice(Box<T> &b) { return b.get<N>(); }\n";
    let sandbox = port(&[
        ("in/box.h", "template <class T> struct Box { template <int N> int get(); };\n"),
        ("in/box.inc.h", definitions),
        ("in/a.cu", "#include \"box.h\"\n#include \"box.inc.h\"\n"),
    ]);
    assert!(sandbox.read("out/box.inc.h").ends_with(&definitions.replace("get<", "template get<")));
}

#[test]
#[ignore = "needs ROCm"]
fn find_modules_macros_pass_on_the_flags_that_clang_has_and_link_openmp() {
    let lists = "cmake_minimum_required(VERSION 3.10)\nproject(p CXX)\nfind_package(CUDA REQUIRED)\n\
        set(CMAKE_CXX_FLAGS [[-fopenmp -DFORM='\"%d, done\"' -fno-tree-loop-distribute-patterns]])\n\
        cuda_add_executable(app a.cu)\n";
    let source = "#include <cstdio>\n#include <omp.h>\nint main() {\n  int total = 0;\n\
        #pragma omp parallel num_threads(4) reduction(+ : total)\n\
        total += omp_get_thread_num();\n  printf(FORM, total);\n}\n";
    let sandbox = port(&[("in/a.cu", source), ("in/CMakeLists.txt", lists)]);
    sandbox.rocm("cmake", &["-S", "out", "-B", "build"]);
    sandbox.rocm("cmake", &["--build", "build"]);
    assert_eq!(sandbox.rocm("build/app", &[]).stdout, "6, done");
}

#[test]
fn an_extension_for_both_vendors_keeps_the_support_headers_that_an_include_asks_for() {
    let kernel = "#include <cuda_runtime.h>\n#include <cooperative_groups/reduce.h>\n\
        namespace cg = cooperative_groups;\n\
        __device__ int f(cg::thread_block_tile<32> t) { return cg::reduce(t, 1, cg::plus<int>()); }\n";
    let setup = "from torch.utils.cpp_extension import CUDAExtension\n";
    let sandbox = Sandbox::with(&[("p/setup.py", setup), ("p/k.cu", kernel)]);
    sandbox.rhoc(&["hipify", "p", "--both-vendors", "--inplace"]).exits(0);
    assert!(sandbox.read("p/k.cu").contains("#include \"hip_support/groups_reduce.h\""));
    sandbox.rhoc(&["hipify", "p", "--both-vendors", "--check"]).exits(0);
}

#[test]
#[ignore = "needs ROCm"]
fn a_read_from_a_surface_may_return_its_value() {
    let text = "__global__ void copy(cudaSurfaceObject_t from, float4 *to) {
          to[0].x = surf1Dread<float>(from, 4);
          to[1] = surf2Dread<float4>(from, 16, 1, cudaBoundaryModeZero);
          surf3Dread<float4>(to + 2, from, 16, 1, 2);
        }";
    port(&[("in/a.cu", text)]).rocm("hipcc", &["--offload-arch=gfx1100", "-c", "out/a.cu"]);
}

#[test]
#[ignore = "needs ROCm"]
fn a_macro_may_have_the_name_of_its_instruction() {
    let text = r#"#define add_cc(d, a, b) asm("add.cc.u32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b))
        #define mad(d, a, b) asm("mad.hi.cc.u32 %0, %1, %1, %2;" : "=r"(d) : "r"(a), "r"(b))
        __global__ void k(unsigned *p) { add_cc(p[0], p[1], p[2]); mad(p[3], p[4], p[5]); }"#;
    port(&[("in/a.cu", text)]).rocm("hipcc", &["--offload-arch=gfx942", "-c", "out/a.cu"]);
}

#[test]
fn a_header_gets_the_c_header_that_only_nvcc_gave_it() {
    let clear = "inline void clear(char *p) { memset(p, 0, 4); }\n";
    let sandbox = port(&[
        ("in/a.cu", "#include \"a.h\"\n"),
        ("in/a.h", clear),
        ("in/b.cu", "#include <cstring>\n#include \"b.h\"\n"),
        ("in/b.h", clear),
    ]);
    assert_eq!(sandbox.read("out/a.h"), format!("#include <string.h>\n{clear}"));
    assert_eq!(sandbox.read("out/b.h"), clear);
}

#[test]
#[ignore = "needs ROCm"]
fn a_static_device_variable_links_with_separable_compilation() {
    let text = "static __constant__ int step;
        __global__ void add(int *p) { *p += step; }
        int main() { int one = 1; return cudaMemcpyToSymbol(step, &one, sizeof one); }";
    let makefile = "a: a.cu\n\tnvcc -rdc=true a.cu -o a\n";
    port(&[("in/a.cu", text), ("in/Makefile", makefile)]).rocm("make", &["-C", "out"]);
}
