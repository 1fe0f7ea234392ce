//! What one file of a project means for the others.

use crate::support::{Run, Sandbox};

/// Ports the folder `in`, and checks that converting the port changes nothing.
#[track_caller]
fn port(files: &[(&str, &str)]) -> (Sandbox, Run) {
    let sandbox = Sandbox::with(files);
    let run = sandbox.rhoc(&["hipify", "in", "--out-dir", "out", "--message-format", "short"]);
    sandbox.rhoc(&["hipify", "out", "--check"]).exits(0);
    (sandbox, run.exits(0))
}

#[test]
fn a_headers_own_name_holds_in_the_files_that_are_certain_to_include_it() {
    let (sandbox, run) = port(&[
        ("in/include/pool.h", "#define cudaMalloc(p, n) pool_take(p, n)\n"),
        ("in/src/all.h", "#include \"pool.h\"\n"),
        ("in/src/a.c", "#include \"all.h\"\ncudaMalloc(p, 1); cudaFree(p);\n"),
        ("in/src/b.c", "cudaMalloc(p, 1);\n"),
    ]);
    assert!(sandbox.read("out/src/a.c").ends_with("cudaMalloc(p, 1); hipFree(p);\n"));
    assert!(sandbox.read("out/src/b.c").ends_with("hipMalloc(p, 1);\n"));
    assert_eq!(run.stderr, "");

    let alone = |options: &[&str]| sandbox.rhoc(&[&["hipify", "in/src/a.c"], options].concat());
    assert!(alone(&["-I", "in/include"]).stdout.contains("cudaMalloc"));
    assert!(alone(&[]).stdout.contains("hipMalloc"));
}

#[test]
fn a_header_behind_a_switch_leaves_a_port_that_builds_without_it_too() {
    let (sandbox, run) = port(&[
        ("in/amd.h", "#define cudaFree hipFree\n"),
        ("in/pool.h", "#define cudaMalloc pool_take\n"),
        ("in/a.c", "#if AMD\n#include \"amd.h\"\n#include \"pool.h\"\n#endif\ncudaFree(p);\n"),
    ]);
    assert!(sandbox.read("out/a.c").ends_with("hipFree(p);\n"));
    run.says("in/pool.h:1:1: warning[own-definition]");
}

#[test]
fn a_switch_that_a_feature_test_sets_is_off_if_its_code_does_not_convert() {
    let kernel = "#include \"gpu.h\"\n__global__ void k(int *p) {\n#ifdef HAS_MMA\n\
                  asm(\"wgmma.fence.sync.aligned;\");\n#else\np[0] = 1;\n#endif\n\
                  #if ARCH >= 800\np[1] = 1;\n#endif\n}\n";
    let header = "#define ARCH __CUDA_ARCH__\n#if __CUDA_ARCH__ >= 800\n#define HAS_MMA\n#endif\n";
    let (sandbox, run) = port(&[("in/gpu.h", header), ("in/k.cu", kernel)]);
    assert!(sandbox.read("out/gpu.h").contains("#if 0 /* was: __CUDA_ARCH__ >= 800 */"));
    assert!(sandbox.read("out/k.cu").contains("#if 0 /* was: ARCH >= 800 */"));
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn a_long_ring_of_headers_converts() {
    const COUNT: usize = 300;
    let sandbox =
        Sandbox::with(&[("a.cu", "#include \"0.h\"\nreal4 operator*(real4 a, real4 b) { f(); }")]);
    for index in 0..COUNT {
        let alias = if index == COUNT - 1 { "typedef float4 real4;" } else { "" };
        let text = format!("#include \"{}.h\"\n{alias}", (index + 1) % COUNT);
        sandbox.write(&format!("{index}.h"), text);
    }
    assert!(sandbox.rhoc(&["hipify", "a.cu"]).exits(0).stdout.contains("enable_if"));
}

#[test]
fn a_member_that_a_header_declares_is_followed_in_the_files_that_include_it() {
    let header = "typedef struct { cublasSideMode_t side; cudaMemsetParams fill; } Plan;\n";
    let code = "#include \"plan.h\"\nPlan plan = {side, {d, 8}};\nint right = plan.side == 1;\n";
    let (sandbox, _) = port(&[("in/plan.h", header), ("in/a.cpp", code)]);
    let ported = sandbox.read("out/a.cpp");
    assert!(ported.contains("{side, {.dst = d, .pitch = 8}}"), "{ported}");
    assert!(ported.contains("plan.side == HIPBLAS_SIDE_RIGHT"), "{ported}");
}

#[test]
fn a_warp_function_that_is_pasted_from_two_underscores_converts_or_gets_a_finding() {
    let code = "#define SYNC(op) __##op##_sync\n#define VOTE(op) __##op(1)\n\
                #define ANY(op) __##op(1)\nint a = VOTE(all) + ANY(expf) + ANY(ballot);\n";
    let (sandbox, run) = port(&[("in/a.cu", code)]);
    let macros = "SYNC(op) warp32::op##_sync\n#define VOTE(op) warp32::op(1)\n#define ANY(op) __##";
    assert!(sandbox.read("out/a.cu").contains(macros));
    run.says("in/a.cu:4:33: warning[pasted-name]: this pastes `__ballot`");
}

#[test]
fn a_header_that_maps_cuda_to_hip_keeps_every_name() {
    let mut header = String::new();
    for table in ["runtime", "driver", "blas", "fft", "rand", "sparse", "solver", "complex", "rtc"]
    {
        let path = crate::support::project(&format!("stdlib/hipify/names/{table}.tsv"));
        for row in std::fs::read_to_string(path).unwrap().lines().skip(1) {
            let cells: Vec<_> = row.split('\t').collect();
            // The rules for warps wrap that query, so its calls are converted too.
            if !cells[1].is_empty() && cells[1] != "hipDeviceGetAttribute" {
                header += &format!("#define {} {}\n", cells[0], cells[1]);
            }
        }
    }
    let converted = Sandbox::with(&[("map.h", &header)]).rhoc(&["hipify", "map.h"]).exits(0).stdout;
    let kept: std::collections::HashSet<_> = converted.lines().collect();
    let changed: Vec<_> = header.lines().filter(|line| !kept.contains(line)).collect();
    assert!(changed.is_empty(), "{changed:?}");
}
