//! Where the runtime include goes, and which includes are the project's own.

use super::{RUNTIME, convert};
use crate::support::Sandbox;

/// Checks that the include is added at the `@` of `text`, and that nothing else changes.
#[track_caller]
fn check_place(name: &str, text: &str) {
    assert_eq!(convert(name, text.replace('@', ""), &[]).stdout, text.replace('@', RUNTIME));
}

#[test]
fn the_include_follows_the_banner_the_guard_and_configuring_macros() {
    check_place("a.cuh", "/* banner */\n#ifndef A\n#define A\n@dim3 d;\n#endif\n");
    check_place("a.h", "#pragma once // why\n#define NOMINMAX\n@#include <x>\ndim3 d;\n");
    check_place("a.cpp", "#include \"stdafx.h\"\n@dim3 d;\n");
    check_place("a.cu", "// banner\n\n@#ifdef X\ndim3 d;\n#endif\n");
    let apart = convert("a.cu", "// banner\n\n/// doc\ndim3 d;\n", &[]).stdout;
    assert_eq!(apart, format!("// banner\n\n{RUNTIME}\n/// doc\ndim3 d;\n"));
}

#[test]
fn a_file_that_needs_no_include_gets_none() {
    check_place("a.cu", "int main() {}\n");
    check_place("a.cpp", "struct float3;\n");
    check_place("a.cu", "@float3 position;\n");
    check_place("a.cpp", "#ifdef GPU\ndim3 d;\n#endif\n");
    check_place("a.h", "#ifndef GPU\n#define __host__\n#endif\n__host__ void f();\n");
}

#[test]
fn a_header_that_host_compilers_read_too_gets_a_conditional_include() {
    let text = "#ifdef GPU\n__device__ int a;\n#endif\n";
    assert_eq!(
        convert("a.h", text, &[]).stdout,
        format!("#ifdef __HIPCC__\n{RUNTIME}#endif\n{text}")
    );
}

#[test]
fn each_branch_keeps_its_own_include() {
    let text = "#if A\n#include <cuda.h>\n#include <cuda_runtime.h>\n#else\n#include <cuda.h>\n#endif\ndim3 d;\n";
    let expected = format!("#if A\n{RUNTIME}#else\n{RUNTIME}#endif\ndim3 d;\n");
    assert_eq!(convert("a.cu", text, &[]).stdout, expected);
}

#[test]
fn an_include_after_the_first_use_moves_up_and_leaves_its_comment() {
    let run = convert("a.cu", "dim3 d;\n#include <cuda.h> // why\n", &[]);
    assert_eq!(run.stdout, format!("{RUNTIME}dim3 d;\n // why\n"));
}

#[test]
fn a_projects_header_with_a_cuda_name_is_not_mapped() {
    let quoted = "#include \"cuda.h\"\n";
    let files =
        [("in/gpu/cuda.h", "#include <cuda.h>\n"), ("in/gpu/a.c", quoted), ("in/b.c", quoted)];
    let sandbox = Sandbox::with(&files);
    sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0).says("ambiguous-header");
    let results = ["out/gpu/cuda.h", "out/gpu/a.c", "out/b.c"].map(|name| sandbox.read(name));
    assert_eq!(results, [RUNTIME, quoted, quoted]);
}

#[test]
fn the_include_precedes_whatever_could_break_it() {
    check_place("a.cu", "@#define width 640\ndim3 d;\n");
    check_place("a.cu", "@#pragma pack(push, 1)\ndim3 d;\n");
    let operator = convert(
        "a.h",
        "__device__ void operator+=(int2 &a, int2 b) { a.x += b.x; a.y += b.y; }",
        &[],
    );
    assert!(operator.stdout.starts_with(RUNTIME));
}

#[test]
fn a_protected_line_does_not_cost_the_include() {
    check_place("a.cu", "@#include <stdio.h> // rhoc: keep\ndim3 d;\n");
    check_place("a.cu", "// rhoc: off\ndim3 d;\n");
}

#[test]
fn a_projects_include_folder_and_its_cuda_folder_are_its_own() {
    let text = "#include <math_functions.h>\n#include \"cuda/kernels.h\"\n";
    let sandbox = Sandbox::with(&[("in/include/math_functions.h", ""), ("in/src/a.c", text)]);
    let run = sandbox.rhoc(&["hipify", "in", "--out-dir", "out"]).exits(0);
    assert_eq!(sandbox.read("out/src/a.c"), text);
    assert!(!run.stderr.contains("unsupported-header"));
}
