//! The rules for libraries and for adapted calls, against ROCm's own headers.

use std::fs;

use crate::support::{Sandbox, project};

/// A sandbox with the port of the fixtures in `out`, none of whose findings stops the build.
fn port() -> Sandbox {
    let sandbox = Sandbox::new();
    let inputs = project("tests/fixtures/hipify/libraries");
    let run = sandbox.rhoc(&["hipify", inputs.to_str().unwrap(), "--out-dir", "out"]).exits(0);
    assert!(!run.stderr.contains("Stops the build"), "{}", run.stderr);
    sandbox
}

#[test]
fn the_fixture_has_each_adapted_call_of_cudnn() {
    let fixture = fs::read_to_string(project("tests/fixtures/hipify/libraries/dnn.cpp")).unwrap();
    let table = fs::read_to_string(project("stdlib/hipify/libraries/miopen_calls.tsv")).unwrap();
    for (function, _) in table.lines().filter_map(|row| row.split_once("($")) {
        assert!(fixture.contains(&format!("{function}(")), "{function} is never compiled");
    }
}

#[test]
fn a_header_gets_what_the_cuda_file_that_includes_it_needs() {
    let sandbox = Sandbox::with(&[
        ("in/a.cu", "#include <cooperative_groups/reduce.h>\n#include \"a.h\"\n"),
        ("in/a.h", "bool check(float x) { return isfinite(x); }\n"),
    ]);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out", "--deny-warnings"]).exits(0);
    assert!(sandbox.read("out/a.h").starts_with("#include <math.h>\n"));
    assert!(!sandbox.read("out/a.cu").contains("cooperative_groups/reduce.h"));
}

#[test]
fn what_only_a_condition_asks_for_does_not_stop_the_build() {
    let text =
        "#if __has_include(<nvml.h>)\n#include <nvml.h>\n#endif\n#if CUDNN_MAJOR > 6\n#endif\n";
    let sandbox = Sandbox::with(&[("in/a.cpp", text)]);
    let run = sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    let run = run.says("A person is needed at 1 place").says("May compute the wrong thing");
    assert!(!run.stderr.contains("Stops the build"), "{}", run.stderr);
}

#[test]
#[ignore = "needs ROCm"]
fn calls_of_the_libraries_compile() {
    let sandbox = port();
    let host = ["-fsyntax-only", "-D__HIP_PLATFORM_AMD__"];
    sandbox.rocm("g++", &[&host[..], &["out/dnn.cpp"]].concat());
    sandbox.rocm("gcc", &[&host[..], &["out/from_c.c"]].concat());
    for file in ["out/blas.cu", "out/adapted.cu"] {
        sandbox.rocm("hipcc", &["--offload-arch=gfx90a", "-fsyntax-only", file]);
    }
}

#[test]
#[ignore = "needs ROCm"]
fn nvtx_3_runs_with_no_library() {
    let sandbox = port();
    sandbox.rocm("g++", &["out/ranges.cpp", "-o", "ranges"]);
    sandbox.rocm("./ranges", &[]);
}
