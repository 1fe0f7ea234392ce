//! Converted projects, built with no edit and no option by the tests' ROCm.

use super::port;
use crate::support::{Sandbox, project};

pub(super) const TWICE: &str = "__device__ int twice(int x) { return 2 * x; }\n";
pub(super) const FILL: &str = "__device__ int twice(int);\n__global__ void fill(int *p) { *p = twice(1); }\n\
    extern \"C\" void launch(int *p) { fill<<<1, 1>>>(p); }\n";
pub(super) const MAIN: &str = "#include <cuda_runtime.h>\nvoid launch(int *);\n\
    int main(void) { void *p; cudaMalloc(&p, 4); launch(p); return 0; }\n";

#[track_caller]
pub(super) fn assert_has_kernel(sandbox: &Sandbox, file: &str, gpu: &str) {
    let run = sandbox.rhoc(&["kernels", file, "--columns", "target,demangled", "--format", "tsv"]);
    assert!(run.stdout.contains(&format!("{gpu}\tfill(int*)")), "{file}: {}", run.stdout);
}

#[test]
#[ignore = "needs ROCm"]
fn separable_code_links_with_nvcc_or_with_the_host_compiler() {
    let makefile = "NVCC = nvcc\nLIB = -lcudart\nall: by_gcc by_nvcc\n\
        %.o: %.cu\n\t$(NVCC) -arch=sm_70 -MMD -MP -MF $*.d -dc $< -o $@\n\
        main.o: main.c\n\tgcc -c main.c\n\
        link.o: twice.o fill.o\n\t$(NVCC) -dlink $^ -o $@\n\
        libk.a: twice.o fill.o\n\t$(NVCC) -lib $^ -o $@\n\
        by_gcc: main.o twice.o fill.o link.o\n\tg++ $^ -o $@ $(LIB)\n\
        by_nvcc: main.o libk.a\n\t$(NVCC) main.o -L. -lk -o $@\n";
    let files = [
        ("in/src/Makefile", makefile),
        ("in/src/twice.cu", TWICE),
        ("in/src/fill.cu", FILL),
        ("in/src/main.c", MAIN),
    ];
    let sandbox = port(&files, &["--gpu", "gfx1100"]);
    sandbox.rocm("make", &["-C", "out/src"]);
    assert_has_kernel(&sandbox, "out/src/by_gcc", "gfx1100");
    assert_has_kernel(&sandbox, "out/src/by_nvcc", "gfx1100");
    assert!(sandbox.read("out/src/twice.d").starts_with("twice.o: twice.cu"));
}

#[test]
#[ignore = "needs ROCm"]
fn a_script_builds_mixed_sources_and_a_code_object() {
    let script = "#!/bin/sh\nset -eu\ncd \"$(dirname \"$0\")\"\ncommand -v nvcc\n\
        nvcc -std=c++11 -O2 k.cu main.c -o app\nnvcc -fatbin k.cu\n";
    let kernels = format!("{TWICE}{FILL}");
    let files = [("in/build.sh", script), ("in/k.cu", &kernels), ("in/main.c", MAIN)];
    let sandbox = port(&files, &["--gpu", "gfx942"]);
    sandbox.rocm("sh", &["out/build.sh"]);
    assert_has_kernel(&sandbox, "out/app", "gfx942");
    assert_has_kernel(&sandbox, "out/k.fatbin", "gfx942");
}

#[test]
#[ignore = "needs ROCm"]
fn clang_accepts_what_the_stand_in_makes_of_every_flag() {
    let table = std::fs::read_to_string(project("stdlib/hipify/builds/flags.tsv")).unwrap();
    let mut arguments = Vec::new();
    for row in table.lines().filter(|row| row.starts_with('-')) {
        let cells: Vec<_> = row.split('\t').chain([""; 5]).collect();
        // The other tests run the flags that have code of their own.
        if !cells[5].is_empty() || cells[3] == "-###" {
            continue;
        }
        let choices = cells[3].split(' ').filter_map(|choice| Some(choice.split_once(':')?.0));
        let mut values: Vec<_> = choices.collect();
        if values.is_empty() {
            values.push(if cells[1].is_empty() { "" } else { "9" });
        }
        for name in cells[0].split(' ') {
            arguments.extend(values.iter().flat_map(|value| [name, value]));
        }
    }
    assert!(arguments.len() > 300);
    let sandbox = port(&[("in/Makefile", "CC = nvcc\n")], &[]);
    sandbox.write("a.cu", "");
    arguments.extend(["-dryrun", "-c", "a.cu"]);
    let run = sandbox.rocm("out/hip_support/nvcc", &arguments).says("-cc1");
    assert!(!run.stderr.contains("error:") && !run.stderr.contains("warning:"), "{}", run.stderr);
}
