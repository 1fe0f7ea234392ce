//! What is rewritten in the files themselves.

use super::port;
use crate::hipify::convert;
use crate::support::Sandbox;

const INCLUDE: &str = "include $(dir $(lastword $(MAKEFILE_LIST)))hip_support/hip.mk\n\n";
const SOURCE: &str = "hip_support=$(CDPATH= cd \"$(dirname \"${BASH_SOURCE:-$0}\")/hip_support/\" && pwd) \
    && . \"$hip_support/hip.sh\"\n\n";

/// Checks each line before and after, below the `top` that the file gets, and that a second run has nothing to do.
#[track_caller]
fn check(name: &str, top: &str, lines: &[(&str, &str)]) {
    let before: String = lines.iter().map(|line| format!("{}\n", line.0)).collect();
    let after: String = lines.iter().map(|line| format!("{}\n", line.1)).collect();
    let sandbox = port(&[(&format!("in/{name}"), &before)], &[]);
    assert_eq!(sandbox.read(&format!("out/{name}")), format!("{top}{after}"));
    sandbox.rhoc(&["hipify", "out", "--check"]).exits(0);
}

#[test]
fn a_makefile_gets_the_stand_in_and_rocm() {
    let lines = [
        ("CC = nvcc # or nvcc -G", "CC = $(HIP_NVCC) # or nvcc -G"),
        ("NVCC ?= $(strip $(ROOT))/bin/nvcc -G", "NVCC ?= $(HIP_NVCC) -G"),
        ("V := $(shell nvcc --version)", "V := $(shell $(HIP_NVCC) --version)"),
        ("ifeq ($(CC),nvcc)", "ifeq ($(CC),$(HIP_NVCC))"),
        ("I = -I/usr/local/cuda-12.4/include", "I = -I$(ROCM_PATH)/include -D__HIP_PLATFORM_AMD__"),
        ("L = -L$(CUDA_HOME)/lib64 -lcublas -lm", "L = -L$(CUDA_HOME)/lib -lhipblas -lm"),
        ("Q = -I\"$(CUDA)/include\"", "Q = -I\"$(CUDA)/include\" -D__HIP_PLATFORM_AMD__"),
        ("M = -lcuda -lcudart -lnvidia-ml -lm", "M = -lamdhip64 -lm"),
        ("N = -Wl,-lcupti -Xlinker -lcupti -Wl,-lm,-lcupti -g", "N = -Wl,-lm -g"),
        ("R = /usr/local/cuda-$(MAJOR).$(MINOR)", "R = $(ROCM_PATH)"),
        ("LIBS += nccl $(CUDA)/lib64/libcudart.so", "LIBS += rccl -lamdhip64"),
        ("F = -U__CUDA_NO_HALF_OPERATORS__", "F = -U__HIP_NO_HALF_OPERATORS__"),
        ("a: a.cu\n\t@nvcc -o $@ $<", "a: a.cu\n\t@$(HIP_NVCC) -o $@ $<"),
    ];
    check("Makefile", INCLUDE, &lines);
}

#[test]
fn literal_flags_are_rewritten_and_other_lines_keep_their_shape() {
    let lines = [
        ("A = -O2 -arch=$(SM) -Xcompiler -Wall,-fPIC", "A = -O2 -Wall -fPIC"),
        ("B = -g \\\n  -gencode arch=compute_70,code=[sm_70,a] -w \\\n  -dlto", "B = -g \\\n  -w"),
        (
            "C = --fmad=false -Xptxas \"-v -O1\" -lineinfo",
            "C = -ffp-contract=off -gline-tables-only",
        ),
    ];
    check("flags.mk", "", &lines);
}

#[test]
fn text_and_what_only_the_stand_in_can_know_stay() {
    let lines = [
        "# nvcc -lcudart",
        "$(info nvcc -lineinfo is in /usr/local/cuda)",
        "A = $(filter-out -lineinfo,$(B)) -Xcompiler -Ofast -Xptxas $(C) -ftz=$(D) -dc",
        "a:\n\t@echo \"run nvcc; then -lcudart\"\n\tcmake -G Ninja -t all -arch arm64",
    ];
    check("Makefile", "", &lines.map(|line| (line, line)));
}

