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
