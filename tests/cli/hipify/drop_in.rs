//! The command lines of hipify-perl and hipify-clang.

use crate::support::{Run, Sandbox};

const CUDA: &str = "#include <cuda.h>\ncudaFree(cudaEGLStreamConsumerConnect);\n";
const HIP: &str = "#include <hip/hip_runtime.h>\nhipFree(cudaEGLStreamConsumerConnect);\n";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("a.cu", CUDA), ("sub/b.cu", CUDA)])
}

#[test]
fn hipify_perls_options_work_in_their_own_spelling() {
    let sandbox = sandbox();
    let idle = ["-experimental", "-miopen", "-cuda-kernel-execution-syntax"];
    for quiet in ["-quiet-warnings", "-whitelist=x,cudaEGLStreamConsumerConnect"] {
        let run = sandbox.rhoc(&[&["hipify", quiet, "a.cu"], &idle[..]].concat()).exits(0);
        assert_eq!((&*run.stdout, &*run.stderr), (HIP, ""));
    }
    let run = sandbox.rhoc(&["hipify", "-examine", "a.cu"]).exits(0).says("  WARNINGS: 1\n");
    assert_eq!(run.stdout, "");
    sandbox.rhoc(&["hipify", "-version"]).exits(0).says("HIP version");
    sandbox
        .rhoc(&[
            "hipify",
            "-inplace",
            "-exclude-files=a.cu",
            "-exclude-dirs=sub",
            "a.cu",
            "sub/b.cu",
        ])
        .exits(0);
    assert_eq!([sandbox.read("a.cu"), sandbox.read("sub/b.cu")], [CUDA, CUDA]);
}

#[test]
fn hipify_clang_writes_beside_its_input_and_accepts_a_compilers_options() {
    let sandbox = sandbox();
    let clang = [
        "-I",
        "inc",
        "-Iinc",
        "-DA=1",
        "-p",
        "build",
        "--cuda-path=/cuda",
        "--",
        "-std=c++17",
        "-o",
        "x",
    ];
    sandbox.rhoc(&[&["hipify-clang", "a.cu"], &clang[..]].concat()).exits(0);
    sandbox.rhoc(&["hipify-clang", "-o-dir=out", "a.cu", "sub/b.cu"]).exits(0);
    sandbox.rhoc(&["hipify-clang", "-inplace", "-no-backup", "sub/b.cu"]).exits(0);
    for name in ["a.cu.hip", "out/a.cu.hip", "out/b.cu.hip", "sub/b.cu"] {
        assert_eq!(sandbox.read(name), HIP);
    }
    assert!(!sandbox.path("sub/b.cu.prehip").exists());
}

#[test]
fn statistics_go_to_csv_under_hipify_clangs_names() {
    let sandbox = sandbox();
    sandbox.rhoc(&["hipify", "-no-output", "-print-stats-csv", "sub/b.cu"]).exits(0);
    let csv = sandbox.read("b.cu.csv");
    assert!(
        csv.contains("CONVERTED refs count;2\nUNCONVERTED refs count;1\nCONVERSION %;66.7\n"),
        "{csv}"
    );
    assert!(
        csv.contains("CUDA API;Count\nCUDA RT API;1\n") && csv.contains("\ncudaFree;1\n"),
        "{csv}"
    );
    sandbox.rhoc(&["hipify", "-no-output", "-o-stats=all.csv", "a.cu", "sub/b.cu"]).exits(0);
    assert!(sandbox.read("all.csv").ends_with("CONVERTED files;2\nPROCESSED files;2\n"));
}

#[cfg(unix)]
#[test]
fn a_link_acts_as_the_command_that_it_is_named_after() {
    let sandbox = sandbox();
    let link = sandbox.path("hipify-perl");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_rhoc"), &link).unwrap();
    assert_eq!(Run::of(&mut sandbox.program(link, &["a.cu"]), b"").exits(0).stdout, HIP);
}
