//! Inline PTX and intrinsics, against the digests of their results in `tests/fixtures/numbers`.

use std::{env, fs};

use super::{convert, findings};
use crate::support::{Run, Sandbox, project};

const TABLES: [&str; 2] = ["ptx", "intrinsics"];

fn fixture(name: &str) -> String {
    project("tests/fixtures/numbers").join(name).display().to_string()
}

/// A sandbox with a converted program for each table, in `out`.
fn converted(options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/harness.h", fs::read(fixture("harness.h")).unwrap());
    for table in TABLES {
        let cases = fixture(&format!("{table}.tsv"));
        let program = sandbox.rhoc(&["run", &fixture("program.rhai"), &cases]).exits(0).stdout;
        sandbox.write(&format!("in/{table}.cu"), program);
    }
    let arguments = ["hipify", "in", "--out-dir", "out", "--deny-warnings"];
    sandbox.rhoc(&[&arguments, options].concat()).exits(0);
    sandbox
}

#[track_caller]
fn assert_digests(table: &str, run: Run) {
    let printed = run.exits(0).stdout;
    let text = fs::read_to_string(fixture(&format!("{table}.tsv"))).unwrap();
    let rows: Vec<_> = text.lines().skip(1).filter(|row| !row.starts_with('#')).collect();
    assert_eq!(printed.lines().count(), rows.len());
    let pairs = rows.into_iter().zip(printed.lines());
    let wrong: Vec<_> = pairs.filter(|(row, digest)| !row.starts_with(digest)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs clang 22"]
fn results_on_a_model_of_64_lanes_are_cudas() {
    let sandbox = converted(&["--hip-kernel-execution-syntax"]);
    let (model, wavefront) = (fixture("model"), project("tests/cases/wavefront"));
    for table in TABLES {
        let flags = format!("-w -no-pie -D__HIPCC__ -DWAVEFRONT=64 -x c++ out/{table}.cu -o built");
        let folders = ["-I", &model, "-I", wavefront.to_str().unwrap()];
        sandbox.tool("clang++-22", &flags.split(' ').chain(folders).collect::<Vec<_>>());
        assert_digests(table, Run::of(&mut sandbox.program(sandbox.path("built"), &[]), b""));
    }
}

/// The runner is that of `answers.rs`.
#[test]
#[ignore = "needs ROCm"]
fn the_cases_build_with_hipcc_and_give_cudas_results_on_the_runner_if_one_is_named() {
    let sandbox = converted(&[]);
    let target = format!("--offload-arch={}", env::var("RHOC_TEST_GPU").unwrap_or("gfx942".into()));
    for table in TABLES {
        let source = format!("out/{table}.cu");
        sandbox.rocm("hipcc", &["--offload-arch=gfx1100", "-std=c++14", "-fsyntax-only", &source]);
        sandbox.rocm("hipcc", &[&target, &source, "-o", "built"]);
        if let Ok(runner) = env::var("RHOC_TEST_RUNNER") {
            let mut command = sandbox.program("sh", &["-c", &format!("{runner} ./built")]);
            assert_digests(table, Run::of(&mut command, b""));
        }
    }
}

#[test]
#[ignore = "needs ROCm"]
fn min_and_max_have_cudas_types_and_a_projects_own_functions_do_not_clash() {
    let text = "#include <algorithm>
        #include <type_traits>
        using namespace std;
        #define HAS_TYPE(call, T) static_assert(is_same<decltype(call), T>::value, #call)
        #ifndef NO_FALLBACKS
        __device__ char __vsub4(int a, int b) { return 0; }
        __device__ char __dp4a(int a, int b, int c) { return 0; }
        #endif
        __global__ void device() {
          HAS_TYPE(min(7, 9u), unsigned);
          HAS_TYPE(max(short(7), 9), int);
          HAS_TYPE(max(7.0f, 9.0), double);
          HAS_TYPE(__vsub4(1, 2u), char);
          HAS_TYPE(__dp4a(1, 2, 3), char);
          HAS_TYPE(__dp4a(1u, 2u, 3u), unsigned);
        }
        void host() {
          HAS_TYPE(max(0.5, 0.25), double);
          HAS_TYPE(min(7ul, 9ul), unsigned long);
          HAS_TYPE(min<long>(7u, 9), const long &);
        }\n";
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", convert("a.cu", text, &[]).stdout);
    sandbox.rocm("hipcc", &["--offload-arch=gfx942", "-fsyntax-only", "a.cu"]);
    sandbox.check_with_hip7(&["a.cu"]);
}

#[test]
fn a_team_adds_an_instruction_with_one_row() {
    let row = "ptx\tc++\theaders\r\nszext.clamp.$word d, a, n:u32\t$d = acme_extend<$word>($a, $n)\tacme.h\r\n";
    let sandbox = Sandbox::with(&[
        ("lib/hipify/device/ptx/extra.tsv", row),
        ("lib/hipify/support/acme.h", "// Ours.\n"),
        ("in/a.cu", "asm(\"szext.s32.clamp %0, %1, 5;\" : \"=r\"(y) : \"r\"(x));\n"),
    ]);
    sandbox.rhoc(&["--lib", "lib", "hipify", "in", "--out-dir", "out"]).exits(0);
    let expected = "#include \"hip_support/acme.h\"\ny = acme_extend<int>(x, 5);\n";
    assert_eq!(sandbox.read("out/a.cu"), expected);
}

#[test]
fn ptx_that_counts_on_32_lanes_stays_where_warps_are_native() {
    let text = "asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(lane));\n";
    assert!(convert("a.cu", text, &[]).stdout.ends_with("lane = unsigned(warp32::lane_id());\n"));
    assert_eq!(findings(&convert("a.cu", text, &["--warps", "native"])), [(1, "inline-ptx")]);
}

#[test]
fn a_header_gets_16_bit_atomics_if_a_file_that_includes_it_has_such_a_type() {
    let add = "template <class T> __device__ void add(T *p) { atomicAdd(p, p[1]); }\n";
    let sandbox = Sandbox::with(&[
        ("in/add.cuh", add),
        ("in/a.cu", "#include \"add.cuh\"\n__global__ void k(half *p) { add(p); }\n"),
        ("in/alone.cu", add),
    ]);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    assert!(sandbox.read("out/add.cuh").contains("hip_support/half_atomics.h"));
    assert!(!sandbox.read("out/alone.cu").contains("hip_support"));
}

#[test]
fn the_first_run_sees_every_need_for_16_bit_atomics() {
    let sandbox = Sandbox::with(&[
        ("in/block.cu", "__global__ void k(__half *p) { atomicAdd_block(p, p[1]); }\n"),
        ("in/alias.cu", "__global__ void k(nv_half *p) { atomicAdd(p, p[1]); }\n"),
        ("in/none.cu", "__global__ void k(int *p) { atomicAdd(p, __double2half(0.5)); }\n"),
    ]);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    for file in ["out/block.cu", "out/alias.cu"] {
        assert!(sandbox.read(file).contains("half_atomics.h"), "{file}");
    }
    sandbox.rhoc(&["hipify", "out", "--check"]).exits(0);
}

#[test]
fn a_block_of_statements_has_the_files_line_ends() {
    let text = "\tasm(\"not.b32 %0, %0;\\r\\n\"\r\n\t    \"neg.s32 %0, %0;\" : \"+r\"(x));\r\n";
    let expected = "\t{\r\n\t\tx = ~unsigned(x);\r\n\t\tx = 0 - unsigned(x);\r\n\t}\r\n";
    assert_eq!(convert("a.cu", text, &[]).stdout, expected);
}

#[test]
fn a_typed_min_becomes_the_plain_one_with_cudas_overloads() {
    let converted = convert("a.cu", "x = umin(a, 1);\n", &[]).stdout;
    let call = "x = ::min(static_cast<unsigned int>(a), static_cast<unsigned int>(1));\n";
    assert!(converted.contains("min_max.h") && converted.ends_with(call), "{converted}");
}
