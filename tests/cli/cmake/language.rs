//! The corners of CMake's language, and files that are not in it.

use super::{becomes, check, stays};
use crate::hipify::cases::inputs;
use crate::hipify::convert;
use crate::mutate::damaged_texts;
use crate::support::Sandbox;

#[test]
fn a_configured_file_follows_the_variables_that_fill_it() {
    check(
        "@PACKAGE_INIT@\nset(v \"@CUDA_VERSION_STRING@\" @CUDA_FOUND@ @prefix@CUDA_FOUND)\n",
        "@PACKAGE_INIT@\nset(v \"@HIP_VERSION_STRING@\" @HIP_FOUND@ @prefix@CUDA_FOUND)\n",
        &[],
    );
}

#[test]
fn a_make_variable_is_part_of_its_argument() {
    becomes("set(f -O2 -ccbin $(VCInstallDir)bin -arch=$(ARCH) -g)", "set(f -O2 -g)");
    stays("set(f $(CUDA_VERSION))");
}

#[test]
fn a_variable_is_not_the_language_or_property_of_its_name() {
    stays("enable_language(${CUDA})\nset_target_properties(t PROPERTIES A ${CUDA_STANDARD})\n");
    becomes("enable_language(${HIP})\nf(CUDA_FOUND)", "enable_language(${HIP})\nf(HIP_FOUND)");
}

#[test]
fn an_escape_means_what_it_does_to_cmake() {
    becomes(r"set(f a\  -dlto b\; -dlto)", r"set(f a\  b\;)");
    becomes(r#"set(f "-g\t-lineinfo")"#, r#"set(f "-g\t-gline-tables-only")"#);
    becomes("set(f \"-g -gencode arch=compute_70,\\\ncode=sm_70 -O2\")", "set(f \"-g -O2\")");
    stays("set(f \"-dlto\\\nption\")");
}

#[test]
fn a_cache_reference_reads_its_variable() {
    check(
        "set(a $CACHE{CUDA_LIBRARIES})\n",
        "find_package(hip CONFIG REQUIRED)\nset(a hip::host)\n",
        &[],
    );
}

#[test]
fn files_in_a_quoted_list_are_left_for_cmake_to_find() {
    let run = convert("CMakeLists.txt", "project(p CUDA)\nadd_library(t \"a.cu;b.cu\")\n", &[]);
    assert!(run.stdout.contains("hip_adopt_cu_files"));
}

#[test]
fn comments_between_dropped_flags_stay() {
    becomes(
        "set(f -O2\n  -dlto # one\n  # -two\n  -dlto\n  -g)\n",
        "set(f -O2\n  # one\n  # -two\n  -g)\n",
    );
}

#[test]
fn what_cmake_cannot_read_is_an_error_at_its_place() {
    let brackets = ["(", ")"].map(|bracket| bracket.repeat(100_000)).concat();
    let blocks = "if(a)\n".repeat(2000);
    for (text, place) in [
        ("f(a\ng(b)", "1:2: error[cmake-syntax]: this parenthesis is never"),
        ("f(a \"b)\n", "1:5: error[cmake-syntax]: this quote"),
        ("f()\n#[[ b", "2:1: error[cmake-syntax]: this bracket"),
        ("f())", "1:4: error[cmake-syntax]: this parenthesis closes nothing"),
        ("f()\rg()\r", "error[cmake-syntax]: lines end in a carriage return alone"),
        (&format!("f{brackets}"), "1:1002: error[cmake-syntax]: this is nested more than 1000"),
        (&blocks, "1002:1: error[cmake-syntax]: this is nested more than 1000"),
        (&format!("f({})", "${a}".repeat(1001)), "1:3: error[cmake-syntax]: this joins more than"),
    ] {
        let sandbox = Sandbox::with(&[("a.cmake", text)]);
        sandbox.rhoc(&["hipify", "a.cmake", "--message-format", "short"]).exits(2).says(place);
    }
}

fn damaged_projects(count: usize) -> Vec<Vec<u8>> {
    let cases = inputs().into_iter().filter(|(name, _)| name == "CMakeLists.txt");
    let more = concat!(
        "target_include_directories(t PUBLIC ${CUDA_INCLUDE_DIRS})\n",
        "string(APPEND CMAKE_CUDA_FLAGS \" -Xcompiler '-a -b' -G\")\n",
    );
    let original = cases.map(|(_, text)| text).collect::<String>() + more;
    #[rustfmt::skip]
    let words = [
        " ", ";", "\"\"", " () ", "${", "}", "$<", ">", ":", "@a@", "$(a)", " [[a]] ", " #[[a]] ", " # a\n",
        "\\", "\\ ", "\\\n", "=", "'", " -Xcompiler ", " -arch ", " -dlto ", " CUDA ", " ${CUDA_LIBRARIES} ",
        " CUDA_INCLUDE_DIRS ", " CUDA_SEPARABLE_COMPILATION ", " CMAKE_CUDA_ARCHITECTURES ", " a.cu ",
    ];
    damaged_texts(original.as_bytes(), &words, count)
}

#[test]
fn damaged_files_are_converted_or_refused() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = (0..300).map(|number| format!("{number}.cmake")).collect();
    for (name, text) in names.iter().zip(damaged_projects(names.len())) {
        sandbox.write(name, text);
    }
    for command in [["hipify", "--diff"], ["hipify-cmakefile", "-n"]] {
        let arguments: Vec<_> = command.into_iter().chain(names.iter().map(|it| &**it)).collect();
        sandbox.rhoc(&arguments).survives();
    }
}

#[test]
#[ignore = "needs cmake"]
fn what_cmake_could_parse_it_still_can() {
    let sandbox = Sandbox::new();
    let parses = |text: &[u8]| {
        sandbox.write("parse.cmake", [b"return()\n", text].concat());
        sandbox.program("cmake", &["-P", "parse.cmake"]).output().unwrap().status.success()
    };
    let valid: Vec<_> = damaged_projects(100).into_iter().filter(|text| parses(text)).collect();
    assert!(valid.len() > 10);
    for text in valid {
        sandbox.write("a.cmake", &text);
        let run = sandbox.rhoc(&["hipify-cmakefile", "a.cmake"]).exits(0);
        assert!(parses(&run.stdout_bytes), "{}\n{}", String::from_utf8_lossy(&text), run.stdout);
    }
}
