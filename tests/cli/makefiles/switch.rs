//! The switch USE_HIP, which `--both-vendors` adds.

use super::builds::{FILL, MAIN, TWICE, assert_has_kernel};
use super::port;
use crate::support::{Run, Sandbox};

const MAKE: &str = "ifeq ($(USE_HIP),1)\n\
    include $(dir $(lastword $(MAKEFILE_LIST)))hip_support/use_hip.mk\nendif\n\n";
const SHELL: &str = "if test \"${USE_HIP:-}\" = 1; then\n  hip_support=$(CDPATH= cd \
    \"$(dirname \"${BASH_SOURCE:-$0}\")/hip_support/\" && pwd) && . \"$hip_support/use_hip.sh\"\nfi\n\n";

/// Checks each line before and after, below the `top` that the file gets, and that a second run has
/// nothing to do. A line that has no second form stays.
#[track_caller]
fn check(name: &str, top: &str, lines: &[(&str, &str)]) {
    let before: String = lines.iter().map(|line| format!("{}\n", line.0)).collect();
    let after = lines.iter().map(|line| if line.1.is_empty() { line.0 } else { line.1 });
    let after: String = after.map(|line| format!("{line}\n")).collect();
    let sandbox = port(&[(&format!("in/{name}"), &before)], &["--both-vendors"]);
    assert_eq!(sandbox.read(&format!("out/{name}")), format!("{top}{after}"));
    sandbox.rhoc(&["hipify", "out", "--both-vendors", "--check"]).exits(0);
}

#[test]
fn a_plain_makefile_gets_only_the_switch() {
    let lines = [
        ("CC = nvcc", ""),
        ("CUDA_HOME ?= /usr/local/cuda", ""),
        ("NVCC = $(CUDA_HOME)/bin/nvcc -arch=sm_70 -Xcompiler -Wall -DUSE_HIP", ""),
        ("LIBS = -L$(CUDA_HOME)/lib64 -lcudart -lcublas", ""),
    ];
    check("Makefile", MAKE, &lines);
}

#[test]
fn a_path_that_leads_past_the_toolkit_gets_an_alternative() {
    let lines = [
        ("ROOT := /opt/cuda", "ROOT := $(or $(HIP_TOOLKIT),/opt/cuda)"),
        ("A = $(ROOT)/bin/nvcc", ""),
        ("CUDA_PATH = /srv/sdk", ""),
        ("B = $(CUDA_PATH)/bin/nvcc", "B = $(or $(HIP_NVCC),$(CUDA_PATH)/bin/nvcc)"),
        ("C = $(strip $(X))/bin/nvcc", "C = $(or $(HIP_NVCC),$(strip $(X))/bin/nvcc)"),
        ("I = -I/opt/cuda-12.4/include", "I = -I$(or $(HIP_TOOLKIT),/opt/cuda-12.4)/include"),
        ("V := $(shell which nvcc)", "V := $(shell which $(or $(HIP_NVCC),nvcc))"),
        ("W != nvcc --version", "W != $(or $(HIP_NVCC),nvcc) --version"),
        ("all:\n\t@nvcc a.cu\n\t@echo /opt/cuda/bin/nvcc", ""),
        ("\t@/usr/bin/nvcc a.cu", "\t@$(or $(HIP_NVCC),/usr/bin/nvcc) a.cu"),
    ];
    check("Makefile", MAKE, &lines);
    let lines = [
        ("CUDA_HOME=${CUDA_HOME:-/usr/local/cuda}", ""),
        ("\"$CUDA_HOME\"/bin/nvcc -c a.cu && nvcc -c b.cu", ""),
        ("PATH=/opt/cuda/bin:$PATH", "PATH=${HIP_TOOLKIT:-/opt/cuda}/bin:$PATH"),
        ("\"$SDK/bin/nvcc\" a.cu", "\"${HIP_NVCC:-$SDK/bin/nvcc}\" a.cu"),
        ("cc /opt/cuda/lib/libcudart.so", "cc ${HIP_TOOLKIT:-/opt/cuda}/lib/libcudart.so"),
    ];
    check("build.sh", SHELL, &lines);
}

#[test]
fn automake_gets_no_conditional() {
    let top = "-include $(USE_HIP:1=@srcdir@/hip_support/use_hip.mk)\n\n";
    check("Makefile.am", top, &[("app_LDADD = -lcudart", "")]);
}

