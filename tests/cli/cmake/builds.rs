//! Converted projects, built with no edit by Debian's HIP.

use crate::support::{Sandbox, project};

/// Converts and builds the project in `folder`, and returns the kernels that `program` holds.
fn build(folder: &str, options: &[&str], program: &str) -> String {
    let sandbox = Sandbox::new();
    let toolchain = project("tests/fixtures/cmake/debian-hip.cmake");
    sandbox.rhoc(&["hipify", project(folder).to_str().unwrap(), "--out-dir", "hip"]).exits(0);
    sandbox.rhoc(&["hipify", "hip", "--check"]).exits(0);
    let configure = ["-S", "hip", "-B", "build", "--toolchain", toolchain.to_str().unwrap()];
    sandbox.tool("cmake", &[&configure, options].concat());
    sandbox.tool("cmake", &["--build", "build"]);
    let kernels = ["kernels", program, "--columns", "target,demangled", "--format", "tsv"];
    sandbox.rhoc(&kernels).exits(0).stdout
}

const GPU: &[&str] = &["-DCMAKE_HIP_ARCHITECTURES=gfx90a"];

#[test]
#[ignore = "needs cmake, make, g++, hipcc and libamdhip64-dev"]
fn the_example_builds() {
    assert!(build("examples/saxpy", GPU, "build/saxpy").contains("gfx90a\tvoid saxpy<float>("));
}

#[test]
#[ignore = "needs cmake, make, g++, hipcc and libamdhip64-dev"]
fn globbed_separable_code_in_a_static_library_builds() {
    assert!(
        build("tests/fixtures/cmake/layers", GPU, "build/app/app").contains("gfx90a\tfill(int*)")
    );
}

#[test]
#[ignore = "needs cmake, make, g++, hipcc and libamdhip64-dev"]
fn a_find_module_project_builds() {
    let options = [
        "-DCMAKE_MODULE_PATH=/usr/lib/x86_64-linux-gnu/cmake/hip",
        GPU[0],
        "-DHIP_ROOT_DIR=/usr",
        "-DHIP_CLANG_PATH=/usr/bin",
        "-DHIP_HIPCC_FLAGS=--offload-arch=gfx90a",
    ];
    assert!(
        build("tests/fixtures/cmake/macros", &options, "build/app").contains("gfx90a\tclear(int*)")
    );
}
