//! Converted projects, built with no edit by the tests' ROCm.

use crate::support::{Sandbox, project};

/// Converts and builds the project in `folder`, and returns the kernels that `program` holds.
fn build(folder: &str, program: &str) -> String {
    let sandbox = Sandbox::new();
    let folder = project(folder);
    sandbox
        .rhoc(&["hipify", folder.to_str().unwrap(), "--out-dir", "hip", "--gpu", "gfx90a"])
        .exits(0);
    sandbox.rhoc(&["hipify", "hip", "--check", "--gpu", "gfx90a"]).exits(0);
    sandbox.rocm("cmake", &["-S", "hip", "-B", "build"]);
    sandbox.rocm("cmake", &["--build", "build"]);
    let kernels = ["kernels", program, "--columns", "target,demangled", "--format", "tsv"];
    sandbox.rhoc(&kernels).exits(0).stdout
}

#[test]
#[ignore = "needs ROCm"]
fn the_example_builds() {
    assert!(build("examples/saxpy", "build/saxpy").contains("gfx90a\tvoid saxpy<float>("));
}

#[test]
#[ignore = "needs ROCm"]
fn globbed_separable_code_in_a_static_library_builds() {
    assert!(build("tests/fixtures/cmake/layers", "build/app/app").contains("gfx90a\tfill(int*)"));
}

#[test]
#[ignore = "needs ROCm"]
fn a_find_module_project_builds() {
    assert!(build("tests/fixtures/cmake/macros", "build/app").contains("gfx90a\tclear(int*)"));
}

#[test]
#[ignore = "needs ROCm"]
fn math_flags_among_a_targets_options_reach_host_code_alone() {
    let top = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\n\
        set(fast -ffast-math -ffinite-math-only)\nadd_compile_options(${fast})\n\
        add_library(options INTERFACE)\n\
        target_compile_options(options INTERFACE $<$<BOOL:1>:-Ofast>)\nadd_subdirectory(sub)\n";
    let sub = "add_library(k k.cu host.cpp)\ntarget_link_libraries(k options)\n\
        target_compile_options(k PRIVATE -ffast-math)\n";
    let source = "#if defined(__FAST_MATH__) == defined(__HIP_DEVICE_COMPILE__)\n#error\n#endif\n";
    let sandbox = Sandbox::with(&[
        ("in/CMakeLists.txt", top),
        ("in/sub/CMakeLists.txt", sub),
        ("in/sub/k.cu", source),
        ("in/sub/host.cpp", source),
    ]);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "hip", "--gpu", "gfx90a"]).exits(0);
    sandbox.rocm("cmake", &["-S", "hip", "-B", "build"]);
    sandbox.rocm("cmake", &["--build", "build"]);
}
