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
