//! The switch USE_HIP, which `--both-vendors` adds.

use crate::support::{Run, Sandbox, project};

const SWITCH: &str = "option(USE_HIP \"Build the CUDA code for AMD GPUs\" $ENV{USE_HIP})\nif(USE_HIP)\n  \
    include(\"${CMAKE_CURRENT_LIST_DIR}/hip_support/use_hip.cmake\")\nendif()\n";

/// Converts the `files` in `in/`, and checks that a second run has nothing to do.
fn convert(files: &[(&str, &str)], options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    for mode in ["--inplace", "--check"] {
        sandbox.rhoc(&[&["hipify", "in", "--both-vendors", mode], options].concat()).exits(0);
    }
    sandbox
}

#[test]
fn only_the_top_of_a_project_gets_the_switch() {
    let (version, rest) =
        ("cmake_minimum_required(VERSION 3.18)\n", "project(a)\nadd_subdirectory(k)\n");
    let inner = "enable_language(CUDA)\ntarget_link_libraries(k CUDA::cublas)\n";
    let top = format!("{version}{rest}");
    let sandbox = convert(&[("in/CMakeLists.txt", &top), ("in/k/CMakeLists.txt", inner)], &[]);
    assert_eq!(sandbox.read("in/CMakeLists.txt"), format!("{version}{SWITCH}{rest}"));
    assert_eq!(sandbox.read("in/k/CMakeLists.txt"), inner);
}

#[test]
fn some_projects_get_no_switch() {
    let inner = "project(k CUDA)\nset(ROOT /opt/cuda)\n";
    for files in [
        &[("in/CMakeLists.txt", "project(a CXX)\ninclude(CTest) # not CUDA\n")][..],
        &[("in/CMakeLists.txt", "project(a CUDA)\nenable_language(HIP)\n")],
        &[
            ("in/CMakeLists.txt", "project(a)\noption(USE_HIP \"\")\n"),
            ("in/k/CMakeLists.txt", inner),
        ],
    ] {
        let sandbox = convert(files, &[]);
        for (name, text) in files {
            assert_eq!(sandbox.read(name), *text);
        }
    }
}

#[test]
fn an_edited_command_keeps_its_old_form_for_nvidia() {
    let rules = "fn cmake_rules(set) { set.rename(\"CUDA::nppc\", \"acme::imaging\"); }";
    let before = "project(a CUDA)\nset(ROOT /usr/local/cuda-12.4)\nlink_libraries(CUDA::nppc)\n";
    let after = "project(a CUDA)\n\
        if(USE_HIP)\n  set(ROOT ${HIP_TOOLKIT})\nelse()\n  set(ROOT /usr/local/cuda-12.4)\nendif()\n\
        if(USE_HIP)\n  link_libraries(acme::imaging)\nelse()\n  link_libraries(CUDA::nppc)\nendif()\n";
    let files = [("in/CMakeLists.txt", before), ("team.rhai", rules)];
    let sandbox = convert(&files, &["--rules", "team.rhai"]);
    assert_eq!(sandbox.read("in/CMakeLists.txt"), format!("{SWITCH}{after}"));
}

#[test]
fn a_rule_that_would_change_nvidias_build_is_an_error() {
    for rule in [
        "set.rename(\"ACME\", \"OTHER\")",
        "set.rewrite(\"acme()\", |m| m.head().command.remove())",
        "set.rewrite(\"acme()\", |m| m.head().insert_above(\"other()\"))",
        "set.rewrite(\"acme()\", |m| m.head().insert_below(\"other()\"))",
    ] {
        let sandbox = Sandbox::with(&[
            ("in/CMakeLists.txt", "project(a CUDA)\nif(ACME)\n  acme()\nendif()\n"),
            ("team.rhai", &format!("fn cmake_rules(set) {{ {rule}; }}")),
        ]);
        let run =
            sandbox.rhoc(&["hipify", "in", "--both-vendors", "--diff", "--rules", "team.rhai"]);
        run.exits(2).says("cannot go into `if(USE_HIP)`");
    }
}

/// Converts the project in `folder`, and builds it in `build/` for gfx942.
fn build(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = project(folder);
    sandbox
        .rhoc(&["hipify", folder.to_str().unwrap(), "--out-dir", "both", "--both-vendors"])
        .exits(0);
    build_with(&sandbox, "-DCMAKE_HIP_ARCHITECTURES=gfx942");
    sandbox
}

fn build_with(sandbox: &Sandbox, option: &str) {
    sandbox.rocm("cmake", &["-S", "both", "-B", "build", "-DUSE_HIP=ON", option]);
    sandbox.rocm("cmake", &["--build", "build"]);
}

fn kernels(sandbox: &Sandbox, program: &str) -> String {
    sandbox
        .rhoc(&["kernels", program, "--columns", "target,demangled", "--format", "tsv"])
        .exits(0)
        .stdout
}

#[test]
#[ignore = "needs ROCm"]
fn the_example_builds() {
    assert!(
        kernels(&build("examples/saxpy"), "build/saxpy").contains("gfx942\tvoid saxpy<float>(")
    );
}

#[test]
#[ignore = "needs ROCm"]
fn a_find_module_project_builds() {
    assert!(
        kernels(&build("tests/fixtures/cmake/macros"), "build/app").contains("gfx942\tclear(int*)")
    );
}

#[test]
#[ignore = "needs ROCm"]
fn separable_code_builds_again_for_other_gpus_but_not_for_the_other_vendor() {
    let sandbox = build("tests/fixtures/cmake/layers");
    assert!(kernels(&sandbox, "build/app/app").contains("gfx942\tfill(int*)"));
    build_with(&sandbox, "-DCMAKE_HIP_ARCHITECTURES=gfx1100");
    assert!(kernels(&sandbox, "build/app/app").contains("gfx1100\tfill(int*)"));
    sandbox.rocm("cmake", &["build", "-DUSE_HIP=OFF"]);
    Run::of(&mut sandbox.in_rocm("cmake", &["--build", "build"]), b"")
        .exits(2)
        .says("is for AMD's GPUs");
}
