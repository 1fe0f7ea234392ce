//! What a port needs where the host's compiler and linker take part.

use crate::support::Sandbox;

/// A sandbox in which the `files`, named `in/…`, have been converted to `out`, for good.
fn port(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out", "--gpu", "gfx90a"]).exits(0);
    sandbox.rhoc(&["hipify", "out", "--check", "--gpu", "gfx90a"]).exits(0);
    sandbox
}

fn build_with_cmake(sandbox: &Sandbox) {
    sandbox.rocm("cmake", &["-S", "out", "-B", "build"]);
    sandbox.rocm("cmake", &["--build", "build"]);
}

#[test]
fn templates_and_variants_of_sources_are_converted_and_their_products_are_not() {
    let converted = ["in/a.h.in", "in/a.cpp.Cuda", "in/a.h.cmake"];
    let copied = ["in/a.cu.o", "in/a.cu.orig", "in/make.inc.in", "in/gnu.cxx.cmake"];
    let files: Vec<_> =
        converted.iter().chain(&copied).map(|name| (*name, "f(cudaFree)")).collect();
    let sandbox = port(&files);
    let result = |name: &str| sandbox.read(&name.replace("in/", "out/"));
    assert!(converted.iter().all(|name| result(name).ends_with("f(hipFree)")));
    assert!(copied.iter().all(|name| result(name) == "f(cudaFree)"));
}

#[test]
fn a_variable_that_holds_a_host_compiler_gets_the_platform() {
    let makefile = "CPP = /usr/bin/g++\nall:\n\t$(CPP) $(wildcard *.cpp) -lcudart\n";
    let converted = port(&[("in/Makefile", makefile)]).read("out/Makefile");
    assert!(converted.contains("\t$(CPP) -D__HIP_PLATFORM_AMD__ $(wildcard *.cpp) -lamdhip64\n"));
}

#[test]
#[ignore = "needs ROCm"]
fn c_lays_out_vector_types_as_cuda_does() {
    // The alignments are those of the table of vector types in CUDA's programming guide.
    let header = "#include <vector_types.h>\n\
        struct ray { char kind; float4 origin; uint3 cell; short2 tile; };\n\
        struct __align__(32) wide { char c; };\n";
    let main = "#include <stddef.h>\n#include \"ray.h\"\n\
        _Static_assert(offsetof(struct ray, origin) == 16 && offsetof(struct ray, tile) == 44, \"\");\n\
        _Static_assert(_Alignof(short2) == 4 && _Alignof(int2) == 8 && _Alignof(uint3) == 4, \"\");\n\
        _Static_assert(sizeof(struct wide) == 32, \"\");\n\
        float4 zero(void) { return make_float4(0, 0, 0, 0); }\n";
    let sandbox = port(&[("in/ray.h", header), ("in/main.c", main)]);
    let flags = ["-D__HIP_PLATFORM_AMD__", "-fsyntax-only", "-Wall", "-Werror", "out/main.c"];
    sandbox.rocm("gcc", &flags);
}

const THREADS: [(&str, &str); 2] = [
    (
        "in/sum.cu",
        "#include <omp.h>\nint sum() {\n  int total = 0;\n\
         #pragma omp parallel num_threads(4) reduction(+ : total)\n\
         total += omp_get_thread_num();\n  return total;\n}\n",
    ),
    ("in/main.cpp", "#include <cstdio>\nint sum();\nint main() { printf(\"%d\", sum()); }\n"),
];

#[test]
#[ignore = "needs ROCm"]
fn openmp_threads_keep_their_numbers_whoever_links() {
    let makefile = "all:\n\tnvcc -Xcompiler -fopenmp -c sum.cu\n\
        \tnvcc sum.o main.cpp -l gomp -o by_nvcc\n\
        \tg++ main.cpp sum.o -fopenmp -lgomp -lcudart -o by_gcc\n";
    let lists = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\nfind_package(OpenMP)\n\
        add_executable(app main.cpp sum.cu)\ntarget_link_libraries(app OpenMP::OpenMP_CXX)\n\
        target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>)\n";
    let builds = [("in/Makefile", makefile), ("in/CMakeLists.txt", lists)];
    let sandbox = port(&[THREADS, builds].concat());
    sandbox.rocm("make", &["-C", "out"]);
    build_with_cmake(&sandbox);
    for program in ["out/by_nvcc", "out/by_gcc", "build/app"] {
        assert_eq!(sandbox.rocm(program, &[]).stdout, "6", "{program}");
    }
}

#[test]
#[ignore = "needs ROCm"]
fn find_modules_macros_take_assembled_flags_and_separable_code() {
    let setup = "find_package(CUDA 9 REQUIRED)\nset(CUDA_SEPARABLE_COMPILATION ON)\nset(year 11)\n\
        cuda_select_nvcc_arch_flags(arch Common)\nset(wrapper -Xcompiler)\n\
        list(APPEND CUDA_NVCC_FLAGS ${arch} -std=c++${year} ${wrapper} -DWRAPPED)\n\
        if(CUDA_VERSION VERSION_LESS 10)\n  message(FATAL_ERROR old)\nendif()\n";
    let lists = "cmake_minimum_required(VERSION 3.10)\nproject(p CXX)\ninclude(gpu.cmake)\n\
        cuda_add_library(kernels STATIC twice.cu fill.cu)\n\
        add_executable(app main.cpp)\ntarget_link_libraries(app kernels ${CUDA_LIBRARIES})\n";
    let fill = "static_assert(WRAPPED && __cplusplus >= 201703, \"\");\n__device__ int twice(int);\n\
        __global__ void fill(int *p) { *p = twice(1); }\nvoid launch() { fill<<<1, 1>>>(0); }\n";
    let sandbox = port(&[
        ("in/gpu.cmake", setup),
        ("in/CMakeLists.txt", lists),
        ("in/twice.cu", "__device__ int twice(int x) { return 2 * x; }\n"),
        ("in/fill.cu", fill),
        ("in/main.cpp", "void launch();\nint main() { launch(); }\n"),
    ]);
    build_with_cmake(&sandbox);
    let kernels = ["kernels", "build/app", "--columns", "target,demangled", "--format", "tsv"];
    assert!(sandbox.rhoc(&kernels).exits(0).stdout.contains("gfx90a\tfill(int*)"));
}

#[test]
#[ignore = "needs ROCm"]
fn device_code_does_not_inherit_an_old_standard_from_the_host() {
    let lists = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\n\
        set(CMAKE_CXX_STANDARD 11)\nadd_library(a a.cu)\n";
    let check = "static_assert(__cplusplus >= 201703, \"\");\n";
    build_with_cmake(&port(&[("in/CMakeLists.txt", lists), ("in/a.cu", check)]));
}
