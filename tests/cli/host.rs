//! Finding, starting and stopping scripts.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Run, Sandbox, project};

const GREET: &str = r#"//! Greet people.
import "team/words" as words;
fn cli() {
    command().single_dash()
        .positional("names", "NAME", "Who").many()
        .option("times", "N", "How often").integer().defaults_to(1).short("t")
        .flag("dry-run", "Do not mean it")
}
fn main(args) { print(`${words::hello()} ${args.names.join("+")} ${args.times + 1} ${args.dry_run}`); }
"#;

fn team() -> Sandbox {
    let words = r#"fn hello() { "hello" } fn bye() { "bye" }"#;
    Sandbox::with(&[("lib/greet.rhai", GREET), ("lib/team/words.rhai", words)])
}

#[test]
fn eval_prints_the_value_of_an_expression() {
    assert_eq!(Sandbox::new().rhoc(&["eval", "6 * 7"]).exits(0).stdout, "42\n");
}

#[test]
fn a_script_in_the_library_is_a_command_with_typed_arguments() {
    let run = team().rhoc(&["--lib", "lib", "greet", "a", "-times=2", "b", "-dry-run"]);
    assert_eq!(run.exits(0).stdout, "hello a+b 3 true\n");
}

#[test]
fn help_lists_a_teams_commands_and_their_options() {
    let team = team();
    assert!(team.rhoc(&["--lib", "lib", "--help"]).exits(0).stdout.contains("Greet people"));
    assert!(team.rhoc(&["--lib", "lib", "greet", "-h"]).exits(0).stdout.contains("--times <N>"));
    team.rhoc(&["--lib", "lib", "greet", "a", "-t", "x"]).exits(2).says("invalid value 'x'");
    team.rhoc(&["--lib", "lib", "gret"]).exits(2).says("did you mean `greet`?");
}

#[test]
fn every_bundled_command_has_a_group_and_ends_its_help_with_an_example() {
    let sandbox = Sandbox::new();
    let overview = sandbox.rhoc(&["--help"]).exits(0).stdout.clone();
    assert!(!overview.contains("Other commands:"), "{overview}");
    let listed = overview.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = listed.filter(|name| name.starts_with(char::is_alphabetic)).collect();
    assert!(names.contains(&"hipify") && names.contains(&"repl"), "{overview}");
    for name in names {
        let help = sandbox.rhoc(&[name, "--help"]).exits(0).stdout.clone();
        let end = help.rsplit("\n\n").next().unwrap();
        assert!(end.starts_with("Example") && end.contains(&format!("rhoc {name} ")), "{help}");
    }
}

#[test]
fn a_command_without_a_group_is_listed_last() {
    let overview = team().rhoc(&["--lib", "lib", "--help"]).exits(0).stdout.clone();
    let (_, others) = overview.split_once("Other commands:\n").unwrap();
    assert!(others.starts_with("  greet") && others.contains("people\n\nOptions:"), "{overview}");
}

#[test]
fn each_declared_conflict_holds() {
    let script = r#"fn main(args) {} fn cli() {
        command().flag("a", "").flag("b", "").flag("c", "").conflicts_with("a").conflicts_with("b") }"#;
    for other in ["--a", "--b"] {
        Sandbox::new().script(script, &["--c", other]).exits(2).says("cannot be used with");
    }
}

#[test]
fn nothing_loads_from_the_current_folder_unasked() {
    let sandbox = Sandbox::with(&[("greet.rhai", "fn main(args) { print(1); }")]);
    Run::of(sandbox.command(&["greet"]).env("RHOC_PATH", ":"), b"").exits(2).says("no command");
}

#[test]
fn an_override_can_import_what_it_replaces_and_inherits_the_rest() {
    let team = team();
    let mine = r#"import "team/words" as base; fn hello() { base::hello().to_upper() }"#;
    team.write("mine/team/words.rhai", mine);
    let code = r#"import "team/words" as w; w::hello() + w::bye()"#;
    let mut command = team.command(&["--lib", "mine", "eval", code]);
    assert_eq!(Run::of(command.env("RHOC_PATH", "lib"), b"").exits(0).stdout, "HELLObye\n");
}

