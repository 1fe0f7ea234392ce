//! What a script's author is told about a slip.

use crate::support::Sandbox;

#[test]
fn an_error_names_the_way_out() {
    for (script, help) in [
        ("const LIMIT = 1; fn f() { LIMIT }", "write `global::LIMIT`"),
        ("let limit = 1; fn f() { limit }", "pass `limit` as a parameter"),
        ("gpu::named(1)", "as gpu;"),
        ("let it = #{ colour: 1 }; it.color", "did you mean `colour`?"),
        ("let it = #{ colour: 1 }; it[\"colours\"]", "did you mean `colour`?"),
        ("let it = #{}; it.size", "`.get(\"size\")`"),
        (
            "fn cli() { command().flag(\"dry-run\", ``) } fn main(args) { args.dryrun }",
            "`dry_run`?",
        ),
    ] {
        Sandbox::new().script(script, &[]).exits(2).says(help);
    }
}

#[test]
fn a_late_lib_option_is_told_its_place() {
    for command in ["greet", "targets a.so", "test", "eval 1"] {
        let words: Vec<_> = command.split(' ').chain(["--lib", "mine"]).collect();
        Sandbox::new().rhoc(&words).exits(2).says("`--lib` goes before the command");
    }
}

#[test]
fn no_message_holds_an_inner_name() {
    for script in [
        "call(|a| a)",
        "[1].map(|a, b, c| a)",
        "throw || 1",
        "throw error(`odd`, `${|| 1}`)",
        "throw [fs::path(`a`), bytes::of(`a`)]",
        "fs::read(table::of([`a`], []))",
        "table::of(fs::path(`a`), [])",
        "text::regex(`a`).size",
        "if fs::path(`a`) { print(1) }",
        "[1][fs::path(`a`)]",
        "import \"rocm/gpu\" as gpu; gpu::nothing()",
        "import \"rocm/gpu\" as gpu; gpu::NOTHING",
        "import \"prompt/file\"; #{}.kernels()",
    ] {
        let run = Sandbox::new().script(script, &["--message-format", "short"]).exits(2);
        for inner in ["$", "alloc::", "rhoc::", "rhai::", "std::", "Arc<", "Path>", "Table>", " _"]
        {
            assert!(!run.stderr.contains(inner), "{script}: {}", run.stderr);
        }
    }
}

#[test]
fn bad_input_shows_only_the_last_line_of_the_users_own() {
    let sandbox = Sandbox::new();
    sandbox.rhoc(&["eject", "--all", "--to", "mine"]).exits(0);
    sandbox.write("a.so", "no binary");
    let bundled = sandbox.rhoc(&["targets", "a.so"]).exits(2).stderr;
    assert_eq!(sandbox.rhoc(&["--lib", "mine", "targets", "a.so"]).stderr, bundled);
    let script = "fn inner() { fs::read(`missing`) }\nfn outer() { inner() }\nouter()";
    let run = sandbox.script(script, &[]).exits(2).says("script.rhai:1:");
    assert!(!run.stderr.contains("outer"), "{}", run.stderr);
}

#[test]
fn an_alias_means_what_its_own_file_imports() {
    let inner = r#"import "./mine" as m;
        fn f() { [1].map(|n| `${m::name()} ${table::of(["a"], [[n]]).len}`)[0] }
        fn g() { import "./theirs" as m; `${call(|| m :: name())}` + call(|| #{ a: m::name() }.a) }
        fn h() { { import "./theirs" as json; } json::compact(m::name()) }"#;
    let sandbox = Sandbox::with(&[
        ("inner.rhai", inner),
        ("mine.rhai", "fn name() { `mine` }"),
        ("theirs.rhai", "fn name() { `theirs` }"),
    ]);
    let script = r#"import "./theirs" as m; import "./theirs" as table; import "./inner" as inner;
        print([inner::f(), inner::g(), inner::h(), inner::m::name(), table::name()].join(" "));"#;
    let run = sandbox.script(script, &[]).exits(0);
    assert_eq!(run.stdout, "mine 1 theirstheirs \"mine\" mine theirs\n");
}
