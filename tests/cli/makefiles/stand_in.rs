//! The commands that the stand-in for nvcc runs, as a mock of ROCm prints them.

use std::os::unix::fs::PermissionsExt;

use super::port;
use crate::support::{Run, Sandbox};

/// A port with the stand-in, and a ROCm on a machine that has the GPUs `present`.
fn machine(present: &str, options: &[&str]) -> Sandbox {
    let sandbox = port(&[("in/Makefile", "CC = nvcc\n")], options);
    for (name, code) in [
        ("rocm/bin/hipconfig", "echo $ROCM_PATH/bin".to_string()),
        ("rocm/bin/clang++", "printf '[%s]' \"$@\"".to_string()),
        ("rocm/bin/rocm_agent_enumerator", format!("printf '%s\\n' gfx000 {present}")),
    ] {
        sandbox.write(name, format!("#!/bin/sh\n{code}\n"));
        std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    sandbox
}

/// Runs a line of shell, in which `nvcc` is the stand-in.
fn run(sandbox: &Sandbox, line: &str) -> Run {
    let line = format!("export ROCM_PATH=$PWD/rocm PATH=$PWD/out/hip_support:$PATH; {line}");
    Run::of(
        sandbox.program("sh", &["-c", &line]).env_remove("HIP_ARCHITECTURES").env_remove("HIPCXX"),
        b"",
    )
}

fn gpus(run: Run) -> Vec<String> {
    let flags =
        run.stdout.split(['[', ']']).filter_map(|flag| flag.strip_prefix("--offload-arch="));
    flags.map(String::from).collect()
}

#[test]
fn the_variable_wins_over_the_port_and_the_port_over_the_machine() {
    let chosen = machine("gfx906", &["--gpu", "gfx942,gfx1100"]);
    assert_eq!(gpus(run(&chosen, "nvcc -arch=sm_70 a.cu")), ["gfx942", "gfx1100"]);
    assert_eq!(
        gpus(run(&chosen, "HIP_ARCHITECTURES=gfx908,gfx1030 nvcc a.cu")),
        ["gfx908", "gfx1030"]
    );
    assert_eq!(gpus(run(&chosen, "HIP_ARCHITECTURES=native nvcc a.cu")), ["gfx906"]);
    assert_eq!(gpus(run(&machine("gfx906 gfx906", &[]), "nvcc a.cu")), ["gfx906"]);
    assert_eq!(gpus(run(&machine("", &[]), "nvcc a.cu").says("no AMD GPU here")), ["gfx90a"]);
}

#[test]
fn flags_reach_clang_with_the_meaning_that_they_had() {
    let sandbox = machine("gfx906", &[]);
    sandbox.write("options", "-DA -lineinfo\n");
    for (flags, expected) in [
        ("-Xcompiler '-Wall -Ofast,-fPIC'", "[-Wall][-Xarch_host][-Ofast][-fPIC]"),
        (r"-Xcompiler=-Wl\\,-z", "[-Wl,-z]"),
        ("-Xlinker '-rpath,$ORIGIN'", "[-Xlinker][-rpath][-Xlinker][$ORIGIN]"),
        ("-g -t 4 --threads=0 -ccbin g++ -gencode arch=a,code=b -w", "[-g][-w]"),
        (r#"-DS="\"it's, \$(a)\"" -D N=1"#, r#"[-DS="it's, $(a)"][-DN=1]"#),
        ("-Ia,b -l cublas,m -lcudart", "[-Ia][-Ib][-lhipblas][-lm][-lamdhip64]"),
        (
            "-Werror all-warnings -Werror=format -Werror -g",
            "[-Werror][-Werror=format][-Werror][-g]",
        ),
        ("-c a.cpp", "[-x][c++][a.cpp]"),
        ("-c a.cpp -x cu", "[-x][hip][a.cpp]"),
        ("-c -x=cu a.cpp", "[-x][hip][a.cpp]"),
        ("-g -t4 -ffast-math", "[-g][-ffast-math]"),
        ("-g -forward-unknown-to-host-compiler -ffast-math", "[-g][-Xarch_host][-ffast-math]"),
        ("-optf options,options -g", "[-gline-tables-only][-DA][-gline-tables-only][-g]"),
        ("--std c++14 a.cu", "[-std=c++17]"),
        ("-optf options -g", "[-DA][-gline-tables-only][-g]"),
        ("-ptx 'b/a b.cu'", "[-o][./a b.ptx]"),
    ] {
        let run = run(&sandbox, &format!("nvcc {flags}")).exits(0);
        assert!(run.stdout.contains(expected), "{flags}: {}", run.stdout);
    }
    run(&sandbox, "nvcc a.cu -o").exits(1).says("-o needs a value");
    assert!(run(&sandbox, "nvcc --version").stdout.contains("release 12."));
}
