//! Which files of a tree are build files.

use crate::support::Sandbox;

const CUDA: &str = "find_dependency(CUDAToolkit 12)\n";

#[test]
fn cmake_files_are_converted_and_lookalikes_are_copied() {
    let converted = ["CMakeLists.txt", "sub/cmakelists.TXT", "a.cmake", "config.cmake.in"];
    let copied = ["notes.txt", "config.h.cmake", "cmake/FindCUDA.cmake", "FindCUDA/run.cmake"];
    let sandbox = Sandbox::new();
    converted.iter().chain(&copied).for_each(|name| sandbox.write(&format!("in/{name}"), CUDA));
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    for name in converted {
        assert_eq!(sandbox.read(&format!("out/{name}")), "find_dependency(hip CONFIG)\n");
    }
    for name in copied {
        assert_eq!(sandbox.read(&format!("out/{name}")), CUDA);
    }
}

#[test]
fn other_build_files_get_a_finding_and_stay() {
    let meson = "# needs nvcc\r\nproject('a', 'cuda')\r\n";
    let sandbox = Sandbox::with(&[("in/meson.build", meson), ("in/clean.bat", "del a\n")]);
    let run =
        sandbox.rhoc(&["hipify", "in", "--out-dir", "out", "--message-format", "short"]).exits(0);
    assert_eq!(run.stderr.matches("build-file").count(), 1);
    run.says("in/meson.build:2:1: warning[build-file]");
    assert_eq!(sandbox.read("out/meson.build"), meson);
}

#[test]
fn searches_are_for_the_headers_and_libraries_of_rocm() {
    super::becomes(
        "find_path(I NAMES nccl.h)\nfind_library(cublas libnccl.so PATHS cudart NO_DEFAULT_PATH)\n",
        "find_path(I NAMES rccl/rccl.h)\nfind_library(cublas rccl PATHS cudart)\n",
    );
}

#[test]
fn a_command_runs_the_stand_in_with_nvccs_flags() {
    let flags = "set(MODE \"-fatbin\")\nlist(APPEND FLAGS ${MODE} -lineinfo)\n";
    for nvcc in ["\"${CUDAToolkit_NVCC_EXECUTABLE}\"", "nvcc", "${CUDAToolkit_BIN_DIR}/nvcc"] {
        let text = format!(
            "{flags}set(BOTH --use_fast_math)\ntarget_compile_options(a PRIVATE ${{BOTH}})\n\
             add_custom_command(OUTPUT k COMMAND {nvcc} ${{FLAGS}} ${{BOTH}} k.cu)\n"
        );
        let tree = Sandbox::with(&[("in/sub/CMakeLists.txt", &text)]);
        tree.rhoc(&["hipify", "in", "--inplace"]).exits(0).says("note[nvcc-command]");
        let ported = tree.read("in/sub/CMakeLists.txt");
        assert!(ported.starts_with(flags) && !ported.contains("--use_fast_math"), "{ported}");
        let command = "COMMAND \"${CMAKE_CURRENT_LIST_DIR}/../hip_support/nvcc\" \"-arch=";
        assert!(ported.contains(command), "{ported}");
        assert!(tree.path("in/hip_support/nvcc").exists());
        tree.rhoc(&["hipify", "in", "--check"]).exits(0);
    }
}

#[test]
fn a_folder_lists_its_sources_again_only_if_no_file_above_adopts_them() {
    let target = "add_library(a a.cu b.cpp)\n";
    let ported = |top: &str| {
        let tree = Sandbox::with(&[("in/CMakeLists.txt", top), ("in/src/CMakeLists.txt", target)]);
        tree.rhoc(&["hipify", "in", "--inplace"]).exits(0);
        tree.rhoc(&["hipify", "in", "--check"]).exits(0);
        tree.read("in/src/CMakeLists.txt")
    };
    assert_eq!(ported("project(p LANGUAGES CXX CUDA)\nadd_subdirectory(src)\n"), target);
    assert!(ported("project(p CXX)\nadd_subdirectory(src)\n").contains("LANGUAGE HIP"));
}

#[test]
fn a_long_list_of_sources_is_not_repeated() {
    let text = "project(p CUDA)\nadd_library(a a.cu b.cu c.cu d.cu e.cu)\n";
    let ported = super::convert("CMakeLists.txt", text, &[]).stdout;
    assert!(ported.contains("CALL hip_adopt_cu_files") && ported.matches("e.cu").count() == 1);
}