#[test]
fn a_script_error_shows_the_file_line_and_text_of_each_frame() {
    let inner = "fn apply(f) { f.call(1) }\nfn deep() {\n    |n| broken(n)\n}\nprivate fn broken(n) {\n    #{ a: n }.b\n}";
    let sandbox = Sandbox::with(&[("inner.rhai", inner)]);
    let script = "import \"./inner\" as inner;\nfn main(args) {\n    [1].map(inner::deep());\n}";
    let run = sandbox.script(script, &[]).exits(2).says("this map has no key `b`");
    let run = run.says("inner.rhai:6:15").says("#{ a: n }.b");
    run.says("inner.rhai:3:9").says("|n| broken(n)").says("script.rhai:3:").says("inner::deep()");
}

#[test]
fn faults_in_a_script_are_errors_and_never_crashes() {
    let sandbox = Sandbox::with(&[
        ("a.rhai", "import \"./a.b\" as b;"),
        ("a.b.rhai", "import \"./a\" as a;"),
    ]);
    sandbox.script("let x = ;", &[]).exits(2).says("script.rhai:1:9");
    sandbox.script("print(typo);", &[]).exits(2).says("typo");
    sandbox.script("fn f(n) { 1 + f(n) } f(1)", &[]).exits(2).says("nest more than");
    sandbox.script("import \"./a\" as a;", &[]).exits(2).says("imports itself");
    let twice = r#"fn cli() { command().flag("a", "").flag("a", "") } fn main(args) {}"#;
    sandbox.script(twice, &[]).exits(2).says("called `a` already");
}

#[test]
fn a_script_may_have_a_shebang_a_byte_order_mark_and_crlf() {
    let script = "\u{feff}#!/usr/bin/env -S rhoc run\r\nprint(`a\r\nb`);\r\n";
    assert_eq!(Sandbox::new().script(script, &[]).exits(0).stdout, "a\nb\n");
}

#[test]
fn findings_fail_a_run_only_when_denied_and_not_when_allowed() {
    let script = r#"report(warning("odd", "it is\x1b odd").at("f.txt", "ab\ncd", 4, 1));"#;
    let sandbox = Sandbox::new();
    let short = sandbox.script(script, &["--message-format", "short"]).exits(0);
    assert_eq!(short.stderr, "f.txt:2:2: warning[odd]: it is\\u{1b} odd\n");
    sandbox.script(script, &["--deny-warnings"]).exits(1);
    assert_eq!(sandbox.script(script, &["--deny-warnings", "--allow", "odd"]).exits(0).stderr, "");
}

#[test]
fn a_failed_attempt_is_reported_and_the_script_goes_on() {
    let script = r#"attempt(|| fs::read("missing")); print("next");"#;
    assert_eq!(Sandbox::new().script(script, &[]).exits(2).says("missing").stdout, "next\n");
}

#[test]
fn a_parallel_map_keeps_results_and_output_in_order() {
    let script = "
        let items = []; for i in 0..500 { items.push(i); }
        let table = #{ offsets: [1] };
        let next = |n| n + table.offsets.len();
        print(items.par_map(|n| { print(n); next.call(n) })[499]);";
    let expected: String = (0..=500).map(|n| format!("{n}\n")).collect();
    assert_eq!(Sandbox::new().script(script, &[]).exits(0).stdout, expected);
}

#[test]
fn a_parallel_closure_cannot_lose_an_assignment() {
    let script = "let total = 0; [1, 2].par_map(|n| { total += n; });";
    Sandbox::new().script(script, &[]).exits(2).says("constant");
}

#[test]
fn a_closed_pipe_ends_the_script_quietly() {
    let mut command = Sandbox::new().command(&["eval", "loop { print(1); }"]);
    let command = command.current_dir(".").stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_script_and_leaves_each_file_whole() {
    let sandbox = Sandbox::new();
    let code = r#"let n = 0; loop {
        n += 1; fs::write("out/f", blob(1 << 22, n)); if n == 2 { console::message("ready"); } }"#;
    let mut child = sandbox.command(&["eval", code]).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stderr.take().unwrap()).lines().next();
    sandbox.tool("/bin/sh", &["-c", &format!("kill -INT {}", child.id())]);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let sizes =
        sandbox.path("out").read_dir().unwrap().map(|f| f.unwrap().metadata().unwrap().len());
    assert_eq!(sizes.collect::<Vec<_>>(), [1 << 22]);
}

#[test]
fn bytes_that_are_not_text_pass_through_unchanged() {
    let sandbox = Sandbox::new();
    sandbox.write("f", b"\xE9\r\n\0");
    assert_eq!(sandbox.rhoc(&["eval", "console::write(file)", "f"]).stdout_bytes, b"\xE9\r\n\0");
}

