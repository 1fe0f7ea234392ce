//! `rhoc hipify-cmakefile`. The expected lines are those that AMD's script prints for the same input.

use crate::support::Sandbox;

const OLD: &str = "\
find_package(CUDA 9.0 REQUIRED)
if(CUDA_FOUND AND CUDA_HAS_FP16)
\tCUDA_WRAP_SRCS(app OBJ objects a.cu)
endif()
set(CUDA_HOST_COMPILATION_CPP ON)
cuda_add_executable(app main.cpp a.cu)
";

const NEW: &str = "\
find_package(HIP REQUIRED)
if(HIP_FOUND AND CUDA_HAS_FP16)
\tCUDA_WRAP_SRCS(app OBJ objects a.cu)
endif()
set(HIP_HOST_COMPILATION_CPP ON)
HIP_ADD_EXECUTABLE(app main.cpp a.cu)
";

const WARNINGS: &str = concat!(
    " warning: a b.txt:#2 : unsupported macro/option : if(HIP_FOUND AND CUDA_HAS_FP16)\n",
    " warning: a b.txt:#3 : unsupported macro/option : \tCUDA_WRAP_SRCS(app OBJ objects a.cu)\n",
);

const STATISTICS: &str = "\
info: converted 4 CUDA->HIP refs( macro:1 include:1 option:1 other:1 ) warn:2 LOC:6 in 'a b.txt'
You may need to hand-edit 'a b.txt' to add steps to build correctly on HCC path
";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("a b.txt", OLD), ("plain.cmake", "set(a b)\n")])
}

#[test]
fn each_option_prints_what_the_script_does() {
    let both = &format!("{WARNINGS}{STATISTICS}");
    let cases: [(&[&str], &str, &str); 6] = [
        (&[], NEW, WARNINGS),
        (&["-print-stats"], NEW, both),
        (&["-no-output"], "", WARNINGS),
        (&["-n"], "", both),
        (&["-quiet-warnings"], NEW, ""),
        (&["--n", "--quiet-warnings"], "", &STATISTICS.replace("warn:2", "warn:0")),
    ];
    for (options, stdout, stderr) in cases {
        let run = sandbox().rhoc(&[&["hipify-cmakefile", "a b.txt"], options].concat()).exits(0);
        assert_eq!((&*run.stdout, &*run.stderr), (stdout, stderr), "{options:?}");
    }
}

#[test]
fn warnings_are_counted_for_their_own_file() {
    let run = sandbox().rhoc(&["hipify-cmakefile", "-n", "a b.txt", "plain.cmake"]).exits(0);
    let total =
        "info: TOTAL-converted 4 CUDA->HIP refs( macro:1 include:1 option:1 other:1 ) warn:2 LOC:7";
    assert_eq!(run.stderr, format!("{WARNINGS}{STATISTICS}\n{total}\n"));
}

#[test]
fn a_second_inplace_run_keeps_hand_edits_and_the_first_backup() {
    let sandbox = sandbox();
    sandbox.rhoc(&["hipify-cmakefile", "-inplace", "a b.txt"]).exits(0);
    assert_eq!(sandbox.read("a b.txt"), NEW);
    sandbox.write("a b.txt", format!("{NEW}mine(CUDA_FOUND)\n"));
    sandbox.rhoc(&["hipify-cmakefile", "-inplace", "a b.txt"]).exits(0);
    assert_eq!(sandbox.read("a b.txt"), format!("{NEW}mine(HIP_FOUND)\n"));
    assert_eq!(sandbox.read("a b.txt.prehip"), OLD);
}

#[test]
fn no_output_leaves_an_inplace_file_alone() {
    let sandbox = sandbox();
    sandbox.rhoc(&["hipify-cmakefile", "-inplace", "-n", "a b.txt"]).exits(0);
    assert_eq!(sandbox.read("a b.txt"), OLD);
}

#[test]
fn a_missing_file_does_not_stop_the_others() {
    let run = sandbox().rhoc(&["hipify-cmakefile", "lost.txt", "plain.cmake"]).exits(2);
    assert_eq!(run.says("lost.txt").stdout, "set(a b)\n");
}

#[test]
fn the_common_options_work() {
    let run =
        |options: &[&str]| sandbox().rhoc(&[&["hipify-cmakefile", "a b.txt"], options].concat());
    run(&["--deny-warnings"]).exits(1);
    run(&["--deny-warnings", "--allow", "unsupported-name"]).exits(0);
    run(&["--message-format", "short"]).says("a b.txt:3:2: warning[unsupported-name]");
}