#[test]
fn configure_looks_for_hips_function() {
    let before = "AC_INIT([a], [1])\nAC_CHECK_LIB([cudart], [cudaMalloc])\n";
    let after = port(&[("in/configure.ac", before)], &["--both-vendors"]).read("out/configure.ac");
    assert!(after.starts_with("AC_INIT([a], [1])\nif test"), "{after}");
    assert!(after.ends_with("=hipMalloc\"\nfi\nAC_CHECK_LIB([cudart], [cudaMalloc])\n"), "{after}");
}

#[test]
fn some_files_get_no_switch() {
    for (name, text, finding) in [
        ("Makefile", "ifdef USE_HIP\nCC = hipcc\nelse\nCC = nvcc\nendif\n", "USE_HIP of its own"),
        ("a.mak", "!IF 1\nCC = nvcc\n!ENDIF\n", "may not be for GNU Make"),
        ("Makefile", "CC = gcc\n", ""),
        ("Makefile", "ifeq ($(CUDA),yes)\nF = -fsycl --cuda-gpu-arch=$(CUDA_ARCH)\nendif\n", ""),
        ("install.sh", "rm -r /usr/local/cuda\n", ""),
    ] {
        let sandbox = Sandbox::with(&[(&format!("in/{name}"), text)]);
        sandbox.rhoc(&["hipify", "in", "--both-vendors", "--inplace"]).exits(0).says(finding);
        assert_eq!(sandbox.read(&format!("in/{name}")), text);
        assert!(!sandbox.path("in/hip_support").exists());
    }
}

/// A project with a host compiler, a recursive Make and a folder of CUDA's that it names.
fn project() -> Sandbox {
    let inner = "NVCC := $(shell which nvcc)\napp: main.o k.o\n\
        \tg++ $^ -o $@ -L/usr/local/cuda/lib64 -lcudart -lnvidia-ml\n\
        main.o: main.c\n\t$(CC) -I/usr/local/cuda/include -c main.c\n\
        k.o: k.cu\n\t$(NVCC) -arch=sm_70 -Xcompiler -Wall -c k.cu\n";
    let script = "#!/bin/sh\nset -eu\ncd \"$(dirname \"$0\")\"\ngcc -c main.c\nnvcc -c k.cu\n\
        g++ main.o k.o -lcudart -o app\n";
    let main = format!("#ifndef __HIP_PLATFORM_AMD__\n#error\n#endif\n{MAIN}");
    let files = [
        ("in/Makefile", "all:\n\t$(MAKE) --no-print-directory -C src\n"),
        ("in/src/Makefile", inner),
        ("in/src/build.sh", script),
        ("in/src/k.cu", &format!("{TWICE}{FILL}")),
        ("in/src/main.c", &main),
    ];
    port(&files, &["--both-vendors", "--gpu", "gfx942"])
}

#[test]
#[ignore = "needs ROCm"]
fn make_runs_the_same_commands_with_the_switch_off() {
    let sandbox = project();
    let commands =
        |arguments: &[&str]| sandbox.rocm("make", &[&["-sn"], arguments].concat()).stdout;
    let before = commands(&["-C", "in"]);
    assert!(before.contains("-I/usr/local/cuda/include"));
    assert_eq!(commands(&["-C", "out"]), before);
    assert_eq!(commands(&["-C", "out", "USE_HIP=0"]), before);
}

#[test]
#[ignore = "needs ROCm"]
fn make_builds_for_amd_with_either_host_compiler() {
    let sandbox = project();
    let clang = sandbox.rocm("hipconfig", &["--hipclangpath"]).stdout;
    for compiler in ["CC=gcc".to_string(), format!("CC={}/clang", clang.trim())] {
        sandbox.rocm("make", &["-B", "-C", "out", "USE_HIP=1", &compiler]);
        assert_has_kernel(&sandbox, "out/src/app", "gfx942");
    }
    // What the build leaves in the support folder is not the project's.
    sandbox.rhoc(&["hipify", "out", "--both-vendors", "--gpu", "gfx942", "--check"]).exits(0);
}

#[test]
#[ignore = "needs ROCm"]
fn a_script_builds_for_amd() {
    let sandbox = project();
    sandbox.rocm("env", &["USE_HIP=1", "HIP_ARCHITECTURES=gfx1100", "sh", "out/src/build.sh"]);
    assert_has_kernel(&sandbox, "out/src/app", "gfx1100");
}

#[test]
fn without_rocm_the_switch_stops_the_build() {
    let sandbox = port(&[("in/build.sh", "nvcc a.cu\necho built\n")], &["--both-vendors"]);
    let mut script = sandbox.program("sh", &["out/build.sh"]);
    let run = Run::of(script.env("USE_HIP", "1").env("ROCM_PATH", sandbox.path("none")), b"");
    assert_eq!(run.exits(1).says("There is no ROCm in").stdout, "");
}
