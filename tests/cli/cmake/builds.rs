//! Converted projects, built with no edit by the tests' ROCm.

use crate::support::{Sandbox, project};

/// Converts and builds the project in `folder`, and returns the kernels that `program` holds.
fn build(folder: &str, options: &[&str], program: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.rhoc(&["hipify", project(folder).to_str().unwrap(), "--out-dir", "hip"]).exits(0);
    sandbox.rhoc(&["hipify", "hip", "--check"]).exits(0);
    sandbox.rocm("cmake", &[&["-S", "hip", "-B", "build"], options].concat());
    sandbox.rocm("cmake", &["--build", "build"]);
    let kernels = ["kernels", program, "--columns", "target,demangled", "--format", "tsv"];
    sandbox.rhoc(&kernels).exits(0).stdout
}

const GPU: &[&str] = &["-DCMAKE_HIP_ARCHITECTURES=gfx90a"];

#[test]
#[ignore = "needs ROCm"]
fn the_example_builds() {
    assert!(build("examples/saxpy", GPU, "build/saxpy").contains("gfx90a\tvoid saxpy<float>("));
}

#[test]
#[ignore = "needs ROCm"]
fn globbed_separable_code_in_a_static_library_builds() {
    assert!(
        build("tests/fixtures/cmake/layers", GPU, "build/app/app").contains("gfx90a\tfill(int*)")
    );
}

#[test]
#[ignore = "needs ROCm"]
fn a_find_module_project_builds() {
    let folder = |which| Sandbox::new().rocm("hipconfig", &[which]).stdout.trim().to_string();
    let (rocm, clang) = (folder("--rocmpath"), folder("--hipclangpath"));
    // AMD's packages and Debian's keep `FindHIP` in different places.
    let modules =
        format!("-DCMAKE_MODULE_PATH={rocm}/lib/cmake/hip;{rocm}/lib/x86_64-linux-gnu/cmake/hip");
    let clang = format!("-DHIP_CLANG_PATH={clang}");
    let linker = project("tests/fixtures/cmake/linker-helper");
    let linker = format!("-DHIP_HIPCC_CMAKE_LINKER_HELPER={}", linker.display());
    let options = [&modules, &clang, &linker, GPU[0], "-DHIP_HIPCC_FLAGS=--offload-arch=gfx90a"];
    assert!(
        build("tests/fixtures/cmake/macros", &options, "build/app").contains("gfx90a\tclear(int*)")
    );
}
