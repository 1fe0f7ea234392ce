//! Names, languages, packages and targets.

use super::{becomes, check, stays};
use crate::hipify::convert;
use crate::support::Sandbox;

#[test]
fn what_only_looks_like_cudas_name_stays() {
    stays("#[=[\nset(CUDA_FOUND 1) ]]\n]=]\nset(a [[${CUDA_FOUND}]] MY_CUDA_FOUND cuda_found)\n");
    stays("set(v $ENV{CUDA_VERSION} ${prefix}CUDA_FOUND include/CUDA_VERSION)\n");
    stays("target_compile_definitions(t PRIVATE CUDA_FOUND CUDA_VERSION=9)\n");
    stays("project(CUDA C)\noption(CUDA \"use CUDA\" ON)\nif(CUDA AND Clang)\nendif()\n");
    stays("set(CUDA_STANDARD 14)\nset(CUDA_ARCHITECTURES 70)\nadd_library(cublas a.c)\n");
    stays("add_library(cublas a.c)\ntarget_link_libraries(t cublas)\n");
}

#[test]
fn the_language_is_renamed_wherever_it_is_one() {
    becomes("CHECK_LANGUAGE(CUDA)\nproject(p CUDA)\n", "CHECK_LANGUAGE(HIP)\nproject(p CXX HIP)\n");
    for text in [
        "set_source_files_properties(a.cpp PROPERTIES LANGUAGE CUDA)",
        "set(f $<$<COMPILE_LANGUAGE:C,CUDA>:-O2> \"$<LINK_LANGUAGE:CUDA>\")",
        "if(\"CUDA\" IN_LIST languages)\nendif()",
        "set_property(TARGET t PROPERTY CUDA_STANDARD 17)",
        "string(REPLACE -O3 -O2 CMAKE_CUDA_FLAGS_RELEASE \"${CMAKE_CUDA_FLAGS_${config}}\")",
    ] {
        check(text, &text.replace("CUDA", "HIP"), &[]);
    }
}

#[test]
fn a_c_project_gains_the_compiler_that_hips_package_needs() {
    stays("project(p C)\n");
    let expected = "project(p C)\nenable_language(CXX)\nfind_package(hip CONFIG)\n";
    check("project(p C)\nfind_package(CUDAToolkit)\n", expected, &[]);
}

#[test]
fn only_files_that_cmake_alone_knows_need_the_function() {
    let needs_it = |rest: &str| {
        let run = convert("CMakeLists.txt", format!("project(p CUDA)\n{rest}\n"), &[]);
        run.stdout.contains("hip_adopt_cu_files")
    };
    assert!(!needs_it("include(CTest)\nadd_executable(${PROJECT_NAME} ${dir}/a.cu)"));
    assert!(needs_it("add_executable(a ${sources})"));
    assert!(needs_it("acme_library(a a.cu)"));
    assert!(needs_it("list(APPEND CMAKE_MODULE_PATH cmake)\ninclude(Kernels)"));
}

#[test]
fn architecture_numbers_are_never_stored() {
    let found = &[(1, "architecture")];
    check("set(CMAKE_CUDA_ARCHITECTURES ${mine} CACHE STRING \"\")\n", "", found);
    check("list(APPEND CMAKE_CUDA_ARCHITECTURES 80)\n", "", found);
    check("set_property(TARGET t PROPERTY CUDA_ARCHITECTURES 70 80)\n", "", found);
    check(
        "set_target_properties(t PROPERTIES CUDA_ARCHITECTURES \"70;80\" OUTPUT_NAME u)\n",
        "set_target_properties(t PROPERTIES OUTPUT_NAME u)\n",
        found,
    );
    check("choose(CMAKE_CUDA_ARCHITECTURES)\n", "choose(CMAKE_CUDA_ARCHITECTURES)\n", found);
}

#[test]
fn a_package_is_found_once_in_each_branch_that_needs_it() {
    let text = "if(A)\n\tlink_libraries(CUDA::cufft)\n\tlink_libraries(cufft)\nelse()\n\
                \tlink_libraries(${CUDA_CUFFT_LIBRARIES})\nendif()";
    let (find, link) =
        ("\tfind_package(hipfft CONFIG REQUIRED)\n", "\tlink_libraries(hip::hipfft)\n");
    check(text, &format!("if(A)\n{find}{link}{link}else()\n{find}{link}endif()"), &[]);
}

