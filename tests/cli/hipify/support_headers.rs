//! How the support headers reach a port, or a file that is converted alone.

use crate::support::{Run, Sandbox};

const RULES: &str = r#"import "hipify/support" as support;
fn rules(set) {
    set.marking(support::label("sum.h")).rename("old_sum", "sum");
    set.marking(support::label("base.h")).rename("old_base", "base");
    set.rewrite("TOOL", |m| support::add(m.span(), "tool"));
}"#;
const SUM: &str = "#include \"base.h\"\nvoid sum() { cudaFree(0); }\n";
const USER: &str = "#include <cuda_runtime.h>\nold_sum();\n";

/// A team's library with two headers, and a project that needs both.
fn team() -> Sandbox {
    Sandbox::with(&[
        ("rules.rhai", RULES),
        ("lib/hipify/support/sum.h", SUM),
        ("lib/hipify/support/base.h", "void base();\n"),
        ("lib/hipify/support/tool", "#!/bin/sh\necho ran\n"),
        ("in/src/a.cu", USER),
    ])
}

fn hipify(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    sandbox.rhoc(&[&["--lib", "lib", "hipify", "--rules", "rules.rhai"], arguments].concat())
}

#[test]
fn a_port_has_the_headers_for_as_long_as_it_uses_them() {
    let sandbox = team();
    hipify(&sandbox, &["in", "--out-dir", "out"]).exits(0);
    let ported = "#include <hip/hip_runtime.h>\n#include \"../hip_support/sum.h\"\nsum();\n";
    assert_eq!(sandbox.read("out/src/a.cu"), ported);
    assert!(sandbox.read("out/hip_support/sum.h").starts_with(SUM));
    hipify(&sandbox, &["out", "--check"]).exits(0);

    sandbox.write("in/src/a.cu", "old_base();\n");
    hipify(&sandbox, &["in", "--out-dir", "out"]).exits(0);
    assert!(sandbox.path("out/hip_support/base.h").exists());
    assert!(!sandbox.path("out/hip_support/sum.h").exists());
    sandbox.write("in/src/a.cu", "");
    hipify(&sandbox, &["in", "--out-dir", "out"]).exits(0);
    assert!(!sandbox.path("out/hip_support").exists());
}

#[test]
fn a_header_stays_while_a_file_outside_the_run_uses_it() {
    let sandbox = team();
    sandbox.write("in/b.cu", "");
    hipify(&sandbox, &["in", "--out-dir", "out"]).exits(0);
    hipify(&sandbox, &["in/b.cu", "--out-dir", "out"]).exits(0);
    assert!(sandbox.path("out/hip_support/base.h").exists());

    hipify(&sandbox, &["in", "--inplace"]).exits(0);
    hipify(&sandbox, &["in", "--inplace", "--exclude", "src"]).exits(0);
    assert!(sandbox.path("in/hip_support/base.h").exists());
}

#[test]
fn a_ports_edit_of_a_header_is_merged_with_a_new_version() {
    let sandbox = team();
    sandbox.write("lib/hipify/support/base.h", "1\n2\n3\n4\n5\n");
    hipify(&sandbox, &["in", "--out-dir", "out"]).exits(0);
    let copy = "out/hip_support/base.h";
    sandbox.write(copy, sandbox.read(copy).replacen("1\n", "mine\n", 1));
    sandbox.write("lib/hipify/support/base.h", "1\n2\n3\n4\nnew\n");
    hipify(&sandbox, &["in", "--out-dir", "out"]).exits(0);
    assert!(sandbox.read(copy).starts_with("mine\n2\n3\n4\nnew\n"));
}

#[test]
fn inplace_updates_restores_and_removes_headers_but_keeps_an_edited_one() {
    let sandbox = team();
    assert!(hipify(&sandbox, &["in", "--check"]).exits(1).stdout.contains("in/hip_support/sum.h"));
    hipify(&sandbox, &["in", "--inplace"]).exits(0);
    let (sum, base) = ("in/hip_support/sum.h", "in/hip_support/base.h");
    std::fs::remove_file(sandbox.path(base)).unwrap();
    hipify(&sandbox, &["in", "--check"]).exits(1);
    hipify(&sandbox, &["in", "--inplace"]).exits(0);

    // Other line ends are no edit.
    sandbox.write(sum, sandbox.read(sum).replace('\n', "\r\n"));
    sandbox.write(base, format!("// mine\n{}", sandbox.read(base)));
    sandbox.write("lib/hipify/support/sum.h", format!("{SUM}// new\n"));
    sandbox.write("lib/hipify/support/base.h", "// new\n");
    hipify(&sandbox, &["in", "--inplace"]).exits(0).says("this file has edits, so it stays");
    assert!(sandbox.read(sum).contains("// new"));

    sandbox.write("in/src/a.cu", "");
    hipify(&sandbox, &["in", "--inplace"]).exits(0);
    assert!(!sandbox.path(sum).exists());
    assert!(sandbox.read(base).starts_with("// mine\nvoid base();\n"));
}

#[test]
fn a_patch_adds_and_removes_the_headers() {
    let sandbox = team();
    let apply = || {
        sandbox.write("patch", hipify(&sandbox, &["in", "--diff"]).exits(0).stdout);
        sandbox.tool("git", &["apply", "patch"]);
        hipify(&sandbox, &["in", "--check"]).exits(0);
    };
    apply();
    assert!(sandbox.read("in/hip_support/sum.h").starts_with(SUM));
    sandbox.write("in/src/a.cu", "");
    apply();
    assert!(!sandbox.path("in/hip_support/sum.h").exists());
}

#[test]
fn a_script_that_a_patch_adds_can_be_run() {
    let sandbox = team();
    sandbox.write("my project/a.cu", "old_sum(TOOL);\n");
    sandbox.write("patch", hipify(&sandbox, &["my project", "--diff"]).exits(0).stdout);
    sandbox.tool("git", &["apply", "patch"]);
    assert_eq!(sandbox.tool("sh", &["-c", "'my project/hip_support/tool'"]).stdout, "ran\n");
    hipify(&sandbox, &["my project", "--check"]).exits(0);
}

#[test]
fn a_lone_file_gets_each_header_once_and_nothing_beside_it() {
    let sandbox = team();
    sandbox.write("a.cu", "old_base();\r\n");
    hipify(&sandbox, &["a.cu", "--inplace"]).exits(0);
    sandbox.write("a.cu", sandbox.read("a.cu") + "old_sum(); old_base();\r\n");
    hipify(&sandbox, &["a.cu", "--inplace"]).exits(0);
    let text = sandbox.read("a.cu");
    let code: Vec<_> = text.split_terminator("\r\n").filter(|it| !it.starts_with("//")).collect();
    assert_eq!(code, ["void base();", "void sum() { cudaFree(0); }", "base();", "sum(); base();"]);
    hipify(&sandbox, &["a.cu", "--check"]).exits(0);
    assert!(!sandbox.path("hip_support").exists());
}

#[test]
fn a_script_is_added_as_a_program() {
    let sandbox = team();
    sandbox.write("in/src/a.cu", "TOOL");
    for (arguments, top) in [(&["in", "--out-dir", "out"][..], "out"), (&["in", "--inplace"], "in")]
    {
        hipify(&sandbox, arguments).exits(0);
        assert_eq!(sandbox.read(&format!("{top}/src/a.cu")), "../hip_support/tool");
        let tool = sandbox.path(&format!("{top}/hip_support/tool"));
        assert_eq!(sandbox.tool(tool, &[]).stdout, "ran\n");
    }
}
