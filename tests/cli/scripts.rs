//! `rhoc test`, `rhoc eject` and `rhoc completions`.

use crate::support::{Sandbox, project};

#[test]
fn the_rhai_tests_of_the_library_pass() {
    let (tests, rules) = (project("tests/rhai"), project("tests/rhai/cases/team.tsv"));
    let arguments = ["test", tests.to_str().unwrap(), "--rules", rules.to_str().unwrap()];
    assert!(Sandbox::new().rhoc(&arguments).exits(0).stdout.contains("alloc.before.cu\n"));
}

#[test]
fn each_failing_test_is_shown_at_its_line() {
    let tests = r#"import "test/assert" as assert;
fn test_adds() { print("quiet"); assert::equal(1 + 1, 2); }
fn test_differs() { print("loud"); assert::equal([1, "2"], [1, 2]); }
fn test_is_false() { 1 > 2 }
fn test_reports() { attempt(|| fs::read("missing")); }
fn test_throws_nothing() { assert::throws("unreadable", || 1); }
fn test_writes_in_its_folder(folder) { fs::write(folder.join("x"), ""); }
fn test_writes_outside() { fs::write("x", ""); }
fn test_rule() { assert::rewrites(|set| set.rename("a", "b"), "x\na", "x\nc"); }"#;
    let sandbox = Sandbox::with(&[
        ("t/all.rhai", tests),
        ("t/broken.rhai", "fn test_a( {"),
        ("t/tool.rhai", "print(\"not a test\");"),
    ]);
    let run = sandbox.rhoc(&["test", "t"]).exits(1).says(r#"expected [1, 2], found [1, "2"]"#);
    let run = run.says("t/all.rhai:3:").says("write-denied").says("script-syntax");
    let run = run.says(r#"in line 2, expected "c", found "b""#);
    assert!(run.stdout.ends_with("2 passed, 7 failed\n"), "{run:?}");
    assert!(run.stdout.contains("loud") && !run.stdout.contains("quiet"));
    assert!(!run.stdout.contains("not a test"));
    sandbox.rhoc(&["test", "t/all.rhai", "--filter", "adds"]).exits(0);
    sandbox.rhoc(&["test", "t/tool.rhai"]).exits(2).says("there is no test");
    sandbox.rhoc(&["test", "nowhere"]).exits(2).says("cannot read");
}

#[test]
fn a_case_shows_its_difference_as_a_patch() {
    let sandbox = Sandbox::with(&[
        ("r.tsv", "foo\tbar\n"),
        ("a.before.c", "foo(cudaFree);\nfoo; // rhoc: keep\n"),
        ("a.after.c", "bar(cudaFree);\nfoo; // rhoc: keep\n"),
    ]);
    sandbox.rhoc(&["test", "--rules", "r.tsv", "--no-hipify"]).exits(0);
    let run = sandbox.rhoc(&["test", "--rules", "r.tsv"]).exits(1);
    assert!(run.stdout.contains("-bar(cudaFree);\n") && run.stdout.contains("+bar(hipFree);\n"));
}

#[test]
fn eject_never_overwrites_a_changed_file() {
    let sandbox = Sandbox::new();
    let copied = sandbox.rhoc(&["eject", "hipify", "rocm/gpu", "--to", "mine"]).exits(0).stdout;
    assert!(copied.contains("mine/hipify.rhai\n") && copied.contains("mine/hipify/headers.tsv\n"));
    assert!(!copied.contains("rocm/object"));
    sandbox.write("mine/rocm/gpu.rhai", "// mine");
    sandbox.rhoc(&["eject", "--all", "--to", "mine"]).exits(1).says("mine/rocm/gpu.rhai");
    assert_eq!(sandbox.read("mine/rocm/gpu.rhai"), "// mine");
    assert!(sandbox.path("mine/rocm/object.rhai").exists());
    sandbox.rhoc(&["eject", "hipfy", "--to", "mine"]).exits(2).says("did you mean `hipify`?");
}

#[test]
fn one_edited_line_changes_each_tool() {
    let sandbox = Sandbox::with(&[("a.cu", "cudaFree(p);\n"), ("a.h", "int add(int a);\n")]);
    sandbox.rhoc(&["eject", "--all", "--to", "mine"]).exits(0);
    let edit = |file: &str, old: &str, new: &str| {
        let text = sandbox.read(&format!("mine/{file}"));
        assert!(text.contains(old), "{file} has no `{old}`");
        sandbox.write(&format!("mine/{file}"), text.replacen(old, new, 1));
    };
    let output =
        |words: &[&str]| sandbox.rhoc(&[&["--lib", "mine"], words].concat()).exits(0).stdout;

    edit("hipify/names/runtime.tsv", "cudaFree\thipFree", "cudaFree\tacmeFree");
    assert!(output(&["hipify", "a.cu"]).contains("acmeFree(p);"));

    edit("rocm/kernels.rhai", ".vgpr_count:", ".max_flat_workgroup_size:");
    let object = project("tests/fixtures/rocm/v5-gfx90a.hsaco");
    assert!(output(&["kernels", object.to_str().unwrap(), "--columns", "vgprs"]).contains("256"));

    edit("trace/header.rhai", "`#include \"${name}\"`", "`#include \"${name}\" // acme`");
    output(&["wrap", "a.h", "--out-dir", "out"]);
    let mut files = sandbox.path("out").read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert!(files.any(|path| std::fs::read_to_string(path).is_ok_and(|it| it.contains("// acme"))));

    edit("spm/chips.rhai", "gfx90a", "gfx9acme");
    assert!(output(&["spm-layout", "gfx9acme", "SQ_WAVES"]).contains("SQ_WAVES"));
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_the_options_of_bundled_and_team_commands() {
    let audit = r#"//! Audit.
        fn cli() { print("noise"); command().option("depth", "N", "How deep").choices(["deep"]) }
        fn main(args) {}"#;
    let sandbox = Sandbox::with(&[("team/our-audit.rhai", audit), ("team/bad.rhai", "fn main(")]);
    let run = sandbox.rhoc(&["--lib", "team", "completions", "bash"]).exits(0).says("`rhoc bad`");
    sandbox.write("rhoc.bash", run.stdout);
    let typed = [
        ("our-", "our-audit"),
        ("our-audit --dep", "--depth"),
        ("our-audit --depth d", "deep"),
        ("hipify --inp", "--inplace"),
        ("eval --format j", "json"),
    ];
    for (words, expected) in typed {
        let ask = format!(
            "source rhoc.bash; COMP_WORDS=(rhoc {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _rhoc rhoc ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[*]}}"
        );
        assert_eq!(sandbox.tool("bash", &["-c", &ask]).stdout.trim_end(), expected);
    }
}

#[test]
fn every_shell_gets_the_options_of_scripts() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(
            Sandbox::new().rhoc(&["completions", shell]).exits(0).stdout.contains("print-stats")
        );
    }
}

#[test]
fn completion_finds_options_wherever_a_script_declares_them() {
    let late =
        "fn cli() { later() }\nfn main(args) {}\nfn later() { command().flag(`after-main`, ``) }";
    let last = "fn main(args) {}\nfn cli() { command().flag(`cli-last`, ``) }";
    let sandbox = Sandbox::with(&[("team/late.rhai", late), ("team/last.rhai", last)]);
    let script = sandbox.rhoc(&["--lib", "team", "completions", "bash"]).exits(0).stdout;
    for option in ["--after-main", "--cli-last", "--shader-engines", "--print-stats-csv"] {
        assert!(script.contains(option), "{option}");
    }
}

#[test]
fn definition_files_replace_earlier_ones_but_not_someone_s_own() {
    let sandbox = Sandbox::with(&[("d/fs.d.rhai", "// mine")]);
    sandbox.rhoc(&["doc", "--definitions", "d"]).exits(2).says("error[would-overwrite]");
    assert_eq!(sandbox.read("d/fs.d.rhai"), "// mine");
    sandbox.rhoc(&["doc", "--definitions", "d", "--force"]).exits(0);
    sandbox.write("d/fs.d.rhai", sandbox.read("d/fs.d.rhai") + "// from an older release");
    sandbox.rhoc(&["doc", "--definitions", "d"]).exits(0);
}