#[test]
fn a_walk_lists_folders_before_their_contents_in_order_of_name() {
    let code =
        format!("fs::walk({:?}).map(|e| e.relative.name).join(` `)", project("examples/saxpy"));
    let listed = Sandbox::new().rhoc(&["eval", &code]).exits(0).stdout;
    assert_eq!(listed, "CMakeLists.txt include check.h saxpy.cuh src devices.cpp main.cu\n");
}

#[test]
fn threads_read_a_constant_at_the_same_time() {
    let script = r#"
        const TABLE = { let all = []; for n in 0..2000 { all.push([n]); } all };
        fn total() { let sum = 0; for n in 0..40 { sum += global::TABLE[n][0]; } sum }
        fn main(args) {
            let items = [];
            items.pad(64, 0);
            print(items.par_map(|item| total()).reduce(|a, b| a + b, 0));
        }"#;
    assert_eq!(Sandbox::new().script(script, &[]).exits(0).stdout, format!("{}\n", 64 * 780));
}

#[test]
fn a_constant_is_read_in_code_and_nowhere_else() {
    let sandbox = Sandbox::new();
    let script = "const A = [1]; fn f() { `é global::A ${global::A}` + \"global::A\" /* global::A */ + global::A[0] }";
    assert_eq!(
        sandbox.script(&format!("{script} print(f());"), &[]).stdout,
        "é global::A [1]global::A1\n"
    );
    sandbox.script("fn f() { global::B } f()", &[]).exits(2).says("global::B").says(":1:");
    sandbox
        .script("const A = [1]; fn f() { global::A.push(2) } f()", &[])
        .exits(2)
        .says("constant");
}

#[test]
fn recursion_through_the_library_is_limited_too() {
    let call = |name| format!(r#"library::invoke("{name}.rhai", "f", [])"#);
    let [a, b] = ["b", "a"].map(|next| format!("fn f() {{ {} }}", call(next)));
    let run = Sandbox::with(&[("a.rhai", &a), ("b.rhai", &b)]).rhoc(&["eval", &call("a")]);
    run.exits(2).says("calls nest more than 200");
}

#[test]
fn the_deepest_script_ends_in_a_value_or_an_error_on_every_thread() {
    let sum = format!("{}f(n - 1){}", "(1 + ".repeat(80), ")".repeat(80));
    let script = format!("fn f(n) {{ if n == 0 {{ 0 }} else {{ {sum} }} }} print(f(190));");
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.script(&script, &[]).exits(0).stdout, "15200\n");
    let run = sandbox.script(&format!("{script} [190, 190, 190, 190].par_map(|n| f(n));"), &[]);
    assert!(run.status == 0 || run.exits(2).stderr.contains("nest too deep"));
}

#[test]
fn many_threads_share_maps_and_tables() {
    let script = "let cells = [];
                  for n in 0..40000 { cells.push([n * 7919 % 40000]); }
                  let rows = table::of([`n`], cells);
                  print([0, 1, 2, 3, 4, 5].par_map(|row| rows.sorted(`n`)[row].n));";
    let sandbox = Sandbox::with(&[("main.rhai", script)]);
    for threads in ["1", "32"] {
        let mut command = sandbox.command(&["run", "main.rhai"]);
        let run = Run::of(command.env("RAYON_NUM_THREADS", threads), b"");
        assert_eq!(run.exits(0).stdout, "[0, 1, 2, 3, 4, 5]\n");
    }
}

#[test]
fn recursion_through_a_closure_is_refused_before_memory_runs_out() {
    for (again, refusal) in [
        ("[n].map(|x| f(x + 1))", "calls nest more than"),
        ("call(|| f(n + 1))", "closures nest too deep"),
    ] {
        let run = Sandbox::new().script(&format!("fn f(n) {{ {again} }} f(0)"), &[]);
        run.exits(2).says(refusal);
    }
}

#[cfg(unix)]
#[test]
fn many_threads_load_scripts_under_a_cap_on_address_space() {
    let sandbox = Sandbox::new();
    for _ in 0..5 {
        let mut command = sandbox.after("ulimit -v 2000000", &["completions", "bash"]);
        let run = Run::of(command.env("RAYON_NUM_THREADS", "16"), b"");
        assert!(run.exits(0).stdout.contains("--out-dir"));
    }
}
