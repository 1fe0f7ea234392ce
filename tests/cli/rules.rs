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
fn a_closure_gives_what_a_string_with_the_same_text_gives() {
    let text = "2 * f(cudaSuccess); f(cudaSuccess + 1, cudaFree); f(cudaSuccess, cudaSuccess);";
    let templates = [
        "g($a, legacy::cudaSuccess)",
        "g(cudaSuccess, $a, cudaSuccess + 1)",
        "g($a, $rest)",
        "my_$a",
        "$a * 2 + $a",
    ];
    let rewritten = |to: &str| {
        let run = hipify(&format!("set.rewrite(\"f($a, $rest...)\", {to});"), text);
        (run.stdout, run.stderr)
    };
    for template in templates {
        let closure = template.replace("$a", "${m.a}").replace("$rest", "${m.rest}");
        let expected = rewritten(&format!("{template:?}"));
        let by_text = closure.replace("m.a}", "m.a.text}");
        for body in [
            format!("`{closure}`"),
            format!("m.span().replace(`{closure}`)"),
            format!("`{by_text}`"),
        ] {
            assert_eq!(rewritten(&format!("|m| {body}")), expected, "{body}");
        }
    }
}

#[test]
fn names_convert_in_text_that_a_closure_changes_and_its_own_words_do_not() {
    let rules = r#"set.rewrite("f($a)", |m| m.a.text.replaced("old", "young"));
                   set.rewrite("g($a)", |m| { print("once"); if m.a.text == "cudaFree" { "my::cudaFree" } });"#;
    let sandbox = Sandbox::with(&[
        ("r.rhai", &format!("fn rules(set) {{ {rules} }}")),
        ("a.c", "f(old(cudaSuccess)); g(cudaFree);"),
    ]);
    assert_eq!(sandbox.rhoc(&["hipify", "a.c", "--rules", "r.rhai", "-o", "b.c"]).stdout, "once\n");
    assert!(sandbox.read("b.c").ends_with("young(hipSuccess); my::cudaFree;"));
}

/// The output and the messages of `rhoc rewrite` with a list.
fn listed(list: &str, text: &str) -> (String, String) {
    let run = apply("rewrite", "r.csv", list, text, &[]).exits(0);
    (run.stdout, run.stderr)
}

#[test]
fn a_first_row_that_may_be_a_header_is_reported_where_that_matters() {
    for (first, code, result) in [
        ("src,dst", "copy(dst, src)", "copy(dst, src)"),
        ("oldName,newName", "oldName", "oldName"),
        ("Alt,Neu", "Alt", "Neu"),
        ("Column1,Column2", "Column1", "Column2"),
    ] {
        let list = format!("{first}\nmyAlloc,acmeAlloc\n");
        let (output, messages) = listed(&list, code);
        assert!(output == result && messages.contains("[ambiguous-row]"), "{first}: {output}");
        assert_eq!(listed(&list, "myAlloc"), ("acmeAlloc".into(), String::new()));
    }
    assert_eq!(listed("myAlloc,acmeAlloc", "myAlloc"), ("acmeAlloc".into(), String::new()));
    assert_eq!(listed("old,new\nsrc,dst", "old src"), ("old dst".into(), String::new()));
}

#[test]
fn a_comment_after_a_rule_is_no_part_of_it() {
    for comment in [" // ours", "// ours, really", " # it's ours", " #ours", ",# ours", ",// ours"]
    {
        assert_eq!(listed(&format!("old,new{comment}\na,b{comment}"), "a(1); old").0, "b(1); old");
    }
    let list = "f($x)\tg(\"http://a # b\", #$x) // ours\nUNROLL\t#pragma unroll";
    assert_eq!(listed(list, "f(1);\nUNROLL").0, "g(\"http://a # b\", #1);\n#pragma unroll");
}

#[test]
fn a_spreadsheets_error_value_is_refused() {
    for value in ["#N/A", "#REF!", "#NAME?", "#DIV/0!", "#NV", "#####", "Err:502", "n/a"] {
        let run = apply("rewrite", "r.csv", &format!("old,new\na,{value}"), "a", &[]);
        run.exits(2).says("r.csv:2:1: error[bad-rule]").says("missing value");
    }
}

#[test]
fn the_source_decides_whether_a_row_is_an_include_or_code() {
    let list = "params.h,params.height\nN/2,HALF\ninfo.cc,info.arch\ncuda/atomic,atomic\n";
    let text = "#include <cuda/atomic>\nf(params.h, N/2, info.cc);";
    let expected = "#include <atomic>\nf(params.height, HALF, info.arch);";
    let run = apply("rewrite", "r.csv", list, text, &["--unused-rules"]).exits(0);
    assert_eq!((&*run.stdout, &*run.stderr), (expected, ""));
    for (list, text) in [(list, "#include \"params.h\"\n"), ("in.h,out.h", "x = in.h;")] {
        let (output, messages) = listed(list, text);
        assert!(output == text && messages.contains("[ambiguous-row]"), "{output}");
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
