//! Findings on strings that name NVIDIA's code and tools, and what lifts them.

use crate::support::{Run, Sandbox};

fn findings(files: &[(&str, &str)], options: &[&str]) -> Run {
    let arguments = ["hipify", "p", "--no-output", "--message-format", "short"];
    Sandbox::with(files).rhoc(&[&arguments, options].concat()).exits(0)
}

#[test]
fn code_that_the_build_makes_gets_only_a_note() {
    let source = ("p/src/a.cpp", "load(\"k.ptx\");\nload(\"k.cubin\");\n");
    let make = "k.ptx: k.cu\r\n\tnvcc -ptx k.cu\r\n\tcuobjdump -cubin a\r\n# nvcc -cubin k.cu\r\n";
    findings(&[source, ("p/Makefile", make)], &[])
        .says("a.cpp:1:6: note[nvidia-code]")
        .says("a.cpp:2:6: warning[nvidia-code]");
    let warning = "a.cpp:1:6: warning[nvidia-code]";
    findings(&[source, ("p/Makefile", make), ("p/k.ptx", "")], &[]).says(warning);
    findings(&[source, ("p/other/Makefile", make)], &[]).says(warning);
}

#[test]
fn a_string_that_a_teams_rule_replaces_or_keeps_is_not_reported() {
    let count = |rule: &str| {
        let source = "run(\"nvidia-smi\");\nrun(\"nvidia-smi -L\");\nrun(\"nvcc -O3\");\n";
        let rules = format!("fn rules(set) {{ {rule} }}");
        let run = findings(&[("p/a.cpp", source), ("r.rhai", &rules)], &["--rules", "r.rhai"]);
        run.stderr.matches("[nvidia-tool]").count()
    };
    assert_eq!(count(""), 3);
    assert_eq!(count(r#"set.rename(`"nvidia-smi"`, `"amd-smi"`)"#), 2);
    assert_eq!(count(r#"set.rewrite(`run("nvidia-smi -L")`, "list()")"#), 2);
    assert_eq!(count(r#"set.rewrite("run($text)", "start($text)")"#), 3);
    assert_eq!(count(r#"set.keep("nvidia-smi")"#), 1);
    assert_eq!(count(r#"set.keep(["L", "nv"])"#), 3);
}

#[test]
fn an_image_of_nvidias_gets_a_note() {
    let image = "# FROM nvidia/cuda\r\nFROM nvidia/cuda:12.4.0-devel AS builder\r\n";
    let run = findings(&[("p/Dockerfile", image), ("p/cpu.Dockerfile", "FROM debian\n")], &[]);
    assert_eq!(run.says("Dockerfile:2:1: note[build-file]").stderr.matches("note[").count(), 1);
}

#[test]
fn a_case_says_how_often_a_finding_came() {
    let case = "== a.c: Two\n f(\"nvidia-smi\", \"nvidia-smi\");  <== nvidia-tool\n";
    Sandbox::with(&[("a.cases", case)]).rhoc(&["test", "a.cases"]).says("expected 1, got 2");
}
