//! A later run on a port or a converted tree: its options, and its summary.

use crate::support::Sandbox;

fn project() -> Sandbox {
    Sandbox::with(&[
        ("p/a.cu", "int n = 1;\n\n\nvoid f() { cudaFree(0); system(\"nvidia-smi\"); }\n"),
        ("p/Makefile", "a: a.cu\n\tnvcc -arch=sm_80 a.cu -o a\n"),
    ])
}

#[test]
fn a_tree_that_was_converted_in_place_keeps_its_gpus() {
    for kind in [&["hipify", "p", "--both-vendors"][..], &["hipify", "p"]] {
        let tree = project();
        let run = |options: &[&str]| tree.rhoc(&[kind, options].concat());
        run(&["--inplace", "--gpu", "gfx942,gfx90a"]).exits(0);
        for mode in ["--inplace", "--check", "--diff"] {
            run(&[mode]).exits(2).says("dropped-option").says("with --gpu gfx942,gfx90a, which");
        }
        run(&["--check", "--gpu", "gfx942,gfx90a"]).exits(0);
        run(&["--inplace", "--gpu", "gfx1100"]).exits(0).says("0 of 2 files and ");
        run(&["--inplace", "--force"]).exits(0).says(" support file");
        assert!(tree.read("p/hip_support/nvcc").contains("port_gpus=\"\""));
        run(&["--check"]).exits(0).says("0 of 2 files would change");
    }
}

#[test]
fn a_port_changes_its_kind_only_by_force() {
    let tree = project();
    let run =
        |options: &[&str]| tree.rhoc(&[&["hipify", "p", "--out-dir", "out"], options].concat());
    run(&[]).exits(0);
    run(&["--both-vendors"]).exits(2).says("added-option");
    assert!(tree.read("out/a.cu").contains("hipFree"));
    run(&["--both-vendors", "--force"]).exits(0);
    assert_eq!(tree.read("out/a.cu"), tree.read("p/a.cu"));
    run(&["--both-vendors"]).exits(0);
    run(&[]).exits(2).says("dropped-option");
}

#[test]
fn a_run_with_a_clash_still_sums_up_its_findings() {
    let tree = project();
    tree.rhoc(&["hipify", "p", "--out-dir", "out"]).exits(0);
    for (name, value) in [("p/a.cu", "n = 2"), ("out/a.cu", "n = 3")] {
        tree.write(name, tree.read(name).replace("n = 1", value));
    }
    let run = tree.rhoc(&["hipify", "p", "--out-dir", "out"]).exits(1);
    run.says("     1  nvidia-tool").says("clashes with upstream in 1 file");
}

#[test]
fn the_note_on_architectures_advises_gpu_only_if_that_is_missing() {
    let tree = project();
    tree.write("p/CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES 80)\n");
    tree.rhoc(&["hipify", "p", "--no-output"]).says("with `--gpu`");
    let run = tree.rhoc(&["hipify", "p", "--no-output", "--gpu", "gfx942"]);
    assert_eq!(run.stderr.matches("the port is for gfx942").count(), 2, "{}", run.stderr);
}
