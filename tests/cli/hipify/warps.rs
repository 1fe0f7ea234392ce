//! Which programs keep 32 lanes, and which keep their warp code as it is.

use crate::support::Sandbox;

const SUM: &str = "__device__ int sum(int v) { return __shfl_down_sync(0xffffffff, v, 1); }\n";
const KEPT_32: &str = "__shfl_down(v, 1, 32)";
const AWARE: &str =
    "#ifdef USE_ROCM\n#define WAVE_LANES 64\n#else\n#define WAVE_LANES 32\n#endif\n";
const MAIN: &str = "int main() {}\n";

fn including(header: &str, rest: &str) -> String {
    format!("#include \"{header}\"\n{rest}")
}

/// Which of the `files` have been given 32 lanes, in the folder `top`.
fn with_32<'a>(sandbox: &Sandbox, top: &str, files: &[&'a str]) -> Vec<&'a str> {
    let has_32 = |file: &&str| sandbox.read(&format!("{top}/{file}")).contains(KEPT_32);
    files.iter().copied().filter(has_32).collect()
}

#[test]
fn each_program_of_a_tree_is_decided_by_itself_and_the_summary_says_why() {
    let sandbox = Sandbox::with(&[
        ("in/common/timer.h", "double now();\n"),
        ("in/aware/Makefile", ""),
        ("in/aware/lanes.h", AWARE),
        ("in/aware/main.cu", &including("lanes.h", &including("../common/timer.h", MAIN))),
        ("in/aware/src/linked.cu", SUM),
        ("in/plain/Makefile", ""),
        ("in/plain/main.cu", &including("../common/timer.h", &format!("{SUM}{MAIN}"))),
    ]);
    (sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0))
        .says("Warp code in 1 file was converted to keep CUDA's 32 lanes")
        .says("left as it is in 1 file, since in/aware/lanes.h already provides for 64 lanes");
    let files = ["aware/src/linked.cu", "plain/main.cu"];
    assert_eq!(with_32(&sandbox, "out", &files), ["plain/main.cu"]);
}

#[test]
fn two_mains_in_one_folder_are_one_choice_only_if_they_share_warp_code() {
    let sandbox = Sandbox::with(&[
        ("in/shared.h", SUM),
        ("in/aware.cu", &including("shared.h", &format!("{AWARE}{MAIN}"))),
        ("in/sharing.cu", &including("shared.h", &format!("{SUM}{MAIN}"))),
        ("in/apart.cu", &format!("{SUM}{MAIN}")),
    ]);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    assert_eq!(with_32(&sandbox, "out", &["shared.h", "sharing.cu", "apart.cu"]), ["apart.cu"]);
}

#[test]
fn a_second_run_keeps_the_first_ones_choice() {
    for (first, header, expected) in [("native", "", &[][..]), ("32", AWARE, &["a.cu", "new.cu"])] {
        for (output, top) in [(&["--out-dir", "out"][..], "out"), (&["--inplace"], "in")] {
            let sandbox = Sandbox::with(&[("in/a.cu", &including("a.h", SUM)), ("in/a.h", header)]);
            let command = [&["hipify", "in"], output].concat();
            let run = sandbox.rhoc(&[&command[..], &["--warps", first]].concat()).exits(0);
            run.says(&format!("as --warps {first} asks"));
            sandbox.write("in/new.cu", SUM);
            sandbox.rhoc(&command).exits(0);
            assert_eq!(with_32(&sandbox, top, &["a.cu", "new.cu"]), expected, "{first} {output:?}");
        }
    }
}

#[test]
fn a_lone_file_is_decided_from_its_headers_and_stops_without_them() {
    let sandbox = Sandbox::with(&[
        ("src/a.cu", &including("lanes.h", SUM)),
        ("src/no_warps.cu", &including("lanes.h", MAIN)),
        ("elsewhere/lanes.h", AWARE),
    ]);
    sandbox.rhoc(&["hipify", "src/a.cu"]).exits(2).says("\"lanes.h\"").says("--warps 32");
    sandbox.rhoc(&["hipify", "src/no_warps.cu"]).exits(0);
    let stdout = |options: &[&str]| {
        sandbox.rhoc(&[&["hipify", "src/a.cu"], options].concat()).exits(0).stdout
    };
    assert!(stdout(&["-I", "elsewhere"]).contains(SUM));
    assert!(stdout(&["--warps", "32"]).contains(KEPT_32));
}

#[test]
fn the_stand_ins_for_amds_tools_leave_warp_code_unless_told() {
    let sandbox = Sandbox::with(&[("a.cu", &including("absent.h", SUM))]);
    assert!(sandbox.rhoc(&["hipify-perl", "a.cu"]).exits(0).says("warp-mask").stdout.contains(SUM));
    sandbox.rhoc(&["hipify-clang", "a.cu"]).exits(0);
    assert!(sandbox.read("a.cu.hip").contains(SUM));
    assert!(
        sandbox.rhoc(&["hipify-perl", "a.cu", "--warps", "32"]).exits(0).stdout.contains(KEPT_32)
    );
}

#[test]
fn all_files_of_a_program_get_the_same_cooperative_groups() {
    let alias = "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n";
    let sandbox = Sandbox::with(&[
        ("in/tiles/alias.h", alias),
        (
            "in/tiles/main.cu",
            &including("alias.h", &format!("cg::thread_block_tile<32> *t;\n{MAIN}")),
        ),
        ("in/blocks/main.cu", &format!("{alias}cg::thread_block *b;\n{MAIN}")),
    ]);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    assert!(sandbox.read("out/tiles/alias.h").contains("cg = cooperative_groups32;"));
    assert!(sandbox.read("out/blocks/main.cu").contains("cg = cooperative_groups;"));
}

#[test]
fn a_distance_that_may_reach_32_is_read_as_cuda_reads_it() {
    let code = "for (int d = 1; d <= 32; d *= 2) v += __shfl_xor_sync(~0u, v, d);
        for (int d = 32; d; d >>= 1) v += __shfl_xor_sync(~0u, v, d);
        for (int d = n / 2; d; d >>= 1) v += __shfl_xor_sync(~0u, v, d);
        for (int d = 16; d; d >>= 1) { v += __shfl_xor_sync(~0u, v, d); d += n; }
        for (int d = 16; d; d >>= 1) v += __shfl_xor_sync(~0u, v, 2 * d);
        for (d = 16; d; d >>= 1) v++; v += __shfl_xor_sync(~0u, v, d);
        v = __shfl_xor(v, n, 32);\n";
    let hip = "#include <hip/hip_runtime.h>\nint w = __shfl_xor(v, n, 32);\n";
    let sandbox = Sandbox::with(&[("in/a.cu", code), ("in/hip.cu", hip)]);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    assert!(sandbox.read("out/a.cu").ends_with(&code.replace("__shfl", "warp32::shfl")));
    assert_eq!(sandbox.read("out/hip.cu"), hip);
}
