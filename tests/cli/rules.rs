//! A team's own rules, in `rhoc hipify` and `rhoc rewrite`.

use crate::support::{Run, Sandbox};

/// Runs `command` on `text` with a rules file.
fn apply(command: &str, file: &str, rules: &str, text: &str, options: &[&str]) -> Run {
    let sandbox = Sandbox::with(&[(file, rules), ("src/a.c", text)]);
    sandbox.rhoc(
        &[&[command, "src/a.c", "--rules", file, "--message-format", "short"], options].concat(),
    )
}

/// Converts `text`, which is given the runtime include, with `body` as the team's rules.
#[track_caller]
fn hipify(body: &str, text: &str) -> Run {
    let include = "#include <hip/hip_runtime.h>\n";
    let rules = format!("fn rules(set) {{\n{body}\n}}");
    let mut run = apply("hipify", "team.rhai", &rules, &format!("{include}{text}"), &[]).exits(0);
    run.stdout = run.stdout.strip_prefix(include).unwrap().to_owned();
    run
}

#[test]
fn cuda_names_in_a_captured_argument_still_convert() {
    let rules = r#"set.rewrite("alloc($p, $kind)", "alloc($p, $kind, ACME)");
                   set.rewrite("tile<$n>()", |m| `tile<2 * ${m.n}>()`);"#;
    let run = hipify(rules, "alloc(tile<sizeof(cudaEvent_t)>(), cudaMemcpyDefault);");
    assert_eq!(run.stdout, "alloc(tile<2 * sizeof(hipEvent_t)>(), hipMemcpyDefault, ACME);");
}

#[test]
fn team_rules_win_over_bundled_ones() {
    let rules = r#"set.rename("cudaFree", "release"); set.keep("cudaMalloc");
                   set.rename("cudaEGLStreamConsumerConnect", "connect"); set.include("cuda.h", "acme/gpu.h");
                   set.include("old/", "new/");"#;
    let text = "#include <cuda.h>\n#include \"old/a.h\"\n#define cudaFree free\ncudaMalloc \"cudaMalloc cudaFree\" cudaEGLStreamConsumerConnect";
    let run = hipify(rules, text);
    let expected = "#include <acme/gpu.h>\n#include \"new/a.h\"\n#define release free\ncudaMalloc \"cudaMalloc release\" connect";
    assert_eq!((&*run.stdout, &*run.stderr), (expected, ""));
}

#[test]
fn a_team_can_add_findings_turn_rules_off_and_limit_them_to_paths() {
    let rules = r#"set.disable("strings"); set.only_in("src").rename("a", "b"); set.only_in("*.cu").rename("c", "d");
                   set.rewrite("sleep($t)", |m| m.t.warn("no-sleep", "do not sleep", "wait instead"));"#;
    let run = hipify(rules, "a c \"cudaFree\" sleep(1)")
        .says("src/a.c:2:22: warning[no-sleep]: do not sleep");
    assert_eq!(run.stdout, "b c \"cudaFree\" sleep(1)");
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let lists = [
        ("a.tsv", "a\tb\nf($x, $y)\tg($y, $x)\nold.h\tnew.h\n"),
        (
            "a.csv",
            "\u{feff}Our names,\r\n\r\nOld Name,New Name\r\n a , b \r\n,\r\n\"f($x, $y)\",\"g($y, $x)\"\r\nold.h,new.h",
        ),
        ("a.CSV", "# comment\nwhy;HIP;CUDA\n;b;a\nswap;g($y, $x);f($x, $y)\n;new.h;old.h\n"),
        (
            "a.json",
            "{\n\t\"custom_map\": {\"a\": \"b\", \"f($x, $y)\": \"g($y, $x)\", \"old.h\": \"new.h\"}}",
        ),
    ];
    for (file, list) in lists {
        let run = apply("rewrite", file, list, "#include <old.h>\nf(a, HIP) Old", &[]).exits(0);
        assert_eq!(run.stdout, "#include <new.h>\ng(HIP, b) Old", "{list}");
    }
}