#[test]
fn a_script_finds_the_stand_in_on_its_path() {
    let lines = [
        ("nvcc -arch=sm_70 a.cu -lcufft", "nvcc a.cu -lhipfft"),
        ("\"$CUDA_HOME/bin/nvcc\" -V", "\"${HIP_NVCC}\" -V"),
        ("F=\"-I/opt/cuda/include -g\"", "F=\"-I${ROCM_PATH}/include -D__HIP_PLATFORM_AMD__ -g\""),
        ("cat <<END\n-lcudart\nEND", "cat <<END\n-lcudart\nEND"),
        ("rm -r /usr/local/cuda", "rm -r /usr/local/cuda"),
    ];
    check("build.sh", SOURCE, &lines);
}

#[test]
fn a_schedulers_options_stay_above_every_command() {
    let options = "#!/bin/sh\n\n#SBATCH --gpus 1\n# Build\n";
    let sandbox = port(&[("in/job.sh", &format!("{options}nvcc a.cu\n"))], &[]);
    assert_eq!(sandbox.read("out/job.sh"), format!("{options}{SOURCE}nvcc a.cu\n"));
}

#[test]
fn a_script_that_builds_nothing_is_not_pointed_at_rocm() {
    let line = "old=/usr/local/cuda\nrm -r $old";
    check("remove.sh", "", &[(line, line)]);
}

#[test]
fn autoconf_looks_for_hip() {
    let text =
        "AC_INIT([a],\n  [1])\nAC_CHECK_LIB([cudart], [cudaMalloc])\nAC_CHECK_HEADER(nccl.h, a)\n";
    let converted = port(&[("in/configure.ac", text)], &[]).read("out/configure.ac");
    assert!(converted.starts_with("AC_INIT([a],\n  [1])\nhip_support="), "{converted}");
    let checks = "AC_CHECK_LIB([amdhip64], [hipMalloc])\nAC_CHECK_HEADER(rccl/rccl.h, a)\n";
    assert!(converted.ends_with(checks), "{converted}");
}

#[test]
fn line_ends_and_other_encodings_survive() {
    let sandbox = Sandbox::new();
    sandbox.write("in/Makefile", b"# \xE9\r\nCC = nvcc -dlto \\\r\n -DA=\xE9\r\n");
    sandbox.rhoc(&["hipify", "in", "--inplace"]).exits(0);
    let include = INCLUDE.replace('\n', "\r\n");
    let expected = [b"# \xE9\r\n", include.as_bytes(), b"CC = $(HIP_NVCC) \\\r\n -DA=\xE9\r\n"];
    assert_eq!(std::fs::read(sandbox.path("in/Makefile")).unwrap(), expected.concat());
}

#[test]
fn a_makefile_by_itself_gets_hipcc_and_a_warning() {
    let sandbox = Sandbox::with(&[("Makefile", "CC = nvcc -L/usr/local/cuda/lib64\n")]);
    let run = sandbox.rhoc(&["hipify", "Makefile"]).says("warning[build-file]");
    assert_eq!(run.stdout, "CC = hipcc -L/opt/rocm/lib\n");
}

#[test]
fn an_unknown_gpu_is_refused() {
    let sandbox = Sandbox::with(&[("a.cu", "")]);
    sandbox.rhoc(&["hipify", "a.cu", "--gpu", "gfx90a,sm_80"]).exits(2).says("`sm_80` is not");
    sandbox.rhoc(&["hipify", "a.cu", "--gpu", "gfx1100:xnack+"]).exits(2).says("unknown-gpu");
}

#[test]
fn cmakes_architectures_need_no_person_unlike_its_other_cuda_variables() {
    let text =
        "all:\n\tcmake -DCMAKE_CUDA_ARCHITECTURES=80 -DCMAKE_CUDA_ARCHITECTURES:STRING=$(A) .\n";
    let run = convert("Makefile", text, &[]).says("note[architecture]");
    assert!(!run.stderr.contains("warning["), "{}", run.stderr);
    convert("Makefile", "all:\n\tcmake -DCMAKE_CUDA_FLAGS=-O2 .\n", &[])
        .says("warning[build-file]");
}
