//! nvcc's flags, in each way that CMake lets people write them.

use super::{becomes, check, stays};
use crate::hipify::convert;

#[test]
fn a_flag_goes_with_its_value_and_one_separator() {
    for (before, after) in [
        ("-O2 -gencode arch=compute_70,code=sm_70 -DA", "-O2 -DA"),
        ("-O2 \"-gencode\" \"arch=compute_${n},code=sm_${n}\"", "-O2"),
        ("\"-arch=sm_70 --extended-lambda -O2\"", "\"-O2\""),
        (r#""-O2 -Xptxas '-v -O1' -Xcudafe=\"--a --b\" -ccbin \"C:/a b\" -g""#, "\"-O2 -g\""),
        ("${f};-arch;sm_70;-O2", "${f};-O2"),
        ("-O2\n  -Xptxas -G\n  -DA", "-O2\n  -DA"),
        ("$<$<CONFIG:Debug>:-maxrregcount=9> \"$<$<BOOL:${a}>:-dlto;-ccbin;cc>\" -O2", "-O2"),
    ] {
        becomes(&format!("set(f {before})"), &format!("set(f {after})"));
    }
}

#[test]
fn a_flag_with_a_counterpart_is_mapped() {
    check(
        "set(f -lineinfo --fmad=false -default-stream per-thread -Werror all-warnings)",
        "set(f -gline-tables-only -ffp-contract=off -fgpu-default-stream=per-thread -Werror)",
        &[],
    );
}

#[test]
fn host_flags_are_unwrapped_into_the_same_kind_of_list() {
    for (before, after) in [
        ("list(APPEND f -Xcompiler=-Wall,-fPIC)", "list(APPEND f -Wall;-fPIC)"),
        ("list(APPEND f -Xcompiler \"-Wall -fPIC\")", "list(APPEND f \"-Wall;-fPIC\")"),
        ("set(f \"-O2 -Xcompiler '-Wall -fPIC' -g\")", "set(f \"-O2 -Wall -fPIC -g\")"),
        (
            "string(APPEND f \" -Xcompiler=-Ofast,-g\")",
            "string(APPEND f \" -Xarch_host -Ofast -g\")",
        ),
        (
            "add_compile_options(-Xcompiler=-ffast-math,-O0)",
            r"add_compile_options(SHELL:-Xarch_host\ -ffast-math;SHELL:-Xarch_host\ -O0)",
        ),
        (r"list(APPEND f -Xcompiler=-Wl\\,-z)", "list(APPEND f -Wl,-z)"),
        ("string(APPEND f -Xcompiler=-Wall,-fPIC)", "string(APPEND f \"-Wall -fPIC\")"),
        (r"list(APPEND f -Xcompiler=-I/a\ b)", r#"list(APPEND f "-I/a\ b")"#),
        (r#"set(f "-Xcompiler \"-g -DA=\\\"b\\\"\"")"#, r#"set(f "-g -DA=\\\"b\\\"")"#),
        ("set(f \"-Xcompiler '-g \\\n -O2'\")", "set(f \"-g -O2\")"),
        ("string(APPEND f -Xcompiler [[-g -O2]])", "string(APPEND f [[-g -O2]])"),
        ("f(\"SHELL:-Xcompiler ${host}\")", "f(\"SHELL:${host}\")"),
    ] {
        check(before, after, &[]);
    }
}

#[test]
fn a_math_flag_that_nvcc_forwards_stays_on_the_host() {
    for flags in ["-ffast-math", "-Xcompiler -ffast-math", "-Xcompiler=-ffast-math"] {
        becomes(
            &format!("string(APPEND CMAKE_CUDA_FLAGS \" {flags} -g\")"),
            "string(APPEND CMAKE_HIP_FLAGS \" -Xarch_host -ffast-math -g\")",
        );
    }
    stays("string(APPEND CMAKE_CXX_FLAGS \" -ffast-math\")\n");
}

#[test]
fn a_flag_is_not_parted_from_a_value_that_comes_later() {
    let text = "list(APPEND f -gencode)\nlist(APPEND f arch=compute_70,code=sm_70)\n";
    check(text, text, &[(1, "nvcc-flag")]);
}

#[test]
fn a_flag_whose_value_only_cmake_knows_does_not_go_in_silence() {
    convert("CMakeLists.txt", "set(f -O2 -ftz=${flush})", &[]).says("warning[nvcc-flag]");
}

#[test]
fn a_flag_needs_a_person_only_if_results_can_change_as_in_make() {
    for (name, form) in [("CMakeLists.txt", "set(f @)\n"), ("Makefile", "F = @\n")] {
        let run = |flags| convert(name, form.replace('@', flags), &[]);
        let harmless = run("--use_fast_math -Xptxas -v -maxrregcount=32");
        assert!(!harmless.stderr.contains("warning["), "{}", harmless.stderr);
        harmless.says("note[nvcc-flag]");
        run("-Xptxas -v -Xptxas -dlcm=cg").says("warning[nvcc-flag]");
    }
}

#[test]
fn a_value_that_has_a_position_is_emptied() {
    check(
        "set_target_properties(t PROPERTIES A -dlto B c)",
        "set_target_properties(t PROPERTIES A \"\" B c)",
        &[(1, "nvcc-flag")],
    );
}

#[test]
fn a_command_goes_only_if_it_has_nothing_left_to_do() {
    becomes("set(CMAKE_CUDA_FLAGS \"${CMAKE_CUDA_FLAGS} -arch=sm_70\")\n", "");
    becomes("target_compile_options(${t} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-dlto>)\n", "");
    becomes("set(f -O2 -dlto -a -b -c -d)\n", "set(f -O2 -a -b -c -d)\n");
    becomes("set(f \"${g} -dlto\")\n", "set(f \"${g}\")\n");
}

#[test]
fn other_programs_keep_their_flags() {
    stays("add_compile_options(-Wall -Werror)\n");
    stays("set(arguments -G Ninja -DUSE_CUDA=ON -t all)\n");
    stays("add_compile_options(-arch arm64 -Werror=reorder -x c++ --offload-arch=gfx90a)\n");
    stays("message(\"try -lineinfo\")\nset(a ON CACHE BOOL \"pass -lineinfo\")\n");
    stays("execute_process(COMMAND cmake -G Ninja cuda)\nset(f -DFLAG=-lineinfo)\n");
}

#[test]
fn the_switches_for_half_precision_are_renamed() {
    becomes("set(f -U__CUDA_NO_HALF_OPERATORS__)", "set(f -U__HIP_NO_HALF_OPERATORS__)");
}

#[test]
fn a_standard_before_17_is_raised() {
    becomes("set(CMAKE_CUDA_STANDARD 14)", "set(CMAKE_HIP_STANDARD 17)");
    becomes("set(CMAKE_CUDA_STANDARD 20)", "set(CMAKE_HIP_STANDARD 20)");
}

#[test]
fn fast_math_that_would_reach_kernels_is_reported() {
    for text in [
        "add_definitions(-ffast-math)",
        "set_target_properties(a PROPERTIES COMPILE_FLAGS \"-O2 -ffast-math\")",
        "set_source_files_properties(a.cu PROPERTIES COMPILE_OPTIONS -ffinite-math-only)",
    ] {
        convert("CMakeLists.txt", text, &[]).says("would also loosen the arithmetic of kernels");
    }
}
