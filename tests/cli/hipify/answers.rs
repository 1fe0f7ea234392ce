//! Converted programs that check their own answers, in `tests/cases`: each prints PASS or FAIL.

use std::{env, fs};

use crate::support::{Run, Sandbox, project};

/// The programs that need no more of HIP than the model of a wavefront has.
const MODELLED: [&str; 12] = [
    "answers/01_warp_sum.cu",
    "answers/02_compact.cu",
    "answers/03_votes.cu",
    "answers/04_warp_size.cu",
    "answers/05_blocks_2d.cu",
    "answers/06_match_reduce.cu",
    "answers/08_tiles.cu",
    "warps/coalesced.cu",
    "warps/shuffles.cu",
    "warps/sizes.cu",
    "warps/tiles.cu",
    "warps/votes.cu",
];

/// The paths of what is in a folder of `tests/cases`.
fn entries(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project("tests/cases").join(folder)).into_iter().flatten();
    entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display())).collect()
}

/// A sandbox with these folders of `tests/cases` converted into it, and the sources of each program
/// in them. A program is one file, or a folder.
fn converted(folders: &[&str], options: &[&str]) -> (Sandbox, Vec<Vec<String>>) {
    let sandbox = Sandbox::new();
    let mut programs = Vec::new();
    for folder in folders {
        let cases = project("tests/cases").join(folder);
        let arguments = ["hipify", cases.to_str().unwrap(), "--out-dir", folder];
        sandbox.rhoc(&[&arguments, options].concat()).exits(0);
        for path in entries(folder) {
            let files = entries(&path).into_iter().chain([path]);
            programs.push(files.filter(|file| file.ends_with(".cu")).collect::<Vec<_>>());
        }
    }
    programs.retain(|sources| !sources.is_empty());
    programs.sort();
    (sandbox, programs)
}

fn run_on_model(sandbox: &Sandbox, program: &str, lanes: u32) -> Run {
    let model = project("tests/cases/wavefront");
    let flags = format!("-w -O0 -fsanitize-coverage=trace-pc -DWAVEFRONT={lanes} -o modelled -I");
    let rest = [model.to_str().unwrap(), "-x", "c++", program];
    sandbox.tool("g++", &flags.split(' ').chain(rest).collect::<Vec<_>>());
    Run::of(&mut sandbox.program(sandbox.path("modelled"), &[]), b"")
}

#[test]
#[ignore = "needs g++ 12"]
fn warp_programs_pass_on_a_model_of_64_lanes_and_of_32() {
    let (sandbox, _) = converted(&["answers", "warps"], &["--hip-kernel-execution-syntax"]);
    for program in MODELLED {
        for lanes in [64, 32] {
            let run = run_on_model(&sandbox, program, lanes);
            assert_eq!(run.stdout, "PASS\n", "{program} on {lanes} lanes");
        }
    }
}

#[test]
#[ignore = "needs g++ 12"]
fn the_model_fails_a_program_that_is_left_to_span_64_lanes() {
    let sum = "#include \"check.h\"
        __global__ void add(unsigned *out) {
          unsigned v = threadIdx.x;
          for (int d = 16; d; d /= 2) v += __shfl_xor(v, d);
          out[threadIdx.x] = __shfl(v, 0);
        }
        int main() { CHECK(add, 64, SUM(FIRST, END, u)); return verdict(); }";
    let check = fs::read_to_string(project("tests/cases/warps/check.h")).unwrap();
    let sandbox = Sandbox::with(&[("in/a.cu", sum), ("in/check.h", &check)]);
    let options = ["--hip-kernel-execution-syntax", "--warps", "native"];
    sandbox.rhoc(&[&["hipify", "in", "--inplace"], &options[..]].concat()).exits(0);
    run_on_model(&sandbox, "in/a.cu", 32).exits(0);
    assert!(run_on_model(&sandbox, "in/a.cu", 64).exits(1).stdout.contains("thread 32 gave"));
}

#[test]
fn a_second_conversion_of_the_programs_changes_nothing() {
    let (sandbox, _) = converted(&["answers"], &[]);
    sandbox.rhoc(&["hipify", "answers", "--check"]).exits(0);
}