#[test]
fn roc_libraries_are_linked_on_request() {
    let run = convert("a.cmake", "link_libraries(CUDA::cublas)", &["--roc"]);
    assert_eq!(run.stdout, "find_package(rocblas CONFIG REQUIRED)\nlink_libraries(roc::rocblas)");
}

#[test]
fn a_library_that_may_not_be_one_is_left_with_a_finding() {
    for text in ["get_filename_component(d ${CUDA_CUDART_LIBRARY} PATH)", "link_libraries(cuda)"] {
        check(text, text, &[(1, "unsupported-name")]);
    }
}

#[test]
fn added_lines_stay_beside_their_commands() {
    let expected = "add_library(a a.cu)
set_source_files_properties(a.cu PROPERTIES LANGUAGE HIP)
find_package(hiprand CONFIG REQUIRED)
target_link_libraries(a hip::hiprand)
";
    check("add_library(a a.cu)\ntarget_link_libraries(a curand)\n", expected, &[]);
}

#[test]
fn separable_compilation_follows_its_condition_and_targets() {
    let expected = r#"if(${split})
  foreach(hip_target a b)
    target_compile_options(${hip_target} PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>)
    target_link_options(${hip_target} PUBLIC "$<$<LINK_LANGUAGE:HIP>:-fgpu-rdc;--hip-link>")
  endforeach()
endif()
"#;
    check("set_property(TARGET a b PROPERTY CUDA_SEPARABLE_COMPILATION ${split})\n", expected, &[]);
    check("set(CMAKE_CUDA_SEPARABLE_COMPILATION off)\n", "", &[]);
}

#[test]
fn a_command_that_runs_nvcc_keeps_its_flags() {
    for compiler in ["${CMAKE_CUDA_COMPILER}", "nvcc", "${root}/bin/nvcc"] {
        let text =
            format!("add_custom_command(OUTPUT k COMMAND {compiler} -fatbin -lineinfo k.cu)");
        check(&text, &text.replace("${CMAKE_CUDA_COMPILER}", "nvcc"), &[(1, "nvcc-command")]);
    }
}

#[test]
fn a_file_for_both_vendors_stays() {
    let text = "if(AMD)\nenable_language(HIP)\nelse()\nenable_language(CUDA)\nendif()\n";
    check(text, text, &[(2, "both-vendors")]);
}

#[test]
fn comments_protect_lines() {
    stays("set(CMAKE_CUDA_ARCHITECTURES 80) # rhoc: keep\n");
    stays("set(flags\n  -lineinfo --extended-lambda # rhoc: keep\n)\n");
    stays("# rhoc: off\nproject(p CUDA)\nadd_executable(a a.cu)\n# rhoc: on\n");
}

#[test]
fn encodings_and_line_ends_survive() {
    let run =
        convert("a.cmake", b"\xEF\xBB\xBFadd_library(a a.cu) # caf\xE9\r\nset(CUDA_FOUND)", &[]);
    let expected = b"\xEF\xBB\xBFadd_library(a a.cu) # caf\xE9\r\n\
                     set_source_files_properties(a.cu PROPERTIES LANGUAGE HIP)\r\nset(HIP_FOUND)";
    assert_eq!(run.stdout_bytes, expected);
}

#[test]
fn a_team_adds_rules_and_overrides_ours() {
    let rules = r#"
        fn cmake_rules(set) {
            set.rename("CUDA::nppc", "rpp");
            set.rename("ACME_CUDA_TEST", "acme_hip_test");
            set.rewrite("acme_kernels($name $files...)", "acme_kernels($name HIP $files)");
            set.words_like("ACME_CUDA_*", |word| word.text.replaced("CUDA", "HIP"));
            set.keep("CUDA_FOUND");
        }"#;
    let text =
        "f(CUDA::nppc ${ACME_CUDA_DIR} CUDA_FOUND)\nAcme_Cuda_Test()\nACME_KERNELS(\"k ${n}\" a b)";
    let sandbox = Sandbox::with(&[("team.rhai", rules), ("a.cmake", text)]);
    for command in ["hipify", "hipify-cmakefile"] {
        let run = sandbox.rhoc(&[command, "a.cmake", "--rules", "team.rhai"]).exits(0);
        let expected =
            "f(rpp ${ACME_HIP_DIR} CUDA_FOUND)\nacme_hip_test()\nacme_kernels(\"k ${n}\" HIP a b)";
        assert_eq!((&*run.stdout, &*run.stderr), (expected, ""));
    }
}
