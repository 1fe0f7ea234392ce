//! A team's module that is laid over another of the same name.

use crate::support::{Run, Sandbox, project};

const BASE: &str = "export const SIZES = [1];
const FIRST_FREE = SIZES.len() + 1;
export const LIMIT = 10;
export const TWICE = 2 * LIMIT;
fn describe() { `${global::SIZES} ${global::FIRST_FREE} ${global::TWICE}` }
private fn helper() {}";

/// Evaluates `code` with the module `m`, of which `layers` are overrides, the topmost first.
fn eval(layers: &[&str], code: &str) -> Run {
    let sandbox = Sandbox::with(&[("base/team/m.rhai", BASE)]);
    let mut words = Vec::new();
    for (index, text) in layers.iter().enumerate() {
        sandbox.write(&format!("{index}/team/m.rhai"), format!("import \"team/m\" as m;\n{text}"));
        words.push(format!("--lib={index}"));
    }
    words.extend(["--lib=base".into(), "eval".into(), format!("import \"team/m\" as m; {code}")]);
    sandbox.rhoc(&words.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn a_constant_takes_effect_in_functions_and_in_the_constants_derived_from_it() {
    let mine = "export const SIZES = m::SIZES + [2]; export const LIMIT = 21;";
    let run = eval(&[mine], "`${m::describe()} ${m::TWICE}`").exits(0);
    assert_eq!((&*run.stdout, &*run.stderr), ("[1, 2] 3 42 42\n", ""));
}

#[test]
fn the_replaced_function_sees_the_constants_of_the_override_that_calls_it() {
    let mine = "export const SIZES = m::SIZES + [2]; fn describe() { m::describe() + `!` }";
    assert_eq!(eval(&[mine], "m::describe()").exits(0).stdout, "[1, 2] 3 20!\n");
}

#[test]
fn each_of_several_overrides_adds_its_row_once() {
    let [two, three] = [2, 3].map(|n| format!("export const SIZES = m::SIZES + [{n}];"));
    let run = eval(&["export const LIMIT = 4;", &three, &two], "m::describe()");
    assert_eq!(run.exits(0).stdout, "[1, 2, 3] 4 8\n");
}

#[test]
fn a_slip_that_replaces_nothing_gets_a_warning() {
    for (mine, help) in [
        ("export const SIZE = [];", "did you mean `SIZES`?"),
        ("export const COLOURS = [];", "constants are SIZES, FIRST_FREE, LIMIT, TWICE"),
        ("const LIMIT = 1;", "write `export const LIMIT`"),
        ("fn descibe() {}", "did you mean `describe`?"),
        ("fn describe(how) {}", "is 0 there, and 1 here"),
        ("fn helper() {}", "eject the module"),
    ] {
        eval(&[mine], "").exits(0).says("warning[override]").says("0/team/m.rhai:2:").says(help);
    }
    let additions = "export const OURS = 1; fn ours() { global::OURS }";
    assert_eq!(eval(&[additions], "m::ours()").exits(0).stderr, "");
}

#[test]
fn constants_without_the_import_are_an_error() {
    let sandbox = Sandbox::with(&[("mine/rocm/gpu.rhai", "export const GPUS = [];")]);
    let run = sandbox.rhoc(&["--lib", "mine", "eval", r#"import "rocm/gpu" as gpu;"#]);
    run.exits(2).says("hides every function").says(r#"import "rocm/gpu""#);
}

#[test]
fn the_guides_three_lines_add_a_gpu() {
    let guide = std::fs::read_to_string(project("docs/changing.md")).unwrap();
    let file = guide.split("```rhai\n").find(|code| code.contains("const GPUS")).unwrap();
    let sandbox = Sandbox::with(&[("mine/rocm/gpu.rhai", file.split("```").next().unwrap())]);
    let code = r#"import "rocm/gpu" as gpu; gpu::named("gfx999").lds == gpu::named("gfx942").lds"#;
    let run = sandbox.rhoc(&["--lib", "mine", "eval", code]).exits(0);
    assert_eq!((&*run.stdout, &*run.stderr), ("true\n", ""));
}

#[test]
fn a_rules_file_is_not_a_command_unless_it_does_something() {
    let rules = "const NEW = \"b\"; fn rules(set) { set.rename(\"a\", global::NEW); }";
    let sandbox = Sandbox::with(&[
        ("mine/team.rhai", rules),
        ("mine/busy.rhai", &format!("{rules} print(1);")),
    ]);
    sandbox.rhoc(&["--lib", "mine", "team"]).exits(2).says("is a rules file").says("--rules");
    assert_eq!(sandbox.rhoc(&["--lib", "mine", "busy"]).exits(0).stdout, "1\n");
}