/// `RHOC_TEST_RUNNER` is a command that runs a program on the GPU `RHOC_TEST_GPU`, or an emulator
/// of it. On a machine with that GPU, `env` will do.
#[test]
#[ignore = "needs ROCm"]
fn every_program_builds_with_plain_hipcc_and_passes_on_the_runner_if_one_is_named() {
    let runner = env::var("RHOC_TEST_RUNNER").ok();
    let gpus = match &runner {
        Some(_) => vec![env::var("RHOC_TEST_GPU").expect("name the runner's GPU in RHOC_TEST_GPU")],
        None => vec!["gfx942".into(), "gfx1100".into()],
    };
    let target = format!("--offload-arch={}", gpus.join(","));
    let (sandbox, programs) = converted(&["answers", "warps"], &[]);
    let mut failures = Vec::new();
    for sources in programs {
        let arguments = sources.iter().map(String::as_str).chain([&target, "-o", "built"]);
        sandbox.rocm("hipcc", &arguments.collect::<Vec<_>>());
        let Some(runner) = &runner else { continue };
        let run = Run::of(&mut sandbox.program("sh", &["-c", &format!("{runner} ./built")]), b"");
        if run.stdout != "PASS\n" {
            failures.push(format!("{sources:?}: {}{}", run.stdout, run.stderr));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs ROCm"]
fn the_programs_that_the_host_can_run_too_pass_there() {
    let (sandbox, programs) = converted(&["answers"], &[]);
    let mut sources = programs.concat();
    sources.retain(|source| sandbox.read(source).contains("both_sides.h"));
    assert_eq!(sources.len(), 4);
    for source in sources {
        sandbox.rocm("hipcc", &["--offload-arch=gfx942", &source, "-o", "built"]);
        assert_eq!(sandbox.rocm("./built", &["only the host"]).stdout, "PASS\n", "{source}");
    }
}

#[test]
#[ignore = "needs ROCm"]
fn the_warp_headers_compile_with_hip_7() {
    let (sandbox, _) = converted(&["warps"], &[]);
    sandbox.check_with_hip7(&["warps/shuffles.cu", "warps/sizes.cu", "warps/votes.cu"]);
}

#[test]
#[ignore = "needs ROCm"]
fn a_converted_reduction_is_about_as_short_as_one_written_by_hand() {
    let sum = |step| format!("for (int d = 16; d; d /= 2) v += {step};");
    let tile = "cg::tiled_partition<32>(cg::this_thread_block())";
    let by_hand = sum("__shfl_xor(v, d, 32)");
    let converted = [
        sum("__shfl_xor_sync(0xffffffff, v, d)"),
        sum("__shfl_down_sync(__activemask(), v, d)"),
        "v = __reduce_add_sync(0xffffffff, v);".into(),
        format!("v = cg::reduce({tile}, v, cg::plus<int>());"),
    ];
    let mut text =
        "#include <cooperative_groups/reduce.h>\nnamespace cg = cooperative_groups;\n".to_owned();
    for (index, body) in [&by_hand].into_iter().chain(&converted).enumerate() {
        text += &format!(
            "__global__ void k{index}(int *p) {{ int v = p[threadIdx.x]; {body} p[threadIdx.x] = v; }}\n"
        );
    }
    let sandbox = Sandbox::with(&[("a.cu", &text)]);
    sandbox.rhoc(&["hipify", "a.cu", "-o", "b.cu"]).exits(0);
    for gpu in ["--offload-arch=gfx942", "--offload-arch=gfx1100"] {
        sandbox.rocm("hipcc", &[gpu, "-S", "--cuda-device-only", "b.cu", "-o", "b.s"]);
        let listing = sandbox.read("b.s");
        let is_instruction = |line: &&str| line.starts_with('\t') && !line.starts_with("\t.");
        let kernels =
            listing.split("\n_Z").skip(1).map(|rest| rest.split(".section").next().unwrap());
        let counts: Vec<_> =
            kernels.map(|code| code.lines().filter(is_instruction).count()).collect();
        assert_eq!(counts.len(), 1 + converted.len());
        assert!(counts.iter().all(|count| count * 10 <= counts[0] * 11), "{gpu}: {counts:?}");
    }
}