#[test]
fn a_bad_rules_file_is_an_error_that_names_its_line() {
    let bad = [
        ("a.csv", "a,b\n\nc\n", "a.csv:3:1: error[bad-rule]"),
        ("a.csv", "a,b\nf($x, $y),g($y)\n", "a.csv:2:1: error[bad-rule]"),
        ("a.tsv", "f($x)\t$y", "has no hole `$y`"),
        ("a.json", "{\"map\": {}}", "custom_map"),
        ("a.rhai", "fn rule(set) {}", "defines no rules"),
        ("a.rhai", "fn rules(set) {\n set.disable(\"lunches\"); }", "a.rhai:2:6: error[bad-rule]"),
    ];
    for (file, rules, message) in bad {
        assert_eq!(apply("hipify", file, rules, "a", &[]).exits(2).says(message).stdout, "");
    }
}

#[test]
fn explain_names_the_rule_of_each_edit_and_unused_rules_are_reported() {
    let rules = "fn rules(set) {\n set.rename(\"a\", \"b\");\n set.rename(\"typo\", \"x\");\n}";
    let run =
        apply("hipify", "t.rhai", rules, "a\ncuInit", &["--explain", "--unused-rules"]).exits(0);
    let run =
        run.says("src/a.c:1:1: note[edit]: `a` becomes `b`, by the rule `team` at t.rhai:2\n");
    let run =
        run.says("src/a.c:2:1: note[edit]: `cuInit` becomes `hipInit`, by the rule `names` at ");
    assert_eq!(
        run.says("t.rhai:3:1: warning[unused-rule]").stderr.matches("unused-rule").count(),
        1
    );
}

#[test]
fn marker_comments_protect_a_line_or_a_region() {
    let text = "a // rhoc: keep\na\n/* rhoc: keep */\na\na\n// rhoc: off\na\n// rhoc: on\na\n/*rhoc:OFF*/ a\na";
    let expected = "a // rhoc: keep\nb\n/* rhoc: keep */\na\nb\n// rhoc: off\na\n// rhoc: on\nb\n/*rhoc:OFF*/ a\na";
    assert_eq!(apply("rewrite", "a.tsv", "a\tb", text, &[]).exits(0).stdout, expected);
    let call = "a(1,\n  2); // rhoc: keep, since it is old\n";
    assert_eq!(apply("rewrite", "a.tsv", "a\tb", call, &[]).exits(0).stdout, call);
}

#[test]
fn rewrite_takes_a_one_off_pattern_and_knows_nothing_of_cuda() {
    let sandbox = Sandbox::with(&[("in/a.c", "cudaFree(max(1, 2));")]);
    sandbox
        .rhoc(&["rewrite", "in", "--pattern", "max($a, $b)", "--to", "-min(-$a, -$b)", "--inplace"])
        .exits(0);
    assert_eq!(sandbox.read("in/a.c"), "cudaFree(-min(-1, -2));");
    sandbox.rhoc(&["rewrite", "in/a.c", "--pattern", "a"]).exits(2).says("--to");
}

#[test]
fn a_list_maps_any_included_path() {
    let rules = "cuda/atomic,my/atomic\nold.inl,new.inl\n<a/b.cuh>,<c/d.h>\n";
    let text = "#include <cuda/atomic>\n#include \"old.inl\"\n#include <a/b.cuh>\n";
    assert_eq!(
        apply("rewrite", "r.csv", rules, text, &[]).exits(0).stdout,
        "#include <my/atomic>\n#include \"new.inl\"\n#include <c/d.h>\n"
    );
}

#[test]
fn prose_is_no_marker_and_a_misspelt_one_is_reported() {
    let prose = "// Ported with rhoc: off by one, fixed since\n// rhoc: off-by-one\n";
    let run = hipify("", &format!("{prose}cudaFree(a);")).says(":3:1: warning[unknown-marker]");
    assert_eq!(run.stdout, format!("{prose}hipFree(a);"));
}

#[test]
fn a_marker_above_a_call_protects_all_its_lines() {
    let call = "// rhoc: keep\ncheck(cudaMemcpy(a, b, n,\n  cudaMemcpyDefault));\n";
    assert_eq!(hipify("", &format!("{call}cudaFree(a);")).stdout, format!("{call}hipFree(a);"));
}

#[test]
fn a_result_of_the_wrong_type_names_its_rule() {
    let rules = "fn rules(set) {\n set.rewrite(\"f($a)\", |m| m.a.len > 3);\n}";
    let run = apply("rewrite", "team.rhai", rules, "\nf(1);", &[]);
    run.exits(2).says("a.c:2:1: error[bad-rule]: the rule at team.rhai:2 returned a bool");
}
